//! A commit's label as users see it: a person's correction, or else what a run decided.

use std::sync::Arc;

use anyhow::Result;

use super::Project;
use crate::history::{Commit, Twins};
use crate::index::LabelIndex;
use crate::store::{AssignedLabel, Corrected, Corrections, Labels, Run, Source};
use crate::task::Task;

pub struct Verdicts<'a> {
    corrections: Corrections,
    labels: Labels<'a>,
    twins: Twins<'a>,
    no_run: Arc<Run>,
}

impl<'a> Verdicts<'a> {
    pub fn new(project: &'a Project, task: &Task) -> Result<Self> {
        Ok(Self {
            corrections: project.store.corrections(task)?,
            labels: project.store.labels(task)?,
            twins: Twins::new(&project.repository),
            no_run: Arc::default(),
        })
    }

    pub fn of(&mut self, commit: &Commit, change_key: i64) -> Result<Option<AssignedLabel>> {
        match self.correction(commit, change_key)? {
            Some(corrected) => Ok(Some(AssignedLabel::certain(
                corrected.label,
                Source::Person,
                &self.no_run,
            ))),
            None => self.uncorrected(commit, change_key),
        }
    }

    pub fn correction(&mut self, commit: &Commit, change_key: i64) -> Result<Option<Corrected>> {
        self.corrections
            .get(commit.id, change_key, || self.twins.before(commit))
    }

    pub fn new_correction(&mut self, commit: &Commit, label: LabelIndex) -> Result<Corrected> {
        Corrected::new(commit, &mut self.twins, label)
    }

    pub fn uncorrected(
        &mut self,
        commit: &Commit,
        change_key: i64,
    ) -> Result<Option<AssignedLabel>> {
        self.labels.get(commit.id, change_key)
    }
}

impl Project {
    /// Stores a person's label, and returns what would take it back.
    pub fn correct(&self, task: &Task, commit: &Commit, label: LabelIndex) -> Result<Corrected> {
        let corrected = Corrected::new(commit, &mut Twins::new(&self.repository), label)?;
        self.store
            .transaction(|| self.store.put_correction(task, corrected, &commit.text()))?;
        Ok(corrected)
    }

    pub fn take_back(&self, task: &Task, corrected: Corrected) -> Result<()> {
        self.store
            .transaction(|| self.store.remove_correction(task, corrected))
    }
}
