//! The top-level directories that commits touch.

use crate::history::ObjectId;
use anyhow::{Context, Result};

use super::Repository;

/// Stands for the files that are in no directory.
const TOP_LEVEL: &str = "(top level)";
const TREE_MODE: &str = "040000";

/// The directories of each commit, given with its first parent. A commit that changes nothing has none.
pub fn touched(
    repository: &Repository,
    commits: &[(ObjectId, Option<ObjectId>)],
) -> Result<Vec<Vec<String>>> {
    let line = |(id, parent): &(ObjectId, Option<ObjectId>)| {
        parent.map_or(format!("{id}\n"), |parent| format!("{id} {parent}\n"))
    };
    let input: String = commits.iter().map(line).collect();
    let diff = [
        "diff-tree",
        "--stdin",
        "--root",
        "--always",
        "--raw",
        "--abbrev=4",
        "--no-renames",
        "-z",
    ];
    let output = repository.git.text_for_input(diff, input.as_bytes());
    let output = output.context(
        "cannot read the commits' trees; a treeless clone needs `git fetch --refetch --filter=blob:none`",
    )?;
    let mut touched: Vec<Vec<String>> = Vec::with_capacity(commits.len());
    let mut fields = output.split_terminator('\0');
    while let Some(field) = fields.next() {
        let Some(change) = field.strip_prefix(':') else {
            touched.push(Vec::new());
            continue;
        };
        let name = fields.next().unwrap_or_default();
        let folder = if change.split(' ').take(2).any(|mode| mode == TREE_MODE) {
            format!("{name}/")
        } else {
            TOP_LEVEL.to_owned()
        };
        if let Some(folders) = touched
            .last_mut()
            .filter(|folders| !folders.contains(&folder))
        {
            folders.push(folder);
        }
    }
    Ok(touched)
}
