//! Results that are slow to work out. Each is kept with a fingerprint of what it was made from.

use std::time::Duration;

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use super::{Store, file};
use crate::task::Task;

impl Store {
    /// Changes whenever a label might have.
    pub fn revision(&self) -> Result<i64> {
        let query = "SELECT number FROM revision";
        Ok(self.connection.query_row(query, [], |row| row.get(0))?)
    }

    /// The fingerprint of the value that is cached under `name`.
    pub fn cached_fingerprint(&self, task: &Task, name: &str) -> Result<Option<String>> {
        let query = "SELECT fingerprint FROM cache WHERE definition = ? AND name = ?";
        let key = params![self.definition_id(task)?, name];
        let fingerprint = self.connection.query_row(query, key, |row| row.get(0));
        Ok(fingerprint.optional()?)
    }

    pub fn cached(&self, task: &Task, name: &str, fingerprint: &str) -> Result<Option<Vec<u8>>> {
        let query = "SELECT value FROM cache WHERE definition = ? AND name = ? AND fingerprint = ?";
        let key = params![self.definition_id(task)?, name, fingerprint];
        let value = self.connection.query_row(query, key, |row| row.get(0));
        Ok(value.optional()?)
    }

    /// Keeps a value if the store can be written right now. Not being able to costs only time.
    pub fn try_to_cache(&self, task: &Task, name: &str, fingerprint: &str, value: &[u8]) {
        let replace = "REPLACE INTO cache SELECT id, ?, ?, ? FROM definitions WHERE digest = ?";
        let values = params![name, fingerprint, value, task.digest];
        let _ = self.connection.busy_timeout(Duration::ZERO);
        let _ = self.connection.execute(replace, values);
        let _ = self.connection.busy_timeout(file::BUSY_TIMEOUT);
    }
}
