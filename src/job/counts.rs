//! How many of a repository's selected commits have each label from each source.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Job, Project};
use crate::digest::digest;
use crate::index::LabelIndex;
use crate::store::{AssignedLabel, Source};

const CACHE_NAME: &str = "counts";

#[derive(Clone, Serialize, Deserialize)]
pub struct Counts {
    /// For each label, a count for each source.
    labelled: Vec<[usize; Source::ALL.len()]>,
    pub unlabelled: usize,
}

impl Counts {
    pub(super) fn new(label_count: usize) -> Self {
        Self {
            labelled: vec![Default::default(); label_count],
            unlabelled: 0,
        }
    }

    pub(super) fn add(&mut self, assigned: Option<&AssignedLabel>) {
        match assigned {
            Some(assigned) => self.labelled[assigned.label][assigned.source as usize] += 1,
            None => self.unlabelled += 1,
        }
    }

    pub fn get(&self, label: LabelIndex, source: Source) -> usize {
        self.labelled[label][source as usize]
    }

    pub fn of_source(&self, source: Source) -> usize {
        self.labelled
            .iter()
            .map(|counts| counts[source as usize])
            .sum()
    }

    pub fn has_labels(&self) -> bool {
        self.labelled.iter().flatten().any(|&count| count > 0)
    }

    /// Each repository's counts. They need a pass over the history, unless neither that nor the
    /// store has changed since the last pass.
    pub fn of_job(job: &Job) -> Result<Vec<Self>> {
        let mut fingerprints = Vec::new();
        let mut cached = Vec::new();
        for project in &job.projects {
            if project.store()?.revision()? == 0 && !job.task.has_rules() {
                cached.push(Self::new(job.task.labels.len()));
                fingerprints.push(None);
                continue;
            }
            let fingerprint = fingerprint(job, project)?;
            if let Some(fingerprint) = &fingerprint {
                let bytes = project
                    .store()?
                    .cached(&job.task, CACHE_NAME, fingerprint)?;
                cached.extend(bytes.and_then(|bytes| postcard::from_bytes::<Self>(&bytes).ok()));
            }
            fingerprints.push(fingerprint);
        }
        if cached.len() == job.projects.len() {
            return Ok(cached);
        }

        let mut counts = vec![Self::new(job.task.labels.len()); job.projects.len()];
        job.each(|selected| {
            counts[selected.project].add(selected.assigned.as_ref());
            Ok(())
        })?;
        for ((project, counts), fingerprint) in job.projects.iter().zip(&counts).zip(fingerprints) {
            counts.cache(job, project, fingerprint)?;
        }
        Ok(counts)
    }

    pub(super) fn cache(
        &self,
        job: &Job,
        project: &Project,
        fingerprint: Option<String>,
    ) -> Result<()> {
        if let Some(fingerprint) = fingerprint {
            let bytes = postcard::to_stdvec(self)?;
            project
                .store()?
                .try_to_cache(&job.task, CACHE_NAME, &fingerprint, &bytes);
        }
        Ok(())
    }
}

/// Of all that the counts depend on. `None` where that is more than the branch and the store:
/// rules and filters can depend on the mailmap and on today's date, and a shallow clone can deepen.
pub(super) fn fingerprint(job: &Job, project: &Project) -> Result<Option<String>> {
    let selection = &job.selection;
    if !selection.is_whole_history() || job.task.has_rules() || project.repository.is_shallow() {
        return Ok(None);
    }
    let mut parts = vec![
        project.store()?.revision()?.to_string(),
        job.task.name.clone(),
        job.task.origin.clone(),
    ];
    parts.extend(
        project
            .range(selection)?
            .tips
            .iter()
            .map(ToString::to_string),
    );
    Ok(Some(digest(parts).to_hex().to_string()))
}
