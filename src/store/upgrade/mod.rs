//! Brings a store of an earlier format up to the current one, in one transaction.

use anyhow::Result;
use rusqlite::{Connection, Transaction, params};
use rusqlite_migration::{HookResult, M, Migrations};

use super::facts::{AnswerKey, CommitKey};
use super::{Host, Run, VERSION, columns, file};

const FROM_1_TO_2: &str = concat!(
    include_str!("set_aside_format_1.sql"),
    include_str!("../schema.sql"),
    include_str!("copy_format_1.sql"),
);

pub fn upgrade(connection: &mut Connection, host: &dyn Host) -> Result<()> {
    let Err(error) = migrate(connection, host) else {
        return Ok(());
    };
    // Another run may have done it meanwhile, and then the old tables are gone.
    match file::version(connection)? {
        VERSION => Ok(()),
        _ => Err(error),
    }
}

fn migrate(connection: &mut Connection, host: &dyn Host) -> Result<()> {
    // Format 1 kept the texts that were sent, and those can hold secrets.
    connection.pragma_update(None, "secure_delete", true)?;
    let preparation = connection.transaction()?;
    list_new_change_keys(&preparation, host)?;
    list_new_twins(&preparation, host)?;
    list_new_answer_keys(&preparation, host)?;
    preparation.commit()?;

    // New stores start at the current format, so nothing ever migrates to format 1.
    let to_format_1 = M::up("");
    let to_format_2 = M::up_with_hook(FROM_1_TO_2, respell_runs);
    let migrations = Migrations::new(vec![to_format_1, to_format_2]);
    connection.set_transaction_behavior(rusqlite::TransactionBehavior::Immediate);
    migrations
        .to_latest(connection)
        .map_err(|error| match error {
            // The SQL itself would tell a user nothing.
            rusqlite_migration::Error::RusqliteError { err, .. } => anyhow::Error::from(err),
            other => other.into(),
        })?;
    connection.pragma_update(None, "secure_delete", false)?;
    Ok(())
}

/// Format 1's change keys took in a message's trailers.
fn list_new_change_keys(connection: &Connection, host: &dyn Host) -> Result<()> {
    let mut select = connection
        .prepare("SELECT change, id FROM labels UNION SELECT change, id FROM corrections")?;
    let rows = select.query_map([], |row| {
        Ok(CommitKey {
            change: row.get(0)?,
            id: columns::commit_id(row, 1)?,
        })
    })?;
    let commits: Vec<CommitKey> = rows.collect::<Result<_, _>>()?;

    connection.execute_batch("CREATE TEMP TABLE new_change_keys (old INTEGER PRIMARY KEY, new)")?;
    let mut insert = connection.prepare("INSERT INTO new_change_keys VALUES (?, ?)")?;
    for (old, new) in host.current_change_keys(&commits)? {
        if old != new {
            insert.execute([old, new])?;
        }
    }
    Ok(())
}

/// Commits that differed only in their trailers now share a key, and so need telling apart.
fn list_new_twins(connection: &Connection, host: &dyn Host) -> Result<()> {
    connection.execute_batch("CREATE TEMP TABLE new_twins (id PRIMARY KEY, new)")?;
    let mut insert = connection.prepare("INSERT INTO new_twins VALUES (?, ?)")?;
    let mut select = connection.prepare("SELECT DISTINCT id FROM corrections")?;
    for id in select.query_map([], |row| columns::commit_id(row, 0))? {
        let id = id?;
        insert.execute(params![id.as_bytes(), host.twins_before(&id)?])?;
    }
    Ok(())
}

/// A text with a secret in it is now sent without the secret, and so under another key.
fn list_new_answer_keys(connection: &Connection, host: &dyn Host) -> Result<()> {
    // Format 1 did not record an answer's model, but only the right one gives its key.
    let mut select_models = connection.prepare(
        "SELECT model FROM spending UNION SELECT coalesce(record ->> 'model', '') FROM runs",
    )?;
    let models = select_models.query_map([], |row| row.get(0))?;
    let models: Vec<String> = models.collect::<Result<_, _>>()?;

    connection.execute_batch("CREATE TEMP TABLE new_answer_keys (old, new)")?;
    let mut insert = connection.prepare("INSERT INTO new_answer_keys VALUES (?, ?)")?;
    let mut select = connection.prepare("SELECT key, definition, text FROM answers")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let old_key = AnswerKey(row.get(0)?);
        let definition = row.get_ref(1)?.as_str()?;
        let old_text = row.get_ref(2)?.as_str()?;
        let new_text = host.without_secrets(old_text);
        if new_text == old_text {
            continue;
        }
        for model in &models {
            if AnswerKey::new(definition, model, old_text) == old_key {
                let new_key = AnswerKey::new(definition, model, &new_text);
                insert.execute(params![old_key.0, new_key.0])?;
            }
        }
    }
    Ok(())
}

/// A run is known by its JSON, so SQLite's spelling of it must become ours.
fn respell_runs(transaction: &Transaction) -> HookResult {
    let mut select = transaction.prepare("SELECT id, record FROM runs")?;
    let rows = select.query_map([], |row| Ok((row.get(0)?, columns::run(row, 1)?)))?;
    let runs: Vec<(i64, Run)> = rows.collect::<Result<_, _>>()?;
    for (id, run) in runs {
        let update = "UPDATE OR IGNORE runs SET record = ? WHERE id = ?";
        transaction.execute(update, params![run.to_json(), id])?;
    }
    Ok(())
}
