//! The files that a report's commits change, and the commits' weights in lines.

use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;

use anyhow::{Result, bail};

use super::commits::{Commits, CountedCommit, positions};
use super::path_selection::PathSelection;
use super::sizes::Size;
use super::{Request, Weighing};
use crate::changes::{FileLines, FileTable, FileWeight, Reader, Target};
use crate::history::Repository;
use crate::index::PathIndex;
use crate::job::Job;
use crate::text::counted;

/// Unless lines are asked for, counting does not start if more commits than this are uncounted.
const MOST_UNCOUNTED: usize = 10_000;
const TRIED_FIRST: usize = 20;

/// One repository's part.
pub(super) struct ChangedFiles<'a> {
    job: &'a Job,
    pub repository: &'a Repository,
    /// The labelled commits come first.
    targets: Vec<Target>,
    labelled: usize,
    pub selection: PathSelection,
    pub lines: Option<CountedLines>,
    paths: OnceCell<FileTable<PathIndex>>,
}

pub(super) struct CountedLines {
    counts: FileTable<FileLines>,
    pub weights: FileTable<FileWeight>,
    /// Whether each path of these tables is selected.
    is_selected: Vec<bool>,
}

impl CountedLines {
    pub fn size_of(&self, commit: &CountedCommit) -> Option<Size> {
        let size_of_row = |row| Size::of_files(self.counts.files(row)?, &self.is_selected);
        Size::sum(commit.line_rows().map(size_of_row))
    }
}

/// Why a report has no shares by lines.
pub(super) enum NoLines {
    Unwanted,
    Uncounted { commits: usize },
    MissingFiles { repository: String },
    NoneCount,
}

impl fmt::Display for NoLines {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unwanted => write!(f, "they were not asked for"),
            Self::Uncounted { commits } => write!(
                f,
                "those of {} have not been counted yet; --weigh lines counts them, once",
                counted(*commits, "commit")
            ),
            Self::MissingFiles { repository } => write!(
                f,
                "this clone of {repository} lacks some commits' files, and nothing is fetched; \
                 a partial clone gets them with `git fetch --refetch --no-filter`"
            ),
            Self::NoneCount => write!(f, "these commits change no lines that count"),
        }
    }
}

impl<'a> ChangedFiles<'a> {
    /// Takes the targets out of `commits`.
    pub fn of_each_repository(job: &'a Job, commits: &mut Commits) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (project, targets) in job.projects.iter().zip(commits.targets.drain(..)) {
            let labelled = targets.labelled.len();
            let mut joined = targets.labelled;
            joined.extend(targets.unlabelled);
            all.push(Self {
                job,
                repository: &project.repository,
                targets: joined,
                labelled,
                selection: PathSelection::new(&project.repository, &job.selection.paths)?,
                lines: None,
                paths: OnceCell::new(),
            });
        }
        Ok(all)
    }

    /// A reader holds its caches in memory, so it is not kept.
    fn reader(&self) -> Reader<'a> {
        Reader::new(self.repository, &*self.job.progress)
    }

    fn labelled(&self) -> &[Target] {
        &self.targets[..self.labelled]
    }

    /// A commit's rows in [`Self::paths`].
    pub fn path_rows(&self, commit: &CountedCommit) -> Range<usize> {
        let rows = positions(&commit.targets);
        match commit.assigned {
            Some(_) => rows,
            None => self.labelled + rows.start..self.labelled + rows.end,
        }
    }

    /// The changed paths, or `None` if the clone lacks some commit's trees.
    pub fn paths(&self) -> Result<Option<&FileTable<PathIndex>>> {
        let paths = match self.paths.get() {
            Some(paths) => paths,
            None => {
                let paths = self.reader().paths(&self.targets)?;
                self.paths.get_or_init(|| paths)
            }
        };
        Ok(paths.iter().all(|files| files.is_some()).then_some(paths))
    }
}

/// Gives each commit its weight in lines, or says why not.
pub(super) fn weigh_lines(
    all: &mut [ChangedFiles],
    commits: &mut Commits,
    request: &Request,
) -> Result<Option<NoLines>> {
    if !request.wants_lines() {
        return Ok(Some(NoLines::Unwanted));
    }
    let is_required = request.weighing == Weighing::Lines;
    let mut no_lines = count_lines(all, is_required)?;
    if no_lines.is_none() {
        add_weights(all, commits);
        if commits.list.iter().all(|commit| commit.lines == 0.0) {
            no_lines = Some(NoLines::NoneCount);
        }
    }
    match no_lines {
        Some(reason) if is_required => bail!("cannot weigh by lines: {reason}"),
        _ => Ok(no_lines),
    }
}

fn count_lines(all: &mut [ChangedFiles], is_required: bool) -> Result<Option<NoLines>> {
    // Each reader keeps the cache that it has read for the next step.
    let readers: Vec<Reader> = all.iter().map(ChangedFiles::reader).collect();
    if !is_required {
        let mut commits = 0;
        for (files, reader) in all.iter().zip(&readers) {
            commits += reader.uncounted(files.labelled());
        }
        if commits > MOST_UNCOUNTED {
            return Ok(Some(NoLines::Uncounted { commits }));
        }
    }
    let mut all_lines = Vec::new();
    for (files, reader) in all.iter().zip(readers) {
        let Some(counts) = whole_counts(&reader, files.labelled())? else {
            let repository = files.repository.name.clone();
            return Ok(Some(NoLines::MissingFiles { repository }));
        };
        all_lines.push(CountedLines {
            weights: reader.weights(&counts)?,
            is_selected: files.selection.includes(counts.paths()),
            counts,
        });
    }
    for (files, lines) in all.iter_mut().zip(all_lines) {
        files.lines = Some(lines);
    }
    Ok(None)
}

/// `None` if the clone lacks a file that counts.
fn whole_counts(reader: &Reader, targets: &[Target]) -> Result<Option<FileTable<FileLines>>> {
    let is_whole = |counts: &FileTable<FileLines>| counts.iter().all(|files| files.is_some());
    // A partial clone lacks its oldest files, so it is found out before all its commits are tried.
    let oldest = &targets[targets.len().saturating_sub(TRIED_FIRST)..];
    if !is_whole(&reader.line_counts(oldest)?) {
        return Ok(None);
    }
    Ok(Some(reader.line_counts(targets)?).filter(is_whole))
}

fn add_weights(all: &[ChangedFiles], commits: &mut Commits) {
    for commit in &mut commits.list {
        let Some(lines) = &all[commit.repository].lines else {
            continue;
        };
        for position in commit.line_rows() {
            for file in lines.weights.files(position).unwrap_or_default() {
                if lines.is_selected[file.path] {
                    commit.lines += file.lines;
                }
            }
        }
    }
}
