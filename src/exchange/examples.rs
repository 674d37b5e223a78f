//! Gathers the LLM's and people's labels for `train`, and sets some aside to test on.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::records::{LabelFile, Record};
use crate::changes::Target;
use crate::classifier::training::Example;
use crate::draw::Draws;
use crate::history::message::text_to_label;
use crate::index::RepositoryIndex;
use crate::job::Job;
use crate::store::Source;
use crate::task::Task;

/// One part in this many is held out.
const PARTS: usize = 10;
const MOST_WEIGHT: f32 = 10.0;

#[derive(Default)]
pub struct Examples {
    pub by_repository: BTreeMap<String, Vec<Example>>,
}

#[derive(Default)]
pub struct Split<'a> {
    pub training: Vec<&'a Example>,
    pub held_out: Vec<&'a Example>,
    /// How many whole repositories were held out. It is 0 if there were too few to do that.
    pub held_out_repositories: usize,
}

/// One repository's examples, before their changes are read.
#[derive(Default)]
struct Stored {
    examples: Vec<Example>,
    targets: Vec<Target>,
}

fn is_worth_learning(source: Source) -> bool {
    matches!(source, Source::Llm | Source::Person)
}

impl Examples {
    fn of_repository(&mut self, name: &str) -> &mut Vec<Example> {
        self.by_repository.entry(name.to_owned()).or_default()
    }

    /// Adds the labels of every branch and tag of the job's repositories. It changes the selection.
    pub fn add_stored(&mut self, job: &mut Job) -> Result<()> {
        let mut stored: BTreeMap<RepositoryIndex, Stored> = BTreeMap::new();
        job.selection.all = true;
        // Merges are selected only under `--first-parent`, so they need a pass of their own.
        for wants_merges in [false, true] {
            job.selection.first_parent = wants_merges;
            job.each_labelled(None, |selected, assigned| {
                let commit = selected.commit;
                if commit.is_merge() == wants_merges && is_worth_learning(assigned.source) {
                    let of_project = stored.entry(selected.project).or_default();
                    of_project.targets.push(Target::of(commit));
                    of_project.examples.push(Example {
                        text: commit.text(),
                        changes: None,
                        label: assigned.label,
                        weight: 1.0,
                    });
                }
                Ok(())
            })?;
        }
        for (project, mut of_project) in stored {
            let reader = job.projects[project].change_reader(&*job.progress);
            let summaries = reader.summaries(&of_project.targets)?;
            job.progress.clear();
            for (example, changes) in of_project.examples.iter_mut().zip(summaries) {
                example.changes = changes;
            }
            self.of_repository(job.name_of(project))
                .extend(of_project.examples);
        }
        Ok(())
    }

    pub fn add_file(&mut self, task: &Task, path: &Path) -> Result<()> {
        LabelFile::read(path)?.each(Some(task), |_, mut record| {
            let repository = record.repo.take().unwrap_or_default();
            if let Some(example) = example_in(record, task)? {
                self.of_repository(&repository).push(example);
            }
            Ok(())
        })
    }

    pub fn all(&self) -> Vec<&Example> {
        self.by_repository.values().flatten().collect()
    }

    /// Holds out whole repositories where it can, since a model is wanted for unseen ones.
    pub fn split(&self) -> Split<'_> {
        let draws = Draws::new("hold out");
        let mut names: Vec<&String> = self.by_repository.keys().collect();
        names.sort_by_key(|name| draws.bits(name.as_bytes()));
        let mut split = Split {
            held_out_repositories: names.len() / PARTS,
            ..Split::default()
        };
        for (place, name) in names.into_iter().enumerate() {
            for example in &self.by_repository[name] {
                let is_held_out = match split.held_out_repositories {
                    // Drawn by text, so that no message is on both sides.
                    0 => draws.of(example.text.as_bytes()) * (PARTS as f64) < 1.0,
                    count => place < count,
                };
                if is_held_out {
                    split.held_out.push(example);
                } else {
                    split.training.push(example);
                }
            }
        }
        split
    }
}

/// What a row has to teach, unless it has no label or only the classifier's or a rule's.
fn example_in(record: Record, task: &Task) -> Result<Option<Example>> {
    let source = record.written_source()?;
    if !record.has_label() || !source.is_none_or(is_worth_learning) {
        return Ok(None);
    }
    ensure!(
        !record.is_outdated(task, source),
        "the label was not made under this definition of the task '{}'; name the right one with --task",
        task.name
    );
    let label = record.label_in(task)?;
    let message = record.message.or(record.subject);
    let message = message
        .context("the row has no message or subject; `import` it, then train on the repository")?;
    let weight = record.training_weight.unwrap_or(1.0);
    ensure!(
        weight > 0.0 && weight <= MOST_WEIGHT,
        "training_weight must be over 0 and at most {MOST_WEIGHT}, not {weight}"
    );
    Ok(Some(Example {
        text: text_to_label(&message, &[]),
        changes: record.changes,
        label,
        weight,
    }))
}
