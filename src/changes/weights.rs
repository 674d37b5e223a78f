//! A commit's weight in lines: those that people wrote for this project, up to a limit.

use anyhow::Result;
use rayon::prelude::*;

use super::attributes::{AttributeFiles, Attributes};
use super::roles::{Role, role};
use super::{FileLines, FileTable, PathIndex};
use crate::history::Repository;

/// No commit weighs more. Otherwise one import or reformatting could outweigh a year's work.
pub const MOST_LINES: f64 = 1_000.0;
const PATHS_PER_TASK: usize = 2_000;

/// One file's part of a commit's weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileWeight {
    pub path: PathIndex,
    pub lines: f64,
}

impl FileTable<FileWeight> {
    /// The weight of the commit at `position`. `None` if its lines are unknown.
    pub fn weight(&self, position: usize) -> Option<f64> {
        let parts = self.files(position)?.iter().map(|file| file.lines);
        // The weight is a whole number, but for the error in adding up its parts.
        Some(parts.fold(0.0, |sum, part| sum + part).round())
    }
}

pub(super) fn weigh(
    repository: &Repository,
    counts: &FileTable<FileLines>,
) -> Result<FileTable<FileWeight>> {
    let attribute_files = AttributeFiles::read(repository, counts.paths())?;
    let paths = counts.paths().par_iter().with_min_len(PATHS_PER_TASK);
    let is_counted: Vec<bool> = paths
        .map_init(
            || attribute_files.matcher(),
            |matcher, path| is_counted(role(path), matcher.attributes(path)),
        )
        .collect();
    let lines = |file: &FileLines| f64::from(file.added) + f64::from(file.deleted);
    Ok(counts.map_rows(|files, weights| {
        let counted = files
            .iter()
            .filter(|file| is_counted[file.path] && lines(file) > 0.0);
        let total: f64 = counted.clone().map(lines).sum();
        let scale = (MOST_LINES / total).min(1.0);
        weights.extend(counted.map(|file| FileWeight {
            path: file.path,
            lines: lines(file) * scale,
        }));
    }))
}

pub(super) fn is_counted_by_name(path: &str) -> bool {
    is_counted(role(path), Attributes::default())
}

/// What `.gitattributes` says of a file overrides what its name suggests.
fn is_counted(role: Role, attributes: Attributes) -> bool {
    let is_generated = attributes.is_generated.unwrap_or(role == Role::Generated);
    let is_vendored = attributes.is_vendored.unwrap_or(role == Role::Vendored);
    let is_binary = attributes.is_diffed == Some(false);
    !(is_generated || is_vendored || is_binary || role == Role::Translations)
}
