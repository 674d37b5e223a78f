//! Tells apart commits that share a change key.
//!
//! A script can commit "wip" twice within a second. A correction to one of those must not reach
//! the other, so a correction also records its commit's place among such twins, which a rebase keeps.

use anyhow::Result;
use foldhash::HashMap;

use super::message::CHERRY_PICK_NOTE;
use super::{Commit, ObjectId, Repository, parse_id};

/// What counting twins needs to know of a commit.
#[derive(Clone, Copy)]
struct Ancestor {
    author_seconds: i64,
    change_key: i64,
    parent: Option<ObjectId>,
}

pub struct Twins<'a> {
    repository: &'a Repository,
    ancestors: HashMap<ObjectId, Ancestor>,
    /// Remembered, so that a long run of twins is walked only once.
    counts: HashMap<ObjectId, u32>,
}

impl<'a> Twins<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            ancestors: HashMap::default(),
            counts: HashMap::default(),
        }
    }

    /// How many twins come before this commit or, for a cherry-pick, before the one that it names.
    pub fn before(&mut self, commit: &Commit) -> Result<u32> {
        match self.picked_from(commit)? {
            Some(original) => self.count_among_ancestors(&original),
            None => self.count_among_ancestors(commit),
        }
    }

    /// Whether `other`, which has the same change key, is another change and not a copy of this
    /// one. A commit that is gone is taken for a copy.
    pub fn are_apart(&mut self, commit: &Commit, other: ObjectId) -> Result<bool> {
        let Some(other) = self.repository.read_if_present(other)? else {
            return Ok(false);
        };
        Ok(self.before(commit)? != self.before(&other)?)
    }

    fn picked_from(&self, commit: &Commit) -> Result<Option<Commit>> {
        // After a pick of a pick, the first note names the original.
        let note = commit.message.split_once(CHERRY_PICK_NOTE);
        let named = note.and_then(|(_, rest)| parse_id(rest.split(')').next()?));
        let Some(named) = named else {
            return Ok(None);
        };
        let original = self.repository.read_if_present(named)?;
        Ok(original.filter(|original| original.change_key() == commit.change_key()))
    }

    /// How many of the ancestors written in the same second have this commit's change key.
    fn count_among_ancestors(&mut self, commit: &Commit) -> Result<u32> {
        let change_key = commit.change_key();
        let mut uncounted = Vec::new();
        let mut count = 0;
        let mut next = commit.parents.first().copied();
        while let Some(id) = next {
            let ancestor = self.ancestor(id)?;
            if ancestor.author_seconds != commit.authored.seconds {
                break;
            }
            if ancestor.change_key == change_key {
                if let Some(known) = self.counts.get(&id) {
                    count = known + 1;
                    break;
                }
                uncounted.push(id);
            }
            next = ancestor.parent;
        }
        for id in uncounted.into_iter().rev() {
            self.counts.insert(id, count);
            count += 1;
        }
        Ok(count)
    }

    fn ancestor(&mut self, id: ObjectId) -> Result<Ancestor> {
        if let Some(ancestor) = self.ancestors.get(&id) {
            return Ok(*ancestor);
        }
        let commit = self.repository.read(id)?;
        let ancestor = Ancestor {
            author_seconds: commit.authored.seconds,
            change_key: commit.change_key(),
            parent: commit.parents.first().copied(),
        };
        self.ancestors.insert(id, ancestor);
        Ok(ancestor)
    }
}
