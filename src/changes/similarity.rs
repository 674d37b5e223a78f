//! How alike two files are, as git measures it to find renames: the bytes in the pieces that they
//! share, as a part of the larger file. A piece is a line, or 64 bytes of a longer one.

use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;

use super::blobs::{Blob, BlobKind};

const LONGEST_PIECE: u32 = 64;
const DISTINCT_HASHES: u32 = 107_927;
/// This bounds the memory that one commit's deleted files take up.
const MOST_HOLDERS: usize = 10_000_000;

/// Git's own hash of a piece. Its collisions make large files seem more alike, so another hash would
/// find other renames.
#[derive(Default)]
struct Piece {
    low: u32,
    high: u32,
    length: u32,
}

impl Piece {
    fn add(&mut self, byte: u8) {
        let low = (self.low << 7) ^ (self.high >> 25);
        self.high = (self.high << 7) ^ (self.low >> 25);
        self.low = low.wrapping_add(byte.into());
        self.length += 1;
    }

    fn hash(&self) -> u32 {
        self.low.wrapping_add(self.high.wrapping_mul(0x61)) % DISTINCT_HASHES
    }
}

pub struct Pieces {
    /// How many bytes there are in the pieces with each hash.
    bytes_by_hash: HashMap<u32, u32>,
    file_size: usize,
}

impl Pieces {
    pub fn of(blob: &Blob) -> Self {
        let typical_pieces = (blob.bytes.len() / 32).min(DISTINCT_HASHES as usize);
        let mut bytes_by_hash = HashMap::with_capacity(typical_pieces);
        let is_text = blob.kind == BlobKind::Text;
        let mut piece = Piece::default();
        for (position, &byte) in blob.bytes.iter().enumerate() {
            if byte == b'\r' && is_text && blob.bytes.get(position + 1) == Some(&b'\n') {
                continue;
            }
            piece.add(byte);
            let is_last = position + 1 == blob.bytes.len();
            if byte == b'\n' || piece.length == LONGEST_PIECE || is_last {
                *bytes_by_hash.entry(piece.hash()).or_default() += piece.length;
                piece = Piece::default();
            }
        }
        Self {
            bytes_by_hash,
            file_size: blob.bytes.len(),
        }
    }

    /// From 0 to 1.
    pub fn similarity(&self, other: &Self) -> f64 {
        let mut shared_bytes = 0;
        for (hash, &bytes) in &self.bytes_by_hash {
            shared_bytes += bytes.min(other.bytes_by_hash.get(hash).copied().unwrap_or(0));
        }
        part_of_larger(shared_bytes, self.file_size, other.file_size)
    }
}

/// Many files, arranged so that another can be compared with all of them at once.
#[derive(Default)]
pub struct Originals {
    holders_by_hash: HashMap<u32, SmallVec<[Holder; 2]>>,
    holder_count: usize,
    file_sizes: Vec<usize>,
}

/// A file that has a piece, and how many of its bytes are in copies of that piece.
struct Holder {
    file: u32,
    bytes: u32,
}

impl Originals {
    pub fn is_full(&self) -> bool {
        self.holder_count > MOST_HOLDERS
    }

    pub fn add(&mut self, pieces: &Pieces) {
        let file = self.file_sizes.len() as u32;
        self.file_sizes.push(pieces.file_size);
        self.holder_count += pieces.bytes_by_hash.len();
        for (&hash, &bytes) in &pieces.bytes_by_hash {
            let holders = self.holders_by_hash.entry(hash).or_default();
            holders.push(Holder { file, bytes });
        }
    }

    /// The similarity of `pieces` to each original, in the order in which they were added.
    pub fn similarities(&self, pieces: &Pieces) -> impl Iterator<Item = f64> {
        let mut shared_bytes = vec![0; self.file_sizes.len()];
        for (hash, &bytes) in &pieces.bytes_by_hash {
            for holder in self.holders_by_hash.get(hash).into_iter().flatten() {
                shared_bytes[holder.file as usize] += bytes.min(holder.bytes);
            }
        }
        let originals = shared_bytes.into_iter().zip(&self.file_sizes);
        originals.map(|(shared, &size)| part_of_larger(shared, size, pieces.file_size))
    }
}

fn part_of_larger(shared_bytes: u32, first_size: usize, second_size: usize) -> f64 {
    let larger_size = first_size.max(second_size).max(1);
    f64::from(shared_bytes) / larger_size as f64
}
