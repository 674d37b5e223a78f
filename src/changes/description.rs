//! Describes a commit's changes to the LLM.
//!
//! The text holds no ids, line numbers or unchanged lines, so it stays the same after a rebase, and
//! an answer that was paid for still applies.

use std::cmp::Reverse;
use std::fmt::Write;

use anyhow::Result;

use super::counting::Versions;
use super::excerpt::Excerpt;
use super::line_diff::LineCount;
use super::roles::{Role, role};
use super::secret_files::may_hold_secrets;
use super::summary::MOST_LOOKED_AT;
use super::{Status, Target, renames};
use crate::history::repository::{FileDiff, ObjectReader, TreeDiffer};
use crate::text::{counted, inert};

const MOST_PATHS: usize = 6;
/// Only the end of a longer path is shown.
const LONGEST_PATH: usize = 200;
/// The excerpt looks no further than this many files for lines that it can show.
const MOST_FILES_TRIED: usize = 12;

struct CountedFile {
    diff: FileDiff,
    role: Role,
    /// `None` if the clone lacks its contents.
    count: Option<LineCount>,
}

impl CountedFile {
    fn lines(&self) -> u64 {
        self.count.map_or(0, |count| count.total().into())
    }

    /// How much the file says about the commit's purpose.
    fn interest(&self) -> u64 {
        let per_line = match self.role {
            Role::Source => 400,
            Role::Tests | Role::Docs | Role::Build | Role::Other => 100,
            Role::Translations | Role::Generated | Role::Vendored => 1,
        };
        per_line * (1 + self.lines().min(300))
    }

    fn may_be_quoted(&self) -> bool {
        let mut paths = self.diff.old_path.iter().chain([&self.diff.path]);
        let is_written_here = !matches!(self.role, Role::Generated | Role::Vendored);
        self.lines() > 0 && is_written_here && !paths.any(|path| may_hold_secrets(path))
    }
}

pub fn describe(
    differ: &mut TreeDiffer,
    target: &Target,
    with_excerpt: bool,
) -> Result<Option<String>> {
    let Some(diffs) = differ.diff(target.id, target.parent, MOST_LOOKED_AT)? else {
        return Ok(None);
    };
    let mut files = count_files(&differ.objects, diffs)?;
    if files.is_empty() {
        return Ok(Some("No files changed.".to_owned()));
    }
    files.sort_by_key(|file| Reverse(file.interest()));
    let mut text = "Changed files:".to_owned();
    for file in files.iter().take(MOST_PATHS) {
        write!(text, "\n{}", file_line(file))?;
    }
    if files.len() > MOST_PATHS {
        let others = counted(files.len() - MOST_PATHS, "more file");
        write!(text, "\nand {others}")?;
    }
    if with_excerpt {
        text += &excerpt(&differ.objects, files)?;
    }
    Ok(Some(text))
}

fn count_files(objects: &ObjectReader, mut diffs: Vec<FileDiff>) -> Result<Vec<CountedFile>> {
    let submodules: Vec<FileDiff> = diffs.extract_if(.., |diff| diff.is_submodule).collect();
    renames::join_renamed_files(objects, &mut diffs)?;
    let mut versions = Versions::default();
    let mut files = Vec::new();
    for diff in diffs.into_iter().chain(submodules) {
        let mut count = None;
        if !diff.is_submodule {
            versions.read(objects, &diff)?;
            count = versions.count(&diff);
        }
        files.push(CountedFile {
            role: role(&diff.path),
            diff,
            count,
        });
    }
    Ok(files)
}

/// As in `modified src/main.rs +12 -3`.
fn file_line(file: &CountedFile) -> String {
    let verb = match Status::of(&file.diff) {
        _ if file.diff.old_path.is_some() => "renamed",
        Status::Added => "added",
        Status::Deleted => "deleted",
        Status::Modified | Status::Moved => "modified",
    };
    let size = match file.count {
        _ if file.diff.is_submodule => " (submodule)".to_owned(),
        Some(count) if count.total() > 0 => format!(" +{} -{}", count.added, count.deleted),
        _ => String::new(),
    };
    format!("{verb} {}{size}", shown_path(&file.diff.path))
}

fn shown_path(path: &str) -> String {
    if path.len() <= LONGEST_PATH {
        return inert(path).into_owned();
    }
    // A part of a name could be a part of a secret, which redaction would not know for one.
    let end = &path[path.ceil_char_boundary(path.len() - LONGEST_PATH)..];
    let (_, whole_names) = end.split_once('/').unwrap_or_default();
    format!(".../{}", inert(whole_names))
}

/// Changed lines of the source files first, and of the largest changes first.
fn excerpt(objects: &ObjectReader, mut files: Vec<CountedFile>) -> Result<String> {
    files.sort_by_key(|file| (file.role != Role::Source, Reverse(file.interest())));
    let quotable = files.iter().filter(|file| file.may_be_quoted());
    let mut excerpt = Excerpt::default();
    let mut versions = Versions::default();
    for file in quotable.take(MOST_FILES_TRIED) {
        if excerpt.is_full() {
            break;
        }
        versions.read(objects, &file.diff)?;
        let path = shown_path(&file.diff.path);
        excerpt.add_file(path, &versions.old.bytes, &versions.new.bytes);
    }
    Ok(excerpt.text())
}
