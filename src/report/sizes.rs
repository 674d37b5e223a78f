//! How many lines a commit adds and deletes, for lists of commits.

use std::ops::Range;

use anyhow::Result;
use serde::Serialize;
use smallvec::SmallVec;

use super::commits::originals;
use super::path_selection::PathSelection;
use crate::changes::{FileLines, FileTable, Reader, Target};
use crate::index::RepositoryIndex;
use crate::job::{Job, SelectedCommit};

/// Unlike a weight, a size leaves out no file and has no limit.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Size {
    pub added: usize,
    pub deleted: usize,
}

impl Size {
    /// The sum of some `rows` of `counts`, if they are all known.
    pub(super) fn of_rows(
        counts: &FileTable<FileLines>,
        is_selected: &[bool],
        rows: Range<usize>,
    ) -> Option<Self> {
        let mut size = Self::default();
        for row in rows {
            for file in counts.files(row)? {
                if is_selected[file.path] {
                    size.added += file.added as usize;
                    size.deleted += file.deleted as usize;
                }
            }
        }
        Some(size)
    }

    pub fn lines(self) -> usize {
        self.added + self.deleted
    }
}

/// A commit whose size is wanted. A merge that stands for its branch has the branch's size.
pub struct Unsized(SmallVec<[Target; 1]>);

impl Unsized {
    pub fn new(job: &Job, selected: &SelectedCommit) -> Self {
        let originals = originals(selected.commit, &selected.author.name, job.include_bots);
        Self(originals.iter().map(|original| original.target).collect())
    }
}

/// Finds the sizes of one repository's commits.
pub struct Sizes<'a> {
    pub repository: RepositoryIndex,
    reader: Reader<'a>,
    selection: PathSelection,
}

impl<'a> Sizes<'a> {
    pub fn new(job: &'a Job, index: RepositoryIndex) -> Result<Self> {
        let repository = &job.projects[index].repository;
        Ok(Self {
            repository: index,
            reader: Reader::new(repository, &*job.progress),
            selection: PathSelection::new(repository, &job.selection.paths)?,
        })
    }

    /// Counts the lines of the first `to_count` commits if need be. The others have a size only if
    /// they were counted before.
    pub fn of(&self, commits: &[&Unsized], to_count: usize) -> Result<Vec<Option<Size>>> {
        let targets_of = |commits: &[&Unsized]| -> Vec<Target> {
            let targets = commits.iter().flat_map(|commit| &commit.0);
            targets.copied().collect()
        };
        if to_count > 0 {
            let first = &commits[..to_count.min(commits.len())];
            self.reader.line_counts(&targets_of(first))?;
        }
        let counts = self.reader.cached_line_counts(&targets_of(commits));
        let is_selected = self.selection.includes(counts.paths());
        let mut sizes = Vec::with_capacity(commits.len());
        let mut start = 0;
        for commit in commits {
            let end = start + commit.0.len();
            sizes.push(Size::of_rows(&counts, &is_selected, start..end));
            start = end;
        }
        Ok(sizes)
    }
}
