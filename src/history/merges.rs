//! Finds what a merge brought in, so that it can stand for its branch.
//!
//! One merge's branch is the range from its first parent to its other parents. Finding that range
//! means walking the mainline back to where the branch began, which neighbouring merges would each
//! do again. So the mainline is taken a stretch at a time: one walk finds all the commits of the
//! stretch, and each of them goes to the oldest merge that reaches it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{ControlFlow, RangeInclusive};
use std::rc::Rc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{BranchCommit, Commit, ObjectId, Range, Repository, message};

/// More subjects than this would not fit in the text that is labelled.
const MOST_SUBJECTS: usize = 50;
/// Each stretch is this many times as long as the last, so that a small selection stays quick.
const STRETCH_GROWTH: usize = 4;
/// In mainline commits. This limits how many commits are in memory at once.
const LONGEST_STRETCH: usize = 8192;

/// Use one of these for all the merges of a repository. It is quickest with the newest first.
pub struct Branches<'a> {
    repository: &'a Repository,
    stretch_length: usize,
    /// The commits read for the present stretch.
    read: HashMap<ObjectId, Rc<Commit>>,
    /// Every merge whose branch has been found.
    done: HashSet<ObjectId>,
    /// The branches that have been found and not yet asked for.
    waiting: HashMap<ObjectId, Branch>,
}

#[derive(Default)]
struct Branch {
    subjects: Vec<String>,
    commits: Vec<BranchCommit>,
}

impl Branch {
    fn of(newest_first: &[Rc<Commit>]) -> Self {
        let mut branch = Self::default();
        for commit in newest_first.iter().rev() {
            if commit.is_merge() {
                continue;
            }
            if branch.subjects.len() < MOST_SUBJECTS {
                let text = commit.text();
                branch.subjects.push(message::subject(&text).into_owned());
            }
            branch.commits.push(BranchCommit {
                id: commit.id,
                parent: commit.parents.first().copied(),
                identity: commit.identity.clone(),
                authored: commit.authored,
                date: commit.committed,
                author: None,
            });
        }
        branch
    }
}

impl<'a> Branches<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            stretch_length: 1,
            read: HashMap::default(),
            done: HashSet::default(),
            waiting: HashMap::default(),
        }
    }

    /// Gives a merge the commits that it brought in, and their subjects.
    pub fn attach(&mut self, merge: &mut Commit) -> Result<()> {
        if !merge.is_merge() {
            return Ok(());
        }
        if !self.waiting.contains_key(&merge.id) {
            self.find_stretch_from(merge.id)?;
        }
        let branch = self.waiting.remove(&merge.id).unwrap_or_default();
        merge.brought_in = branch.subjects;
        merge.branch = branch.commits;
        Ok(())
    }

    fn find_stretch_from(&mut self, newest: ObjectId) -> Result<()> {
        self.read.clear();
        let merges = self.merges_from(newest)?;
        self.stretch_length = LONGEST_STRETCH.min(self.stretch_length * STRETCH_GROWTH);
        let oldest = match &merges[..] {
            [] => return Ok(()),
            [only] => {
                let commits = self.walk_one_branch(only)?;
                self.record(only, &commits);
                return Ok(());
            }
            [.., oldest] => oldest,
        };
        let stretch = self.walk(&[newest], oldest.parents[0])?;
        let mut unclaimed: HashSet<ObjectId> = stretch.iter().map(|commit| commit.id).collect();
        let skewed_times = self.skewed_times();
        for merge in merges.iter().rev() {
            // Older merges have claimed all that is behind the first parent, except the mainline.
            let mut mainline = merge.id;
            while unclaimed.remove(&mainline)
                && let Some(&parent) = self.read[&mainline].parents.first()
            {
                mainline = parent;
            }
            let mut commits = self.claim_branch(merge, &mut unclaimed);
            if self.forks_at_any(merge, &commits, &skewed_times) {
                commits = self.walk_one_branch(merge)?;
            }
            self.record(merge, &commits);
        }
        Ok(())
    }

    /// The merges in the next stretch of the mainline, newest first.
    fn merges_from(&mut self, newest: ObjectId) -> Result<Vec<Rc<Commit>>> {
        let mut merges = Vec::new();
        let mut id = newest;
        for _ in 0..self.stretch_length {
            let commit = self.commit(id)?;
            let parent = commit.parents.first().copied();
            if commit.is_merge() {
                merges.push(commit);
            }
            match parent {
                Some(parent) if !self.done.contains(&parent) => id = parent,
                _ => break,
            }
        }
        Ok(merges)
    }

    /// Takes the unclaimed commits that a merge reaches, in the order of a walk.
    fn claim_branch(&self, merge: &Commit, unclaimed: &mut HashSet<ObjectId>) -> Vec<Rc<Commit>> {
        let mut commits = Vec::new();
        let mut queue = BinaryHeap::new();
        let mut arrivals = 0;
        let mut parents = &merge.parents[1..];
        loop {
            for &parent in parents {
                if unclaimed.remove(&parent) {
                    arrivals += 1;
                    let seconds = self.read[&parent].committed.seconds;
                    queue.push((seconds, Reverse(arrivals), parent));
                }
            }
            let Some((_, _, id)) = queue.pop() else {
                return commits;
            };
            let commit = &self.read[&id];
            commits.push(commit.clone());
            parents = &commit.parents;
        }
    }

    /// The times that lie between a commit and a parent that claims to be newer than it.
    fn skewed_times(&self) -> Vec<RangeInclusive<i64>> {
        let mut times = Vec::new();
        for commit in self.read.values() {
            for parent in commit.parents.iter().filter_map(|id| self.read.get(id)) {
                if commit.committed.seconds < parent.committed.seconds {
                    times.push(commit.committed.seconds..=parent.committed.seconds);
                }
            }
        }
        times
    }

    /// Whether a branch grows from a commit of one of these times. There a walk of that one branch
    /// can overshoot, as git's does. A merge's text must not depend on what else is selected, so
    /// that walk's result is the one to use.
    fn forks_at_any(
        &self,
        merge: &Commit,
        branch: &[Rc<Commit>],
        times: &[RangeInclusive<i64>],
    ) -> bool {
        if times.is_empty() {
            return false;
        }
        let members: HashSet<ObjectId> = branch.iter().map(|commit| commit.id).collect();
        let parents = branch.iter().flat_map(|commit| &commit.parents);
        for id in parents.chain(&merge.parents[1..]) {
            if let Some(fork) = self.read.get(id)
                && !members.contains(id)
                && times.iter().any(|it| it.contains(&fork.committed.seconds))
            {
                return true;
            }
        }
        false
    }

    fn walk_one_branch(&mut self, merge: &Commit) -> Result<Vec<Rc<Commit>>> {
        self.walk(&merge.parents[1..], merge.parents[0])
    }

    fn walk(&mut self, tips: &[ObjectId], hidden: ObjectId) -> Result<Vec<Rc<Commit>>> {
        let range = Range {
            tips: tips.to_vec(),
            hidden: vec![hidden],
            first_parent: false,
        };
        let mut commits = Vec::new();
        let keep = |commit| {
            commits.push(commit);
            Ok(ControlFlow::Continue(()))
        };
        range.walk(|id| self.commit(id), keep)?;
        Ok(commits)
    }

    fn record(&mut self, merge: &Commit, commits: &[Rc<Commit>]) {
        self.done.insert(merge.id);
        self.waiting.insert(merge.id, Branch::of(commits));
    }

    fn commit(&mut self, id: ObjectId) -> Result<Rc<Commit>> {
        if let Some(commit) = self.read.get(&id) {
            return Ok(commit.clone());
        }
        let commit = Rc::new(self.repository.read(id)?);
        self.read.insert(id, commit.clone());
        Ok(commit)
    }
}
