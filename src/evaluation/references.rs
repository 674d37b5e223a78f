//! Gathers the labels to score against: from a file, or from a model's stored answers.

use anyhow::{Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use indexmap::map::Entry;

use super::Skipped;
use crate::changes::Changes;
use crate::exchange::hashes::{Hashes, looks_like_hash};
use crate::exchange::records::{LabelFile, Record};
use crate::history::ObjectId;
use crate::index::{LabelIndex, RepositoryIndex};
use crate::job::{Job, ModelChoice};
use crate::store::Source;

/// Git abbreviates a hash to no fewer digits than this.
const SHORT_HASH: usize = 7;

/// A label that is taken to be right.
#[derive(Clone, Copy)]
pub struct Reference {
    pub label: LabelIndex,
    /// Its line, if it comes from a file.
    pub line: Option<usize>,
}

/// A row whose commit is not here, or that names none.
pub struct MessageReference {
    pub reference: Reference,
    pub message: String,
    pub changes: Option<Changes>,
    pub repo: Option<String>,
    pub hash: Option<String>,
}

pub struct References {
    /// For each of the job's repositories, its commits that have a reference label.
    pub commits: Vec<IndexMap<ObjectId, Reference>>,
    pub messages: Vec<MessageReference>,
    pub skipped: Skipped,
}

impl References {
    fn new(job: &Job) -> Self {
        Self {
            commits: vec![IndexMap::new(); job.projects.len()],
            messages: Vec::new(),
            skipped: Skipped::default(),
        }
    }

    pub fn from_file(job: &Job, file: &LabelFile) -> Result<Self> {
        let repositories = job.projects.iter().map(|project| &project.repository);
        let mut hashes = Hashes::new(repositories.collect());
        let mut references = Self::new(job);
        file.each(Some(&job.task), |line, record| {
            references.add_row(job, &mut hashes, line, record)
        })?;
        Ok(references)
    }

    /// What `model` itself answered about the selected commits.
    pub fn from_answers(job: &mut Job, model: &str) -> Result<Self> {
        job.model_choice = ModelChoice::Only(model.to_owned());
        let mut references = Self::new(job);
        job.each(|selected| {
            // The copies of a change share one answer, which would otherwise count several times.
            if let Some(assigned) = selected.grounds.by_model()
                && assigned.source == Source::Llm
                && selected.newer_copy.is_none()
            {
                let reference = Reference {
                    label: assigned.label,
                    line: None,
                };
                references.commits[selected.project].insert(selected.commit.id, reference);
            }
            Ok(())
        })?;
        Ok(references)
    }

    fn add_row(
        &mut self,
        job: &Job,
        hashes: &mut Hashes,
        line: usize,
        record: Record,
    ) -> Result<()> {
        if !record.has_label() {
            self.skipped.blank += 1;
            return Ok(());
        }
        let with_hint = |error| anyhow!("{error}; for another task, use --task");
        let reference = Reference {
            label: record.label_in(&job.task).map_err(with_hint)?,
            line: Some(line),
        };
        if let Some((project, id)) = find_commit(job, hashes, &record)? {
            return self.add_commit(job, project, id, reference);
        }
        let Some(message) = record.message.or(record.subject) else {
            ensure!(
                !job.projects.is_empty(),
                "the row has no message, and its commit cannot be looked up outside a repository; \
                 run this inside one, or name one with --repo DIR"
            );
            self.skipped.foreign += 1;
            return Ok(());
        };
        self.messages.push(MessageReference {
            reference,
            message,
            changes: record.changes,
            repo: record.repo,
            hash: names_a_commit(&record.commit).then_some(record.commit),
        });
        Ok(())
    }

    fn add_commit(
        &mut self,
        job: &Job,
        project: RepositoryIndex,
        id: ObjectId,
        reference: Reference,
    ) -> Result<()> {
        match self.commits[project].entry(id) {
            Entry::Vacant(place) => {
                place.insert(reference);
            }
            Entry::Occupied(first) if first.get().label == reference.label => {
                self.skipped.repeated += 1;
            }
            Entry::Occupied(first) => bail!(
                "commit {id} is '{}' here, but '{}' on line {}",
                job.task.labels[reference.label],
                job.task.labels[first.get().label],
                first.get().line.unwrap_or_default()
            ),
        }
        Ok(())
    }
}

/// A set of messages often numbers its rows in an `id` column, and those numbers are no hashes.
fn names_a_commit(cell: &str) -> bool {
    let cell = cell.trim();
    let is_row_number = cell.len() < SHORT_HASH && cell.bytes().all(|byte| byte.is_ascii_digit());
    looks_like_hash(cell) && !is_row_number
}

/// The row's commit and the repository that has it, if one of the job's does.
fn find_commit(
    job: &Job,
    hashes: &mut Hashes,
    record: &Record,
) -> Result<Option<(RepositoryIndex, ObjectId)>> {
    let has_text = record.message.is_some() || record.subject.is_some();
    ensure!(
        has_text || !record.commit.trim().is_empty(),
        "the row has a label, but neither a hash nor a message"
    );
    if job.projects.is_empty() || (has_text && !names_a_commit(&record.commit)) {
        return Ok(None);
    }
    let Some(id) = hashes.expand(record.commit.trim())? else {
        return Ok(None);
    };
    // Forks share commits, so the repository that the row names is tried first.
    let mut projects: Vec<RepositoryIndex> = RepositoryIndex::all(job.projects.len()).collect();
    projects.sort_by_key(|&project| record.repo.as_deref() != Some(job.name_of(project)));
    for project in projects {
        if job.projects[project].repository.has_commit(id)? {
            return Ok(Some((project, id)));
        }
    }
    Ok(None)
}
