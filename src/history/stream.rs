//! Reads a selection's commits, and passes those that its filters and its sample keep to a visitor.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};

use anyhow::Result;

use super::authors::Authors;
use super::{Author, Branches, Commit, DateKind, Range, Repository, Sample, Selection, mailmap};
use crate::draw::{Draws, Lowest};

/// Commits cross from the reading thread this many at a time.
const BATCH: usize = 128;
const BATCHES_READ_AHEAD: usize = 16;
const SAMPLE: &str = "sample";

/// What a pass over one repository found.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    /// The commits that the selection holds before `--sample`, and after it.
    pub population: usize,
    pub selected: usize,
    /// Whether the selection runs into a shallow clone's boundary.
    pub is_cut_off: bool,
}

impl Coverage {
    /// How many commits each selected one stands for.
    pub fn weight(&self) -> f64 {
        self.population.max(1) as f64 / self.selected.max(1) as f64
    }
}

/// Adds to a commit what its own object does not say: a merge's branch, and who is credited.
struct Credits<'a> {
    branches: Branches<'a>,
    authors: Authors<'a>,
    date: DateKind,
}

impl Credits<'_> {
    fn add_to(&mut self, commit: &mut Commit) -> Result<Arc<Author>> {
        self.branches.attach(commit)?;
        commit.date = self.date.of(commit);
        if self.date == DateKind::Author {
            for member in &mut commit.branch {
                member.date = member.authored;
            }
        }
        self.authors.credit(commit)
    }
}

impl Selection {
    /// Calls `visit` with each selected commit and whoever is credited with it, in `git log`'s order.
    pub fn stream(
        &self,
        repository: &Repository,
        mut visit: impl FnMut(&Commit, &Author) -> Result<()>,
    ) -> Result<Coverage> {
        let range = self.pin(repository)?;
        self.stream_pinned(&range, repository, |commit, author| {
            visit(commit, author).map(Continue)
        })
    }

    /// The same for the `range` that [`Self::pin`] gave earlier, until `visit` breaks.
    pub fn stream_pinned(
        &self,
        range: &Range,
        repository: &Repository,
        mut visit: impl FnMut(&Commit, &Arc<Author>) -> Result<ControlFlow<()>>,
    ) -> Result<Coverage> {
        if self.filters_authors() {
            mailmap::require(repository)?;
        }
        let mut credits = Credits {
            branches: Branches::new(repository),
            authors: Authors::new(repository, &self.bots)?,
            date: self.date,
        };
        let highest_draw = self.highest_draw(range, repository, &mut credits)?;
        let draws = Draws::new(SAMPLE);
        let mut selected = 0;
        let mut coverage = self.filter(range, repository, &mut credits, |found, credits| {
            let commit = found.commit;
            if self.sample.is_some() && draws.bits(commit.id.as_bytes()) > highest_draw {
                return Ok(Continue(()));
            }
            selected += 1;
            let author = match found.author {
                Some(author) => author,
                None => credits.add_to(commit)?,
            };
            visit(commit, &author)
        })?;
        coverage.selected = selected;
        Ok(coverage)
    }

    /// The sample holds the commits whose draws are no higher than this.
    fn highest_draw<'a>(
        &self,
        range: &Range,
        repository: &'a Repository,
        credits: &mut Credits<'a>,
    ) -> Result<u64> {
        match self.sample {
            None => Ok(u64::MAX),
            Some(Sample::Share(share)) => Ok((share.value() * u64::MAX as f64) as u64),
            Some(Sample::Count(count)) => {
                let mut lowest = Lowest::new(SAMPLE, count);
                self.filter(range, repository, credits, |found, _| {
                    lowest.offer(found.commit.id.as_bytes(), || ());
                    Ok(Continue(()))
                })?;
                // A second pass over the merges is quick only if it starts afresh.
                credits.branches = Branches::new(repository);
                Ok(lowest.highest())
            }
        }
    }

    /// Visits the commits that pass the filters, while a second thread reads ahead.
    fn filter(
        &self,
        range: &Range,
        repository: &Repository,
        credits: &mut Credits,
        mut visit: impl FnMut(Found, &mut Credits) -> Result<ControlFlow<()>>,
    ) -> Result<Coverage> {
        let mut coverage = Coverage::default();
        let most = self.max_count.unwrap_or(usize::MAX);
        let outcome = std::thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(BATCHES_READ_AHEAD);
            scope.spawn(move || self.send_batches(range, repository, &sender));
            for batch in batches {
                for commit in &mut batch? {
                    if coverage.population == most {
                        return Ok(Break(()));
                    }
                    coverage.is_cut_off |= self.is_cut_off_at(commit, range);
                    let Some(found) = self.apply_filters(commit, range, credits)? else {
                        continue;
                    };
                    coverage.population += 1;
                    let flow = visit(found, credits)?;
                    if flow.is_break() || coverage.population == most {
                        return Ok(Break(()));
                    }
                }
            }
            anyhow::Ok(Continue(()))
        })?;
        if outcome.is_continue() && !self.paths.is_empty() && repository.is_shallow() {
            // The commit at the boundary need not touch the paths, so git may not have listed it.
            coverage.is_cut_off |= self.reaches_boundary(range, repository)?;
        }
        Ok(coverage)
    }

    fn apply_filters<'a>(
        &self,
        commit: &'a mut Commit,
        range: &Range,
        credits: &mut Credits,
    ) -> Result<Option<Found<'a>>> {
        // A merge repeats its branch's work, so it is taken only in the branch's place or when named.
        if commit.is_merge() && !self.first_parent && !self.lists_commits(range) {
            return Ok(None);
        }
        if !self.includes_date(commit) || !self.includes_message(&commit.message) {
            return Ok(None);
        }
        let mut author = None;
        if self.filters_authors() {
            let credited = credits.add_to(commit)?;
            if !self.includes_author(&credited) {
                return Ok(None);
            }
            author = Some(credited);
        }
        Ok(Some(Found { commit, author }))
    }

    /// Whether the selection would go on behind this commit, if the clone had its parents.
    fn is_cut_off_at(&self, commit: &Commit, range: &Range) -> bool {
        commit.is_cut_off && !self.is_too_old(commit) && !self.lists_commits(range)
    }

    fn reaches_boundary(&self, range: &Range, repository: &Repository) -> Result<bool> {
        let mut is_reached = false;
        let check = |commit: Commit| {
            is_reached |= self.is_cut_off_at(&commit, range);
            Ok(if is_reached { Break(()) } else { Continue(()) })
        };
        range.walk(|id| repository.read(id), check)?;
        Ok(is_reached)
    }

    fn send_batches(
        &self,
        range: &Range,
        repository: &Repository,
        sender: &SyncSender<Result<Vec<Commit>>>,
    ) {
        let mut batch = Vec::with_capacity(BATCH);
        let outcome = self.read_commits(range, repository, |commit| {
            batch.push(commit);
            if batch.len() < BATCH {
                return Ok(Continue(()));
            }
            let full = std::mem::replace(&mut batch, Vec::with_capacity(BATCH));
            match sender.send(Ok(full)) {
                Ok(()) => Ok(Continue(())),
                Err(_) => Ok(Break(())),
            }
        });
        // Sending fails only if the receiver has seen enough commits and gone.
        let _ = sender.send(Ok(batch));
        if let Err(error) = outcome {
            let _ = sender.send(Err(error));
        }
    }
}

/// A commit that passed the filters.
struct Found<'a> {
    commit: &'a mut Commit,
    /// Finding a merge's author is slow, so it waits for the sample unless a filter needed it.
    author: Option<Arc<Author>>,
}
