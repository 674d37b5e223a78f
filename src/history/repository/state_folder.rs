//! The folder that holds the store and the caches, and who may use it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gix_fs::SharedPermissions;

use super::Repository;

const SETTING: &str = "core.sharedRepository";

impl Repository {
    /// It may not exist yet.
    pub fn state_folder(&self) -> PathBuf {
        self.common_dir.join("label-commits")
    }

    pub fn create_state_folder(&self) -> Result<PathBuf> {
        let folder = self.state_folder();
        match std::fs::create_dir(&folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                return Err(error).with_context(|| format!("cannot create {}", folder.display()));
            }
            _ => self.share(&folder)?,
        }
        Ok(folder)
    }

    /// Gives a file or folder the permissions that `core.sharedRepository` asks for. One that
    /// belongs to another user is left as it is, since only its owner can change it.
    pub fn share(&self, path: &Path) -> Result<()> {
        match gix_fs::set_shared_repository_permissions(path, self.sharing()?) {
            Err(error) if error.kind() != ErrorKind::PermissionDenied => {
                Err(error).with_context(|| format!("cannot apply {SETTING} to {}", path.display()))
            }
            _ => Ok(()),
        }
    }

    fn sharing(&self) -> Result<SharedPermissions> {
        if let Some(&sharing) = self.sharing.get() {
            return Ok(sharing);
        }
        let sharing = match self.answer_if_any(&["config", "--get", SETTING])? {
            Some(value) => parse_sharing(&value)?,
            None => SharedPermissions::Umask,
        };
        Ok(*self.sharing.get_or_init(|| sharing))
    }
}

fn parse_sharing(value: &str) -> Result<SharedPermissions> {
    Ok(match u32::from_str_radix(value, 8) {
        Ok(0) => SharedPermissions::Umask,
        Ok(1) => SharedPermissions::Group,
        Ok(2) => SharedPermissions::Everybody,
        Ok(mode) => SharedPermissions::Explicit(mode & 0o666),
        Err(_) => match value.to_ascii_lowercase().as_str() {
            "umask" | "false" | "no" | "off" | "" => SharedPermissions::Umask,
            "group" | "true" | "yes" | "on" => SharedPermissions::Group,
            "all" | "world" | "everybody" => SharedPermissions::Everybody,
            _ => bail!("{SETTING} is '{value}', which git does not accept"),
        },
    })
}
