//! The calls that `review` and `explain` still use in place of `Labeller`.

use anyhow::Result;

use super::{Labeller, Project};
use crate::history::{Commit, ObjectId};
use crate::index::LabelIndex;
use crate::store::AssignedLabel;
use crate::task::Task;

#[derive(Clone, Copy)]
pub struct Corrected {
    id: ObjectId,
    pub label: LabelIndex,
}

pub struct Verdicts<'a>(Labeller<'a>);

#[allow(dead_code)]
impl<'a> Verdicts<'a> {
    pub fn new(project: &'a Project, task: &'a Task) -> Result<Self> {
        Labeller::new(project, task).map(Self)
    }
    pub fn of(&mut self, commit: &Commit, _: i64) -> Result<Option<AssignedLabel>> {
        self.0.label_of(commit)
    }
    pub fn correction(&mut self, commit: &Commit, _: i64) -> Result<Option<Corrected>> {
        Ok(self.0.corrected(commit)?.map(|label| Corrected {
            id: commit.id,
            label,
        }))
    }
    pub fn uncorrected(&mut self, commit: &Commit, _: i64) -> Result<Option<AssignedLabel>> {
        self.0.uncorrected(commit)
    }
}

impl Project {
    pub fn correct(&self, task: &Task, commit: &Commit, label: LabelIndex) -> Result<Corrected> {
        self.set_correction(task, commit, Some(label))?;
        Ok(Corrected {
            id: commit.id,
            label,
        })
    }
    pub fn take_back(&self, task: &Task, corrected: Corrected) -> Result<()> {
        self.set_correction(task, &self.repository.read(corrected.id)?, None)
    }
}
