//! A commit's files, in the form that the features of paths and of growth read.

use std::cmp::Reverse;

use super::words::hash;
use crate::changes::roles::{Role, role};
use crate::changes::{Changes, FileChange, MOST_FILES, Status};

pub struct File<'a> {
    pub role: Role,
    pub status: Status,
    pub growth: Option<i64>,
    pub folder: &'a str,
    pub name: &'a str,
    /// The name without its extension.
    pub stem: &'a str,
    /// A hash of the extension.
    pub extension: u64,
}

/// No file grows by a terabyte. The bound keeps sums in range whatever an export claims.
const MOST_GROWTH: i64 = 1 << 40;

impl<'a> File<'a> {
    fn new(change: &'a FileChange) -> Self {
        let path = change.path.as_str();
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let bounded = |growth: i64| growth.clamp(-MOST_GROWTH, MOST_GROWTH);
        Self {
            role: role(path),
            status: change.status,
            growth: change.growth.map(bounded),
            folder,
            name,
            stem,
            extension: hash(extension.as_bytes()),
        }
    }
}

/// The files from the one that grew or shrank the most down, whatever order they came in.
pub fn largest_first(changes: Option<&Changes>) -> Vec<File<'_>> {
    let Some(changes) = changes else {
        return Vec::new();
    };
    let mut sorted: Vec<&FileChange> = changes.files.iter().collect();
    sorted.sort_by_key(|&file| (Reverse(file.growth.map(i64::unsigned_abs)), &file.path));
    sorted.into_iter().take(MOST_FILES).map(File::new).collect()
}
