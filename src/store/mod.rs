//! One SQLite file under the repository's common git directory. `docs/formats.md` describes it.

mod answers;
mod assigned_label;
mod corrections;
mod labels;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};

pub use answers::{Answer, AnswerKey};
pub use assigned_label::{AssignedLabel, Probabilities, Run, Source};
pub use corrections::{Corrected, Corrections};
pub use labels::{Labels, Row};

use crate::task::Task;

/// SQLite's `user_version`. A new one needs a migration here and a sample under `fixtures/stores/`.
const VERSION: i64 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Creates nothing: a repository without a store reads as an empty one.
    Read,
    Write,
}

pub struct Store {
    connection: Connection,
    pub path: PathBuf,
}

impl Store {
    pub fn open(common_dir: &Path, access: Access) -> Result<Self> {
        let folder = common_dir.join("label-commits");
        let path = folder.join("store.sqlite");
        let connection = connect(&folder, &path, access)
            .with_context(|| format!("cannot open the store {}", path.display()))?;
        Ok(Self { connection, path })
    }

    /// Keeps other runs out until the file is dropped. `on_wait` is called if one is under way.
    pub fn lock(&self, on_wait: impl FnOnce()) -> Result<File> {
        lock(&self.path.with_file_name("run.lock"), on_wait)
    }

    /// Makes all of `change`, or none of it.
    pub fn transaction<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let attempt = || {
            let transaction = rusqlite::Transaction::new_unchecked(
                &self.connection,
                rusqlite::TransactionBehavior::Immediate,
            )?;
            let result = change()?;
            transaction.commit()?;
            anyhow::Ok(result)
        };
        attempt().with_context(|| format!("cannot write to the store {}", self.path.display()))
    }

    pub fn size(&self) -> u64 {
        ["sqlite", "sqlite-wal"]
            .iter()
            .filter_map(|ending| fs::metadata(self.path.with_extension(ending)).ok())
            .map(|file| file.len())
            .sum()
    }

    fn task_id(&self, task: &Task) -> Result<Option<i64>> {
        let query = "SELECT id FROM tasks WHERE name = ? AND definition = ?";
        Ok(self
            .connection
            .query_row(query, [&task.name, &task.digest], |row| row.get(0))
            .optional()?)
    }

    fn register(&self, task: &Task) -> Result<i64> {
        let insert = "INSERT OR IGNORE INTO tasks (name, definition, labels) VALUES (?, ?, ?)";
        self.connection.execute(
            insert,
            [
                &task.name,
                &task.digest,
                &serde_json::to_string(&task.labels)?,
            ],
        )?;
        self.task_id(task)?.context("the task was not stored")
    }

    /// The name and definition of every task that has been used here.
    pub fn tasks(&self) -> Result<Vec<(String, String)>> {
        let mut query = self
            .connection
            .prepare("SELECT name, definition FROM tasks ORDER BY id")?;
        Ok(query
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?)
    }

    /// The JSON summary of the last run that labelled anything.
    pub fn last_run(&self, task: &Task) -> Result<Option<String>> {
        let query = "SELECT last_run FROM tasks WHERE id = ?";
        Ok(self
            .connection
            .query_row(query, [self.task_id(task)?], |row| row.get(0))
            .optional()?
            .flatten())
    }

    pub fn set_last_run(&self, task: &Task, summary: &str) -> Result<()> {
        self.connection.execute(
            "UPDATE tasks SET last_run = ? WHERE id = ?",
            params![summary, self.register(task)?],
        )?;
        Ok(())
    }

    pub fn classifier_state(&self, task: &Task, fingerprint: &str) -> Result<Option<Vec<u8>>> {
        let query = "SELECT state FROM classifiers WHERE task = ? AND fingerprint = ?";
        Ok(self
            .connection
            .query_row(query, params![self.task_id(task)?, fingerprint], |row| {
                row.get(0)
            })
            .optional()?)
    }

    pub fn set_classifier_state(&self, task: &Task, fingerprint: &str, state: &[u8]) -> Result<()> {
        self.connection.execute(
            "REPLACE INTO classifiers VALUES (?, ?, ?)",
            params![self.register(task)?, fingerprint, state],
        )?;
        Ok(())
    }
}

fn lock(path: &Path, on_wait: impl FnOnce()) -> Result<File> {
    let attempt = || {
        let file = File::options().create(true).append(true).open(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock()?;
            }
            other => other?,
        }
        std::io::Result::Ok(file)
    };
    attempt().with_context(|| format!("cannot lock {}", path.display()))
}

fn connect(folder: &Path, path: &Path, access: Access) -> Result<Connection> {
    if !path.try_exists()? {
        if access == Access::Read {
            return initialise(Connection::open_in_memory()?);
        }
        create(folder, path)?;
    }
    let versioned = |connection: Connection| {
        connection.busy_timeout(Duration::from_secs(60))?;
        rusqlite::Result::Ok((
            connection.pragma_query_value(None, "user_version", |row| row.get(0))?,
            connection,
        ))
    };
    let (version, connection) = match Connection::open(path).and_then(versioned) {
        // Even a reader must create the write-ahead log, unless it takes the file as it stands.
        Err(error)
            if access == Access::Read
                && is_unwritable(&error)
                && !path.with_extension("sqlite-wal").exists() =>
        {
            let address = url::Url::from_file_path(path).map_err(|()| error)?;
            Connection::open(format!("{address}?immutable=1")).and_then(versioned)?
        }
        opened => opened?,
    };
    match version {
        VERSION => {}
        version if version > VERSION => bail!(
            "a newer git label-commits wrote it (format {version}; this one reads {VERSION}). Upgrade to use it"
        ),
        _ => bail!("it is not a store, or it is damaged. {DAMAGED}"),
    }
    // With a write-ahead log, NORMAL survives a kill; a power cut may cost the last few answers.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -49152")?;
    if access == Access::Write {
        // Find out now, before any answer is paid for, whether it can be kept.
        connection.execute_batch("BEGIN IMMEDIATE; DELETE FROM spending WHERE 0; ROLLBACK")?;
    }
    Ok(connection)
}

/// Builds the store under another name first, so that nobody ever opens half of one.
fn create(folder: &Path, path: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| {
        anyhow!("{error}; labels are kept there, so the git directory must be writable")
    })?;
    let draft = tempfile::Builder::new()
        .make_in(folder, |draft| File::create_new(draft))?
        .into_temp_path();
    let connection = Connection::open(&draft)?;
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    let connection = initialise(connection)?;
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    connection.close().map_err(|(_, error)| error)?;
    File::options().write(true).open(&draft)?.sync_data()?;
    match draft.persist_noclobber(path) {
        // Unless another run got there first.
        Err(failure) if !path.exists() => Err(failure.error.into()),
        _ => Ok(()),
    }
}

fn initialise(connection: Connection) -> Result<Connection> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.pragma_update(None, "user_version", VERSION)?;
    Ok(connection)
}

const DAMAGED: &str = "The store (label-commits/store.sqlite in the git directory) was left as it is. \
                       Restore it from a backup, or move it aside to start afresh";

fn is_unwritable(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied)
    )
}

/// The next step after an error from SQLite.
pub fn advice(error: &rusqlite::Error) -> Option<&'static str> {
    Some(match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "The disk may be full. Free some space and run this again; what was stored before is safe"
        }
        _ if is_unwritable(error) => {
            "The git directory must be writable; or work in a clone of your own"
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "Another program is holding the store; try again when it has finished"
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => DAMAGED,
        Some(_) => return None,
    })
}
