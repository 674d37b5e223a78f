//! Opens the repositories, the settings and the task that a command is about.

use std::fs::File;

use anyhow::Result;
use rayon::prelude::*;

use crate::cli::options::scope::{ClassifierFlag, Scope};
use crate::cli::options::settings::Settings;
use crate::cli::output::palette::Palette;
use crate::cli::output::progress::CommitBar;
use crate::cli::output::terminal;
use crate::cli::wrong_usage;
use crate::history::{Git, Repository, Selection};
use crate::index::LabelIndex;
use crate::job::{self, Job, JobClassifier, ModelChoice, Project};
use crate::task::lookup;

pub struct Workspace {
    pub job: Job,
    pub settings: Settings,
}

impl Workspace {
    /// The job selects `HEAD`'s history, and its stores are for reading.
    pub fn open(scope: &Scope) -> Result<Self> {
        // Each repository keeps its packs, its store and its lock open, and so does a single one
        // with many packs. If the limit cannot be raised, the open that fails says so.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let repositories = match &scope.repos[..] {
            [] => vec![open_repository(Git::default())?],
            folders => {
                let opened = folders
                    .par_iter()
                    .map(|folder| open_repository(Git::at(folder)));
                // Collecting all the results first makes the error the same every time.
                let opened: Vec<Result<Repository>> = opened.collect();
                distinct_and_named(opened.into_iter().collect::<Result<_>>()?)
            }
        };
        let settings = Settings::read(repositories.iter().map(|repository| &repository.git))?;
        Self::of(scope, settings, repositories)
    }

    /// For a command that works on files alone. The task may still be the surrounding repository's.
    pub fn without_repositories(scope: &Scope) -> Result<Self> {
        let surrounding = Repository::open(Git::default()).into_iter().collect();
        let mut workspace = Self::of(scope, Settings::read([&Git::default()])?, surrounding)?;
        workspace.job.projects.clear();
        Ok(workspace)
    }

    fn of(scope: &Scope, settings: Settings, repositories: Vec<Repository>) -> Result<Self> {
        let task_name: String = settings.value("task", scope.task.clone())?;
        let task = lookup::find(&task_name, &repositories.iter().collect::<Vec<_>>())?;
        let job = Job {
            task,
            typed_task: scope.task.clone(),
            projects: repositories.into_iter().map(Project::new).collect(),
            selection: Selection::default(),
            include_bots: false,
            model_choice: ModelChoice::Latest,
            progress: Box::new(CommitBar::default()),
        };
        Ok(Self { job, settings })
    }

    /// Creates or upgrades the stores if need be, and checks that they can be written.
    pub fn make_writable(&mut self) -> Result<()> {
        self.job
            .projects
            .par_iter_mut()
            .try_for_each(Project::make_writable)
    }

    /// Does the same, and keeps other runs out until the files are dropped.
    pub fn lock(&mut self) -> Result<Vec<File>> {
        self.make_writable()?;
        self.job
            .lock(|name| terminal::note(&format!("Waiting for another run in {name} to finish...")))
    }

    pub fn classifier(&self, flag: &ClassifierFlag) -> Result<JobClassifier> {
        JobClassifier::load(&self.job, &self.classifier_name(flag)?)
    }

    /// This is much quicker than loading the classifier.
    pub fn classifier_digest(&self, flag: &ClassifierFlag) -> Result<Option<String>> {
        job::classifier_digest(&self.classifier_name(flag)?)
    }

    fn classifier_name(&self, flag: &ClassifierFlag) -> Result<String> {
        self.settings.value("classifier", flag.classifier.clone())
    }

    pub fn palette(&self) -> Palette {
        Palette::new(&self.settings)
    }

    pub fn label_typed(&self, typed: &str) -> Result<LabelIndex> {
        let label = self.job.task.label_typed(typed);
        label.or_else(|error| wrong_usage(error.to_string()))
    }
}

/// Starts the two `git` processes that every command needs side by side.
fn open_repository(git: Git) -> Result<Repository> {
    std::thread::scope(|scope| {
        // The configuration is remembered, and any error comes up again when it is used.
        scope.spawn(|| git.configuration().is_ok());
        Repository::open(git.clone())
    })
}

fn distinct_and_named(mut repositories: Vec<Repository>) -> Vec<Repository> {
    // The order of the flags must not change the labels.
    repositories.sort_by(|a, b| (&a.name, &a.common_dir).cmp(&(&b.name, &b.common_dir)));
    repositories.dedup_by(|a, b| a.common_dir == b.common_dir);
    for namesakes in repositories.chunk_by_mut(|a, b| a.name == b.name) {
        if namesakes.len() > 1 {
            Repository::tell_apart(namesakes);
        }
    }
    repositories
}
