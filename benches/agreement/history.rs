//! Reads a labelled history from a file, and makes a git repository of it.

use std::fmt::Write;
use std::path::Path;

use git_label_commits::changes::{Changes, FileChange, Status};
use git_label_commits::index::LabelIndex;
use git_label_commits::task::Task;
use serde::Deserialize;

use crate::support::{self, Repo};

/// The date of a row that has none.
const USUAL_SECONDS: i64 = 1_600_000_000;

pub struct LabelledCommit {
    pub message: String,
    pub label: LabelIndex,
    pub seconds: i64,
    changes: Changes,
}

#[derive(Deserialize)]
struct Row {
    message: String,
    label: String,
    time: Option<i64>,
    date: Option<String>,
    changes: Option<Changes>,
}

/// The file's commits, oldest first.
pub fn read(path: &Path, task: &Task) -> Vec<LabelledCommit> {
    let mut commits = Vec::new();
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let row: Row = serde_json::from_str(line).unwrap();
        let from_date = |date: String| date.parse::<jiff::Timestamp>().unwrap().as_second();
        let seconds = row.time.or(row.date.map(from_date));
        commits.push(LabelledCommit {
            message: row.message,
            label: label_for(&row.label, task),
            seconds: seconds.unwrap_or(USUAL_SECONDS),
            changes: row.changes.unwrap_or_default(),
        });
    }
    commits.sort_by_key(|commit| commit.seconds);
    commits
}

pub fn made_up(task: &Task) -> Vec<LabelledCommit> {
    let labelled = |change: support::Change| LabelledCommit {
        label: label_for(&change.kind, task),
        message: change.message,
        seconds: change.seconds,
        changes: Changes::default(),
    };
    support::history(3000, 1)
        .into_iter()
        .map(labelled)
        .collect()
}

/// The task's label with this name, or else the one that covers the kind with this name.
fn label_for(name: &str, task: &Task) -> LabelIndex {
    let covering_kind = || {
        let kinds = Task::builtin("kind")?;
        let meanings = task.meanings_of(&kinds.labels)?;
        Some(meanings[kinds.label_named(name)?])
    };
    let label = task.label_named(name).or_else(covering_kind);
    label.unwrap_or_else(|| panic!("'{name}' is not a label of the task"))
}

/// Returns the repository and the commits' ids. Another `salt` gives other ids, and so other draws.
pub fn build_repository(commits: &[LabelledCommit], salt: usize) -> (Repo, Vec<String>) {
    let mut stream = String::new();
    for (mark, commit) in (1..).zip(commits) {
        let person = format!("Author <{salt}@example.com> {} +0000", commit.seconds);
        let start = format!("commit refs/heads/main\nmark :{mark}\ncommitter {person}\n");
        let mut before = String::from("deleteall\n");
        let mut after = before.clone();
        for (number, file) in commit.changes.files.iter().enumerate() {
            write_versions(file, number, &mut before, &mut after);
        }
        // A merge, which is not labelled, lays out the files that the commit starts from.
        if mark > 2 {
            write!(
                stream,
                "{start}data 6\nMerge\nmerge :{}\n{before}",
                mark - 2
            )
            .unwrap();
        }
        let message = &commit.message;
        write!(stream, "{start}data {}\n{message}\n{after}", message.len()).unwrap();
    }
    let repo = Repo::new(&[]);
    let imported = repo.try_git("fast-import --quiet", stream.as_bytes());
    imported.exits(0);
    let ids = repo.git("rev-list --reverse --first-parent --no-merges HEAD");
    (repo, ids.lines().map(str::to_owned).collect())
}

/// Adds made-up contents, which differ as `file` says, to fast-import's commands for two trees.
fn write_versions(file: &FileChange, number: usize, before: &mut String, after: &mut String) {
    let growth = file.growth.unwrap_or(0);
    let added = "+".repeat(growth.max(0) as usize);
    let deleted = "-".repeat((-growth).max(0) as usize);
    // The number keeps one file from being taken for another that has moved.
    let old = format!("old {number}{deleted}");
    let new = format!("new {number}{added}");
    match file.status {
        Status::Added => write_file(after, &file.path, &added),
        Status::Deleted => write_file(before, &file.path, &deleted),
        Status::Modified => {
            write_file(before, &file.path, &old);
            write_file(after, &file.path, &new);
        }
        Status::Moved => {
            write_file(before, &format!("moved/{number}"), &old);
            write_file(after, &file.path, &old);
        }
    }
}

fn write_file(tree: &mut String, path: &str, contents: &str) {
    let size = contents.len();
    writeln!(tree, "M 644 inline {path}\ndata {size}\n{contents}").unwrap();
}
