//! Divides commits by the files that they change: into directories, or between owners.

use std::fmt;
use std::sync::Arc;

use anyhow::{Result, bail};
use foldhash::HashMap;
use smallvec::SmallVec;

use super::commits::CountedCommit;
use super::files::ChangedFiles;
use super::groups::{Group, Groups, Part};
use super::{Grouping, People, Report};
use crate::history::owners::{LOCATIONS, Owners};
use crate::index::{GroupIndex, RepositoryIndex};

const TOP_LEVEL: &str = "(top level)";
const NO_FILES: &str = "(no files)";
const NO_OWNER: &str = "(no owner)";
pub(super) const INDIVIDUALS: &str = "(individuals)";

/// Why commits cannot be grouped by their files.
#[derive(Debug)]
pub(super) enum Ungroupable {
    MissingTrees { repository: String },
    NoCodeOwners,
}

impl fmt::Display for Ungroupable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MissingTrees { repository } => write!(
                f,
                "cannot read the commits' trees in {repository}; \
                 a treeless clone needs `git fetch --refetch --filter=blob:none`"
            ),
            Self::NoCodeOwners => write!(
                f,
                "--by owner needs a CODEOWNERS file, and HEAD has none of {}",
                LOCATIONS.join(", ")
            ),
        }
    }
}

impl std::error::Error for Ungroupable {}

/// The groups that one file belongs to. It has none if it is not selected.
type GroupsOfFile = SmallVec<[GroupIndex; 2]>;

/// Finds the groups of one repository's files.
struct FileGrouper<'a> {
    files: &'a ChangedFiles<'a>,
    repository: RepositoryIndex,
    /// `None` to go by directories.
    owners: Option<Owners>,
    depth: usize,
    people: People,
}

impl FileGrouper<'_> {
    fn groups_of_each(&self, paths: &[Arc<str>], groups: &mut Groups) -> Vec<GroupsOfFile> {
        let mut known: HashMap<&str, GroupIndex> = HashMap::default();
        let mut all = vec![GroupsOfFile::new(); paths.len()];
        let is_selected = self.files.selection.includes(paths);
        for (position, path) in paths.iter().enumerate() {
            if !is_selected[position] {
                continue;
            }
            for name in self.names_of(path) {
                let add = || groups.index_of(self.group(name));
                all[position].push(*known.entry(name).or_insert_with(add));
            }
        }
        all
    }

    fn names_of<'b>(&'b self, path: &'b str) -> SmallVec<[&'b str; 2]> {
        let Some(owners) = &self.owners else {
            let last_slash = path.match_indices('/').take(self.depth).last();
            let directory = last_slash.map_or(TOP_LEVEL, |(slash, _)| &path[..=slash]);
            return smallvec::smallvec![directory];
        };
        let mut names = SmallVec::new();
        for owner in owners.of(path) {
            let is_team = owner.starts_with('@') && owner.contains('/');
            let is_hidden = !is_team && self.people == People::Unnamed;
            names.push(if is_hidden { INDIVIDUALS } else { owner });
        }
        if names.is_empty() {
            names.push(NO_OWNER);
        }
        names
    }

    /// A team is the same in every repository, but a directory is not.
    fn group(&self, name: &str) -> Group {
        match self.owners {
            Some(_) => Group::named(name),
            None => Group::in_repository(name, self.repository),
        }
    }

    /// A commit and its days are split equally between the groups that it touches. Its lines go
    /// where they were changed.
    fn divide(&self, commits: &[CountedCommit], groups: &mut Groups) -> Result<()> {
        let Some(paths) = self.files.paths()? else {
            let repository = self.files.repository.name.clone();
            bail!(Ungroupable::MissingTrees { repository });
        };
        let groups_of_paths = self.groups_of_each(paths.paths(), groups);
        let weights = self.files.lines.as_ref().map(|lines| &lines.weights);
        let weighed_paths = weights.map_or(&[][..], |weights| weights.paths());
        let groups_of_weighed = self.groups_of_each(weighed_paths, groups);
        let no_files = groups.index_of(self.group(NO_FILES));

        let mut touched = Vec::new();
        let mut parts = Vec::new();
        for commit in commits {
            touched.clear();
            for position in self.files.path_rows(commit) {
                for &path in paths.files(position).unwrap_or_default() {
                    touched.extend_from_slice(&groups_of_paths[path]);
                }
            }
            if touched.is_empty() {
                touched.push(no_files);
            }
            touched.sort_unstable();
            touched.dedup();
            parts.extend(touched.iter().map(|&group| Part {
                group,
                of_commit: 1.0 / touched.len() as f64,
                of_lines: 0.0,
            }));
            let weighed = commit
                .line_rows()
                .filter_map(|target| weights?.files(target));
            for file in weighed.flatten().filter(|file| file.lines > 0.0) {
                let sharing = &groups_of_weighed[file.path];
                for position in sharing
                    .iter()
                    .flat_map(|group| touched.binary_search(group))
                {
                    parts[position].of_lines += file.lines / commit.lines / sharing.len() as f64;
                }
            }
            groups.push_commit(parts.drain(..));
        }
        Ok(())
    }
}

impl Report<'_> {
    pub(super) fn group_by_files(&self, groups: &mut Groups, people: People) -> Result<()> {
        let goes_by_owners = groups.by == Grouping::Owner;
        let mut has_owners = false;
        for commits in self.commits.of_each_repository() {
            let repository = commits[0].repository;
            let files = &self.files[repository];
            let mut owners = None;
            if goes_by_owners {
                let found = Owners::read(files.repository)?;
                has_owners |= found.is_some();
                if let Some(found) = &found {
                    groups.notes.extend(skipped_lines_note(files, found));
                } else if !self.job.has_several() {
                    bail!(Ungroupable::NoCodeOwners);
                }
                owners = Some(found.unwrap_or_default());
            }
            let grouper = FileGrouper {
                files,
                repository,
                owners,
                depth: files.selection.common_depth().saturating_add(self.depth),
                people,
            };
            grouper.divide(commits, groups)?;
        }
        if goes_by_owners && !has_owners {
            bail!(Ungroupable::NoCodeOwners);
        }
        let noun = groups.by.noun();
        let note = format!("A commit that spans more than one {noun} is split between them.");
        groups.notes.insert(0, note);
        Ok(())
    }
}

fn skipped_lines_note(files: &ChangedFiles, owners: &Owners) -> Option<String> {
    let first = owners.skipped_lines.first()?;
    Some(format!(
        "Invalid lines of {}'s CODEOWNERS are skipped, as on GitHub; the first is line {first}.",
        files.repository.name
    ))
}
