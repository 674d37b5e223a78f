//! Finds what a merge brought in, so that it can stand for its branch.

use std::rc::Rc;

use crate::history::ObjectId;
use anyhow::Result;
use foldhash::HashMap;

use super::{Commit, Repository, message, walk::Range};

/// More subjects than this would not fit in the text that is labelled.
const MOST_SUBJECTS: usize = 50;
const MOST_REMEMBERED: usize = 50_000;

pub struct Branches<'a> {
    repository: &'a Repository,
    /// Neighbouring merges walk much the same commits.
    remembered: HashMap<ObjectId, Rc<Commit>>,
}

impl<'a> Branches<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            remembered: HashMap::default(),
        }
    }

    /// Gives a merge the subjects of the commits that it brought in, oldest first.
    pub fn attach(&mut self, merge: &mut Commit) -> Result<()> {
        if !merge.is_merge() {
            return Ok(());
        }
        if self.remembered.len() > MOST_REMEMBERED {
            self.remembered.clear();
        }
        let range = Range {
            tips: merge.parents[1..].to_vec(),
            hidden: vec![merge.parents[0]],
            ..Range::default()
        };
        let mut branch = Vec::new();
        range.walk(
            |id| self.read(id),
            |commit| {
                branch.extend((!commit.is_merge()).then_some(commit));
                Ok(true)
            },
        )?;
        merge.brought_in = branch
            .iter()
            .rev()
            .take(MOST_SUBJECTS)
            .map(|commit| message::subject(&commit.text()).into_owned())
            .collect();
        Ok(())
    }

    fn read(&mut self, id: ObjectId) -> Result<Rc<Commit>> {
        if let Some(commit) = self.remembered.get(&id) {
            return Ok(commit.clone());
        }
        let commit = Rc::new(self.repository.read(id)?);
        self.remembered.insert(id, commit.clone());
        Ok(commit)
    }
}
