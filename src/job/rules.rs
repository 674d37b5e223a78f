//! Applies a task's rules. Their labels are never stored, so an edit to them shows at once.

use anyhow::{Result, ensure};

use crate::changes::{Reader, Target};
use crate::history::{Author, Commit};
use crate::index::LabelIndex;
use crate::task::{RuleInput, Task};

/// The label that the rules give each commit, if any.
pub fn labels(
    task: &Task,
    reader: &Reader,
    commits: &[(&Commit, &Author)],
) -> Result<Vec<Option<LabelIndex>>> {
    if !task.has_rules() {
        return Ok(vec![None; commits.len()]);
    }
    let mut table = None;
    if task.rules_need_paths() {
        let targets: Vec<Target> = commits
            .iter()
            .map(|(commit, _)| Target::of(commit))
            .collect();
        table = Some(reader.paths(&targets)?);
    }
    let mut labels = Vec::with_capacity(commits.len());
    for (position, (commit, author)) in commits.iter().enumerate() {
        let mut paths: Option<Vec<String>> = None;
        if let Some(table) = &table
            && let Some(files) = table.files(position)
        {
            paths = Some(
                files
                    .iter()
                    .map(|&file| table.path(file).to_owned())
                    .collect(),
            );
        }
        ensure!(
            table.is_none() || paths.is_some() || commit.is_cut_off,
            "the task's rules match paths, but this clone lacks the trees of {}; \
     `git fetch --refetch --filter=blob:none` gets them",
            commit.short_id()
        );
        labels.push(task.label_by_rule(&RuleInput {
            subject: &commit.subject(),
            message: &commit.message,
            author: &author.identity,
            paths: paths.as_deref(),
        }));
    }
    Ok(labels)
}
