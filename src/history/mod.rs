//! Opening repositories, and selecting and reading their commits.

mod ancestry;
pub mod authors;
mod bots;
mod commit;
mod copies;
pub mod dates;
mod git;
pub mod mailmap;
mod merges;
pub mod message;
pub mod owners;
pub mod pattern;
mod range;
mod recent;
pub mod releases;
pub mod repository;
mod selection;
mod source;
mod stream;
pub mod trailers;
mod twins;
mod walk;

pub use gix_hash::ObjectId;

pub use authors::Author;
pub use bots::Bots;
pub use commit::{BranchCommit, Commit, Date};
pub use copies::Copies;
pub use git::Git;
pub use merges::Branches;
pub use pattern::Pattern;
pub use range::UnknownRevision;
pub use repository::Repository;
pub use selection::{DateKind, Description, Sample, Selection};
pub use stream::Coverage;
pub use twins::Twins;
pub use walk::Range;

/// A full SHA-1 or SHA-256 id.
pub fn parse_id(hex: &str) -> Option<ObjectId> {
    ObjectId::from_hex(hex.as_bytes()).ok()
}

/// The id with these 20 or 32 bytes.
pub fn id_from_bytes(bytes: &[u8]) -> Option<ObjectId> {
    ObjectId::try_from(bytes).ok()
}
