//! Walks a history in `git log`'s order, reading each commit once.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::ObjectId;
use super::commit::{Commit, Parents};

/// Like git, look at this many more hidden commits than the dates call for, in case of clock skew.
const EXTRA_HIDDEN_COMMITS: usize = 5;

/// The commits behind `tips` that are not behind `hidden`.
#[derive(Clone, Default)]
pub struct Range {
    pub tips: Vec<ObjectId>,
    pub hidden: Vec<ObjectId>,
    pub first_parent: bool,
}

/// A commit's place in the queue: the newest comes first, and among equals the first queued.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    seconds: Reverse<i64>,
    arrival: usize,
}

/// The commits that are waiting to be visited.
struct Queue<C, R> {
    read: R,
    waiting: BTreeMap<Turn, C>,
    seen: HashSet<ObjectId>,
}

impl<C: Borrow<Commit>, R: FnMut(ObjectId) -> Result<C>> Queue<C, R> {
    fn add(&mut self, ids: &[ObjectId], mut on_read: impl FnMut(&Commit)) -> Result<()> {
        for &id in ids {
            if !self.seen.insert(id) {
                continue;
            }
            let commit = (self.read)(id)?;
            on_read(commit.borrow());
            let turn = Turn {
                seconds: Reverse(commit.borrow().committed.seconds),
                arrival: self.seen.len(),
            };
            self.waiting.insert(turn, commit);
        }
        Ok(())
    }

    fn next(&mut self) -> Option<C> {
        self.waiting.pop_first().map(|(_, commit)| commit)
    }
}

/// Which commits are known to be outside the range.
#[derive(Default)]
struct Hidden {
    ids: HashSet<ObjectId>,
    parents: HashMap<ObjectId, Parents>,
}

impl Hidden {
    fn note(&mut self, commit: &Commit) {
        self.parents.insert(commit.id, commit.parents.clone());
        if self.ids.contains(&commit.id) {
            self.hide(&commit.parents);
        }
    }

    fn hide(&mut self, ids: &[ObjectId]) {
        let mut stack = ids.to_vec();
        while let Some(id) = stack.pop() {
            if self.ids.insert(id)
                && let Some(parents) = self.parents.get(&id)
            {
                stack.extend(parents);
            }
        }
    }
}

impl Range {
    /// Calls `visit` with each commit, until it breaks.
    pub fn walk<C: Borrow<Commit>>(
        &self,
        read: impl FnMut(ObjectId) -> Result<C>,
        mut visit: impl FnMut(C) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut queue = Queue {
            read,
            waiting: BTreeMap::new(),
            seen: HashSet::default(),
        };
        if !self.hidden.is_empty() {
            for commit in self.all_but_hidden(queue)? {
                if visit(commit)?.is_break() {
                    break;
                }
            }
            return Ok(());
        }
        queue.add(&self.tips, |_| {})?;
        while let Some(commit) = queue.next() {
            queue.add(self.followed(commit.borrow()), |_| {})?;
            if visit(commit)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// A commit can turn out to be hidden after its turn, so none is final until the walk ends.
    fn all_but_hidden<C: Borrow<Commit>>(
        &self,
        mut queue: Queue<C, impl FnMut(ObjectId) -> Result<C>>,
    ) -> Result<Vec<C>> {
        let mut hidden = Hidden::default();
        hidden.hide(&self.hidden);
        queue.add(&self.tips, |commit| hidden.note(commit))?;
        queue.add(&self.hidden, |commit| hidden.note(commit))?;
        let mut kept = Vec::new();
        let mut last_kept_seconds = i64::MAX;
        let mut extra_left = EXTRA_HIDDEN_COMMITS;
        while extra_left > 0
            && let Some(next) = queue.next()
        {
            let commit = next.borrow();
            if !hidden.ids.contains(&commit.id) {
                queue.add(self.followed(commit), |parent| hidden.note(parent))?;
                last_kept_seconds = commit.committed.seconds;
                kept.push(next);
                continue;
            }
            queue.add(&commit.parents, |parent| hidden.note(parent))?;
            let can_change_the_result = |waiting: &C| {
                let waiting = waiting.borrow();
                waiting.committed.seconds >= last_kept_seconds || !hidden.ids.contains(&waiting.id)
            };
            if queue.waiting.values().any(can_change_the_result) {
                extra_left = EXTRA_HIDDEN_COMMITS;
            } else {
                extra_left -= 1;
            }
        }
        kept.retain(|commit| !hidden.ids.contains(&commit.borrow().id));
        Ok(kept)
    }

    /// The parents that a walk goes on to.
    pub(super) fn followed<'a>(&self, commit: &'a Commit) -> &'a [ObjectId] {
        if self.first_parent && commit.is_merge() {
            &commit.parents[..1]
        } else {
            &commit.parents
        }
    }
}
