//! What the classifier reads of a commit's changes. JSON exports carry it in this form.

use serde::{Deserialize, Serialize};

/// A commit keeps only this many of its files: those that grew or shrank the most.
pub const MOST_FILES: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Modified,
    Deleted,
    /// It has a new path, and the same contents.
    Moved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub status: Status,
    pub path: String,
    /// In bytes. `None` where the clone lacks the file's contents.
    pub growth: Option<i64>,
}

/// The files of one commit, without submodules. An empty commit has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Changes {
    pub files: Vec<FileChange>,
}
