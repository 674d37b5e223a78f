//! What a run has decided so far: the rows to store, and the figures for its summary.

use std::sync::Arc;

use crate::history::ObjectId;
use crate::index::RepositoryIndex;
use anyhow::Result;

use super::summary::{Newest, Summary};
use super::{Job, SelectedCommit};
use crate::history::Coverage;
use crate::shares::{Estimate, Tally};
use crate::store::{AssignedLabel, Row, Run, Source};

const NEWEST_SHOWN: usize = 5;

/// A selected commit, without its text.
pub struct Slot {
    pub project: RepositoryIndex,
    pub id: ObjectId,
    change_key: i64,
    in_shares: bool,
    /// Its place among the commits that the summary shows.
    shown: Option<usize>,
}

/// What [`Ledger::admit`] makes of a commit.
pub enum Admitted {
    /// A person or a rule has decided it.
    Decided,
    Undecided(Slot, Option<AssignedLabel>),
}

pub struct Ledger {
    rows: Vec<Vec<Row>>,
    tallies: Vec<Tally>,
    no_run: Arc<Run>,
    pub summary: Summary,
}

impl Ledger {
    pub fn new(job: &Job) -> Self {
        Self {
            rows: job.projects.iter().map(|_| Vec::new()).collect(),
            tallies: vec![Tally::new(job.task.labels.len()); job.projects.len()],
            no_run: Arc::default(),
            summary: Summary {
                task: job.task.name.clone(),
                ..Summary::default()
            },
        }
    }

    /// Takes note of a commit, and applies the task's rules to it. They are applied afresh in
    /// every run, since editing them does not change the task's definition.
    pub fn admit(&mut self, job: &Job, seen: SelectedCommit) -> Admitted {
        let (commit, newest) = (seen.commit, &mut self.summary.newest);
        let shown = (newest.len() < NEWEST_SHOWN && !job.has_several()).then(|| {
            newest.push(Newest {
                short_id: commit.short_id(),
                subject: commit.subject().into_owned(),
                label: None,
            });
            newest.len() - 1
        });

        let slot = Slot {
            project: seen.project,
            id: commit.id,
            change_key: seen.change_key,
            in_shares: seen.counts,
            shown,
        };
        let ruled = job
            .task
            .has_rules()
            .then(|| job.task.rule_for(&commit.subject(), &seen.author.identity))
            .flatten();
        match (seen.assigned, ruled) {
            (Some(old), _)
                if old.source == Source::Person
                    || (old.source == Source::Rule && Some(old.label) == ruled) =>
            {
                self.keep(&slot, &old)
            }
            (_, Some(label)) => self.put(
                &slot,
                AssignedLabel::certain(label, Source::Rule, &self.no_run),
            ),
            (old, None) => {
                return Admitted::Undecided(slot, old.filter(|old| old.source != Source::Rule));
            }
        }
        Admitted::Decided
    }

    /// The commit keeps the label that it had.
    pub fn keep(&mut self, slot: &Slot, assigned: &AssignedLabel) {
        self.summary.kept += 1;
        self.count(slot, assigned);
    }

    pub fn put(&mut self, slot: &Slot, assigned: AssignedLabel) {
        self.summary.labelled += 1;
        self.count(slot, &assigned);
        self.rows[slot.project].push(Row {
            id: slot.id,
            change_key: slot.change_key,
            assigned,
        });
    }

    /// For a commit that got no answer, where the classifier is too new to guess.
    pub fn leave_unlabelled(&mut self, slot: &Slot) {
        self.summary.commits += 1;
        if slot.in_shares {
            self.tallies[slot.project].add(None, 1.0);
        }
    }

    fn count(&mut self, slot: &Slot, assigned: &AssignedLabel) {
        self.summary.commits += 1;
        *self.summary.sources.entry(assigned.source).or_default() += 1;
        if slot.in_shares {
            self.tallies[slot.project].add(Some(assigned), 1.0);
        } else {
            self.summary.bots_left_out += 1;
        }
        if let Some(place) = slot.shown {
            self.summary.newest[place].label = Some((assigned.label, assigned.source));
        }
    }

    /// Stores each project's labels, in one transaction with whatever `also` stores for it.
    pub fn commit(
        mut self,
        job: &Job,
        coverages: &[Coverage],
        also: impl Fn(RepositoryIndex) -> Result<()>,
    ) -> Result<Summary> {
        let strata: Vec<_> = self.tallies.iter().zip(coverages).collect();
        let estimate =
            |strata: &[(&Tally, &Coverage)]| Estimate::of(&job.task.labels, strata.iter().copied());
        self.summary.overall = estimate(&strata);
        if job.has_several() {
            let named = |(place, stratum)| Estimate {
                name: job.name_of(RepositoryIndex::new(place)).to_owned(),
                ..estimate(stratum)
            };
            self.summary.repositories = strata.chunks(1).enumerate().map(named).collect();
        }
        self.summary.shallow = coverages.iter().any(|coverage| coverage.is_cut_off);
        let record = serde_json::to_string(&self.summary)?;
        for (place, (project, rows)) in job.projects.iter().zip(&self.rows).enumerate() {
            project.store.transaction(|| {
                if !rows.is_empty() {
                    project.store.put_labels(&job.task, rows)?;
                }
                // An offline run, as from a hook, must not hide the last promise.
                if !rows.is_empty() && self.summary.model.is_some() {
                    project.store.set_last_run(&job.task, &record)?;
                }
                also(RepositoryIndex::new(place))
            })?;
        }
        Ok(self.summary)
    }
}
