//! Finds the task that `--task` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Task;
use crate::files;
use crate::history::Repository;

const SHARED_FOLDER: &str = ".label-commits";
const LARGEST_FILE: u64 = 256 << 10;

/// A built-in task, a path, a task of one of `repositories`, or one of the user's, in that order.
pub fn find(name: &str, repositories: &[&Repository]) -> Result<Task> {
    if let Some(task) = Task::builtin(name) {
        return Ok(task);
    }
    if is_path(name) {
        return read(Path::new(name));
    }
    let file = format!("{name}.toml");
    for repository in repositories {
        match repository
            .work_tree()
            .map(|top| top.join(SHARED_FOLDER).join(&file))
        {
            Some(path) if path.exists() => return read(&path),
            Some(_) => {}
            None => {
                let path = format!("{SHARED_FOLDER}/{file}");
                if let Some(bytes) = repository.file_at_head(&path, LARGEST_FILE)? {
                    return parse(name, &files::decode(&bytes)?)
                        .with_context(|| format!("cannot use the task HEAD:{path}"));
                }
            }
        }
    }
    let own = own_folder()?.join(&file);
    if !own.exists() {
        bail!(
            "there is no task '{name}'. The built-in ones are work and kind. Give the path of your own, or put it in {SHARED_FOLDER}/{file} or {}",
            own.display()
        );
    }
    read(&own)
}

pub fn is_path(name: &str) -> bool {
    name.ends_with(".toml") || name.contains(std::path::is_separator)
}

fn own_folder() -> Result<PathBuf> {
    Ok(files::user_folders()?.config_dir().join("tasks"))
}

fn read(path: &Path) -> Result<Task> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let task = || parse(&name, &files::decode(&files::read(path, LARGEST_FILE)?)?);
    task().with_context(|| format!("cannot use the task {}", path.display()))
}

fn parse(name: &str, text: &str) -> Result<Task> {
    ensure!(
        name.starts_with(char::is_alphanumeric)
            && !name.contains(|c: char| c == ':' || c.is_control()),
        "a task's name must start with a letter or digit, and have no colon"
    );
    Task::parse(name, text)
}
