//! Runs, which stand behind labels, and the order in which models were used.

use std::cmp::Ordering;

use anyhow::Result;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::tasks::DefinitionId;
use super::{CommitKey, ModelTurn, Store, columns};
use crate::cascade::{Adjustment, Promise};
use crate::index::LabelIndex;
use crate::llm::Disclosure;
use crate::task::Task;

/// What stands behind a label. Stores, exports and notes hold it as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promise: Option<Promise>,
    #[serde(rename = "correction", skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
    /// What the LLM was shown. It is not known for labels from a sheet or from format 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub send: Option<Disclosure>,
    /// The digest of the model file that the classifier started from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classifier: Option<String>,
    /// For guesses, the fingerprint of all that the classifier had learnt. They are made again
    /// once that changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// Higher than that of every run of its kind that its clone knew of, so that the later run
    /// wins whatever the clocks say. Zero if it is not known.
    pub number: u32,
}

impl Run {
    pub fn disclosure(&self) -> Disclosure {
        self.send.unwrap_or(Disclosure::Message)
    }

    /// The later run is the greater. Between two clones' runs that knew nothing of each other, any
    /// fixed order will do.
    pub fn order(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        let by_number = self.number.cmp(&other.number);
        by_number.then_with(|| self.to_json().cmp(&other.to_json()))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a run holds only numbers and text")
    }
}

/// A run that took some labels from the LLM.
pub struct AnsweredRun {
    id: i64,
    pub run: Run,
    pub decisions: usize,
}

impl Store {
    /// The models that have been used for this definition, the current one first.
    pub fn models(&self, task: &Task) -> Result<Vec<ModelTurn>> {
        let mut select = self.connection.prepare_cached(
            "SELECT turn, name FROM models WHERE definition = ? ORDER BY turn DESC, name DESC",
        )?;
        let rows = select.query_map([self.definition_id(task)?], |row| {
            Ok(ModelTurn {
                turn: row.get(0)?,
                name: row.get(1)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The fact that would make `model` the current one, or `None` if it is that already.
    pub fn turn_to(&self, task: &Task, model: &str) -> Result<Option<ModelTurn>> {
        let turn = match self.models(task)?.first() {
            Some(current) if current.name == model && current.turn > 0 => return Ok(None),
            Some(current) => current.turn.saturating_add(1),
            None => 1,
        };
        let name = model.to_owned();
        Ok(Some(ModelTurn { turn, name }))
    }

    /// The latest run that made guesses, or the latest that made decisions.
    pub fn latest_run(&self, task: &Task, is_guessing: bool) -> Result<Option<Run>> {
        let query = "SELECT record FROM runs WHERE definition = ? AND is_guessing = ?
                     ORDER BY number DESC, record DESC LIMIT 1";
        let key = params![self.definition_id(task)?, is_guessing];
        let run = self
            .connection
            .query_row(query, key, |row| columns::run(row, 0));
        Ok(run.optional()?)
    }

    pub fn answered_runs(&self, task: &Task) -> Result<Vec<AnsweredRun>> {
        let mut select = self.connection.prepare_cached(
            "SELECT id, record, answered FROM runs WHERE definition = ? AND answered > 0",
        )?;
        let rows = select.query_map([self.definition_id(task)?], |row| {
            Ok(AnsweredRun {
                id: row.get(0)?,
                run: columns::run(row, 1)?,
                decisions: columns::count(row, 2)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The commits that got their label from the LLM in this run.
    pub fn answered_commits(
        &self,
        task: &Task,
        run: &AnsweredRun,
    ) -> Result<Vec<(CommitKey, LabelIndex)>> {
        let mut select = self.connection.prepare_cached(
            "SELECT id, label, change FROM decisions WHERE run = ? AND source = 2",
        )?;
        let rows = select.query_map([run.id], |row| {
            let label = columns::label(row, 1, task.labels.len())?;
            let commit = CommitKey {
                change: row.get(2)?,
                id: columns::commit_id(row, 0)?,
            };
            Ok((commit, label))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Adds the run if it is new.
    pub(super) fn run_id(&self, definition: DefinitionId, run: &Run) -> Result<i64> {
        let mut upsert = self.connection.prepare_cached(
            "INSERT INTO runs (definition, record, number, is_guessing) VALUES (?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET record = record RETURNING id",
        )?;
        let values = params![definition, run.to_json(), run.number, run.state.is_some()];
        Ok(upsert.query_row(values, |row| row.get(0))?)
    }
}
