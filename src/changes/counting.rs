//! Counts the lines that commits added and deleted in each file, as `git log --numstat` does.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blobs::{Blob, BlobKind, has_binary_extension};
use super::line_diff::{LineCount, count_changed_lines};
use super::table::{FileEntry, FileTable, TableBuilder};
use super::{PathIndex, renames, weights};
use crate::history::Repository;
use crate::history::repository::{FileDiff, ObjectReader};

/// How many changed files a thread takes at a time.
const FILES_PER_TASK: usize = 500;

/// A renamed file is under its new path. A binary file has no lines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileLines {
    pub path: PathIndex,
    pub added: u32,
    pub deleted: u32,
    /// The clone lacks the file, but its lines would not add to the commit's weight anyway.
    pub is_missing: bool,
}

impl FileEntry for FileLines {
    fn path_mut(&mut self) -> &mut PathIndex {
        &mut self.path
    }

    fn is_complete(&self) -> bool {
        !self.is_missing
    }
}

/// The size of one commit, with all of its files.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub files: usize,
    pub added: u64,
    pub deleted: u64,
}

impl Totals {
    pub(super) fn of(files: &[FileLines]) -> Option<Self> {
        let mut totals = Self::default();
        for file in files {
            if file.is_missing {
                return None;
            }
            totals.files += 1;
            totals.added += u64::from(file.added);
            totals.deleted += u64::from(file.deleted);
        }
        Some(totals)
    }
}

impl FileTable<FileLines> {
    pub fn totals(&self, position: usize) -> Option<Totals> {
        Totals::of(self.files(position)?)
    }
}

/// Counts the commits' lines. `on_counted` is told what part of the work has just been done.
pub(super) fn count_all(
    repository: &Repository,
    mut commits: Vec<Option<Vec<FileDiff>>>,
    on_counted: &(dyn Fn(f64) + Sync),
) -> Result<FileTable<FileLines>> {
    commits.par_iter_mut().flatten().try_for_each_init(
        || repository.object_reader(),
        |objects, files| {
            files.retain(|file| !file.is_submodule);
            renames::join_renamed_files(objects, files)
        },
    )?;
    let files: Vec<&FileDiff> = commits.iter().flatten().flatten().collect();
    let counts = count_files(repository, &files, on_counted)?;

    let mut builder = TableBuilder::new();
    let mut later_counts = counts.as_slice();
    for files in &commits {
        let count_of_files = files.as_ref().map_or(0, Vec::len);
        let (counts, later) = later_counts.split_at(count_of_files);
        later_counts = later;
        match files {
            Some(files) => add_row(&mut builder, files, counts),
            None => builder.add_unknown_row(),
        }
    }
    Ok(builder.finish())
}

fn add_row(
    builder: &mut TableBuilder<FileLines>,
    files: &[FileDiff],
    counts: &[Option<LineCount>],
) {
    for (file, count) in files.iter().zip(counts) {
        if count.is_none() && weights::is_counted_by_name(&file.path) {
            return builder.add_unknown_row();
        }
    }
    for (file, count) in files.iter().zip(counts) {
        let path = builder.path_index(&file.path);
        let LineCount { added, deleted } = count.unwrap_or_default();
        builder.add_file(FileLines {
            path,
            added,
            deleted,
            is_missing: count.is_none(),
        });
    }
    builder.end_row();
}

/// Packs store a file's versions as differences from each other. So this takes all the changes to
/// one path together, and each version is unpacked once, from one that is still at hand.
fn count_files(
    repository: &Repository,
    files: &[&FileDiff],
    on_counted: &(dyn Fn(f64) + Sync),
) -> Result<Vec<Option<LineCount>>> {
    let order = positions_by_path(files);
    let count_task = |positions: &[usize]| {
        let objects = repository.object_reader();
        let mut versions = Versions::default();
        let mut counts = Vec::with_capacity(positions.len());
        for &position in positions {
            versions.read(&objects, files[position])?;
            counts.push(versions.count(files[position]));
        }
        on_counted(positions.len() as f64 / files.len() as f64);
        anyhow::Ok(counts)
    };
    let tasks = order.par_chunks(FILES_PER_TASK).with_max_len(1);
    let counted: Vec<Vec<_>> = tasks.map(count_task).collect::<Result<_>>()?;
    let mut counts = vec![None; files.len()];
    for (&position, count) in order.iter().zip(counted.into_iter().flatten()) {
        counts[position] = count;
    }
    Ok(counts)
}

/// The files' positions, with those of each path together.
fn positions_by_path(files: &[&FileDiff]) -> Vec<usize> {
    let mut first_positions = HashMap::default();
    let mut first_with_same_path = Vec::with_capacity(files.len());
    for (position, file) in files.iter().enumerate() {
        let first = first_positions
            .entry(file.path.as_str())
            .or_insert(position);
        first_with_same_path.push(*first);
    }
    let mut positions: Vec<usize> = (0..files.len()).collect();
    positions.par_sort_by_key(|&position| first_with_same_path[position]);
    positions
}

/// A file's contents before and after a commit.
#[derive(Default)]
pub(super) struct Versions {
    pub old: Blob,
    pub new: Blob,
}

impl Versions {
    pub fn read(&mut self, objects: &ObjectReader, file: &FileDiff) -> Result<()> {
        // A file that was only moved or made executable need not be read.
        if file.old == file.new {
            self.new.replace(objects, None)?;
            return self.old.replace(objects, None);
        }
        if self.old.id == file.new || self.new.id == file.old {
            std::mem::swap(&mut self.old, &mut self.new);
        }
        self.new.replace(objects, file.new)?;
        self.old.replace(objects, file.old)
    }

    pub fn are_text(&self) -> bool {
        self.old.kind == BlobKind::Text && self.new.kind == BlobKind::Text
    }

    /// `None` if the clone lacks what it takes to tell.
    pub fn count(&self, file: &FileDiff) -> Option<LineCount> {
        if self.are_text() {
            return Some(count_changed_lines(&self.old.bytes, &self.new.bytes));
        }
        let is_binary = [self.old.kind, self.new.kind].contains(&BlobKind::Binary);
        (is_binary || has_binary_extension(&file.path)).then(LineCount::default)
    }
}
