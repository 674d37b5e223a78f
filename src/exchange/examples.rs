//! Gathers the LLM's and people's labels for `train`, and sets some aside to test on.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};

use super::import::written_source;
use super::records::LabelFile;
use crate::draw::Draws;
use crate::history::message::text_to_label;
use crate::index::LabelIndex;
use crate::job::Job;
use crate::store::Source;
use crate::task::{LabelledText, Task};

/// One part in this many is held out.
const PARTS: usize = 10;

#[derive(Default)]
pub struct Examples {
    /// Each lesson, with the number of its repository.
    lessons: Vec<(LabelledText, usize)>,
    repositories: HashMap<String, usize>,
}

pub struct Split<'a> {
    pub training: Vec<&'a LabelledText>,
    pub held_out: Vec<&'a LabelledText>,
    /// How many whole repositories were held out, if there were enough to do that.
    pub repositories: Option<usize>,
}

fn is_taught(source: Source) -> bool {
    matches!(source, Source::Llm | Source::Person)
}

impl Examples {
    fn add(&mut self, repository: &str, text: String, label: LabelIndex) {
        let next = self.repositories.len();
        self.lessons.push((
            LabelledText {
                text,
                changes: None,
                label,
            },
            *self
                .repositories
                .entry(repository.to_owned())
                .or_insert(next),
        ));
    }

    pub fn add_stored(&mut self, job: &Job) -> Result<()> {
        job.each_labelled(None, |seen, assigned| {
            if is_taught(assigned.source) {
                self.add(
                    job.name_of(seen.project),
                    seen.commit.text(),
                    assigned.label,
                );
            }
            Ok(())
        })?;
        Ok(())
    }

    pub fn add_file(&mut self, task: &Task, path: &Path) -> Result<()> {
        LabelFile::read(path)?.each(Some(task), |_, record| {
            let source = written_source(&record)?;
            if record.label.trim().is_empty() || !source.is_none_or(is_taught) {
                return Ok(());
            }
            ensure!(
                !record.is_outdated(task, source),
                "the label was not made under this definition of the task '{}'; name the right one with --task",
                task.name
            );
            let message = record.message.or(record.subject).context("the row has no message or subject; `import` it, then train on the repository")?;
            self.add(&record.repo.unwrap_or_default(), text_to_label(&message, &[]), task.label_typed(&record.label)?);
            Ok(())
        })
    }

    pub fn all(&self) -> Vec<&LabelledText> {
        self.lessons.iter().map(|(lesson, _)| lesson).collect()
    }

    /// Holds out whole repositories where it can, since a model is wanted for unseen ones.
    pub fn split(&self) -> Split<'_> {
        let draws = Draws::new("hold out");
        let mut names: Vec<(&String, &usize)> = self.repositories.iter().collect();
        names.sort_by_key(|(name, _)| draws.bits(name.as_bytes()));
        let unseen: HashSet<usize> = names[..names.len() / PARTS]
            .iter()
            .map(|(_, number)| **number)
            .collect();
        let mut split = Split {
            training: Vec::new(),
            held_out: Vec::new(),
            repositories: Some(unseen.len()).filter(|&count| count > 0),
        };
        for (lesson, repository) in &self.lessons {
            // Drawn by text, so that no message is on both sides.
            let is_held_out = if unseen.is_empty() {
                draws.of(lesson.text.as_bytes()) * (PARTS as f64) < 1.0
            } else {
                unseen.contains(repository)
            };
            if is_held_out {
                &mut split.held_out
            } else {
                &mut split.training
            }
            .push(lesson);
        }
        split
    }
}
