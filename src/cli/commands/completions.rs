//! `git label-commits completions`, and the hidden `complete` that its scripts call.
//!
//! The scripts know nothing of our flags, so they cannot fall out of date.

use std::ffi::{OsStr, OsString};

use anyhow::Result;
use clap::{Args, CommandFactory, ValueEnum};
use clap_complete::engine::{self, ArgValueCompleter, CompletionCandidate};

use crate::cli::arguments::Arguments;
use crate::cli::output::terminal;
use crate::history::Git;
use crate::text::inert;

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

#[derive(Args)]
pub struct Completions {
    /// The shell; the script's first lines say where to put it
    shell: Shell,
}

#[derive(Args)]
pub struct Complete {
    /// The words after `label-commits`, up to the one being typed
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

pub fn print_script(arguments: Completions) -> Result<()> {
    let script = match arguments.shell {
        Shell::Bash => include_str!("../../../completions/git-label-commits.bash"),
        Shell::Zsh => include_str!("../../../completions/_git-label-commits"),
        Shell::Fish => include_str!("../../../completions/git-label-commits.fish"),
    };
    terminal::to_stdout(|out| Ok(out.write_all(script.as_bytes())?))
}

/// One candidate a line, then a tab and its description.
pub fn print_candidates(arguments: Complete) -> Result<()> {
    let mut words: Vec<OsString> = vec!["git-label-commits".into()];
    words.extend(arguments.words);
    let last = words.len() - 1;
    let wants_flag = words[last].as_encoded_bytes().starts_with(b"-");
    let folder = std::env::current_dir().ok();
    let candidates = engine::complete(&mut Arguments::command(), words, last, folder.as_deref());
    terminal::to_stdout(|out| {
        for candidate in candidates.unwrap_or_default() {
            let value = candidate.get_value().to_string_lossy();
            let help = candidate
                .get_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            let first_line = help.lines().next().unwrap_or_default();
            if wants_flag || !value.starts_with('-') {
                writeln!(out, "{}\t{first_line}", inert(&value))?;
            }
        }
        Ok(())
    })
}

/// Branches and tags, also as the far end of a range.
pub fn revisions() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| revisions_completing(&typed.to_string_lossy()))
}

fn revisions_completing(typed: &str) -> Vec<CompletionCandidate> {
    let name_start = match typed.rfind("..") {
        Some(dots) => dots + "..".len(),
        None => usize::from(typed.starts_with('^')),
    };
    let (before_name, typed_name) = typed.split_at(name_start);
    let listing = "for-each-ref --format=%(refname:strip=2) refs/heads refs/tags refs/remotes";
    let names = Git::default().text(listing.split(' ')).unwrap_or_default();
    let mut candidates = Vec::new();
    for name in names.lines().chain(["HEAD"]) {
        if name.starts_with(typed_name) {
            candidates.push(CompletionCandidate::new(format!("{before_name}{name}")));
        }
    }
    candidates
}
