//! Digests. Stores, notes and model files hold them, so they must never change.

/// BLAKE3 of several parts, each with its length so that none can run into the next.
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part.as_ref());
    }
    hasher.finalize()
}

/// The first 64 bits of a hash.
pub fn short(hash: blake3::Hash) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|i| hash.as_bytes()[i]))
}
