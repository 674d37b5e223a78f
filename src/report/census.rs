//! One pass over a job's commits, keeping what any breakdown of them needs.

use std::collections::BTreeSet;

use crate::history::ObjectId;
use crate::index::RepositoryIndex;
use anyhow::{Result, bail, ensure};
use foldhash::HashMap;

use crate::history::Coverage;
use crate::history::releases::Releases;
use crate::job::{Job, SelectedCommit};
use crate::shares::{Estimate, Tally};
use crate::store::AssignedLabel;

pub(super) struct Entry {
    pub id: ObjectId,
    /// Months since the year 0.
    pub month: i32,
    pub author: u32,
    pub assigned: Option<AssignedLabel>,
}

/// One repository's part.
pub(super) struct Part<'a> {
    pub entries: Vec<Entry>,
    pub coverage: Coverage,
    pub releases: Option<(Releases<'a>, Vec<String>)>,
    pub first_parents_of_merges: HashMap<ObjectId, ObjectId>,
}

pub struct Census<'a> {
    pub(super) job: &'a Job,
    pub(super) parts: Vec<Part<'a>>,
    pub authors: Vec<String>,
    pub bots_left_out: usize,
    /// The LLMs behind the labels.
    pub models: BTreeSet<String>,
    pub overall: Estimate,
}

/// Which tags are releases.
#[derive(Clone, Copy)]
pub enum Tags<'a> {
    NotNeeded,
    MainFamily,
    Matching(&'a str),
}

impl<'a> Census<'a> {
    /// `also` sees each commit that counts.
    pub fn take(job: &'a Job, tags: Tags, mut also: impl FnMut(&SelectedCommit)) -> Result<Self> {
        let mut parts = Vec::new();
        for project in &job.projects {
            let releases = match tags {
                Tags::NotNeeded => None,
                Tags::MainFamily => Some(Releases::new(&project.repository, None)?),
                Tags::Matching(glob) => Some(Releases::new(&project.repository, Some(glob))?),
            };
            let releases = releases.map(|releases| (releases, Vec::new()));
            parts.push(Part {
                entries: Vec::new(),
                coverage: Coverage::default(),
                releases,
                first_parents_of_merges: HashMap::default(),
            });
        }
        let (mut authors, mut places, mut bots_left_out) =
            (Vec::new(), HashMap::<String, u32>::default(), 0);
        let mut tallies = vec![Tally::new(job.task.labels.len()); parts.len()];
        let mut models = BTreeSet::new();
        let coverages = job.each(|seen| {
            let (part, commit) = (&mut parts[seen.project], seen.commit);
            if let Some((releases, _)) = &mut part.releases {
                releases.note(commit);
            }
            if !seen.counts {
                bots_left_out += 1;
                return Ok(());
            }
            also(&seen);
            let model = seen
                .assigned
                .as_ref()
                .and_then(|assigned| assigned.run.model.as_ref());
            models.extend(model.filter(|&model| !models.contains(model)).cloned());
            if commit.is_merge() {
                part.first_parents_of_merges
                    .insert(commit.id, commit.parents[0]);
            }
            let author = places.get(&seen.author.name).copied().unwrap_or_else(|| {
                authors.push(seen.author.name.clone());
                *places
                    .entry(seen.author.name.clone())
                    .or_insert(authors.len() as u32 - 1)
            });
            let day = commit.date.day();
            let month = i32::from(day.year()) * 12 + i32::from(day.month()) - 1;
            tallies[seen.project].add(seen.assigned.as_ref(), 1.0);
            part.entries.push(Entry {
                id: commit.id,
                month,
                author,
                assigned: seen.assigned,
            });
            Ok(())
        })?;
        for (place, (part, coverage)) in parts.iter_mut().zip(&coverages).enumerate() {
            ensure!(
                !coverage.is_cut_off,
                "{} is a shallow clone and the selection runs into its boundary, so the shares would be wrong.\n\
                 Run `git fetch --unshallow`, or select only what the clone holds, as with --since or -n",
                job.name_of(RepositoryIndex::new(place))
            );
            part.coverage = *coverage;
            if let Some((releases, names)) = &mut part.releases {
                *names = releases.assign()?;
            }
        }
        let overall = Estimate::of(&job.task.labels, tallies.iter().zip(&coverages));
        match (overall.is_empty(), overall.is_partial()) {
            (false, _) => Ok(Self {
                job,
                parts,
                authors,
                bots_left_out,
                models,
                overall,
            }),
            (true, true) => bail!(
                "no selected commit has a label for the task '{}' yet; run `git label-commits` first",
                job.task.name
            ),
            (true, false) if bots_left_out > 0 => {
                bail!("every selected commit is a bot's; --include-bots counts them")
            }
            (true, false) => bail!("no commits are selected"),
        }
    }

    pub fn has_releases(&self) -> bool {
        self.parts.iter().any(|part| {
            part.releases
                .as_ref()
                .is_some_and(|(_, names)| !names.is_empty())
        })
    }

    pub fn is_sampled(&self) -> bool {
        self.job.selection.sample.is_some()
    }
}
