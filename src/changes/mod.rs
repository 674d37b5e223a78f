//! What commits changed: their files, how much each grew, and how many lines.
//! `docs/changes.md` describes it for users.

mod attributes;
mod blobs;
mod cache;
mod counting;
mod description;
mod excerpt;
mod line_diff;
mod reader;
mod renames;
pub mod roles;
mod runs;
mod secret_files;
mod similarity;
mod summary;
mod table;
mod target;
mod weights;

pub use counting::{FileLines, Totals};
pub use reader::Reader;
pub use summary::{Changes, FileChange, MOST_FILES, Status};
pub use table::FileTable;
pub use target::Target;
pub use weights::{FileWeight, MOST_LINES};

pub use crate::index::PathIndex;
