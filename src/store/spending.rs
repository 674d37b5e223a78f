//! What this clone has spent on each model.

use anyhow::Result;
use rusqlite::params;

use super::{Store, columns};
use crate::usage::Usage;

impl Store {
    pub fn add_spending(&self, model: &str, usage: Usage) -> Result<()> {
        let mut upsert = self.connection.prepare_cached(
            "INSERT INTO spending VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET
                requests = requests + ?2,
                input_tokens = input_tokens + ?3,
                output_tokens = output_tokens + ?4,
                cost = coalesce(cost + ?5, cost, ?5)",
        )?;
        upsert.execute(params![
            model,
            usage.requests as i64,
            usage.input_tokens as i64,
            usage.output_tokens as i64,
            usage.cost
        ])?;
        Ok(())
    }

    /// Each model's usage, over all tasks.
    pub fn spending(&self) -> Result<Vec<(String, Usage)>> {
        let mut select = self
            .connection
            .prepare("SELECT * FROM spending ORDER BY model")?;
        let rows = select.query_map([], |row| {
            let usage = Usage {
                requests: columns::count(row, 1)?,
                input_tokens: columns::count(row, 2)?,
                output_tokens: columns::count(row, 3)?,
                cost: row.get(4)?,
            };
            Ok((row.get(0)?, usage))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
