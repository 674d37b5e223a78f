//! Goes through a job's selected commits, each with the label that it has now.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Grounds, Job, Labeller, rules};
use crate::changes::Reader;
use crate::history::{Author, Commit, Copies, Coverage, ObjectId, Selection};
use crate::index::{LabelIndex, RepositoryIndex};
use crate::store::AssignedLabel;

/// Enough commits to share out between cores, and few enough that the thread which reads the
/// history is never kept waiting.
const BATCH: usize = 1024;

pub struct SelectedCommit<'a> {
    pub project: RepositoryIndex,
    pub commit: &'a Commit,
    pub author: &'a Author,
    /// Whether it counts in shares, which a bot's may not.
    pub counts: bool,
    /// A copy of the same change that came earlier in this pass, and that this one counts in place of.
    pub newer_copy: Option<ObjectId>,
    pub grounds: Grounds,
    pub assigned: Option<AssignedLabel>,
}

/// Some consecutive commits of one repository.
pub struct Batch<'a> {
    pub project: RepositoryIndex,
    pub commits: Vec<SelectedCommit<'a>>,
    pub changes: &'a Reader<'a>,
}

/// What turns one repository's commits into batches.
struct Batcher<'a> {
    job: &'a Job,
    project: RepositoryIndex,
    labeller: Labeller<'a>,
    copies: Copies<'a>,
    changes: Reader<'a>,
}

impl Job {
    /// Visits the selected commits, a repository at a time, in `git log`'s order.
    pub fn each(
        &self,
        mut visit: impl FnMut(SelectedCommit) -> Result<()>,
    ) -> Result<Vec<Coverage>> {
        self.each_batch(|batch| batch.commits.into_iter().try_for_each(&mut visit))
    }

    /// The same, for work that is quicker on many commits at once.
    pub fn each_batch(&self, mut visit: impl FnMut(Batch) -> Result<()>) -> Result<Vec<Coverage>> {
        self.stream_batches(&self.selection, |batch| {
            visit(batch).map(ControlFlow::Continue)
        })
    }

    /// Visits the commits that have a label, or that have `only`. Returns how many have none.
    pub fn each_labelled(
        &self,
        only: Option<LabelIndex>,
        mut visit: impl FnMut(&SelectedCommit, &AssignedLabel) -> Result<()>,
    ) -> Result<usize> {
        self.each_labelled_batch(only, |batch| {
            for selected in &batch.commits {
                if let Some(assigned) = &selected.assigned {
                    visit(selected, assigned)?;
                }
            }
            Ok(())
        })
    }

    /// The same in batches. As for `git log --grep`, `-n` counts the commits that have `only`.
    pub fn each_labelled_batch(
        &self,
        only: Option<LabelIndex>,
        mut visit: impl FnMut(Batch) -> Result<()>,
    ) -> Result<usize> {
        let mut selection = self.selection.clone();
        let most = selection.max_count.take_if(|_| only.is_some());
        let mut room = vec![most.unwrap_or(usize::MAX); self.projects.len()];
        let mut unlabelled = 0;
        self.stream_batches(&selection, |mut batch| {
            let room = &mut room[batch.project];
            batch.commits.retain(|selected| match &selected.assigned {
                _ if *room == 0 => false,
                Some(assigned) if only.is_none_or(|only| only == assigned.label) => {
                    *room -= 1;
                    true
                }
                Some(_) => false,
                None => {
                    unlabelled += 1;
                    false
                }
            });
            visit(batch)?;
            Ok(match room {
                0 => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            })
        })?;
        Ok(unlabelled)
    }

    /// Breaking off ends one repository's commits, and goes on to the next repository.
    fn stream_batches(
        &self,
        selection: &Selection,
        mut visit: impl FnMut(Batch) -> Result<ControlFlow<()>>,
    ) -> Result<Vec<Coverage>> {
        let mut coverages = Vec::new();
        for project in RepositoryIndex::all(self.projects.len()) {
            let mut coverage = self.stream_project(project, selection, &mut visit);
            self.progress.clear();
            if self.has_several() {
                coverage = coverage.with_context(|| format!("in {}", self.name_of(project)));
            }
            coverages.push(coverage?);
        }
        Ok(coverages)
    }

    fn stream_project(
        &self,
        index: RepositoryIndex,
        selection: &Selection,
        visit: &mut impl FnMut(Batch) -> Result<ControlFlow<()>>,
    ) -> Result<Coverage> {
        let project = &self.projects[index];
        let mut batcher = Batcher {
            job: self,
            project: index,
            labeller: Labeller::with_choice(project, &self.task, &self.model_choice)?,
            copies: Copies::new(&project.repository),
            changes: project.change_reader(&*self.progress),
        };
        let mut waiting: Vec<(Commit, Arc<Author>)> = Vec::new();
        let range = project.range(selection)?;
        let coverage = selection.stream_pinned(range, &project.repository, |commit, author| {
            waiting.push((commit.clone(), author.clone()));
            if waiting.len() < BATCH {
                return Ok(ControlFlow::Continue(()));
            }
            let flow = visit(batcher.batch_of(&waiting)?);
            waiting.clear();
            flow
        })?;
        if !waiting.is_empty() {
            let _ = visit(batcher.batch_of(&waiting)?)?;
        }
        project.has_unsure_copies.set(batcher.copies.has_guessed());
        Ok(coverage)
    }
}

impl Batcher<'_> {
    fn batch_of<'b>(&'b mut self, read: &'b [(Commit, Arc<Author>)]) -> Result<Batch<'b>> {
        let read: Vec<(&Commit, &Author)> = read
            .iter()
            .map(|(commit, author)| (commit, &**author))
            .collect();
        let rule_labels = rules::labels(&self.job.task, &self.changes, &read)?;
        let mut commits = Vec::with_capacity(read.len());
        for ((commit, author), rule) in read.into_iter().zip(rule_labels) {
            let grounds = self.labeller.grounds(commit, rule)?;
            commits.push(SelectedCommit {
                project: self.project,
                commit,
                author,
                counts: self.job.include_bots || !author.is_bot,
                newer_copy: self.copies.newer_copy(commit, grounds.commit.change)?,
                assigned: self.labeller.label_from(&grounds),
                grounds,
            });
        }
        Ok(Batch {
            project: self.project,
            commits,
            changes: &self.changes,
        })
    }
}
