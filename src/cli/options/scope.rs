//! The flags that name the repositories, the task and the classifier.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use crate::cli::output::terminal;
use crate::history::Git;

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
    /// Like [`Self::take_globbed`], but closing words that name a branch or a tag stay revisions,
    /// even if there are also folders of those names.
    pub fn take_globbed_from_revisions(&mut self, words: &mut Vec<String>) {
        let mut revisions = Vec::new();
        while let Some(word) = words.pop_if(|word| self.is_revision(word)) {
            if is_repository(Path::new(&word)) {
                terminal::note(&format!(
                    "Taking '{word}' for a revision. To select that folder, write --repo {word}."
                ));
            }
            revisions.push(word);
        }
        self.take_globbed(words, false);
        words.extend(revisions.into_iter().rev());
    }

    /// `--repo src/*` gives the flag one folder and leaves the rest among the `words`. This moves
    /// them over, and drops the other folders, and the files unless `keeps_files`, that the glob matched.
    pub fn take_globbed<W: AsRef<Path>>(&mut self, words: &mut Vec<W>, keeps_files: bool) {
        if self.repos.is_empty() {
            return;
        }
        // Without another sign of a glob, `--repo . docs` names a branch, even if there is such a folder.
        let has_glob = self.repos.iter().any(|repo| is_something_else(repo))
            || words.iter().any(|word| is_repository(word.as_ref()));
        let is_globbed = |word: &mut W| {
            let path = word.as_ref();
            let may_be_globbed = has_glob || path.iter().count() > 1;
            let is_sibling = self.repos.iter().any(|repo| repo.parent() == path.parent());
            let is_unwanted = path.is_dir() || (path.exists() && !keeps_files);
            is_repository(path) || (may_be_globbed && is_sibling && is_unwanted)
        };
        let globbed: Vec<W> = words.extract_if(.., is_globbed).collect();
        if globbed.is_empty() {
            return;
        }
        self.repos
            .extend(globbed.iter().map(|word| word.as_ref().to_owned()));
        if !self.repos.iter().any(|path| is_repository(path)) {
            return;
        }
        for skipped in self.repos.extract_if(.., |path| is_something_else(path)) {
            let skipped = skipped.display();
            terminal::note(&format!("Skipping {skipped}, which is not a repository."));
        }
    }

    /// Whether a word is no path at all, or else a ref in every repository that the flag names.
    fn is_revision(&self, word: &str) -> bool {
        let has_ref = |folder: &PathBuf| {
            let question = [
                "rev-parse",
                "--verify",
                "--symbolic-full-name",
                "--end-of-options",
                word,
            ];
            Git::at(folder)
                .text(question)
                .is_ok_and(|name| !name.is_empty())
        };
        !Path::new(word).exists() || (!self.repos.is_empty() && self.repos.iter().all(has_ref))
    }
}

fn is_repository(path: &Path) -> bool {
    let is_bare = path.join("HEAD").is_file() && path.join("objects").is_dir();
    is_bare || path.join(".git").exists()
}

fn is_something_else(path: &Path) -> bool {
    path.exists() && !is_repository(path)
}
