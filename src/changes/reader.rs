//! The way in: gives commits' changes from the caches, and reads those that are not there.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;

use super::cache::Cache;
use super::runs::Runs;
use super::summary::{self, FileGrowth};
use super::table::{FileEntry, FileTable, TableBuilder};
use super::{
    Changes, FileLines, FileWeight, PathIndex, Target, Totals, counting, description, weights,
};
use crate::history::Repository;
use crate::history::repository::FileDiff;
use crate::progress::Progress;

/// Commits are read and cached this many at a time. That bounds the memory, and what a kill loses.
const COMMITS_PER_BLOCK: usize = 50_000;
/// This few commits are summarised in less time than it takes to open a long history's cache.
const TOO_FEW_TO_CACHE: usize = 50;
/// A commit's paths and lines cover this many added files and folders, and as many deleted and
/// modified. No real commit has so many, but a few small trees can be made to hold billions.
const MOST_LISTED: usize = 500_000;
/// Finding the changed files takes about this part of the time of counting lines.
const TREES_PART_OF_COUNTING: f64 = 0.2;

/// Reads one repository's changes, on all cores. Results are in the order of the targets, and come
/// quickest if that is `git log`'s order.
pub struct Reader<'a> {
    repository: &'a Repository,
    progress: &'a dyn Progress,
    may_write: bool,
    summaries: LazyCache<FileGrowth>,
    paths: LazyCache<PathIndex>,
    lines: LazyCache<FileLines>,
}

/// A cache that is opened when it is first needed.
struct LazyCache<T> {
    file_name: &'static str,
    cache: OnceLock<Mutex<Cache<T>>>,
}

impl<T> LazyCache<T> {
    fn new(file_name: &'static str) -> Self {
        Self {
            file_name,
            cache: OnceLock::new(),
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(repository: &'a Repository, progress: &'a dyn Progress) -> Self {
        Self {
            repository,
            progress,
            may_write: true,
            summaries: LazyCache::new("summaries.cache"),
            paths: LazyCache::new("paths.cache"),
            lines: LazyCache::new("lines.cache"),
        }
    }

    /// A reader that uses the caches, but creates and writes nothing.
    pub fn read_only(repository: &'a Repository, progress: &'a dyn Progress) -> Self {
        Self {
            may_write: false,
            ..Self::new(repository, progress)
        }
    }

    /// What the classifier reads. `None` where the clone lacks the trees or the parent.
    pub fn summaries(&self, targets: &[Target]) -> Result<Vec<Option<Changes>>> {
        if targets.len() <= TOO_FEW_TO_CACHE {
            return summary::summarise_all(&self.runs(&|_| {}), targets);
        }
        let advance = |commits| self.progress.advance(commits);
        let table = self.complete_table(&self.summaries, targets, "Reading changes", |block| {
            let changes = summary::summarise_all(&self.runs(&advance), block)?;
            Ok(FileTable::from_changes(&changes))
        })?;
        Ok(table.to_changes())
    }

    /// Every changed path, with submodules, and with both paths of a renamed file.
    pub fn paths(&self, targets: &[Target]) -> Result<FileTable<PathIndex>> {
        let advance = |commits| self.progress.advance(commits);
        self.complete_table(&self.paths, targets, "Reading changes", |block| {
            Ok(path_table(&self.diff_all(block, &advance)?))
        })
    }

    /// The lines that were added to and deleted from each file. They are unknown where the clone
    /// lacks the trees, the parent, or the contents of a file that adds to the weight.
    pub fn line_counts(&self, targets: &[Target]) -> Result<FileTable<FileLines>> {
        self.complete_table(&self.lines, targets, "Counting lines", |block| {
            self.count_block(block)
        })
    }

    /// The same, but commits that were never counted are left unknown.
    pub fn cached_line_counts(&self, targets: &[Target]) -> FileTable<FileLines> {
        self.lock(&self.lines).table(targets)
    }

    /// Only the totals of [`Self::cached_line_counts`], which are several times quicker to get.
    pub fn cached_totals(&self, targets: &[Target]) -> Vec<Option<Totals>> {
        let mut cache = self.lock(&self.lines);
        let totals = |target| Totals::of(cache.files_without_paths(target)?);
        targets.iter().map(totals).collect()
    }

    /// How many of the targets [`Self::line_counts`] would have to count.
    pub fn uncounted(&self, targets: &[Target]) -> usize {
        let mut cache = self.lock(&self.lines);
        let is_uncounted = |target: &&Target| cache.files_without_paths(target).is_none();
        targets.iter().filter(is_uncounted).count()
    }

    /// Each commit's weight in lines, split between the files that count towards it.
    pub fn weights(&self, counts: &FileTable<FileLines>) -> Result<FileTable<FileWeight>> {
        weights::weigh(self.repository, counts)
    }

    /// Each commit's most telling paths, and perhaps some changed lines, as text for the LLM.
    /// The text has not been redacted. `None` where the clone lacks the trees or the parent.
    pub fn describe(&self, targets: &[Target], with_excerpt: bool) -> Result<Vec<Option<String>>> {
        self.progress.expect("Describing changes", targets.len());
        let advance = |commits| self.progress.advance(commits);
        self.runs(&advance).map(targets, |differ, run| {
            let describe = |target| description::describe(differ, target, with_excerpt);
            run.iter().map(describe).collect()
        })
    }

    fn count_block(&self, block: &[Target]) -> Result<FileTable<FileLines>> {
        let progress = PartialProgress {
            progress: self.progress,
            commits_done: Mutex::new(0.0),
        };
        let on_diffed = |commits| progress.advance(TREES_PART_OF_COUNTING * commits as f64);
        let diffs = self.diff_all(block, &on_diffed)?;
        self.cache_paths(block, &diffs);
        let rest = (1.0 - TREES_PART_OF_COUNTING) * block.len() as f64;
        counting::count_all(self.repository, diffs, &|part| {
            progress.advance(part * rest)
        })
    }

    /// Counting has the paths at hand, and a report by folder or owner will want them.
    fn cache_paths(&self, targets: &[Target], diffs: &[Option<Vec<FileDiff>>]) {
        let mut new_targets = Vec::new();
        let mut new_diffs = Vec::new();
        let mut cache = self.lock(&self.paths);
        for (target, files) in targets.iter().zip(diffs) {
            if !cache.contains(target) {
                new_targets.push(*target);
                new_diffs.push(files);
            }
        }
        drop(cache);
        self.add_to_cache(&self.paths, &new_targets, path_table(new_diffs));
    }

    fn diff_all(
        &self,
        targets: &[Target],
        on_finished: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Option<Vec<FileDiff>>>> {
        self.runs(on_finished).map(targets, |differ, run| {
            let diff = |target: &Target| differ.diff(target.id, target.parent, MOST_LISTED);
            run.iter().map(diff).collect()
        })
    }

    fn runs<'b>(&'b self, on_finished: &'b (dyn Fn(usize) + Sync)) -> Runs<'b> {
        Runs {
            repository: self.repository,
            on_finished,
        }
    }

    /// The targets' rows, after `read_block` has made those that the cache lacked.
    fn complete_table<T: FileEntry>(
        &self,
        cache: &LazyCache<T>,
        targets: &[Target],
        activity: &'static str,
        read_block: impl Fn(&[Target]) -> Result<FileTable<T>>,
    ) -> Result<FileTable<T>> {
        let uncached = self.uncached(cache, targets);
        if !uncached.is_empty() {
            self.progress.expect(activity, uncached.len());
        }
        for block in uncached.chunks(COMMITS_PER_BLOCK) {
            self.add_to_cache(cache, block, read_block(block)?);
        }
        Ok(self.lock(cache).table(targets))
    }

    fn uncached<T: FileEntry>(&self, cache: &LazyCache<T>, targets: &[Target]) -> Vec<Target> {
        let mut cache = self.lock(cache);
        let targets = targets.iter().copied();
        targets.filter(|target| !cache.contains(target)).collect()
    }

    fn add_to_cache<T: FileEntry>(
        &self,
        cache: &LazyCache<T>,
        targets: &[Target],
        table: FileTable<T>,
    ) {
        let mut cache = self.lock(cache);
        if self.may_write {
            // The repository may be read-only, or the disk full. Then later runs do the work again.
            let _ = cache.save(self.repository, targets, &table);
        }
        cache.remember(targets, table);
    }

    fn lock<'b, T: FileEntry>(&self, lazy: &'b LazyCache<T>) -> MutexGuard<'b, Cache<T>> {
        let cache = lazy.cache.get_or_init(|| {
            let path = self.repository.state_folder().join(lazy.file_name);
            Mutex::new(Cache::open(path))
        });
        cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn path_table<'a>(
    commits: impl IntoIterator<Item = &'a Option<Vec<FileDiff>>>,
) -> FileTable<PathIndex> {
    let mut builder = TableBuilder::new();
    for files in commits {
        let Some(files) = files else {
            builder.add_unknown_row();
            continue;
        };
        for file in files {
            let path = builder.path_index(&file.path);
            builder.add_file(path);
        }
        builder.end_row();
    }
    builder.finish()
}

/// Shows work that is not done commit by commit as so many commits' worth.
struct PartialProgress<'a> {
    progress: &'a dyn Progress,
    commits_done: Mutex<f64>,
}

impl PartialProgress<'_> {
    fn advance(&self, commits: f64) {
        let mut done = self
            .commits_done
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let shown = done.round();
        *done += commits;
        self.progress.advance((done.round() - shown) as usize);
    }
}
