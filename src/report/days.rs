//! Weighs commits in days: each day on which an author wrote a commit counts once.

use anyhow::Result;
use foldhash::HashMap;
use indexmap::IndexSet;
use jiff::civil::Date;

use super::commits::{Commits, Original, originals, positions};
use crate::history::Selection;
use crate::index::AuthorIndex;
use crate::job::Job;

/// The authors' names, after the mailmap.
#[derive(Default)]
pub(super) struct AuthorNames {
    pub names: IndexSet<String, foldhash::fast::RandomState>,
}

impl AuthorNames {
    pub fn index_of(&mut self, name: &str) -> AuthorIndex {
        let known = self.names.get_index_of(name);
        AuthorIndex::new(known.unwrap_or_else(|| self.names.insert_full(name.to_owned()).0))
    }
}

/// A day on the author's own calendar.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct AuthorDay {
    author: AuthorIndex,
    day: Date,
}

impl AuthorDay {
    pub fn of(original: &Original, authors: &mut AuthorNames) -> Self {
        Self {
            author: authors.index_of(original.author),
            day: original.day,
        }
    }
}

type CommitsPerDay = HashMap<AuthorDay, u32>;

/// Gives each commit its part of its author's day. A merge gets the parts of its branch's commits.
pub(super) fn weigh(job: &Job, commits: &mut Commits) -> Result<()> {
    let mut commits_per_day = CommitsPerDay::default();
    if job.selection.sample.is_some() {
        commits_per_day = count_before_sampling(job, &mut commits.authors)?;
    } else {
        for commit in &commits.list {
            for &day in &commits.author_days[positions(&commit.author_days)] {
                *commits_per_day.entry(day).or_default() += 1;
            }
        }
    }
    for commit in &mut commits.list {
        for day in &commits.author_days[positions(&commit.author_days)] {
            // A day is unknown only if a commit was made between the two passes.
            let sharing = commits_per_day.get(day).copied().unwrap_or(1);
            commit.days += 1.0 / f64::from(sharing);
        }
    }
    Ok(())
}

/// In a sample, nearly every commit would seem to be alone on its day.
fn count_before_sampling(job: &Job, authors: &mut AuthorNames) -> Result<CommitsPerDay> {
    let selection = Selection {
        sample: None,
        ..job.selection.clone()
    };
    let mut commits_per_day = CommitsPerDay::default();
    for project in &job.projects {
        selection.stream(&project.repository, |commit, author| {
            if author.is_bot && !job.include_bots {
                return Ok(());
            }
            for original in originals(commit, &author.name, job.include_bots) {
                let day = AuthorDay::of(&original, authors);
                *commits_per_day.entry(day).or_default() += 1;
            }
            Ok(())
        })?;
    }
    Ok(commits_per_day)
}
