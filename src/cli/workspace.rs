//! Opens the repositories, the settings and the task that a command is about.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueHint};

use super::settings::Settings;
use super::terminal::{self, Palette};
use crate::history::{Git, Repository, Selection};
use crate::job::{Job, Project, models::Learnt};
use crate::task::lookup;

#[derive(Args)]
#[command(next_help_heading = "Scope")]
pub struct Scope {
    /// work (the default), kind, or the name or path of your own task
    #[arg(long, value_name = "NAME")]
    pub task: Option<String>,
    /// Use this repository; repeat it, or give a glob, for several
    #[arg(long = "repo", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub repos: Vec<PathBuf>,
}

#[derive(Args)]
pub struct ClassifierFlag {
    /// Start from builtin (the default), none, or a classifier that `train` made
    #[arg(long, value_name = "NAME")]
    pub classifier: Option<String>,
}

impl Scope {
    /// `--repo src/*` gives the flag one folder and leaves the rest among the `words`. This moves
    /// them over, and drops the other folders, and the files unless `keeps_files`, that the glob matched.
    pub fn take_globbed<W: AsRef<Path>>(&mut self, words: &mut Vec<W>, keeps_files: bool) {
        let is_repository = |path: &Path| {
            path.join(".git").exists()
                || (path.join("HEAD").is_file() && path.join("objects").is_dir())
        };
        // Without another sign of a glob, `--repo . docs` names a branch, even if there is such a folder.
        let has_glob = self
            .repos
            .iter()
            .any(|repo| repo.exists() && !is_repository(repo))
            || words.iter().any(|word| is_repository(word.as_ref()));
        let is_sibling = |path: &Path| {
            (has_glob || path.iter().count() > 1)
                && self.repos.iter().any(|repo| repo.parent() == path.parent())
        };
        let is_globbed = |path: &Path| {
            is_repository(path)
                || (is_sibling(path)
                    && if keeps_files {
                        path.is_dir()
                    } else {
                        path.exists()
                    })
        };
        let globbed: Vec<W> = words
            .extract_if(.., |word| {
                !self.repos.is_empty() && is_globbed(word.as_ref())
            })
            .collect();
        if globbed.is_empty() {
            return;
        }
        self.repos
            .extend(globbed.iter().map(|word| word.as_ref().to_owned()));
        if self.repos.iter().any(|path| is_repository(path)) {
            for skipped in self
                .repos
                .extract_if(.., |path| path.exists() && !is_repository(path))
            {
                terminal::note(&format!(
                    "Skipping {}, which is not a repository.",
                    skipped.display()
                ));
            }
        }
    }
}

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

    pub fn classifier(&self, flag: &ClassifierFlag) -> Result<Learnt> {
        Learnt::load(
            &self.job,
            &self
                .settings
                .value::<String>("classifier", flag.classifier.clone())?,
        )
    }

    pub fn palette(&self) -> Palette {
        Palette::new(&self.settings)
    }

    pub fn label_typed(&self, typed: &str) -> Result<usize> {
        self.job
            .task
            .label_typed(typed)
            .or_else(|error| super::wrong_usage(error.to_string()))
    }
}
