//! What commits changed: their files, how much each grew, and how many lines.

pub mod roles;
mod summary;

pub use summary::{Changes, FileChange, MOST_FILES, Status};
