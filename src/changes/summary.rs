//! What the classifier reads of a commit's changes. JSON exports carry it in this form.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use gix_hash::ObjectId;
use serde::{Deserialize, Serialize};

use super::runs::Runs;
use super::table::{FileEntry, FileTable, TableBuilder};
use super::{PathIndex, Target, renames};
use crate::history::repository::{FileDiff, ObjectReader, TreeDiffer};

/// A commit keeps only this many of its files: those that grew or shrank the most.
pub const MOST_FILES: usize = 60;
/// Those are chosen among this many added files and folders, and as many deleted and modified.
pub(super) const MOST_LOOKED_AT: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Modified,
    Deleted,
    /// It has a new path, and the same contents.
    Moved,
}

impl Status {
    pub(super) fn of(diff: &FileDiff) -> Self {
        match (diff.old, diff.new) {
            (None, _) => Self::Added,
            (_, None) => Self::Deleted,
            (old, new) if old == new && diff.old_path.is_some() => Self::Moved,
            _ => Self::Modified,
        }
    }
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

/// A [`FileChange`] as the cache holds it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct FileGrowth {
    status: Status,
    path: PathIndex,
    growth: Option<i64>,
}

impl FileEntry for FileGrowth {
    fn path_mut(&mut self) -> &mut PathIndex {
        &mut self.path
    }

    fn is_complete(&self) -> bool {
        self.growth.is_some()
    }
}

impl FileTable<FileGrowth> {
    pub(super) fn to_changes(&self) -> Vec<Option<Changes>> {
        let with_path = |file: &FileGrowth| FileChange {
            status: file.status,
            path: self.path(file.path).to_owned(),
            growth: file.growth,
        };
        let to_changes = |files: &[FileGrowth]| Changes {
            files: files.iter().map(with_path).collect(),
        };
        self.iter().map(|files| files.map(to_changes)).collect()
    }

    pub(super) fn from_changes(commits: &[Option<Changes>]) -> Self {
        let mut builder = TableBuilder::new();
        for changes in commits {
            let Some(changes) = changes else {
                builder.add_unknown_row();
                continue;
            };
            for file in &changes.files {
                let path = builder.path_index(&file.path);
                builder.add_file(FileGrowth {
                    status: file.status,
                    path,
                    growth: file.growth,
                });
            }
            builder.end_row();
        }
        builder.finish()
    }
}

pub(super) fn summarise_all(runs: &Runs, targets: &[Target]) -> Result<Vec<Option<Changes>>> {
    runs.map(targets, |differ, run| {
        let mut sizes = BlobSizes::default();
        let summarise = |target| summarise(differ, &mut sizes, target);
        run.iter().map(summarise).collect()
    })
}

fn summarise(
    differ: &mut TreeDiffer,
    sizes: &mut BlobSizes,
    target: &Target,
) -> Result<Option<Changes>> {
    let Some(mut diffs) = differ.diff(target.id, target.parent, MOST_LOOKED_AT)? else {
        return Ok(None);
    };
    diffs.retain(|diff| !diff.is_submodule);
    renames::join_moved_files(&mut diffs);
    let mut files = Vec::with_capacity(diffs.len());
    for diff in diffs {
        files.push(FileChange {
            status: Status::of(&diff),
            growth: sizes.growth(&differ.objects, diff.old, diff.new)?,
            path: diff.path,
        });
    }
    if files.len() > MOST_FILES {
        files.sort_by_key(|file| Reverse(file.growth.map(i64::unsigned_abs)));
        files.truncate(MOST_FILES);
        files.shrink_to_fit();
    }
    Ok(Some(Changes { files }))
}

/// Each version of a file is needed twice: for the commit that made it, and the one that replaced it.
#[derive(Default)]
struct BlobSizes {
    by_id: HashMap<ObjectId, Option<i64>>,
}

impl BlobSizes {
    fn growth(
        &mut self,
        objects: &ObjectReader,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
    ) -> Result<Option<i64>> {
        if old == new {
            return Ok(Some(0));
        }
        let Some(new_size) = self.size(objects, new)? else {
            return Ok(None);
        };
        let old_size = self.size(objects, old)?;
        Ok(old_size.map(|old_size| new_size - old_size))
    }

    fn size(&mut self, objects: &ObjectReader, id: Option<ObjectId>) -> Result<Option<i64>> {
        let Some(id) = id else {
            return Ok(Some(0));
        };
        if let Some(&size) = self.by_id.get(&id) {
            return Ok(size);
        }
        let size = objects.size(id)?.and_then(|size| i64::try_from(size).ok());
        self.by_id.insert(id, size);
        Ok(size)
    }
}
