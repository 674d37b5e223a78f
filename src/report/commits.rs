//! One pass over a job's commits, which keeps what any breakdown of them needs.

use std::ops::Range;

use anyhow::Result;
use foldhash::HashSet;
use jiff::civil::Date;
use smallvec::SmallVec;

use super::days::{AuthorDay, AuthorNames};
use super::periods::Month;
use super::{Grouping, Request};
use crate::changes::Target;
use crate::history::releases::Releases;
use crate::history::{Commit, Coverage, ObjectId, trailers};
use crate::index::{AuthorIndex, RepositoryIndex};
use crate::job::{Job, SelectedCommit};
use crate::store::AssignedLabel;

/// A selected commit that counts in shares.
pub(super) struct CountedCommit {
    pub id: ObjectId,
    pub repository: RepositoryIndex,
    pub month: Month,
    pub author: AuthorIndex,
    pub assigned: Option<AssignedLabel>,
    /// Where in [`Commits::author_days`] are the days on which it, or its branch, was written.
    pub author_days: Range<u32>,
    /// Where it, or its branch, is among its repository's labelled or unlabelled [`Targets`].
    pub targets: Range<u32>,
    pub days: f64,
    pub lines: f64,
    pub text: Option<Box<CommitText>>,
}

/// What only some reports need of a commit.
pub(super) struct CommitText {
    pub day: Date,
    pub subject: String,
    pub trailers: Vec<Trailer>,
}

pub(super) struct Trailer {
    /// As the request spells it.
    pub key: String,
    pub value: String,
}

pub struct Commits<'a> {
    pub(super) job: &'a Job,
    /// A repository at a time, in `git log`'s order.
    pub(super) list: Vec<CountedCommit>,
    pub(super) authors: AuthorNames,
    pub(super) author_days: Vec<AuthorDay>,
    /// These three have an entry for each repository, if they were requested.
    pub(super) coverages: Vec<Coverage>,
    pub(super) targets: Vec<Targets>,
    pub(super) releases: Vec<NamedReleases<'a>>,
    pub(super) bots_left_out: usize,
    pub(super) copies_left_out: usize,
}

/// One repository's commits, for reading their changes. Only the labelled ones' lines are counted.
#[derive(Default)]
pub(super) struct Targets {
    pub labelled: Vec<Target>,
    pub unlabelled: Vec<Target>,
}

pub(super) struct NamedReleases<'a> {
    pub releases: Releases<'a>,
    pub names: Vec<String>,
}

/// A commit in which work was done, rather than merged.
pub(super) struct Original<'a> {
    pub target: Target,
    pub author: &'a str,
    pub day: Date,
}

/// The commits of a merge's branch, if it stands for one, and otherwise the commit itself.
pub(super) fn originals<'a>(
    commit: &'a Commit,
    author: &'a str,
    include_bots: bool,
) -> SmallVec<[Original<'a>; 1]> {
    let mut originals = SmallVec::new();
    for merged in &commit.branch {
        let Some(author) = &merged.author else {
            continue;
        };
        if include_bots || !author.is_bot {
            originals.push(Original {
                target: Target::new(merged.id, merged.parent),
                author: &author.name,
                day: merged.authored.day(),
            });
        }
    }
    if originals.is_empty() {
        originals.push(Original {
            target: Target::of(commit),
            author,
            day: commit.authored.day(),
        });
    }
    originals
}

impl<'a> Commits<'a> {
    /// `visit` sees every selected commit, whether it counts or not.
    pub fn read(
        job: &'a Job,
        request: &Request,
        mut visit: impl FnMut(&SelectedCommit) -> Result<()>,
    ) -> Result<Self> {
        let mut commits = Self::new(job, request)?;
        let mut newer_copies = HashSet::default();
        commits.coverages = job.each(|selected| {
            visit(&selected)?;
            if let Some(named) = commits.releases.get_mut(selected.project.get()) {
                named.releases.note(selected.commit);
            }
            if let Some(id) = selected.newer_copy {
                newer_copies.insert((selected.project, id));
            }
            if selected.counts {
                commits.add(selected, request);
            } else {
                commits.bots_left_out += 1;
            }
            Ok(())
        })?;
        let with_copies = commits.list.len();
        commits
            .list
            .retain(|commit| !newer_copies.contains(&(commit.repository, commit.id)));
        commits.copies_left_out = with_copies - commits.list.len();
        for named in &mut commits.releases {
            named.names = named.releases.assign()?;
        }
        Ok(commits)
    }

    fn new(job: &'a Job, request: &Request) -> Result<Self> {
        let mut releases = Vec::new();
        if request.groupings.contains(&Grouping::Release) {
            for project in &job.projects {
                releases.push(NamedReleases {
                    releases: Releases::new(&project.repository, request.tags)?,
                    names: Vec::new(),
                });
            }
        }
        let mut targets = Vec::new();
        if request.wants_lines() || request.groupings.iter().any(Grouping::goes_by_files) {
            targets.resize_with(job.projects.len(), Targets::default);
        }
        Ok(Self {
            job,
            list: Vec::new(),
            authors: AuthorNames::default(),
            author_days: Vec::new(),
            coverages: Vec::new(),
            targets,
            releases,
            bots_left_out: 0,
            copies_left_out: 0,
        })
    }

    fn add(&mut self, selected: SelectedCommit, request: &Request) {
        let commit = selected.commit;
        let originals = originals(commit, &selected.author.name, self.job.include_bots);
        let author_days = originals
            .iter()
            .map(|original| AuthorDay::of(original, &mut self.authors));
        let author_days = append(&mut self.author_days, author_days);
        let own_targets = originals.iter().map(|original| original.target);
        let targets = match self.targets.get_mut(selected.project.get()) {
            Some(all) if selected.assigned.is_some() => append(&mut all.labelled, own_targets),
            Some(all) => append(&mut all.unlabelled, own_targets),
            None => 0..0,
        };
        self.list.push(CountedCommit {
            id: commit.id,
            repository: selected.project,
            month: Month::of(commit.date.day()),
            author: self.authors.index_of(&selected.author.name),
            author_days,
            targets,
            days: 0.0,
            lines: 0.0,
            text: CommitText::requested(&selected, request),
            assigned: selected.assigned,
        });
    }

    /// A repository with no commits has no slice.
    pub(super) fn of_each_repository(&self) -> impl Iterator<Item = &[CountedCommit]> {
        self.list.chunk_by(|a, b| a.repository == b.repository)
    }

    pub(super) fn labelled(&self) -> impl Iterator<Item = &CountedCommit> + Clone {
        self.list.iter().filter(|commit| commit.assigned.is_some())
    }
}

/// Returns where in `list` the `items` went.
fn append<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<u32> {
    let start = list.len() as u32;
    list.extend(items);
    start..list.len() as u32
}

/// Positions are kept small, since there are two ranges for every commit.
pub(super) fn positions(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl CountedCommit {
    /// Its rows in its repository's tables of lines.
    pub fn line_rows(&self) -> Range<usize> {
        match self.assigned {
            Some(_) => positions(&self.targets),
            None => 0..0,
        }
    }
}

impl CommitText {
    fn requested(selected: &SelectedCommit, request: &Request) -> Option<Box<Self>> {
        let commit = selected.commit;
        let mut found = Vec::new();
        for grouping in request.groupings {
            let Grouping::Trailer(key) = grouping else {
                continue;
            };
            for value in trailers::values(&commit.message, key) {
                let key = key.clone();
                found.push(Trailer { key, value });
            }
        }
        if found.is_empty() && !request.lists_commits {
            return None;
        }
        Some(Box::new(Self {
            day: commit.date.day(),
            subject: commit.subject().into_owned(),
            trailers: found,
        }))
    }
}
