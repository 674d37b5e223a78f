//! A task, some repositories and a selection of their commits: what every command works on.
//! This is where the history, the classifier, the cascade, the LLM and the store meet.

pub mod classifier_files;
mod corrections;
mod counts;
mod job_classifier;
mod labeller;
mod learning;
pub mod llm_run;
pub mod offline_run;
mod project;
pub mod reviewing;
mod rules;
mod run_labels;
mod selected;
pub mod sent_text;
mod summary;

use std::fs::File;

use anyhow::{Result, bail};

pub use classifier_files::classifier_digest;
pub use corrections::Corrections;
pub use counts::Counts;
pub use job_classifier::JobClassifier;
pub use labeller::{Grounds, Labeller, ModelChoice};
pub use project::{Project, commit_key};
pub use selected::{Batch, SelectedCommit};
pub use summary::Summary;

use crate::history::{Commit, Selection};
use crate::index::RepositoryIndex;
use crate::progress::Progress;
use crate::task::Task;

pub struct Job {
    pub task: Task,
    /// What followed `--task`, if that was given.
    pub typed_task: Option<String>,
    pub projects: Vec<Project>,
    pub selection: Selection,
    /// Whether bots' commits count in shares.
    pub include_bots: bool,
    pub model_choice: ModelChoice,
    pub progress: Box<dyn Progress>,
}

impl Job {
    /// The commit that a revision names, and the one project that has it.
    pub fn commit_named(&self, revision: &str) -> Result<(&Project, Commit)> {
        let mut found = Vec::new();
        for project in &self.projects {
            if let Some(id) = project.repository.find_commit(revision)? {
                found.push((project, id));
            }
        }
        match found[..] {
            [(project, id)] => Ok((project, project.repository.read_whole(id)?)),
            [] => bail!("'{revision}' does not name one commit; `git log --oneline` lists them"),
            _ => {
                bail!("'{revision}' names a commit in several repositories; choose one with --repo")
            }
        }
    }

    /// The command that labels what this job reads, for a hint.
    pub fn labelling_command(&self) -> String {
        let mut words = vec!["git", "label-commits"];
        if let Some(task) = &self.typed_task {
            words.extend(["--task", task]);
        }
        if self.selection.first_parent {
            words.push("--first-parent");
        }
        if self.selection.all {
            words.push("--all");
        }
        shell_words::join(words)
    }

    pub fn has_several(&self) -> bool {
        self.projects.len() > 1
    }

    pub fn name_of(&self, project: RepositoryIndex) -> &str {
        &self.projects[project].repository.name
    }

    /// Fixes what the selection's revisions name, before anything can move them.
    pub fn pin_selection(&self) -> Result<()> {
        for project in &self.projects {
            project.range(&self.selection)?;
        }
        Ok(())
    }

    /// Fails, naming the models that were, unless this one was used for the task in some repository.
    pub fn check_model_was_used(&self, model: &str) -> Result<()> {
        let mut used = indexmap::IndexSet::new();
        for project in &self.projects {
            let models = project.store()?.models(&self.task)?;
            used.extend(models.into_iter().map(|model| model.name));
        }
        if used.contains(model) {
            return Ok(());
        }
        let task = &self.task.name;
        let used: Vec<String> = used.into_iter().collect();
        match used.is_empty() {
            true => bail!("no model has labelled commits for the task '{task}'"),
            false => bail!(
                "'{model}' has labelled no commit for the task '{task}'; these have: {}",
                used.join(", ")
            ),
        }
    }

    /// The number for a new run that makes decisions: higher than any in the job's stores.
    pub fn next_run_number(&self) -> Result<u32> {
        let mut highest = 0;
        for project in &self.projects {
            if let Some(latest) = project.store()?.latest_run(&self.task, false)? {
                highest = highest.max(latest.number);
            }
        }
        Ok(highest.saturating_add(1))
    }

    /// Keeps other runs out until the files are dropped. `on_wait` gets the name of each repository
    /// that must be waited for.
    pub fn lock(&self, on_wait: impl Fn(&str)) -> Result<Vec<File>> {
        // Locking in path order rules out deadlock.
        let mut projects: Vec<&Project> = self.projects.iter().collect();
        projects.sort_by_key(|project| &project.repository.common_dir);
        let mut locks = Vec::new();
        for project in projects {
            let repository = &project.repository;
            locks.push(
                project
                    .store()?
                    .lock(repository, || on_wait(&repository.name))?,
            );
        }
        Ok(locks)
    }
}
