//! The lock that lets one run at a time ask and decide in a repository.

use std::fs::{File, TryLockError};

use anyhow::{Context, Result};

use super::{Host, Store};

impl Store {
    /// Keeps other runs out until the file is dropped. `on_wait` is called if one is under way.
    pub fn lock(&self, host: &dyn Host, on_wait: impl FnOnce()) -> Result<File> {
        let path = self.path.with_file_name("run.lock");
        let attempt = || {
            let is_new = !path.exists();
            // Windows cannot lock a file that is open only for appending.
            let file = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path)?;
            if is_new {
                host.share_file(&path)?;
            }
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    on_wait();
                    file.lock()?;
                }
                other => other?,
            }
            anyhow::Ok(file)
        };
        attempt().with_context(|| format!("cannot lock {}", path.display()))
    }
}
