//! Which commits a command is about, and a stream of them.

use std::ffi::OsString;
use std::str::FromStr;
use std::sync::mpsc;

use anyhow::{Result, bail};
use regex::Regex;

use super::authors::{Author, Authors};
use super::merges::Branches;
use super::walk::Range;
use super::{Commit, Repository, parse_id};
use crate::draw::{Draws, Lowest};
use crate::fraction::Fraction;

/// Commits cross from the reading thread this many at a time.
const BATCH: usize = 128;
const SAMPLE: &str = "sample";

#[derive(Clone, Copy)]
pub enum Sample {
    Share(Fraction),
    Count(usize),
}

impl FromStr for Sample {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let sample = match text.parse() {
            Ok(count) => (count > 0).then_some(Self::Count(count)),
            Err(_) => text
                .parse()
                .ok()
                .filter(|share: &Fraction| share.value() > 0.0)
                .map(Self::Share),
        };
        sample.ok_or("expected a share such as 10%, or a number of commits such as 500")
    }
}

#[derive(Clone, Default)]
pub struct Selection {
    pub revisions: Vec<String>,
    pub paths: Vec<OsString>,
    pub all: bool,
    pub first_parent: bool,
    pub since: Option<i64>,
    pub until: Option<i64>,
    pub authors: Vec<Regex>,
    pub excluded_authors: Vec<Regex>,
    pub max_count: Option<usize>,
    pub sample: Option<Sample>,
    pub bots: Option<Regex>,
}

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

/// A revision that git does not know, which may be a mistyped subcommand.
#[derive(Debug)]
pub struct UnknownRevision(pub String);

impl std::fmt::Display for UnknownRevision {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "unknown revision '{}'; `git branch` and `git tag` list the names, and paths go after `--`",
            self.0
        )
    }
}

impl std::error::Error for UnknownRevision {}

impl Selection {
    /// Calls `visit` with each selected commit, in `git log`'s order.
    pub fn stream(
        &self,
        repository: &Repository,
        mut visit: impl FnMut(&Commit, &Author) -> Result<()>,
    ) -> Result<Coverage> {
        let range = self.range(repository)?;
        let draws = Draws::new(SAMPLE);
        let highest_draw = match self.sample {
            None => u64::MAX,
            Some(Sample::Share(share)) => (share.value() * u64::MAX as f64) as u64,
            Some(Sample::Count(count)) => {
                let mut lowest = Lowest::new(SAMPLE, count);
                self.before_sampling(repository, &range, |commit, _| {
                    lowest.offer(commit.id.as_bytes(), || ());
                    Ok(())
                })?;
                lowest.highest()
            }
        };
        let mut selected = 0;
        let mut branches = Branches::new(repository);
        let coverage = self.before_sampling(repository, &range, |commit, author| {
            if self.sample.is_some() && draws.bits(commit.id.as_bytes()) > highest_draw {
                return Ok(());
            }
            selected += 1;
            branches.attach(commit)?;
            visit(commit, author)
        })?;
        Ok(Coverage {
            selected,
            ..coverage
        })
    }

    /// Reads commits on a second thread, while this one filters and visits them.
    fn before_sampling(
        &self,
        repository: &Repository,
        range: &Range,
        mut visit: impl FnMut(&mut Commit, &Author) -> Result<()>,
    ) -> Result<Coverage> {
        let mut authors = Authors::new(&repository.git, self.bots.as_ref())?;
        let mut coverage = Coverage::default();
        let most = self.max_count.unwrap_or(usize::MAX);
        std::thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel::<Result<Vec<Commit>>>(16);
            scope.spawn(move || {
                let mut batch = Vec::with_capacity(BATCH);
                let walked = self.walk(repository, range, |commit| {
                    batch.push(commit);
                    Ok(batch.len() < BATCH
                        || sender
                            .send(Ok(std::mem::replace(&mut batch, Vec::with_capacity(BATCH))))
                            .is_ok())
                });
                // Nobody listens once enough commits have been seen.
                let _ = sender.send(walked.map(|()| batch));
            });
            for batch in batches {
                for commit in &mut batch? {
                    if coverage.population == most {
                        return Ok(());
                    }
                    coverage.is_cut_off |= commit.is_cut_off;
                    let author = authors.of(&commit.identity);
                    if self.includes(commit, author) {
                        coverage.population += 1;
                        visit(commit, author)?;
                    }
                }
            }
            anyhow::Ok(())
        })?;
        if !self.paths.is_empty() && repository.is_shallow() && coverage.population < most {
            // The commit at the boundary need not touch the paths.
            range.walk(
                |id| repository.read(id),
                |commit| {
                    coverage.is_cut_off |= commit.is_cut_off;
                    Ok(!coverage.is_cut_off)
                },
            )?;
        }
        Ok(coverage)
    }

    fn includes(&self, commit: &Commit, author: &Author) -> bool {
        let wrote = |patterns: &[Regex]| {
            patterns
                .iter()
                .any(|pattern| pattern.is_match(&author.identity))
        };
        (self.first_parent || !commit.is_merge())
            && self.until.is_none_or(|until| commit.date.seconds <= until)
            && (self.authors.is_empty() || wrote(&self.authors))
            && !wrote(&self.excluded_authors)
    }

    fn walk(
        &self,
        repository: &Repository,
        range: &Range,
        mut visit: impl FnMut(Commit) -> Result<bool>,
    ) -> Result<()> {
        if self.paths.is_empty() {
            return range.walk(|id| repository.read(id), visit);
        }
        // Pathspecs and history simplification are git's alone.
        let mut arguments: Vec<OsString> = vec!["rev-list".into(), "--stdin".into()];
        arguments.extend(range.first_parent.then(|| "--first-parent".into()));
        arguments.extend(range.since.map(|since| format!("--max-age={since}").into()));
        arguments.push("--".into());
        arguments.extend(self.paths.iter().cloned());
        let tips = range.tips.iter().map(|id| format!("{id}\n"));
        let ends: String = tips
            .chain(range.hidden.iter().map(|id| format!("^{id}\n")))
            .collect();
        for id in repository
            .git
            .text_for_input(arguments, ends.as_bytes())?
            .lines()
            .filter_map(parse_id)
        {
            if !visit(repository.read(id)?)? {
                break;
            }
        }
        Ok(())
    }

    fn range(&self, repository: &Repository) -> Result<Range> {
        let mut range = Range {
            first_parent: self.first_parent,
            since: self.since,
            ..Range::default()
        };
        if self.all {
            // Notes and stashes are commits too, but no part of the project's history.
            let everything = "rev-list --no-walk --exclude=refs/notes/* --exclude=refs/stash --all";
            range.tips.extend(
                repository
                    .git
                    .text(everything.split(' '))?
                    .lines()
                    .filter_map(parse_id),
            );
        } else if self.revisions.is_empty() {
            range.tips.extend(repository.resolve("HEAD"));
        }
        if self.revisions.is_empty() && range.tips.is_empty() {
            bail!(
                "{} has no commits yet; make one, or name a branch that has some",
                repository.name
            );
        }
        for revision in &self.revisions {
            let unknown = || UnknownRevision(revision.clone());
            let expanded = repository
                .git
                .text([
                    "rev-parse",
                    "--revs-only",
                    "--end-of-options",
                    revision,
                    "--",
                ])
                .map_err(|_| unknown())?;
            for end in expanded.lines() {
                let (list, hex) = end
                    .strip_prefix('^')
                    .map_or((&mut range.tips, end), |hex| (&mut range.hidden, hex));
                list.push(
                    parse_id(hex)
                        .and_then(|id| repository.peel(id))
                        .ok_or_else(unknown)?,
                );
            }
        }
        Ok(range)
    }
}
