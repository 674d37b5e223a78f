//! The commands. Each one's own flags are in its file.

use std::ffi::{OsStr, OsString};

use clap::error::ContextKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::cli::commands::{
    completions, evaluate, explain, export, import, label, log, man, notes, report, review, set,
    status, train,
};

const EXAMPLES: &str = "\
Examples:
  git label-commits                      Label the whole history, with no key and no network
  git label-commits v1.0..HEAD --model openai/gpt-6-luna
                                         Label a range, checked by an LLM
  git label-commits report --by quarter  Chart where the work goes
  git label-commits export > labels.csv  Save the labels";

/// Label commits as maintenance or new development, and see where the work goes
///
/// With no command, labels the selected commits. The built-in classifier needs no key and no
/// network. With --model or --command, an LLM settles the hard commits and audits the rest.
/// Labels and answers are kept in the git directory, so a rerun is free.
///
/// A setting comes from its flag, else from `git config label-commits.<name>`, else from the
/// default. The exit status is 0 when done, 1 on failure, 2 on wrong usage, and 3 if commits
/// that the LLM was meant to settle were left unsettled.
#[derive(Parser)]
#[command(
    name = "git-label-commits",
    bin_name = "git label-commits",
    version,
    args_conflicts_with_subcommands = true,
    args_override_self = true,
    max_term_width = 110,
    after_help = EXAMPLES
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub label: label::Label,
}

#[derive(Subcommand)]
pub enum Command {
    /// Label commits, and summarise them (the default)
    Label(label::Label),
    /// List labelled commits, one a line
    Log(log::Log),
    /// Write labels as CSV, TSV or JSON
    Export(export::Export),
    /// Chart each label's share, in the terminal or as a web page
    Report(report::Report),
    /// Show the words behind each label, or behind one commit's
    Explain(explain::Explain),
    /// Check a sample of the labels yourself
    Review(review::Review),
    /// Score the labels against ones that you trust, or compare two models
    Evaluate(evaluate::Evaluate),
    /// Correct a commit's label
    Set(set::Set),
    /// Take a correction back
    Unset(set::Unset),
    /// Show what is stored, the settings, and the classifier's calibration
    Status(status::Status),
    /// Read labels from a file or from git notes
    Import(import::Import),
    /// Write labels to refs/notes/labels
    Notes(notes::Notes),
    /// Train a classifier to use on other repositories
    Train(train::Train),
    /// Print a completion script for bash, zsh or fish
    Completions(completions::Completions),
    /// Print or install the manual pages
    Man(man::Man),
    #[command(hide = true)]
    Complete(completions::Complete),
}

impl Arguments {
    /// The arguments, or what is wrong with them. Exits after printing help or the version.
    pub fn read() -> Result<Self, String> {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        for word in words.iter_mut().take_while(|word| *word != "--") {
            if let Some(count) = bare_count(word) {
                *word = format!("-n{count}").into();
            }
        }
        Self::try_parse_from(words).map_err(|mut error| {
            if !error.use_stderr() {
                error.exit();
            }
            // Clap's tip to put a word after -- would make it a path.
            error.remove(ContextKind::Suggested);
            // Git turns --help into a call of `man`, which fails if the pages are not installed.
            error.to_string().replace("try '--help'", "try '-h'")
        })
    }
}

/// The number in a word such as `-3`, which git reads as `-n 3`.
fn bare_count(word: &OsStr) -> Option<usize> {
    let digits = word.to_str()?.strip_prefix('-')?;
    digits.parse().ok()
}

/// What to tell a user whose "revision" was probably meant as a command.
pub fn mistyped_command(word: &str) -> Option<String> {
    if word == "version" {
        return Some("did you mean `git label-commits --version`?".to_owned());
    }
    let lowercase = word.to_lowercase();
    let edits_to = |name: &str| strsim::damerau_levenshtein(&lowercase, name);
    let program = Arguments::command();
    let commands = program.get_subcommands();
    let visible = commands.filter(|command| !command.is_hide_set());
    let names = visible.map(clap::Command::get_name);
    let name = names.min_by_key(|&name| (edits_to(name), name))?;
    if word == name {
        return Some(format!(
            "the command goes before any flag or revision: `git label-commits {name} ...`"
        ));
    }
    let is_near = edits_to(name) <= name.len().div_ceil(4);
    is_near.then(|| {
        format!("'{word}' is not a command or a revision; did you mean `git label-commits {name}`?")
    })
}
