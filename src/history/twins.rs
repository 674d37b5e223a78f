//! Tells apart commits that share a change key.
//!
//! A script can commit "wip" twice within a second. A correction to one of those must not reach
//! the other, so a correction also records its commit's place among such twins, which a rebase keeps.

use crate::history::ObjectId;
use anyhow::Result;
use foldhash::HashMap;

use super::{Commit, Repository};

const FURTHEST_TWIN: usize = 64;

#[derive(Clone, Copy)]
struct Link {
    author_seconds: i64,
    change_key: i64,
    parent: Option<ObjectId>,
}

impl Link {
    fn of(commit: &Commit) -> Self {
        Self {
            author_seconds: commit.author_seconds,
            change_key: commit.change_key(),
            parent: commit.parents.first().copied(),
        }
    }
}

pub struct Twins<'a> {
    repository: &'a Repository,
    links: HashMap<ObjectId, Link>,
}

impl<'a> Twins<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            links: HashMap::default(),
        }
    }

    /// How many of the ancestors written in the same second have this commit's change key.
    pub fn before(&mut self, commit: &Commit) -> Result<u32> {
        let own = Link::of(commit);
        let (mut twins, mut next) = (0, own.parent);
        for _ in 0..FURTHEST_TWIN {
            let Some(id) = next else { break };
            let link = match self.links.get(&id) {
                Some(link) => *link,
                None => *self
                    .links
                    .entry(id)
                    .insert_entry(Link::of(&self.repository.read(id)?))
                    .get(),
            };
            twins += u32::from(link.change_key == own.change_key);
            next = link
                .parent
                .filter(|_| link.author_seconds == own.author_seconds);
        }
        Ok(twins)
    }
}
