//! Finds the commits that are copies of one change: cherry-picks, backports and rebased duplicates.

use std::collections::hash_map::Entry;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::message::CHERRY_PICK_NOTE;
use super::{Commit, ObjectId, Repository, Twins, id_from_bytes};

/// The commits seen so far in one pass over one repository.
pub struct Copies<'a> {
    repository: &'a Repository,
    twins: Twins<'a>,
    /// For each change key, where its first commit's id starts in `first_ids`. That becomes `None`
    /// once a second commit has the key. Most keys have one commit, so this is all that they cost.
    first_with_key: HashMap<i64, Option<u32>>,
    first_ids: Vec<u8>,
    /// The last commit seen of each change that shares its key with another commit.
    namesakes: HashMap<Group, Vec<Candidate>>,
}

/// Only commits of one group can be copies of each other.
#[derive(PartialEq, Eq, Hash)]
struct Group {
    change_key: i64,
    twins_before: u32,
}

struct Candidate {
    id: ObjectId,
    /// Whether it was committed later than it was written, or says that it was cherry-picked.
    is_recommitted: bool,
}

impl Candidate {
    fn of(commit: &Commit) -> Self {
        let is_picked = commit.message.contains(CHERRY_PICK_NOTE);
        Self {
            id: commit.id,
            is_recommitted: is_picked || commit.committed.seconds != commit.authored.seconds,
        }
    }
}

impl<'a> Copies<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            twins: Twins::new(repository),
            first_with_key: HashMap::default(),
            first_ids: Vec::new(),
            namesakes: HashMap::default(),
        }
    }

    /// The last commit passed to this function that is a copy of the same change as `commit`.
    pub fn newer_copy(&mut self, commit: &Commit, change_key: i64) -> Result<Option<ObjectId>> {
        let id = commit.id.as_bytes();
        let first = match self.first_with_key.entry(change_key) {
            Entry::Vacant(entry) => {
                entry.insert(Some(self.first_ids.len() as u32));
                self.first_ids.extend_from_slice(id);
                return Ok(None);
            }
            Entry::Occupied(mut entry) => entry.insert(None),
        };
        if let Some(start) = first {
            let bytes = &self.first_ids[start as usize..][..id.len()];
            let first_id = id_from_bytes(bytes).context("a commit id has the wrong length")?;
            self.replace_copy(&self.repository.read(first_id)?, change_key)?;
        }
        self.replace_copy(commit, change_key)
    }

    /// Records `commit` as the last one seen of its change, and returns the one before it.
    fn replace_copy(&mut self, commit: &Commit, change_key: i64) -> Result<Option<ObjectId>> {
        let group = Group {
            change_key,
            twins_before: self.twins.before(commit)?,
        };
        let candidate = Candidate::of(commit);
        let others = self.namesakes.entry(group).or_default();
        for other in others.iter_mut() {
            if candidate.is_recommitted || other.is_recommitted {
                return Ok(Some(std::mem::replace(other, candidate).id));
            }
        }
        others.push(candidate);
        Ok(None)
    }
}
