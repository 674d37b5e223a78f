//! How many lines a commit adds and deletes, for lists of commits.

use anyhow::Result;
use serde::Serialize;
use smallvec::SmallVec;

use super::commits::originals;
use super::path_selection::PathSelection;
use crate::changes::{FileLines, Reader, Target, Totals};
use crate::index::RepositoryIndex;
use crate::job::{Job, SelectedCommit};

/// Unlike a weight, a size leaves out no file and has no limit.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Size {
    pub added: u64,
    pub deleted: u64,
}

impl Size {
    /// The size of the selected ones of `files`, unless the clone lacks one.
    pub(super) fn of_files(files: &[FileLines], is_selected: &[bool]) -> Option<Self> {
        let selected = files.iter().filter(|file| is_selected[file.path]);
        Self::sum(selected.map(|file| {
            let size = Self {
                added: file.added.into(),
                deleted: file.deleted.into(),
            };
            (!file.is_missing).then_some(size)
        }))
    }

    /// It is unknown if any part is.
    pub(super) fn sum(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let mut sum = Self::default();
        for part in parts {
            let part = part?;
            sum.added += part.added;
            sum.deleted += part.deleted;
        }
        Some(sum)
    }

    pub fn lines(self) -> u64 {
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
        let mut parts = self.cached(&targets_of(commits)).into_iter();
        let mut sizes = Vec::with_capacity(commits.len());
        for commit in commits {
            let own: SmallVec<[_; 1]> = parts.by_ref().take(commit.0.len()).collect();
            sizes.push(Size::sum(own));
        }
        Ok(sizes)
    }

    fn cached(&self, targets: &[Target]) -> Vec<Option<Size>> {
        // Totals are several times quicker to read than paths.
        if self.selection.is_everything() {
            let size_of = |Totals { added, deleted, .. }| Size { added, deleted };
            let totals = self.reader.cached_totals(targets).into_iter();
            return totals.map(|totals| totals.map(size_of)).collect();
        }
        let counts = self.reader.cached_line_counts(targets);
        let is_selected = self.selection.includes(counts.paths());
        let size_of = |files: Option<_>| Size::of_files(files?, &is_selected);
        counts.iter().map(size_of).collect()
    }
}
