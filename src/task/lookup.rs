//! Finds the task that `--task` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Task, short_digest};
use crate::files;
use crate::history::{Git, Repository};

const SHARED_FOLDER: &str = ".label-commits";
const LARGEST_FILE: u64 = 256 << 10;

/// A built-in task, a path, a task of one of `repositories`, or one of the user's, in that order.
pub fn find(name: &str, repositories: &[&Repository]) -> Result<Task> {
    if let Some(task) = Task::builtin(name) {
        return Ok(task);
    }
    if is_path(name) {
        let path = Path::new(name);
        let task = read(path)?;
        let origin = origin_of(path, &task.name, repositories)?;
        return Ok(Task { origin, ..task });
    }
    let shared_path = format!("{SHARED_FOLDER}/{name}.toml");
    for repository in repositories {
        if let Some(mut task) = read_shared(repository, name, &shared_path)? {
            task.origin = shared_path;
            return Ok(task);
        }
    }
    let own_path = own_folder()?.join(format!("{name}.toml"));
    ensure!(
        own_path.exists(),
        "there is no task '{name}'. The built-in ones are work and kind. Give the path of your \
         own, or put it in {shared_path} or {}",
        own_path.display()
    );
    let mut task = read(&own_path)?;
    task.origin = own_origin(name);
    Ok(task)
}

pub fn is_path(name: &str) -> bool {
    name.ends_with(".toml") || name.contains(std::path::is_separator)
}

fn own_folder() -> Result<PathBuf> {
    Ok(files::user_folders()?.config_dir().join("tasks"))
}

fn own_origin(name: &str) -> String {
    format!("user:{name}")
}

/// The origin of a task that was given by its path. One that could also have been found by its
/// name gets the same origin either way.
fn origin_of(path: &Path, name: &str, repositories: &[&Repository]) -> Result<String> {
    let absolute = std::path::absolute(path)?;
    let folder = absolute.parent().unwrap_or(&absolute).canonicalize()?;
    let file_name = absolute.file_name().unwrap_or_default();
    if let Ok(own_folder) = own_folder()
        && own_folder.canonicalize().is_ok_and(|own| own == folder)
    {
        return Ok(own_origin(name));
    }
    if let Some(prefix) = prefix_within(&folder, repositories) {
        return Ok(format!("{prefix}{}", file_name.to_string_lossy()));
    }
    // Origins are exported, and a path can tell a user's name or what they work on.
    let whole = folder.join(file_name);
    let digest = short_digest([whole.as_os_str().as_encoded_bytes()]);
    Ok(format!("file:{digest}"))
}

/// The path of `folder` from the top of its work tree, if that belongs to one of `repositories`.
fn prefix_within(folder: &Path, repositories: &[&Repository]) -> Option<String> {
    let arguments = ["rev-parse", "--show-prefix", "--git-common-dir"];
    let answer = Git::at(folder).text(arguments).ok()?;
    let (prefix, common_dir) = answer.split_once('\n')?;
    let common_dir = folder.join(common_dir).canonicalize().ok()?;
    for repository in repositories {
        if repository.common_dir.canonicalize().ok()? == common_dir {
            return Some(prefix.to_owned());
        }
    }
    None
}

/// Reads a repository's task from its work tree or, if it is bare, from `HEAD`.
fn read_shared(repository: &Repository, name: &str, path: &str) -> Result<Option<Task>> {
    if let Some(top) = repository.work_tree() {
        let path = top.join(path);
        if !path.exists() {
            return Ok(None);
        }
        return read(&path).map(Some);
    }
    let Some(bytes) = repository.file_at_head(path, LARGEST_FILE)? else {
        return Ok(None);
    };
    let task = parse(name, &bytes).with_context(|| format!("cannot use the task HEAD:{path}"))?;
    Ok(Some(task))
}

fn read(path: &Path) -> Result<Task> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let context = || format!("cannot use the task {}", path.display());
    let bytes = files::read(path, LARGEST_FILE).with_context(context)?;
    parse(&name, &bytes).with_context(context)
}

fn parse(name: &str, bytes: &[u8]) -> Result<Task> {
    ensure!(
        name.starts_with(char::is_alphanumeric)
            && !name.contains(':')
            && !name.contains(char::is_control),
        "a task's name must start with a letter or digit, and have no colon"
    );
    Task::parse(name, &files::decode(bytes)?)
}
