//! Weighs a row that gives only a label against what the store has. Such rows come from sheets,
//! from other tools, and from the exports and notes of format 1.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::{Credit, Importer};
use crate::exchange::records::Record;
use crate::history::{Commit, ObjectId};
use crate::index::{LabelIndex, RepositoryIndex};
use crate::job::{Grounds, sent_text};
use crate::store::{
    Answer, AnswerKey, AssignedLabel, Decision, ModelTurn, Probabilities, Run, Source,
};
use crate::task::Task;

/// How far from one a row's probabilities may add up to.
const ROUNDING: f32 = 0.01;

/// What a row is to the store.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    New,
    Unchanged,
    Outranked,
}

impl Importer<'_> {
    pub(super) fn add_label(
        &mut self,
        project: RepositoryIndex,
        id: ObjectId,
        label: LabelIndex,
        line: usize,
        record: &Record,
    ) -> Result<()> {
        let mut commit = self.job.projects[project].repository.read(id)?;
        self.intakes[project].branches.attach(&mut commit)?;
        let source = match self.credit {
            Credit::Corrections => {
                return self.add_possible_edit(project, &commit, label, line, record);
            }
            Credit::Given(source) => source,
            Credit::AsWritten => record.written_source()?.context(
                "nothing says whose label this is; pass --source llm or --source person",
            )?,
        };
        self.check_definition(project, source, record)?;
        let grounds = self.intakes[project].labeller.grounds(&commit, None)?;
        let correction = (source == Source::Person).then_some(label);
        let corrected = self.add_correction(project, &commit, &grounds, correction, record)?;
        let mut standing = corrected;
        if source <= Source::Llm {
            let assigned = self.assigned_in(record, label, source)?;
            standing = self.add_decision(project, &commit, &grounds, assigned)?;
        }
        match standing {
            _ if corrected == Standing::New => self.imported.added += 1,
            _ if source == Source::Rule => self.imported.ruled += 1,
            Standing::New => self.imported.added += 1,
            Standing::Unchanged => self.imported.unchanged += 1,
            Standing::Outranked => self.imported.outranked += 1,
        }
        Ok(())
    }

    fn check_definition(
        &self,
        project: RepositoryIndex,
        source: Source,
        record: &Record,
    ) -> Result<()> {
        let task = &self.job.task;
        let could_be_outdated = source != Source::Person
            && self.credit == Credit::AsWritten
            && record.definition.is_none()
            && self.intakes[project].is_redefined;
        ensure!(
            !could_be_outdated,
            "the task '{}' has had several definitions here, and a sheet does not say which one it was made under; \
             import a JSON export, or vouch for the labels with --source",
            task.name
        );
        ensure!(
            !record.is_outdated(task, Some(source)),
            self.another_definition()
        );
        Ok(())
    }

    /// Takes a person's label or, without one, the withdrawal that the row's time stands for.
    fn add_correction(
        &mut self,
        project: RepositoryIndex,
        commit: &Commit,
        grounds: &Grounds,
        label: Option<LabelIndex>,
        record: &Record,
    ) -> Result<Standing> {
        let intake = &mut self.intakes[project];
        let newest = grounds.correction.as_ref();
        let is_same = intake.labeller.label_in(newest) == label;
        let name = label.map(|label| self.job.task.labels[label].as_str());
        let corrections = &mut intake.labeller.corrections;
        let correction = if self.credit == Credit::AsWritten {
            match (record.correction_time(), newest) {
                (None, _) if label.is_none() => return Ok(Standing::Unchanged),
                (time, None) => corrections.dated(commit, name, time.unwrap_or(0))?,
                (Some(time), Some(newest)) if time > newest.time => {
                    corrections.dated(commit, name, time)?
                }
                _ if is_same => return Ok(Standing::Unchanged),
                _ => return Ok(Standing::Outranked),
            }
        } else if is_same || label.is_none() {
            return Ok(Standing::Unchanged);
        } else {
            corrections.new_one(commit, name)?
        };
        intake.new.weighed.corrections.push(correction);
        Ok(Standing::New)
    }

    fn assigned_in(
        &mut self,
        record: &Record,
        label: LabelIndex,
        source: Source,
    ) -> Result<AssignedLabel> {
        let mut run = Run::default();
        if source == Source::Classifier
            && let Some(written) = &record.run
        {
            run.promise = written.promise;
            run.adjustment = written.adjustment.clone();
        }
        if source != Source::Guess {
            run.model = record.model.as_deref().or(self.model).map(str::to_owned);
        }
        if self.credit != Credit::AsWritten {
            run.number = self.next_run_number;
        }
        let run = self.shared(&run);
        assigned_label(&self.job.task, record, label, source, &run)
    }

    fn add_decision(
        &mut self,
        project: RepositoryIndex,
        commit: &Commit,
        grounds: &Grounds,
        assigned: AssignedLabel,
    ) -> Result<Standing> {
        let is_vouched_for = self.credit != Credit::AsWritten;
        if let Some(rival) = rival(grounds, &assigned, is_vouched_for) {
            let adds_promise = assigned.run.promise.is_some() && rival.run.promise.is_none();
            let is_stronger =
                assigned.source > rival.source || assigned.source == rival.source && adds_promise;
            if !is_stronger && rival.label == assigned.label {
                return Ok(Standing::Unchanged);
            }
            if !is_stronger && !is_vouched_for {
                return Ok(Standing::Outranked);
            }
        }
        let task = &self.job.task;
        let intake = &mut self.intakes[project];
        let facts = &mut intake.new.weighed;
        if let Some(name) = &assigned.run.model
            && !facts.models.iter().any(|known| known.name == *name)
        {
            // Labels that the user vouches for must show, so their model becomes the current one.
            let turn = intake
                .project
                .store()?
                .turn_to(task, name)?
                .filter(|_| is_vouched_for);
            let name = name.clone();
            facts
                .models
                .push(turn.unwrap_or(ModelTurn { turn: 0, name }));
        }
        let mut answer = None;
        if assigned.source == Source::Llm
            && let Some(model) = &assigned.run.model
        {
            let sent = sent_text::message(&self.redactor, commit);
            let key = AnswerKey::new(&task.digest, model, &sent.text);
            answer = Some(key);
            facts.answers.push(Answer {
                key,
                label: assigned.label,
                is_pending: false,
            });
        }
        let commit = grounds.commit.clone();
        facts.decisions.push(Decision {
            commit,
            assigned,
            answer,
        });
        Ok(Standing::New)
    }
}

/// The stored label that a row competes with. Another model's does not compete: both are kept.
fn rival<'a>(
    grounds: &'a Grounds,
    row: &AssignedLabel,
    is_vouched_for: bool,
) -> Option<&'a AssignedLabel> {
    if row.source == Source::Guess {
        return grounds.by_model();
    }
    let mut decided = grounds.decisions.iter().map(|decision| &decision.assigned);
    let is_rival =
        |stored: &&AssignedLabel| row.run.model.is_none() || stored.run.model == row.run.model;
    match is_vouched_for {
        // It must come out on top, so only the label that is there now can make it needless.
        true => decided.next().filter(is_rival),
        false => decided.find(is_rival),
    }
}

pub(super) fn assigned_label(
    task: &Task,
    record: &Record,
    label: LabelIndex,
    source: Source,
    run: &Arc<Run>,
) -> Result<AssignedLabel> {
    let mut assigned = AssignedLabel::certain(label, source, run);
    if source.is_classifier() {
        assigned.probabilities = probabilities(record, label, task.labels.len())?;
    }
    if source == Source::Guess {
        assigned.familiarity = record.familiarity;
    }
    ensure!(
        assigned.fits(task.labels.len()),
        "its `run` does not fit the task's labels"
    );
    Ok(assigned)
}

/// A sheet has only the confidence, and the rest is then spread evenly.
fn probabilities(record: &Record, label: LabelIndex, label_count: usize) -> Result<Probabilities> {
    let mut values = record.probabilities.clone();
    if values.is_empty() {
        let Some(confidence) = record.confidence else {
            bail!("a classifier's label needs its `confidence`, a number from 0 to 1");
        };
        let each_other = (1.0 - confidence) / (label_count - 1) as f64;
        values = vec![each_other as f32; label_count];
        values[label] = confidence as f32;
    }
    let total: f32 = values.iter().sum();
    let are_shares = values.iter().all(|value| (0.0..=1.0).contains(value));
    ensure!(
        values.len() == label_count && are_shares && (total - 1.0).abs() < ROUNDING,
        "its confidence or probabilities are not between 0 and 1, one for each label"
    );
    Ok(Probabilities::new(&values))
}
