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
    let (last, wants_flag) = (
        arguments.words.len(),
        arguments
            .words
            .last()
            .is_some_and(|word| word.as_encoded_bytes().starts_with(b"-")),
    );
    let words = std::iter::once("git-label-commits".into())
        .chain(arguments.words)
        .collect();
    let candidates = engine::complete(
        &mut Arguments::command(),
        words,
        last,
        std::env::current_dir().ok().as_deref(),
    )
    .unwrap_or_default();
    terminal::to_stdout(|out| {
        for candidate in candidates {
            let (value, help) = (
                candidate.get_value().to_string_lossy(),
                candidate
                    .get_help()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            );
            if wants_flag || !value.starts_with('-') {
                writeln!(
                    out,
                    "{}\t{}",
                    inert(&value),
                    help.lines().next().unwrap_or_default()
                )?;
            }
        }
        Ok(())
    })
}

/// Branches and tags, also as the far end of a range.
pub fn revisions() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        let typed = typed.to_string_lossy();
        let (range, start) = typed.split_at(
            typed
                .rfind("..")
                .map_or(usize::from(typed.starts_with('^')), |dots| dots + 2),
        );
        let names = Git::default()
            .text([
                "for-each-ref",
                "--format=%(refname:strip=2)",
                "refs/heads",
                "refs/tags",
                "refs/remotes",
            ])
            .unwrap_or_default();
        names
            .lines()
            .chain(["HEAD"])
            .filter(|name| name.starts_with(start))
            .map(|name| CompletionCandidate::new(format!("{range}{name}")))
            .collect()
    })
}
