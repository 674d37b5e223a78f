//! How alike two files are, as git measures it to find renames: the bytes in the pieces that they
//! share, as a part of the larger file. A piece is a line, or 64 bytes of a longer one.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use smallvec::SmallVec;

use super::blobs::{Blob, BlobKind};

const LONGEST_PIECE: usize = 64;
/// This bounds the memory that one commit's deleted files take up.
const MOST_DISTINCT_PIECES: usize = 2_000_000;

pub struct Pieces {
    /// How many bytes there are in the pieces with each hash.
    bytes_by_hash: HashMap<u64, u32>,
    file_size: usize,
}

impl Pieces {
    pub fn of(blob: &Blob) -> Self {
        let typical_pieces = blob.bytes.len() / 32;
        let mut pieces = Self {
            bytes_by_hash: HashMap::with_capacity_and_hasher(typical_pieces, Default::default()),
            file_size: blob.bytes.len(),
        };
        let mut rest = blob.bytes.as_slice();
        while !rest.is_empty() {
            let longest = &rest[..rest.len().min(LONGEST_PIECE)];
            let line_end = memchr::memchr(b'\n', longest);
            let mut piece = &longest[..line_end.unwrap_or(longest.len())];
            let line_end_length = usize::from(line_end.is_some());
            rest = &rest[piece.len() + line_end_length..];
            if line_end.is_some() && blob.kind == BlobKind::Text {
                piece = piece.strip_suffix(b"\r").unwrap_or(piece);
            }
            let hash = FixedState::default().hash_one(piece);
            let bytes = pieces.bytes_by_hash.entry(hash).or_default();
            *bytes += (piece.len() + line_end_length) as u32;
        }
        pieces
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
    holders_by_hash: HashMap<u64, SmallVec<[Holder; 2]>>,
    file_sizes: Vec<usize>,
}

/// A file that has a piece, and how many of its bytes are in copies of that piece.
struct Holder {
    file: u32,
    bytes: u32,
}

impl Originals {
    pub fn is_full(&self) -> bool {
        self.holders_by_hash.len() > MOST_DISTINCT_PIECES
    }

    pub fn add(&mut self, pieces: &Pieces) {
        let file = self.file_sizes.len() as u32;
        self.file_sizes.push(pieces.file_size);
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
