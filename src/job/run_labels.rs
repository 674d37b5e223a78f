//! The label of each commit that a run selects, from which it stores its decisions and sums up.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::summary::{ShownCommit, Summary};
use super::{Counts, Job, SelectedCommit, counts};
use crate::history::{Coverage, ObjectId};
use crate::index::{CommitIndex, RepositoryIndex};
use crate::shares::{Estimate, Tally};
use crate::store::{
    AnswerKey, AssignedLabel, CommitId, CommitKey, Decision, Facts, PastLabel, Run, Source,
};

const NEWEST_SHOWN: usize = 5;
/// Decisions are handed to the store this many at a time, which bounds the memory that they take.
const DECISIONS_AT_ONCE: usize = 1 << 15;

/// A selected commit, without its text.
pub struct RunCommit {
    pub project: RepositoryIndex,
    pub id: ObjectId,
    change: i64,
    counts: bool,
    pub assigned: Option<AssignedLabel>,
    /// Whether this run made `assigned`.
    is_new: bool,
    answer: Option<Box<AnswerKey>>,
}

pub struct RunLabels {
    /// A repository at a time, in the order of the job's.
    pub commits: Vec<RunCommit>,
    /// The first few of them.
    shown: Vec<ShownCommit>,
    /// Commits that an older copy counts in place of.
    newer_copies: HashSet<(RepositoryIndex, ObjectId)>,
    /// Each store's revision before the run read it.
    revisions: Vec<i64>,
}

impl RunLabels {
    pub fn new(job: &Job) -> Result<Self> {
        let revisions = job
            .projects
            .iter()
            .map(|project| project.store()?.revision());
        Ok(Self {
            commits: Vec::new(),
            shown: Vec::new(),
            newer_copies: HashSet::default(),
            revisions: revisions.collect::<Result<_>>()?,
        })
    }

    /// Adds a commit with the label that it has so far.
    pub fn add(&mut self, selected: &SelectedCommit) -> CommitIndex {
        if self.shown.len() < NEWEST_SHOWN {
            self.shown.push(ShownCommit {
                short_id: selected.commit.short_id(),
                subject: selected.commit.subject().into_owned(),
                assigned: None,
            });
        }
        if let Some(newer) = selected.newer_copy {
            self.newer_copies.insert((selected.project, newer));
        }
        self.commits.push(RunCommit {
            project: selected.project,
            id: selected.commit.id,
            change: selected.grounds.commit.change,
            counts: selected.counts,
            assigned: selected.assigned.clone(),
            is_new: false,
            answer: None,
        });
        CommitIndex::new(self.commits.len() - 1)
    }

    pub fn decide(
        &mut self,
        index: CommitIndex,
        assigned: AssignedLabel,
        answer: Option<AnswerKey>,
    ) {
        let commit = &mut self.commits[index];
        commit.assigned = Some(assigned);
        commit.is_new = true;
        commit.answer = answer.map(Box::new);
    }

    /// Stores each repository's new labels, in one transaction with its `other_facts`.
    /// Fills in the summary's counts and shares.
    pub fn store(
        self,
        job: &Job,
        coverages: &[Coverage],
        other_facts: &[Facts],
        summary: &mut Summary,
    ) -> Result<()> {
        summary.task = job.task.name.clone();
        summary.commits = self.commits.len();
        summary.shallow = coverages.iter().any(|coverage| coverage.is_cut_off);
        let mut remaining = &self.commits[..];
        for index in RepositoryIndex::all(job.projects.len()) {
            let own_count = remaining.partition_point(|commit| commit.project == index);
            let (own, others) = remaining.split_at(own_count);
            remaining = others;
            let facts = other_facts.get(index.get());
            self.store_project(job, index, own, facts, summary)?;
        }
        summary.kept = summary.commits - summary.labelled - summary.unlabelled;
        self.add_shares(job, coverages, summary);
        if !job.has_several() {
            summary.newest = self.shown;
            for (shown, commit) in summary.newest.iter_mut().zip(self.commits) {
                shown.assigned = commit.assigned;
            }
        }
        Ok(())
    }

    fn store_project(
        &self,
        job: &Job,
        index: RepositoryIndex,
        commits: &[RunCommit],
        other_facts: Option<&Facts>,
        summary: &mut Summary,
    ) -> Result<()> {
        let task = &job.task;
        let project = &job.projects[index];
        let store = project.store()?;
        let mut new: Vec<&RunCommit> = commits.iter().filter(|commit| commit.is_new).collect();
        new.sort_by_cached_key(|commit| commit.change);
        summary.labelled += new.len();

        let counts_fingerprint = store.transaction(|| {
            // `set` takes no lock, and a correction made meanwhile is missing from our counts.
            let is_up_to_date = store.revision()? == self.revisions[index];
            for part in new.chunks(DECISIONS_AT_ONCE) {
                let facts = Facts {
                    decisions: part.iter().filter_map(|commit| commit.decision()).collect(),
                    ..Facts::default()
                };
                store.add(task, &facts)?;
            }
            if let Some(facts) = other_facts {
                store.add(task, facts)?;
            }
            summary.labelled += store.add_past_labels(task, &rule_labels(job, commits))?;
            Ok(counts::fingerprint(job, project)?.filter(|_| is_up_to_date))
        })?;

        let mut counts = Counts::new(task.labels.len());
        for commit in commits {
            counts.add(commit.assigned.as_ref());
        }
        summary.unlabelled += counts.unlabelled;
        for source in Source::ALL {
            let count = counts.of_source(source);
            if count > 0 {
                *summary.sources.entry(source).or_default() += count;
            }
        }
        counts.cache(job, project, counts_fingerprint)
    }

    fn add_shares(&self, job: &Job, coverages: &[Coverage], summary: &mut Summary) {
        let labels = &job.task.labels;
        let mut tallies = vec![Tally::new(labels.len()); job.projects.len()];
        for commit in &self.commits {
            if !commit.counts {
                summary.bots_left_out += 1;
            } else if self.newer_copies.contains(&(commit.project, commit.id)) {
                summary.copies_left_out += 1;
            } else {
                tallies[commit.project].add(commit.assigned.as_ref(), 1.0);
            }
        }
        summary.overall = Estimate::of(labels, tallies.iter().zip(coverages));
        if job.has_several() {
            for (index, tally) in RepositoryIndex::enumerate(&tallies) {
                summary.repositories.push(Estimate {
                    name: job.name_of(index).to_owned(),
                    ..Estimate::of(labels, [(tally, &coverages[index])])
                });
            }
        }
    }
}

impl RunCommit {
    fn decision(&self) -> Option<Decision> {
        Some(Decision {
            commit: CommitKey {
                change: self.change,
                id: CommitId::new(self.id.as_bytes()),
            },
            assigned: self.assigned.clone()?,
            answer: self.answer.as_deref().copied(),
        })
    }
}

/// The labels that rules give now, so that a sheet that has them is not later taken for edited.
fn rule_labels(job: &Job, commits: &[RunCommit]) -> Vec<PastLabel> {
    let run = Arc::new(Run {
        state: Some(format!("{}{}", PastLabel::RULES, job.task.rules_digest())),
        ..Run::default()
    });
    let mut labels = Vec::new();
    for commit in commits {
        if let Some(assigned) = &commit.assigned
            && assigned.source == Source::Rule
        {
            labels.push(PastLabel {
                change: commit.change,
                label: assigned.label,
                run: run.clone(),
            });
        }
    }
    labels.sort_by_key(|past| past.change);
    labels
}
