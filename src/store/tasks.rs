//! The tasks that a store has been used for, and their definitions.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use super::Store;
use crate::task::Task;

/// A row of the table `definitions`.
pub type DefinitionId = i64;

impl Store {
    /// `None`, which matches no row, if nothing has been stored under the task's definition.
    pub(super) fn definition_id(&self, task: &Task) -> Result<Option<DefinitionId>> {
        let query = "SELECT id FROM definitions WHERE digest = ?";
        let mut select = self.connection.prepare_cached(query)?;
        let id = select.query_row([&task.digest], |row| row.get(0));
        Ok(id.optional()?)
    }

    /// Records that the task has this definition. Call it within a transaction.
    pub(super) fn register(&self, task: &Task) -> Result<DefinitionId> {
        let mut insert = self
            .connection
            .prepare_cached("INSERT OR IGNORE INTO tasks VALUES (?, ?, ?)")?;
        let is_new = insert.execute([&task.name, &task.origin, &task.digest])? > 0;
        if is_new {
            self.adopt_corrections(task)?;
        }
        let mut upsert = self.connection.prepare_cached(
            "INSERT INTO definitions (digest, labels) VALUES (?1, ?2)
             ON CONFLICT DO UPDATE SET labels = ?2 RETURNING id",
        )?;
        let labels = serde_json::to_string(&task.labels)?;
        Ok(upsert.query_row([&task.digest, &labels], |row| row.get(0))?)
    }

    /// The names of the other tasks here, in the order of their first use. The task's own name is
    /// among them if it has stood for another definition.
    pub fn other_tasks(&self, task: &Task) -> Result<Vec<String>> {
        let mut select = self.connection.prepare(
            "SELECT name FROM tasks WHERE (name, digest) != (?, ?) GROUP BY name ORDER BY min(rowid)",
        )?;
        let names = select.query_map([&task.name, &task.digest], |row| row.get(0))?;
        Ok(names.collect::<Result<_, _>>()?)
    }

    /// Whether a task with the same name, but with this origin and definition, is `task` itself:
    /// it has the same wording, or is the same file before or after an edit.
    pub fn is_same_task(&self, task: &Task, origin: &str, digest: &str) -> Result<bool> {
        if origin == task.origin || digest == task.digest {
            return Ok(true);
        }
        let query = "SELECT 1 FROM tasks WHERE name = ? AND origin = ? AND digest = ?";
        let mut select = self.connection.prepare_cached(query)?;
        Ok(select.exists([&task.name, &task.origin, digest])?)
    }

    /// The JSON summary of the last run with an LLM that decided anything.
    pub fn last_run(&self, task: &Task) -> Result<Option<String>> {
        let query = "SELECT last_run FROM definitions WHERE digest = ?";
        let summary = self
            .connection
            .query_row(query, [&task.digest], |row| row.get(0));
        Ok(summary.optional()?.flatten())
    }

    /// Call it within a transaction.
    pub fn set_last_run(&self, task: &Task, summary: &str) -> Result<()> {
        let update = "UPDATE definitions SET last_run = ? WHERE id = ?";
        self.connection
            .execute(update, params![summary, self.register(task)?])?;
        Ok(())
    }
}
