//! A task, some repositories and a selection of their commits: what every command works on.
//! This is where the history, the cascade, the LLM and the store meet.

mod asking;
pub mod guessing;
mod ledger;
pub mod models;
pub mod preview;
pub mod reviewing;
pub mod settling;
mod summary;
mod verdicts;

use std::fs::File;

use anyhow::{Context, Result, bail};

pub use asking::Progress;
pub use summary::Summary;
pub use verdicts::Verdicts;

use crate::history::{Author, Commit, Coverage, Repository, Selection};
use crate::index::{LabelIndex, RepositoryIndex};
use crate::store::{Access, AssignedLabel, Store};
use crate::task::Task;

pub struct Project {
    pub repository: Repository,
    pub store: Store,
}

pub struct Job {
    pub task: Task,
    pub projects: Vec<Project>,
    pub selection: Selection,
    /// Whether bots' commits count in shares.
    pub include_bots: bool,
    pub progress: Box<dyn crate::progress::Progress>,
}

/// A selected commit, with the label that it has now.
pub struct SelectedCommit<'a> {
    /// Its place among the job's projects.
    pub project: RepositoryIndex,
    pub commit: &'a Commit,
    pub author: &'a Author,
    pub change_key: i64,
    /// Whether it counts in shares, which a bot's may not.
    pub counts: bool,
    /// A copy of the same change that came earlier in this pass, and that this one counts in place of.
    pub newer_copy: Option<crate::history::ObjectId>,
    pub assigned: Option<AssignedLabel>,
}

impl Project {
    pub fn open(repository: Repository) -> Result<Self> {
        Ok(Self {
            store: Store::open(&repository.common_dir, Access::Read)?,
            repository,
        })
    }

    pub fn make_writable(&mut self) -> Result<()> {
        self.store = Store::open(&self.repository.common_dir, Access::Write)?;
        Ok(())
    }
}

impl Job {
    /// Visits the selected commits, a repository at a time, in `git log`'s order.
    pub fn each(
        &self,
        mut visit: impl FnMut(SelectedCommit) -> Result<()>,
    ) -> Result<Vec<Coverage>> {
        let mut coverages = Vec::new();
        for (place, project) in RepositoryIndex::enumerate(&self.projects) {
            let mut verdicts = Verdicts::new(project, &self.task)?;
            let coverage = self
                .selection
                .stream(&project.repository, |commit, author| {
                    let change_key = commit.change_key();
                    visit(SelectedCommit {
                        project: place,
                        commit,
                        author,
                        change_key,
                        counts: self.include_bots || !author.is_bot,
                        newer_copy: None,
                        assigned: verdicts.of(commit, change_key)?,
                    })
                });
            let name = &project.repository.name;
            coverages.push(if self.has_several() {
                coverage.with_context(|| format!("in {name}"))?
            } else {
                coverage?
            });
        }
        Ok(coverages)
    }

    /// Visits the commits that have a label, or that have `only`. Returns how many have none.
    pub fn each_labelled(
        &self,
        only: Option<LabelIndex>,
        mut visit: impl FnMut(&SelectedCommit, &AssignedLabel) -> Result<()>,
    ) -> Result<usize> {
        let mut unlabelled = 0;
        self.each(|seen| {
            match &seen.assigned {
                None => unlabelled += 1,
                Some(assigned) if only.is_none_or(|only| only == assigned.label) => {
                    visit(&seen, assigned)?
                }
                Some(_) => {}
            }
            Ok(())
        })?;
        Ok(unlabelled)
    }

    /// The commit that a revision names, and the one project that has it.
    pub fn commit_named(&self, revision: &str) -> Result<(&Project, Commit)> {
        let found: Vec<_> = self
            .projects
            .iter()
            .filter_map(|project| Some((project, project.repository.commit_named(revision)?)))
            .collect();
        match found[..] {
            [(project, id)] => Ok((project, project.repository.read_whole(id)?)),
            [] => bail!("'{revision}' does not name one commit; `git log --oneline` lists them"),
            _ => {
                bail!("'{revision}' names a commit in several repositories; choose one with --repo")
            }
        }
    }

    pub fn has_several(&self) -> bool {
        self.projects.len() > 1
    }

    pub fn name_of(&self, project: RepositoryIndex) -> &str {
        &self.projects[project].repository.name
    }

    /// Keeps other runs out until the files are dropped. Locking in path order rules out deadlock.
    pub fn lock(&self, on_wait: impl Fn(&str)) -> Result<Vec<File>> {
        let mut projects: Vec<&Project> = self.projects.iter().collect();
        projects.sort_by_key(|project| &project.store.path);
        projects
            .iter()
            .map(|project| project.store.lock(|| on_wait(&project.repository.name)))
            .collect()
    }
}
