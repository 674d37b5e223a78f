//! Opens the store's file, and creates it whole or not at all.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use rusqlite::Connection;
use rusqlite::backup::Backup;

use super::errors::{DAMAGED, is_unwritable};
use super::upgrade::upgrade;
use super::{Access, Host, VERSION};

/// How long to wait while another process writes.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

pub fn connect(host: &dyn Host, path: &Path, access: Access) -> Result<Connection> {
    if !path.try_exists()? {
        if access == Access::Read {
            let empty = Connection::open_in_memory()?;
            create_tables(&empty)?;
            return Ok(empty);
        }
        create(host, path)?;
    }
    let mut connection = match access {
        Access::Read => open_for_reading(path)?,
        Access::Write => open(path)?,
    };
    let found = version(&connection)?;
    if found > VERSION {
        bail!(
            "a newer git label-commits wrote it (format {found}; this one reads {VERSION}). Upgrade to use it"
        );
    }
    if found < 1 {
        bail!("it is not a store, or it is damaged. {DAMAGED}");
    }
    // With a write-ahead log, NORMAL survives a kill; a power cut may cost the last few answers.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -49152")?;
    match access {
        // Find out now, before any answer is paid for, whether it can be kept.
        Access::Write => {
            connection.execute_batch("BEGIN IMMEDIATE; DELETE FROM spending WHERE 0; ROLLBACK")?
        }
        Access::Read if found < VERSION => connection = copy_in_memory(&connection)?,
        Access::Read => {}
    }
    if found < VERSION {
        upgrade(&mut connection, host)?;
    }
    Ok(connection)
}

pub fn version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

pub fn log_path(path: &Path) -> PathBuf {
    path.with_extension("sqlite-wal")
}

pub fn copy_in_memory(original: &Connection) -> Result<Connection> {
    let mut copy = Connection::open_in_memory()?;
    let backup = Backup::new(original, &mut copy)?;
    backup.run_to_completion(i32::MAX, Duration::ZERO, None)?;
    drop(backup);
    Ok(copy)
}

fn open(address: impl AsRef<Path>) -> rusqlite::Result<Connection> {
    let connection = Connection::open(address)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // SQLite looks at the file only once it is asked something.
    version(&connection)?;
    Ok(connection)
}

/// Even a reader must create the write-ahead log, unless it takes the file as it stands.
fn open_for_reading(path: &Path) -> rusqlite::Result<Connection> {
    match open(path) {
        Err(error) if is_unwritable(&error) && !log_path(path).exists() => {
            let address = url::Url::from_file_path(path).map_err(|()| error)?;
            open(format!("{address}?immutable=1"))
        }
        opened => opened,
    }
}

/// Builds the store under another name first, so that nobody ever opens half of one.
fn create(host: &dyn Host, path: &Path) -> Result<()> {
    host.create_folder().map_err(|error| {
        anyhow!("{error:#}; labels are kept there, so the git directory must be writable")
    })?;
    let draft = tempfile::Builder::new().make_in(host.folder(), |draft| File::create_new(draft))?;
    let draft = draft.into_temp_path();
    // SQLite gives the log the same permissions as the store.
    host.share_file(&draft)?;

    let connection = Connection::open(&draft)?;
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    create_tables(&connection)?;
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    connection.close().map_err(|(_, error)| error)?;
    File::options().write(true).open(&draft)?.sync_data()?;

    match draft.persist_noclobber(path) {
        // Unless another run got there first.
        Err(failure) if !path.exists() => Err(failure.error.into()),
        _ => Ok(()),
    }
}

fn create_tables(connection: &Connection) -> Result<()> {
    let transaction = connection.unchecked_transaction()?;
    transaction.execute_batch(include_str!("schema.sql"))?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}
