//! Turns a selection's revisions into the commits that they name.

use std::fmt;

use anyhow::{Context, Result, bail};

use super::{ObjectId, Range, Repository, Selection, parse_id};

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
    /// What the revisions name right now.
    pub fn pin(&self, repository: &Repository) -> Result<Range> {
        let mut range = Range {
            first_parent: self.first_parent,
            ..Range::default()
        };
        let has_revisions = !self.revisions.is_empty() || self.piped_revisions.is_some();
        if self.all {
            range.tips = branches_and_tags(repository)?;
        } else if !has_revisions {
            range.tips.extend(repository.resolve("HEAD"));
        }
        if !has_revisions && range.tips.is_empty() {
            bail!(
                "{} has no commits yet; make one, or name a branch that has some",
                repository.name
            );
        }
        let piped = self.piped_revisions.iter().flatten();
        for revision in self.revisions.iter().chain(piped) {
            add_revision(&mut range, repository, revision)?;
        }
        Ok(range)
    }
}

fn branches_and_tags(repository: &Repository) -> Result<Vec<ObjectId>> {
    let everything = "rev-list --no-walk --exclude=refs/notes/* --exclude=refs/stash --all";
    let listing = repository.git.text(everything.split(' '))?;
    Ok(listing.lines().filter_map(parse_id).collect())
}

fn add_revision(range: &mut Range, repository: &Repository, revision: &str) -> Result<()> {
    let unknown = || UnknownRevision(revision.to_owned());
    let expand = [
        "rev-parse",
        "--revs-only",
        "--end-of-options",
        revision,
        "--",
    ];
    let expanded = repository.git.text(expand).map_err(|_| unknown())?;
    for end in expanded.lines() {
        let id = parse_id(end.trim_start_matches('^')).with_context(unknown)?;
        let commit = repository.peel(id).ok_or_else(unknown)?;
        if end.starts_with('^') {
            range.hidden.push(commit);
        } else {
            range.tips.push(commit);
        }
    }
    Ok(())
}
