//! Walks the commits since a date, without reading the whole history each time.
//!
//! Git stops at the first older commit, so one wrong clock hides everything behind it. Only reading
//! on can rule that out. A commit's ancestors never change, though, so a walk that has read them
//! leaves checkpoints: for a few commits, the newest date at or behind each. Later walks stop there.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::commit::Parents;
use super::{Commit, DateKind, ObjectId, Range, Repository, ancestry, parse_id};

/// Reading fewer old commits than this is too quick to be worth saving checkpoints.
const FEWEST_TO_SAVE: usize = 2000;

pub struct RecentWalk<'a> {
    range: &'a Range,
    repository: &'a Repository,
    date: DateKind,
    /// A commit is old if its date is before this second.
    first_second: i64,
    checkpoints: HashMap<ObjectId, i64>,
    /// The waiting commits that may be recent, or have recent ancestors. The walk ends with them.
    open: HashSet<ObjectId>,
    /// The commits that have been visited, or that lie behind an old checkpoint.
    closed: HashSet<ObjectId>,
    /// What is known of the newest date at or behind a commit.
    newest_behind: HashMap<ObjectId, i64>,
    /// The old commits that no checkpoint vouched for.
    old: HashMap<ObjectId, OldCommit>,
    oldest_recent_commit: i64,
}

struct OldCommit {
    parents: Parents,
    seconds: i64,
    committed_seconds: i64,
}

impl<'a> RecentWalk<'a> {
    /// The range must hide nothing.
    pub fn new(
        range: &'a Range,
        repository: &'a Repository,
        date: DateKind,
        first_second: i64,
    ) -> Self {
        let mut walk = Self {
            range,
            repository,
            date,
            first_second,
            checkpoints: HashMap::default(),
            open: range.tips.iter().copied().collect(),
            closed: HashSet::default(),
            newest_behind: HashMap::default(),
            old: HashMap::default(),
            oldest_recent_commit: i64::MAX,
        };
        walk.checkpoints = walk.load().unwrap_or_default();
        walk
    }

    /// Visits at least the recent commits, until `visit` breaks. If it never does, the result is the
    /// earliest committer's date on any way to a recent commit, which is where git can safely stop.
    pub fn run(mut self, mut visit: impl FnMut(Commit) -> Result<ControlFlow<()>>) -> Result<i64> {
        let range = self.range;
        let repository = self.repository;
        let step = |commit: Commit| {
            self.note(&commit);
            let flow = visit(commit)?;
            if self.open.is_empty() {
                return Ok(ControlFlow::Break(()));
            }
            Ok(flow)
        };
        range.walk(|id| repository.read(id), step)?;
        if !self.open.is_empty() {
            return Ok(i64::MIN);
        }
        let earliest_needed = self.add_checkpoints()?;
        if self.old.len() >= FEWEST_TO_SAVE {
            // The checkpoints only save time, so a repository that cannot be written does without.
            let _ = self.save();
        }
        Ok(earliest_needed)
    }

    fn note(&mut self, commit: &Commit) {
        let parents = self.range.followed(commit);
        let was_open = self.open.remove(&commit.id);
        self.closed.insert(commit.id);
        let checkpoint = self.checkpoints.get(&commit.id);
        if !was_open || checkpoint.is_some_and(|&newest| newest < self.first_second) {
            self.newest_behind.insert(commit.id, self.first_second - 1);
            for &parent in parents {
                self.open.remove(&parent);
                self.closed.insert(parent);
                self.newest_behind.insert(parent, self.first_second - 1);
            }
            return;
        }
        let unseen = parents.iter().filter(|id| !self.closed.contains(*id));
        self.open.extend(unseen);
        let seconds = self.date.of(commit).seconds;
        if seconds >= self.first_second {
            self.oldest_recent_commit = self.oldest_recent_commit.min(commit.committed.seconds);
            return;
        }
        let old = OldCommit {
            parents: Parents::from_slice(parents),
            seconds,
            committed_seconds: commit.committed.seconds,
        };
        self.old.insert(commit.id, old);
    }

    /// Returns the earliest committer's date of a commit that is recent or has a recent ancestor.
    fn add_checkpoints(&mut self) -> Result<i64> {
        let parents_of = |id| match self.old.get(&id) {
            Some(commit) => Ok(commit.parents.clone()),
            None => Ok(Parents::new()),
        };
        let newest_of = |id, newest_parent: Option<i64>| match self.old.get(&id) {
            Some(commit) => commit.seconds.max(newest_parent.unwrap_or(i64::MIN)),
            // This is a recent commit, whose date was not kept.
            None => i64::MAX,
        };
        let mut earliest_needed = self.oldest_recent_commit;
        for (&id, commit) in &self.old {
            let newest = ancestry::fill_in(&mut self.newest_behind, id, parents_of, newest_of)?;
            if newest >= self.first_second {
                earliest_needed = earliest_needed.min(commit.committed_seconds);
            } else if id.as_bytes()[0] == 0 {
                // That is one commit in 256, and the same ones on every walk.
                self.checkpoints.insert(id, newest);
            }
        }
        Ok(earliest_needed)
    }

    /// `None` where commits' parents can change, as they do when a shallow clone is deepened.
    fn file(&self) -> Option<PathBuf> {
        let has_grafts = self.repository.common_dir.join("info/grafts").exists();
        if has_grafts || self.repository.is_shallow() {
            return None;
        }
        let name = match (self.date, self.range.first_parent) {
            (DateKind::Committer, false) => "committer-dates",
            (DateKind::Committer, true) => "committer-dates-first-parent",
            (DateKind::Author, false) => "author-dates",
            (DateKind::Author, true) => "author-dates-first-parent",
        };
        Some(self.repository.state_folder().join(name))
    }

    fn load(&self) -> Option<HashMap<ObjectId, i64>> {
        let text = std::fs::read_to_string(self.file()?).ok()?;
        let checkpoint = |line: &str| {
            let (seconds, hex) = line.split_once(' ')?;
            Some((parse_id(hex)?, seconds.parse().ok()?))
        };
        text.lines().map(checkpoint).collect()
    }

    fn save(&self) -> Result<()> {
        let Some(file) = self.file() else {
            return Ok(());
        };
        crate::files::write_whole(&file, |out| {
            for (id, seconds) in &self.checkpoints {
                writeln!(out, "{seconds} {id}")?;
            }
            Ok(())
        })?;
        self.repository.share(&file)
    }
}
