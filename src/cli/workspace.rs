//! Opens the repositories, the settings and the task that a command is about.

use anyhow::Result;

use crate::cli::options::scope::{ClassifierFlag, Scope};
use crate::cli::options::settings::Settings;
use crate::cli::output::palette::Palette;
use crate::cli::output::terminal;
use crate::history::{Git, Repository, Selection};
use crate::index::LabelIndex;
use crate::job::{Job, Project, models::JobClassifier};
use crate::task::lookup;

pub struct Workspace {
    pub job: Job,
    pub settings: Settings,
}

impl Workspace {
    /// The job selects `HEAD`'s history, and its stores are open for reading.
    pub fn open(scope: &Scope) -> Result<Self> {
        let places = if scope.repos.is_empty() {
            vec![Git::default()]
        } else {
            scope.repos.iter().map(|folder| Git::at(folder)).collect()
        };
        let mut repositories: Vec<Repository> = Vec::new();
        for git in places {
            let repository = Repository::open(git)?;
            if repositories
                .iter()
                .all(|known| known.common_dir != repository.common_dir)
            {
                repositories.push(repository);
            }
        }
        // The order of the flags must not change the labels.
        repositories.sort_by(|a, b| (&a.name, &a.common_dir).cmp(&(&b.name, &b.common_dir)));
        for namesakes in repositories
            .chunk_by_mut(|a, b| a.name == b.name)
            .filter(|namesakes| namesakes.len() > 1)
        {
            Repository::tell_apart(namesakes);
        }
        Self::of(
            scope,
            Settings::read(repositories.iter().map(|repository| &repository.git))?,
            repositories,
        )
    }

    /// For a command that works on files alone. The task may still be the surrounding repository's.
    pub fn without_repositories(scope: &Scope) -> Result<Self> {
        let surrounding = Repository::open(Git::default()).into_iter().collect();
        let mut workspace = Self::of(scope, Settings::read([&Git::default()])?, surrounding)?;
        workspace.job.projects.clear();
        Ok(workspace)
    }

    fn of(scope: &Scope, settings: Settings, repositories: Vec<Repository>) -> Result<Self> {
        let task = lookup::find(
            &settings.value("task", scope.task.clone())?,
            &repositories.iter().collect::<Vec<_>>(),
        )?;
        let projects = repositories
            .into_iter()
            .map(Project::open)
            .collect::<Result<_>>()?;
        Ok(Self {
            job: Job {
                task,
                projects,
                selection: Selection::default(),
                include_bots: false,
                progress: Box::new(crate::progress::Silent),
            },
            settings,
        })
    }

    /// Creates the stores if need be, and checks that they can be written.
    pub fn make_writable(&mut self) -> Result<()> {
        self.job
            .projects
            .iter_mut()
            .try_for_each(Project::make_writable)
    }

    /// Does the same, and keeps other runs out until the files are dropped.
    pub fn lock(&mut self) -> Result<Vec<std::fs::File>> {
        self.make_writable()?;
        self.job
            .lock(|name| terminal::note(&format!("Waiting for another run in {name} to finish...")))
    }

    pub fn classifier(&self, flag: &ClassifierFlag) -> Result<JobClassifier> {
        JobClassifier::load(
            &self.job,
            &self
                .settings
                .value::<String>("classifier", flag.classifier.clone())?,
        )
    }

    pub fn palette(&self) -> Palette {
        Palette::new(&self.settings)
    }

    pub fn label_typed(&self, typed: &str) -> Result<LabelIndex> {
        self.job
            .task
            .label_typed(typed)
            .or_else(|error| crate::cli::wrong_usage(error.to_string()))
    }
}
