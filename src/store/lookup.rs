//! Finds the facts about a commit or a text.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{CachedStatement, Connection, OptionalExtension, Params, Row, Transaction};

use super::tasks::DefinitionId;
use super::{Answer, AnswerKey, AssignedLabel, CommitKey, Decision, Run, Source, Store, columns};
use crate::index::LabelIndex;
use crate::task::Task;

/// A script can give thousands of commits one change key. Only this many rows of theirs are read.
const MOST_ROWS_OF_COPIES: usize = 32;

/// A label that a guess or a rule once gave a change.
pub struct PastLabel {
    pub change: i64,
    pub label: LabelIndex,
    pub run: Arc<Run>,
}

impl PastLabel {
    /// What a run's `state` starts with if the run stands for a task's rules.
    pub const RULES: &str = "rules ";

    pub fn source(&self) -> Source {
        match &self.run.state {
            Some(state) if state.starts_with(Self::RULES) => Source::Rule,
            _ => Source::Guess,
        }
    }
}

/// Reads one snapshot of the store, whatever a run writes meanwhile.
pub struct Lookup<'a> {
    reader: RowReader<'a>,
    definition: Option<DefinitionId>,
    /// `None` for a table that has no row for the task, which saves a query for each commit.
    decisions: Option<Table<'a>>,
    guesses: Option<Table<'a>>,
    answer_by_key: CachedStatement<'a>,
    has_answers: bool,
    /// `None` if the caller is in a transaction already.
    _snapshot: Option<Transaction<'a>>,
}

/// The queries for `decisions` or for `guesses`. Both give the columns that `RowReader` reads.
struct Table<'a> {
    by_change: CachedStatement<'a>,
    by_id: CachedStatement<'a>,
}

/// Turns rows into facts, and reads each of their runs once.
struct RowReader<'a> {
    connection: &'a Connection,
    label_count: usize,
    runs: HashMap<i64, Arc<Run>>,
}

impl Store {
    pub fn lookup(&self, task: &Task) -> Result<Lookup<'_>> {
        let connection = &self.connection;
        let snapshot = match connection.is_autocommit() {
            true => Some(connection.unchecked_transaction()?),
            false => None,
        };
        let definition = self.definition_id(task)?;
        Ok(Lookup {
            reader: RowReader {
                connection,
                label_count: task.labels.len(),
                runs: HashMap::default(),
            },
            definition,
            decisions: Table::open(connection, definition, "decisions", "source, NULL, answer")?,
            guesses: Table::open(connection, definition, "guesses", "0, familiarity, NULL")?,
            answer_by_key: connection.prepare_cached(
                "SELECT key, label, is_pending FROM answers WHERE definition = ? AND key = ?",
            )?,
            has_answers: has_rows(connection, definition, "answers")?,
            _snapshot: snapshot,
        })
    }

    pub fn answers(&self, task: &Task) -> Result<Vec<Answer>> {
        let query = "SELECT key, label, is_pending FROM answers WHERE definition = ?";
        let mut select = self.connection.prepare_cached(query)?;
        let definition = self.definition_id(task)?;
        let rows = select.query_map([definition], |row| read_answer(row, task.labels.len()))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

impl Lookup<'_> {
    /// Every model's decisions about this commit and its copies.
    pub fn decisions(&mut self, commit: &CommitKey) -> Result<Vec<Decision>> {
        match &mut self.decisions {
            Some(table) => table.rows_about(commit, self.definition, &mut self.reader),
            None => Ok(Vec::new()),
        }
    }

    /// The latest guess for the commit or a copy of it. Within one run, the commit's own.
    pub fn guess(&mut self, commit: &CommitKey) -> Result<Option<Decision>> {
        let Some(table) = &mut self.guesses else {
            return Ok(None);
        };
        let guesses = table.rows_about(commit, self.definition, &mut self.reader)?;
        let is_own = |guess: &Decision| guess.commit.id == commit.id;
        Ok(guesses.into_iter().max_by(|a, b| {
            let by_run = a.assigned.run.order(&b.assigned.run);
            by_run.then(is_own(a).cmp(&is_own(b)))
        }))
    }

    pub fn has_answers(&self) -> bool {
        self.has_answers
    }

    pub fn answer(&mut self, key: AnswerKey) -> Result<Option<Answer>> {
        let read = |row: &Row| read_answer(row, self.reader.label_count);
        let answer = self.answer_by_key.query_row((self.definition, key.0), read);
        Ok(answer.optional()?)
    }

    pub fn past_labels(&mut self, change: i64) -> Result<Vec<PastLabel>> {
        let query = "SELECT label, run FROM past_labels WHERE definition = ? AND change = ?";
        let mut select = self.reader.connection.prepare_cached(query)?;
        let rows = select.query_map((self.definition, change), |row| {
            Ok(PastLabel {
                change,
                label: columns::label(row, 0, self.reader.label_count)?,
                run: self.reader.run(row.get(1)?)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

impl<'a> Table<'a> {
    fn open(
        connection: &'a Connection,
        definition: Option<DefinitionId>,
        name: &str,
        source_familiarity_and_answer: &str,
    ) -> Result<Option<Self>> {
        if !has_rows(connection, definition, name)? {
            return Ok(None);
        }
        let select = format!(
            "SELECT change, id, run, label, probabilities, {source_familiarity_and_answer}
             FROM {name} WHERE definition = ? AND change = ?"
        );
        let by_change = format!("{select} LIMIT {MOST_ROWS_OF_COPIES}");
        let by_id = format!("{select} AND id = ?");
        Ok(Some(Self {
            by_change: connection.prepare_cached(&by_change)?,
            by_id: connection.prepare_cached(&by_id)?,
        }))
    }

    fn rows_about(
        &mut self,
        commit: &CommitKey,
        definition: Option<DefinitionId>,
        reader: &mut RowReader,
    ) -> Result<Vec<Decision>> {
        let mut found = reader.decisions(&mut self.by_change, (definition, commit.change))?;
        if found.len() == MOST_ROWS_OF_COPIES {
            found.retain(|decision| decision.commit.id != commit.id);
            let key = (definition, commit.change, commit.id.as_bytes());
            found.extend(reader.decisions(&mut self.by_id, key)?);
        }
        Ok(found)
    }
}

impl RowReader<'_> {
    fn decisions(
        &mut self,
        select: &mut CachedStatement,
        key: impl Params,
    ) -> Result<Vec<Decision>> {
        let rows = select.query_map(key, |row| self.decision(row))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn decision(&mut self, row: &Row) -> rusqlite::Result<Decision> {
        Ok(Decision {
            commit: CommitKey {
                change: row.get(0)?,
                id: columns::commit_id(row, 1)?,
            },
            assigned: AssignedLabel {
                run: self.run(row.get(2)?)?,
                label: columns::label(row, 3, self.label_count)?,
                probabilities: columns::probabilities(row, 4, self.label_count)?,
                source: columns::source(row, 5)?,
                familiarity: row.get(6)?,
            },
            answer: row.get::<_, Option<_>>(7)?.map(AnswerKey),
        })
    }

    fn run(&mut self, id: i64) -> rusqlite::Result<Arc<Run>> {
        if let Some(run) = self.runs.get(&id) {
            return Ok(run.clone());
        }
        let query = "SELECT record FROM runs WHERE id = ?";
        let run = self
            .connection
            .query_row(query, [id], |row| columns::run(row, 0))?;
        let run = Arc::new(run);
        self.runs.insert(id, run.clone());
        Ok(run)
    }
}

fn has_rows(
    connection: &Connection,
    definition: Option<DefinitionId>,
    table: &str,
) -> Result<bool> {
    let query = format!("SELECT 1 FROM {table} WHERE definition = ?");
    Ok(connection.prepare_cached(&query)?.exists([definition])?)
}

fn read_answer(row: &Row, label_count: usize) -> rusqlite::Result<Answer> {
    Ok(Answer {
        key: AnswerKey(row.get(0)?),
        label: columns::label(row, 1, label_count)?,
        is_pending: row.get(2)?,
    })
}
