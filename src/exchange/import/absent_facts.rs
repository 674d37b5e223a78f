//! Sorts out the facts whose commits are not here. Those of this repository's other clones are
//! kept, since the commits may come, or live on as copies. Another repository's are not: notes and
//! exports would pass them on as ours.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::exchange::records::Record;
use crate::job::Project;
use crate::store::Facts;

#[derive(Default)]
pub struct AbsentFacts {
    /// By the name that the file gives their repository.
    by_repository: BTreeMap<String, Facts>,
    /// The file's repositories that share a commit with ours.
    related: BTreeSet<String>,
}

impl AbsentFacts {
    pub fn add(&mut self, record: &Record, facts: Facts) {
        let name = repository_name(record).to_owned();
        self.by_repository.entry(name).or_default().append(facts);
    }

    /// Call it for each row whose commit is here.
    pub fn note_shared_commit(&mut self, record: &Record) {
        let name = repository_name(record);
        if !self.related.contains(name) {
            self.related.insert(name.to_owned());
        }
    }

    pub fn worth_keeping(self, project: &Project) -> Result<Facts> {
        let own_name = &project.repository.name;
        let mut by_repository = self.by_repository;
        if self.related.contains(own_name) || by_repository.contains_key(own_name) {
            return Ok(by_repository.remove(own_name).unwrap_or_default());
        }
        // A clone's folder can have any name.
        let mut kept = Facts::default();
        for (name, mut facts) in by_repository {
            if self.related.contains(&name) || has_copy_of_any(project, &facts)? {
                kept.append(facts);
            } else {
                // An answer names no commit, and saves a question if its text ever comes up.
                kept.answers.append(&mut facts.answers);
            }
        }
        Ok(kept)
    }
}

fn repository_name(record: &Record) -> &str {
    record.repo.as_deref().unwrap_or_default()
}

fn has_copy_of_any(project: &Project, facts: &Facts) -> Result<bool> {
    for commit in facts.commits() {
        if project.commit_or_copy(commit)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
