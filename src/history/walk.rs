//! Walks a history in `git log`'s order, reading each commit once.
//!
//! libgit2's own revwalk reads every commit twice, and stops at a malformed one.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::history::ObjectId;
use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::commit::{Commit, Parents};

/// Like git, look at this many more hidden commits than the dates call for, in case of clock skew.
const SLOP: usize = 5;

/// The commits behind `tips` that are not behind `hidden`.
#[derive(Clone, Default)]
pub struct Range {
    pub tips: Vec<ObjectId>,
    pub hidden: Vec<ObjectId>,
    pub first_parent: bool,
    /// The walk does not go on past an older commit.
    pub since: Option<i64>,
}

/// Commits waiting their turn: the newest first, and among equals the first queued.
struct Queue<C, R> {
    read: R,
    waiting: BTreeMap<(Reverse<i64>, usize), C>,
    seen: HashSet<ObjectId>,
}

impl<C: Borrow<Commit>, R: FnMut(ObjectId) -> Result<C>> Queue<C, R> {
    fn add(&mut self, ids: &[ObjectId], mut on_read: impl FnMut(&Commit)) -> Result<()> {
        for &id in ids {
            if self.seen.insert(id) {
                let commit = (self.read)(id)?;
                on_read(commit.borrow());
                self.waiting.insert(
                    (Reverse(commit.borrow().date.seconds), self.seen.len()),
                    commit,
                );
            }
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
            if self.ids.insert(id) {
                stack.extend(self.parents.get(&id).into_iter().flatten());
            }
        }
    }
}

impl Range {
    /// Calls `visit` with each commit, until it returns false.
    pub fn walk<C: Borrow<Commit>>(
        &self,
        read: impl FnMut(ObjectId) -> Result<C>,
        mut visit: impl FnMut(C) -> Result<bool>,
    ) -> Result<()> {
        let mut queue = Queue {
            read,
            waiting: BTreeMap::new(),
            seen: HashSet::default(),
        };
        if !self.hidden.is_empty() {
            for commit in self.limited(queue)? {
                if !visit(commit)? {
                    break;
                }
            }
            return Ok(());
        }
        queue.add(&self.tips, |_| {})?;
        while let Some(commit) = queue.next() {
            if !self.is_too_old(commit.borrow()) {
                queue.add(self.followed(commit.borrow()), |_| {})?;
                if !visit(commit)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// A commit can turn out to be hidden after its turn, so none is final until the walk ends.
    fn limited<C: Borrow<Commit>>(
        &self,
        mut queue: Queue<C, impl FnMut(ObjectId) -> Result<C>>,
    ) -> Result<Vec<C>> {
        let mut hidden = Hidden::default();
        hidden.hide(&self.hidden);
        queue.add(&[self.tips.as_slice(), &self.hidden].concat(), |commit| {
            hidden.note(commit)
        })?;
        let (mut kept, mut oldest_kept, mut slop) = (Vec::new(), i64::MAX, SLOP);
        while slop > 0
            && let Some(next) = queue.next()
        {
            let commit = next.borrow();
            if self.is_too_old(commit) {
                hidden.hide(&[commit.id]);
            }
            if hidden.ids.contains(&commit.id) {
                queue.add(&commit.parents, |parent| hidden.note(parent))?;
                let matters = |other: &Commit| {
                    other.date.seconds >= oldest_kept || !hidden.ids.contains(&other.id)
                };
                slop = if queue.waiting.values().any(|other| matters(other.borrow())) {
                    SLOP
                } else {
                    slop - 1
                };
            } else {
                queue.add(self.followed(commit), |parent| hidden.note(parent))?;
                oldest_kept = commit.date.seconds;
                kept.push(next);
            }
        }
        kept.retain(|commit| !hidden.ids.contains(&commit.borrow().id));
        Ok(kept)
    }

    fn is_too_old(&self, commit: &Commit) -> bool {
        self.since.is_some_and(|since| commit.date.seconds < since)
    }

    fn followed<'a>(&self, commit: &'a Commit) -> &'a [ObjectId] {
        if self.first_parent && commit.is_merge() {
            &commit.parents[..1]
        } else {
            &commit.parents
        }
    }
}
