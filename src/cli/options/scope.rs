//! The flags that name the repositories, the task and the classifier.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use crate::cli::output::terminal;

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
