//! One SQLite file of facts: answers, decisions and corrections. It holds no commit's text and
//! knows nothing of git. `job::Labeller` derives labels from it, and `docs/formats.md` describes it.

mod adding;
mod assigned_label;
mod cache;
mod columns;
mod corrections;
mod errors;
mod facts;
mod file;
mod lock;
mod lookup;
mod runs;
mod spending;
mod tasks;
mod upgrade;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use foldhash::HashMap;
use rusqlite::{Connection, Transaction, TransactionBehavior};

pub use assigned_label::{AssignedLabel, Probabilities, Source};
pub use errors::advice;
pub use facts::{Answer, AnswerKey, CommitId, CommitKey, Correction, Decision, Facts, ModelTurn};
pub use lookup::{Lookup, PastLabel};
pub use runs::{AnsweredRun, Run};

/// SQLite's `user_version`. A new one needs a migration in `upgrade`, and a sample under
/// `fixtures/stores/`.
const VERSION: i64 = 2;
const FILE_NAME: &str = "store.sqlite";

/// What a store needs from the repository that it lives in.
pub trait Host {
    fn folder(&self) -> PathBuf;
    fn create_folder(&self) -> Result<()>;
    /// Gives a new file the permissions that the repository asks for.
    fn share_file(&self, path: &Path) -> Result<()>;
    /// For an upgrade: the current change key for each of these commits' format-1 keys.
    fn current_change_keys(&self, commits: &[CommitKey]) -> Result<HashMap<i64, i64>>;
    /// For an upgrade: a commit's place among those with its current change key, if it is here.
    fn twins_before(&self, commit: &CommitId) -> Result<Option<u32>>;
    /// For an upgrade: a text that format 1 sent, as it would be sent now.
    fn without_secrets(&self, text: &str) -> String;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Changes nothing. A missing store reads as empty, and an old one is upgraded in memory.
    Read,
    Write,
}

pub struct Store {
    connection: Connection,
    pub path: PathBuf,
}

impl Store {
    pub fn open(host: &dyn Host, access: Access) -> Result<Self> {
        let path = host.folder().join(FILE_NAME);
        let connection = file::connect(host, &path, access)
            .with_context(|| format!("cannot open the store {}", path.display()))?;
        Ok(Self { connection, path })
    }

    /// A copy that can be changed without touching the file.
    pub fn copy_in_memory(&self) -> Result<Self> {
        Ok(Self {
            connection: file::copy_in_memory(&self.connection)?,
            path: self.path.clone(),
        })
    }

    /// Makes all of `change`, or none of it.
    pub fn transaction<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let attempt = || {
            let behavior = TransactionBehavior::Immediate;
            let transaction = Transaction::new_unchecked(&self.connection, behavior)?;
            let result = change()?;
            transaction.commit()?;
            anyhow::Ok(result)
        };
        attempt().with_context(|| format!("cannot write to the store {}", self.path.display()))
    }

    /// In bytes, with the write-ahead log.
    pub fn size(&self) -> u64 {
        let files = [self.path.clone(), file::log_path(&self.path)];
        let found = files.iter().filter_map(|path| fs::metadata(path).ok());
        found.map(|file| file.len()).sum()
    }
}
