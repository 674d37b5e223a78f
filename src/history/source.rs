//! Reads the commits that a selection's filters then choose among.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::ops::ControlFlow;

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::recent::RecentWalk;
use super::{Commit, ObjectId, Range, Repository, Selection, parse_id};

const NEEDS_TREES: &str =
    "cannot select by path; a treeless clone needs `git fetch --refetch --filter=blob:none`";

impl Selection {
    /// As in git, `--no-walk` has no effect on a range.
    pub(super) fn lists_commits(&self, range: &Range) -> bool {
        self.no_walk && range.hidden.is_empty()
    }

    /// A walk that ends where only commits from before `--since` are left.
    fn recent_walk<'a>(
        &self,
        range: &'a Range,
        repository: &'a Repository,
    ) -> Option<RecentWalk<'a>> {
        let first_second = self.since?.earliest_second();
        let is_whole_walk = range.hidden.is_empty() && !self.no_walk;
        is_whole_walk.then(|| RecentWalk::new(range, repository, self.date, first_second))
    }

    /// Reads the commits of the range that touch the paths.
    pub(super) fn read_commits(
        &self,
        range: &Range,
        repository: &Repository,
        mut visit: impl FnMut(Commit) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let ids = if !self.paths.is_empty() {
            self.ids_touching_paths(range, repository)?
        } else if self.lists_commits(range) {
            newest_first(&range.tips, repository)?
        } else if let Some(walk) = self.recent_walk(range, repository) {
            return walk.run(visit).map(drop);
        } else {
            return range.walk(|id| repository.read(id), visit);
        };
        for id in ids {
            if visit(repository.read(id)?)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Pathspecs and history simplification are git's alone.
    fn ids_touching_paths(&self, range: &Range, repository: &Repository) -> Result<Vec<ObjectId>> {
        let mut arguments: Vec<OsString> = vec!["rev-list".into(), "--stdin".into()];
        if range.first_parent {
            arguments.push("--first-parent".into());
        }
        if self.lists_commits(range) {
            arguments.push("--no-walk".into());
        }
        if let Some(walk) = self.recent_walk(range, repository) {
            // Comparing trees is slow, so git is told how far back it need go.
            let earliest = walk.run(|_| Ok(ControlFlow::Continue(())))?;
            if earliest == i64::MAX {
                return Ok(Vec::new());
            }
            arguments.push(format!("--max-age={}", earliest.max(0)).into());
        }
        arguments.push("--".into());
        arguments.extend(self.paths.iter().cloned());
        let mut ends = String::new();
        ends.extend(range.tips.iter().map(|id| format!("{id}\n")));
        ends.extend(range.hidden.iter().map(|id| format!("^{id}\n")));
        let listing = repository.git.text_for_input(arguments, ends.as_bytes());
        let listing = if repository.git.is_partial_clone()? {
            listing.context(NEEDS_TREES)?
        } else {
            listing?
        };
        Ok(listing.lines().filter_map(parse_id).collect())
    }
}

fn newest_first(ids: &[ObjectId], repository: &Repository) -> Result<Vec<ObjectId>> {
    let mut seen = HashSet::default();
    let mut dated = Vec::new();
    for &id in ids {
        if seen.insert(id) {
            dated.push((repository.read(id)?.committed.seconds, id));
        }
    }
    dated.sort_by_key(|&(seconds, _)| Reverse(seconds));
    Ok(dated.into_iter().map(|(_, id)| id).collect())
}
