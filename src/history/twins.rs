//! Tells apart commits that share a change key.
//!
//! A script can commit "wip" twice within a second. A correction to one of those must not reach
//! the other, so a correction also records its commit's place among such twins, which a rebase keeps.

use anyhow::Result;
use foldhash::HashMap;

use super::{Commit, ObjectId, Repository};

/// Stores of format 1 counted twins among this many ancestors at most.
const FORMAT_1_ANCESTORS: usize = 64;

/// What counting twins needs to know of a commit.
#[derive(Clone, Copy)]
struct Ancestor {
    author_seconds: i64,
    change_key: i64,
    key_with_trailers: i64,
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

    /// How many of the ancestors written in the same second have this commit's change key.
    pub fn before(&mut self, commit: &Commit) -> Result<u32> {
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

    /// The count that a store of format 1 holds beside [`Commit::key_with_trailers`].
    pub fn before_with_trailers(&mut self, commit: &Commit) -> Result<u32> {
        let key = commit.key_with_trailers();
        let mut count = 0;
        let mut next = commit.parents.first().copied();
        for _ in 0..FORMAT_1_ANCESTORS {
            let Some(id) = next else { break };
            let ancestor = self.ancestor(id)?;
            if ancestor.author_seconds != commit.authored.seconds {
                break;
            }
            count += u32::from(ancestor.key_with_trailers == key);
            next = ancestor.parent;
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
            key_with_trailers: commit.key_with_trailers(),
            parent: commit.parents.first().copied(),
        };
        self.ancestors.insert(id, ancestor);
        Ok(ancestor)
    }
}
