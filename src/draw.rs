//! The program's only randomness: BLAKE3 of a purpose and a commit id.

use std::collections::BTreeMap;

use crate::digest::short;

/// A source of draws. Draws for different purposes are independent of each other.
#[derive(Clone, Copy)]
pub struct Draws([u8; 32]);

impl Draws {
    pub fn new(purpose: &str) -> Self {
        Self(blake3::hash(purpose.as_bytes()).into())
    }

    /// Draws that also depend on `digest`, and so are new whenever it changes.
    pub fn keyed(self, digest: &[u8]) -> Self {
        Self(blake3::keyed_hash(&self.0, digest).into())
    }

    pub fn bits(&self, id: &[u8]) -> u64 {
        short(blake3::keyed_hash(&self.0, id))
    }

    /// A number in [0, 1).
    pub fn of(&self, id: &[u8]) -> f64 {
        (self.bits(id) >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Keeps the items with the lowest draws: a uniform sample of a stream.
pub struct Lowest<T> {
    draws: Draws,
    count: usize,
    kept: BTreeMap<u64, T>,
}

impl<T> Lowest<T> {
    pub fn new(purpose: &str, count: usize) -> Self {
        Self {
            draws: Draws::new(purpose),
            count,
            kept: BTreeMap::new(),
        }
    }

    pub fn offer(&mut self, id: &[u8], item: impl FnOnce() -> T) {
        self.offer_at(self.draws.bits(id), item);
    }

    /// For an order that is not left to chance.
    pub fn offer_at(&mut self, rank: u64, item: impl FnOnce() -> T) {
        if self.kept.len() < self.count || rank < self.highest() {
            self.kept.insert(rank, item());
            if self.kept.len() > self.count {
                self.kept.pop_last();
            }
        }
    }

    pub fn highest(&self) -> u64 {
        self.kept.last_key_value().map_or(0, |(&rank, _)| rank)
    }

    /// From the lowest draw up.
    pub fn into_items(self) -> Vec<T> {
        self.kept.into_values().collect()
    }
}
