//! Turns a selection's revisions into the commits that they name.

use std::fmt;

use anyhow::{Result, bail};

use super::{ObjectId, Range, Repository, Selection, parse_id};

/// This many ids fit on a command line on every system.
const REVISIONS_AT_ONCE: usize = 400;
/// Where CI services and common refspecs put pull requests and notes among remote-tracking branches.
const NOT_REMOTE_BRANCHES: [&str; 5] = [
    "--exclude=pull/[0-9]*",
    "--exclude=*/pull/[0-9]*",
    "--exclude=*/pr/[0-9]*",
    "--exclude=*/merge-requests/[0-9]*",
    "--exclude=*/notes/labels",
];

/// A revision that git does not know, which may be a mistyped subcommand.
#[derive(Debug)]
pub struct UnknownRevision(pub String);

impl fmt::Display for UnknownRevision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(revision) = self;
        write!(
            f,
            "unknown revision '{revision}'; `git branch` and `git tag` list the names, and paths go after `--`",
        )
    }
}

impl std::error::Error for UnknownRevision {}

impl Selection {
    /// What the revisions name right now. `HEAD` is as it was when the repository was opened.
    pub fn pin(&self, repository: &Repository) -> Result<Range> {
        let mut range = Range {
            first_parent: self.first_parent,
            ..Range::default()
        };
        let has_revisions = !self.revisions.is_empty() || self.piped_revisions.is_some();
        if self.all {
            range.tips = branches_and_tags(repository)?;
        }
        if self.all || !has_revisions {
            range.tips.extend(repository.head);
        }
        if !has_revisions && range.tips.is_empty() {
            bail!(
                "{} has no commits yet; make one, or name a branch that has some",
                repository.name
            );
        }
        let piped = self.piped_revisions.iter().flatten();
        let revisions: Vec<&str> = self
            .revisions
            .iter()
            .chain(piped)
            .map(String::as_str)
            .collect();
        for some in revisions.chunks(REVISIONS_AT_ONCE) {
            add_revisions(&mut range, repository, some)?;
        }
        Ok(range)
    }
}

/// Remote-tracking branches count, because most of a fresh clone's branches exist only as those.
fn branches_and_tags(repository: &Repository) -> Result<Vec<ObjectId>> {
    let mut arguments = vec!["rev-list", "--no-walk", "--branches"];
    arguments.extend(NOT_REMOTE_BRANCHES);
    arguments.extend(["--remotes", "--tags"]);
    let listing = repository.git.text(arguments)?;
    Ok(listing.lines().filter_map(parse_id).collect())
}

fn add_revisions(range: &mut Range, repository: &Repository, revisions: &[&str]) -> Result<()> {
    let mut arguments = vec!["rev-parse", "--revs-only", "--end-of-options"];
    arguments.extend(revisions);
    arguments.push("--");
    let expanded = repository.git.text(arguments).map_err(explain_failure)?;
    for end in expanded.lines() {
        let hex = end.trim_start_matches('^');
        let id = parse_id(hex).ok_or_else(|| UnknownRevision(hex.to_owned()))?;
        let Some(commit) = repository.peel_to_commit(id)? else {
            let is_typed = revisions.iter().any(|revision| revision.contains(hex));
            if is_typed {
                bail!(UnknownRevision(hex.to_owned()));
            }
            bail!(
                "a revision names {id}, which is no commit or is missing from {}; \
                 `git cat-file -t {id}` says which",
                repository.name
            );
        };
        if end.starts_with('^') {
            range.hidden.push(commit);
        } else {
            range.tips.push(commit);
        }
    }
    Ok(())
}

/// A revision is unknown only if that is all that git has to say. Otherwise it names the cause.
fn explain_failure(error: anyhow::Error) -> anyhow::Error {
    let message = error.to_string();
    match message
        .strip_prefix("bad revision '")
        .and_then(|rest| rest.strip_suffix('\''))
    {
        Some(revision) => UnknownRevision(revision.to_owned()).into(),
        None => error.context("cannot read the revisions"),
    }
}
