//! People's labels and their withdrawals.

use anyhow::Result;
use rusqlite::params;

use super::{CommitKey, Correction, Store, columns};
use crate::task::Task;

impl Store {
    /// Every correction and withdrawal that was made for this task, under any of its definitions.
    pub fn corrections(&self, task: &Task) -> Result<Vec<Correction>> {
        let mut select = self.connection.prepare_cached(
            "SELECT DISTINCT change, id, twins, time, nullif(label, '') FROM corrections
             WHERE task = ?1 AND (origin = ?2 OR digest IN ('', ?3))",
        )?;
        let rows = select.query_map([&task.name, &task.origin, &task.digest], |row| {
            Ok(Correction {
                commit: CommitKey {
                    change: row.get(0)?,
                    id: columns::commit_id(row, 1)?,
                },
                twins: row.get(2)?,
                time: row.get(3)?,
                label: row.get(4)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Takes over those made under the same name and wording, as when the task's file has moved,
    /// so that they outlive its next edit.
    pub(super) fn adopt_corrections(&self, task: &Task) -> Result<()> {
        self.connection.execute(
            "INSERT OR IGNORE INTO corrections
             SELECT task, ?2, digest, change, twins, time, label, id FROM corrections
             WHERE task = ?1 AND digest = ?3",
            [&task.name, &task.origin, &task.digest],
        )?;
        Ok(())
    }

    /// Returns whether it was new.
    pub(super) fn add_correction(&self, task: &Task, correction: &Correction) -> Result<bool> {
        let mut insert = self
            .connection
            .prepare_cached("INSERT OR IGNORE INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
        let added = insert.execute(params![
            task.name,
            task.origin,
            task.digest,
            correction.commit.change,
            correction.twins,
            correction.time,
            correction.label.as_deref().unwrap_or_default(),
            correction.commit.id.as_bytes(),
        ])?;
        Ok(added > 0)
    }
}
