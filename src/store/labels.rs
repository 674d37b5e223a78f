//! The labels that rules, the LLM and the classifier gave.

use std::sync::Arc;

use crate::history::ObjectId;
use crate::index::LabelIndex;
use anyhow::Result;
use foldhash::{HashMap, HashMapExt};
use rusqlite::{OptionalExtension, Statement, Transaction, params};

use super::{AssignedLabel, Probabilities, Run, Source, Store};
use crate::task::Task;

pub struct Row {
    pub id: ObjectId,
    pub change_key: i64,
    pub assigned: AssignedLabel,
}

/// Looks labels up in one snapshot of the store, whatever a run writes meanwhile.
pub struct Labels<'a> {
    by_id: Statement<'a>,
    by_change: Statement<'a>,
    run_record: Statement<'a>,
    runs: HashMap<i64, Arc<Run>>,
    task: Option<i64>,
    label_count: usize,
    _snapshot: Transaction<'a>,
}

impl Labels<'_> {
    /// The commit's own label or, failing that, the strongest that a copy of it has.
    pub fn get(&mut self, id: ObjectId, change_key: i64) -> Result<Option<AssignedLabel>> {
        let Some(task) = self.task else {
            return Ok(None);
        };
        let label_count = self.label_count;
        let read = |row: &rusqlite::Row| {
            let bytes = row.get_ref(3)?.as_blob()?;
            let probabilities = bytes
                .as_chunks()
                .0
                .iter()
                .take(label_count)
                .map(|pair| u16::from_le_bytes(*pair))
                .collect();
            Ok((
                LabelIndex::new(position(row, 0, label_count)?),
                Source::ALL[position(row, 1, Source::ALL.len())?],
                row.get(2)?,
                Probabilities(probabilities),
            ))
        };
        let mut found = self
            .by_id
            .query_row(params![task, change_key, id.as_bytes()], read)
            .optional()?;
        if found.is_none() {
            found = self
                .by_change
                .query_row([task, change_key], read)
                .optional()?;
        }
        let Some((label, source, run, probabilities)) = found else {
            return Ok(None);
        };
        Ok(Some(AssignedLabel {
            label,
            source,
            probabilities,
            familiarity: None,
            run: self.run(run)?,
        }))
    }

    fn run(&mut self, id: i64) -> Result<Arc<Run>> {
        if let Some(run) = self.runs.get(&id) {
            return Ok(run.clone());
        }
        let record: String = self.run_record.query_row([id], |row| row.get(0))?;
        let run = serde_json::from_str(&record).map_err(|error| {
            rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into())
        })?;
        Ok(self.runs.entry(id).or_insert(Arc::new(run)).clone())
    }
}

/// A column that holds a position in a list of `length`.
pub(super) fn position(
    row: &rusqlite::Row,
    column: usize,
    length: usize,
) -> rusqlite::Result<usize> {
    let value: i64 = row.get(column)?;
    usize::try_from(value)
        .ok()
        .filter(|&value| value < length)
        .ok_or(rusqlite::Error::IntegralValueOutOfRange(column, value))
}

impl Store {
    pub fn labels(&self, task: &Task) -> Result<Labels<'_>> {
        let snapshot = self.connection.unchecked_transaction()?;
        let select =
            "SELECT label, source, run, probabilities FROM labels WHERE task = ? AND change = ?";
        Ok(Labels {
            by_id: self.connection.prepare(&format!("{select} AND id = ?"))?,
            by_change: self
                .connection
                .prepare(&format!("{select} ORDER BY source DESC, run DESC LIMIT 1"))?,
            run_record: self
                .connection
                .prepare("SELECT record FROM runs WHERE id = ?")?,
            runs: HashMap::new(),
            task: self.task_id(task)?,
            label_count: task.labels.len(),
            _snapshot: snapshot,
        })
    }

    /// Adds or replaces labels. Call it within a transaction.
    pub fn put_labels(&self, task: &Task, rows: &[Row]) -> Result<()> {
        let task = self.register(task)?;
        let mut insert = self
            .connection
            .prepare("INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        let mut delete = self.connection.prepare(
            "DELETE FROM labels WHERE task = ? AND change = ? AND id = ? RETURNING label, source",
        )?;
        let mut run_ids: HashMap<*const Run, i64> = HashMap::new();
        let mut counts: HashMap<(i64, i64), i64> = HashMap::new();
        // SQLite writes several times faster in the order of its key.
        let mut order: Vec<(i64, usize)> = rows.iter().map(|row| row.change_key).zip(0..).collect();
        order.sort_unstable();
        let mut probabilities = Vec::new();
        for Row {
            id,
            change_key,
            assigned,
        } in order.into_iter().map(|(_, place)| &rows[place])
        {
            let run = match run_ids.get(&Arc::as_ptr(&assigned.run)) {
                Some(&run) => run,
                None => *run_ids
                    .entry(Arc::as_ptr(&assigned.run))
                    .or_insert(self.run_id(&assigned.run)?),
            };
            probabilities.clear();
            probabilities.extend(
                assigned
                    .probabilities
                    .0
                    .iter()
                    .flat_map(|p| p.to_le_bytes()),
            );
            let (label, source) = (assigned.label.get() as i64, assigned.source as i64);
            let values = params![
                task,
                change_key,
                id.as_bytes(),
                label,
                source,
                run,
                probabilities
            ];
            if insert.execute(values)? == 0 {
                *counts
                    .entry(delete.query_row(&values[..3], |old| Ok((old.get(0)?, old.get(1)?)))?)
                    .or_default() -= 1;
                insert.execute(values)?;
            }
            *counts.entry((label, source)).or_default() += 1;
        }
        for ((label, source), change) in counts {
            let add = "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count";
            self.connection
                .execute(add, [task, label, source, change])?;
        }
        Ok(())
    }

    fn run_id(&self, run: &Run) -> Result<i64> {
        let upsert = "INSERT INTO runs (record) VALUES (?) ON CONFLICT DO UPDATE SET record = record RETURNING id";
        Ok(self
            .connection
            .query_row(upsert, [serde_json::to_string(run)?], |row| row.get(0))?)
    }

    /// How many stored commits have each label from each source, corrections included.
    pub fn counts(&self, task: &Task) -> Result<Vec<[usize; Source::ALL.len()]>> {
        let mut counts = vec![[0; Source::ALL.len()]; task.labels.len()];
        let mut query = self
            .connection
            .prepare("SELECT label, source, count FROM counts WHERE task = ?")?;
        let mut rows = query.query([self.task_id(task)?])?;
        while let Some(row) = rows.next()? {
            counts[position(row, 0, task.labels.len())?][position(row, 1, Source::ALL.len())?] =
                position(row, 2, usize::MAX)?;
        }
        let (corrections, mut labels) = (self.corrections(task)?, self.labels(task)?);
        for corrected in corrections.iter() {
            counts[corrected.label][Source::Person as usize] += 1;
            if let Some(hidden) = labels.get(corrected.id, corrected.change_key)? {
                let count = &mut counts[hidden.label][hidden.source as usize];
                *count = count.saturating_sub(1);
            }
        }
        Ok(counts)
    }
}
