//! People's labels. They lie over the other labels, which show again when one is taken back.

use crate::history::ObjectId;
use crate::index::LabelIndex;
use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{OptionalExtension, params};
use smallvec::SmallVec;

use super::Store;
use crate::draw::{digest, short};
use crate::history::{Commit, Twins};
use crate::task::{LabelledText, Task};

#[derive(Clone, Copy)]
pub struct Corrected {
    pub id: ObjectId,
    pub change_key: i64,
    /// The commit's place among those with the same change key.
    pub twins: u32,
    pub label: LabelIndex,
}

impl Corrected {
    pub fn new(commit: &Commit, twins: &mut Twins, label: LabelIndex) -> Result<Self> {
        Ok(Self {
            id: commit.id,
            change_key: commit.change_key(),
            twins: twins.before(commit)?,
            label,
        })
    }
}

/// A task's corrections, by change key.
pub struct Corrections(HashMap<i64, SmallVec<[Corrected; 1]>>);

impl Corrections {
    /// The correction to this commit or to a copy of it. `twins` is called only for a copy.
    pub fn get(
        &self,
        id: ObjectId,
        change_key: i64,
        twins: impl FnOnce() -> Result<u32>,
    ) -> Result<Option<Corrected>> {
        let Some(candidates) = self.0.get(&change_key) else {
            return Ok(None);
        };
        if let Some(own) = candidates.iter().find(|corrected| corrected.id == id) {
            return Ok(Some(*own));
        }
        let twins = twins()?;
        Ok(candidates
            .iter()
            .find(|corrected| corrected.twins == twins)
            .copied())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Corrected> {
        self.0.values().flatten()
    }

    /// Changes whenever the corrections do.
    pub fn fingerprint(&self) -> u64 {
        self.iter().fold(0, |sum, corrected| {
            sum ^ short(digest([
                corrected.id.as_bytes(),
                &[corrected.label.get() as u8],
            ]))
        })
    }
}

impl Store {
    /// Leaves out those whose label the task no longer has; they return if the label does.
    pub fn corrections(&self, task: &Task) -> Result<Corrections> {
        let mut corrections = Corrections(HashMap::default());
        let mut query = self
            .connection
            .prepare("SELECT id, change, twins, label FROM corrections WHERE task = ?")?;
        let mut rows = query.query([&task.name])?;
        while let Some(row) = rows.next()? {
            if let Some(label) = task.label_named(row.get_ref(3)?.as_str()?) {
                let corrected = Corrected {
                    id: crate::history::id_from_bytes(row.get_ref(0)?.as_blob()?).unwrap(),
                    change_key: row.get(1)?,
                    twins: row.get(2)?,
                    label,
                };
                corrections
                    .0
                    .entry(corrected.change_key)
                    .or_default()
                    .push(corrected);
            }
        }
        Ok(corrections)
    }

    /// Replaces any earlier correction to the same change. Call it within a transaction.
    pub fn put_correction(&self, task: &Task, corrected: Corrected, text: &str) -> Result<()> {
        let replaced = self.labels_given(task, corrected)?;
        self.remove_correction(task, corrected)?;
        let mut insert = self
            .connection
            .prepare_cached("INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        insert.execute(params![
            task.name,
            corrected.change_key,
            corrected.twins,
            corrected.id.as_bytes(),
            task.labels[corrected.label],
            text,
            replaced
        ])?;
        Ok(())
    }

    /// The labels that people have given this change, the current one first, one a line.
    pub fn labels_given(&self, task: &Task, corrected: Corrected) -> Result<String> {
        let mut query = self.connection.prepare_cached("SELECT label || char(10) || replaced FROM corrections WHERE task = ? AND change = ? AND (twins = ? OR id = ?)")?;
        let key = params![
            task.name,
            corrected.change_key,
            corrected.twins,
            corrected.id.as_bytes()
        ];
        Ok(query
            .query_row(key, |row| row.get(0))
            .optional()?
            .unwrap_or_default())
    }

    pub fn remove_correction(&self, task: &Task, corrected: Corrected) -> Result<()> {
        let mut delete = self.connection.prepare_cached(
            "DELETE FROM corrections WHERE task = ? AND change = ? AND (twins = ? OR id = ?)",
        )?;
        delete.execute(params![
            task.name,
            corrected.change_key,
            corrected.twins,
            corrected.id.as_bytes()
        ])?;
        Ok(())
    }

    pub fn corrected_lessons(&self, task: &Task) -> Result<Vec<LabelledText>> {
        let mut query = self
            .connection
            .prepare("SELECT text, label FROM corrections WHERE task = ? ORDER BY change, id")?;
        let read = |row: &rusqlite::Row| {
            let (text, name): (String, String) = (row.get(0)?, row.get(1)?);
            Ok(task.label_named(&name).map(|label| LabelledText {
                text,
                changes: None,
                label,
            }))
        };
        Ok(query
            .query_map([&task.name], read)?
            .filter_map(Result::transpose)
            .collect::<Result<_, _>>()?)
    }
}
