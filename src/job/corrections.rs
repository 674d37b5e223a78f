//! Matches people's corrections to commits, and makes new ones.

use anyhow::Result;
use foldhash::HashMap;

use super::{Project, commit_key};
use crate::history::{Commit, Twins};
use crate::index::LabelIndex;
use crate::store::{CommitKey, Correction, Facts};
use crate::task::Task;

/// One repository's corrections and withdrawals for a task.
pub struct Corrections<'a> {
    by_change: HashMap<i64, Vec<Correction>>,
    twins: Twins<'a>,
}

impl<'a> Corrections<'a> {
    pub fn load(project: &'a Project, task: &Task) -> Result<Self> {
        let mut by_change: HashMap<i64, Vec<Correction>> = HashMap::default();
        for correction in project.store()?.corrections(task)? {
            let list = by_change.entry(correction.commit.change).or_default();
            list.push(correction);
        }
        for list in by_change.values_mut() {
            list.sort_by(|a, b| b.rank().cmp(&a.rank()));
        }
        let twins = Twins::new(&project.repository);
        Ok(Self { by_change, twins })
    }

    /// All that people have said about this commit or a copy of it, the newest first.
    pub fn history(&mut self, commit: &Commit, key: &CommitKey) -> Result<Vec<Correction>> {
        let mut history = Vec::new();
        for correction in self.by_change.get(&key.change).into_iter().flatten() {
            if correction.commit.id == key.id || correction.twins == self.twins.before(commit)? {
                history.push(correction.clone());
            }
        }
        Ok(history)
    }

    pub fn newest(&mut self, commit: &Commit, key: &CommitKey) -> Result<Option<Correction>> {
        Ok(self.history(commit, key)?.into_iter().next())
    }

    /// The newest correction or withdrawal for each change, in a fixed order.
    pub fn newest_of_each(&self) -> Vec<&Correction> {
        let mut newest: Vec<&Correction> = self.by_change.values().flatten().collect();
        // The sort is stable, so each change's newest stays its first.
        newest.sort_by_key(|correction| (correction.commit.change, correction.twins));
        newest.dedup_by_key(|correction| (correction.commit.change, correction.twins));
        newest
    }

    /// A correction, or without a label a withdrawal, that was made at `time`.
    pub fn dated(&mut self, commit: &Commit, label: Option<&str>, time: i64) -> Result<Correction> {
        Ok(Correction {
            commit: commit_key(commit),
            twins: self.twins.before(commit)?,
            time,
            label: label.map(str::to_owned),
        })
    }

    /// One that is made now. It outranks all that are known, even from a clock that ran ahead.
    pub fn new_one(&mut self, commit: &Commit, label: Option<&str>) -> Result<Correction> {
        let mut time = jiff::Timestamp::now().as_microsecond();
        if let Some(newest) = self.newest(commit, &commit_key(commit))? {
            time = time.max(newest.time.saturating_add(1));
        }
        self.dated(commit, label, time)
    }
}

impl Project {
    /// Stores a person's label for a commit. `None` withdraws it.
    pub fn set_correction(
        &self,
        task: &Task,
        commit: &Commit,
        label: Option<LabelIndex>,
    ) -> Result<()> {
        let store = self.store()?;
        let name = label.map(|label| task.labels[label].as_str());
        store.transaction(|| {
            let correction = Corrections::load(self, task)?.new_one(commit, name)?;
            let facts = Facts {
                corrections: vec![correction],
                ..Facts::default()
            };
            store.add(task, &facts).map(drop)
        })
    }
}
