//! Takes labels into the stores. Every row is checked before any is written.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use crate::history::ObjectId;
use crate::index::{LabelIndex, RepositoryIndex};
use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::hashes::Hashes;
use super::records::Record;
use crate::history::Commit;
use crate::job::{Job, Project, Verdicts};
use crate::store::{Answer, AnswerKey, AssignedLabel, Corrected, Probabilities, Row, Run, Source};

/// A spreadsheet may round a confidence to two places.
const CONFIDENCE_ROUNDING: f64 = 0.0051;
const STALE: &str = "the store has changed since this row was exported, so it is unclear whether a person edited it.\n\
                     Export again, or keep only the edited rows and import them with --source person";

/// Whose labels a file's are.
#[derive(Clone, Copy, PartialEq)]
pub enum Credit {
    /// Each row says.
    AsWritten,
    Given(Source),
    /// Rows that differ from the store are a person's, and the others are ignored.
    Corrections,
}

#[derive(Default)]
pub struct Imported {
    pub added: usize,
    pub unchanged: usize,
    /// Rows that lost to a different label in the store, from a source at least as strong.
    pub outranked: usize,
    pub foreign: usize,
    pub blank: usize,
}

struct Intake<'a> {
    verdicts: Verdicts<'a>,
    /// Whether the store knows the task under another definition too.
    is_redefined: bool,
    changes: Changes,
}

#[derive(Default)]
struct Changes {
    rows: Vec<Row>,
    corrections: Vec<(Corrected, String)>,
    answers: Vec<(AnswerKey, String, LabelIndex)>,
}

pub struct Importer<'a> {
    job: &'a Job,
    credit: Credit,
    model: Option<&'a str>,
    hashes: Hashes<'a>,
    intakes: Vec<Intake<'a>>,
    /// The label and line that each commit was first given.
    seen: HashMap<(RepositoryIndex, ObjectId), (LabelIndex, usize)>,
    runs: Vec<Arc<Run>>,
    imported: Imported,
}

impl<'a> Importer<'a> {
    /// `model` is credited with the LLM's labels where a row names none.
    pub fn new(job: &'a Job, credit: Credit, model: Option<&'a str>) -> Result<Self> {
        let intake = |project: &'a Project| {
            let verdicts = Verdicts::new(project, &job.task)?;
            let is_redefined = project
                .store
                .tasks()?
                .iter()
                .any(|(name, digest)| *name == job.task.name && *digest != job.task.digest);
            Ok(Intake {
                verdicts,
                is_redefined,
                changes: Changes::default(),
            })
        };
        Ok(Self {
            job,
            credit,
            model,
            hashes: Hashes::new(
                job.projects
                    .iter()
                    .map(|project| &project.repository)
                    .collect(),
            ),
            intakes: job.projects.iter().map(intake).collect::<Result<_>>()?,
            seen: HashMap::default(),
            runs: Vec::new(),
            imported: Imported::default(),
        })
    }

    pub fn add(&mut self, line: usize, record: &Record) -> Result<()> {
        let task = &self.job.task;
        if record.label.trim().is_empty() {
            self.imported.blank += 1;
            return Ok(());
        }
        if let Some(name) = record
            .task
            .as_ref()
            .filter(|name| !name.eq_ignore_ascii_case(&task.name))
        {
            bail!(
                "the row is for the task '{name}', not '{}'; import one task at a time, with --task",
                task.name
            );
        }
        let id = self.hashes.expand(record.commit.trim())?;
        let label = task.label_typed(&record.label)?;
        let holds = |&place: &RepositoryIndex| {
            id.is_some_and(|id| self.job.projects[place].repository.peel(id) == Some(id))
        };
        let mut holders: Vec<RepositoryIndex> = RepositoryIndex::all(self.intakes.len())
            .filter(holds)
            .collect();
        // Forks share commits, and an export has a row for each.
        if let Some(&named) = holders
            .iter()
            .find(|&&place| record.repo.as_deref() == Some(self.job.name_of(place)))
        {
            holders = vec![named];
        }
        let Some(id) = id.filter(|_| !holders.is_empty()) else {
            self.imported.foreign += 1;
            return Ok(());
        };
        for project in holders {
            match self.seen.entry((project, id)) {
                Entry::Vacant(first) => drop(first.insert((label, line))),
                Entry::Occupied(first) if first.get().0 == label => continue,
                // Another fork's row: the first serves.
                Entry::Occupied(_)
                    if record
                        .repo
                        .as_ref()
                        .is_some_and(|repo| repo != self.job.name_of(project))
                        && self.credit == Credit::AsWritten =>
                {
                    continue;
                }
                Entry::Occupied(first) => bail!(
                    "commit {id} is '{}' here, but '{}' on line {}",
                    task.labels[label],
                    task.labels[first.get().0],
                    first.get().1
                ),
            }
            let commit = self.job.projects[project].repository.read_whole(id)?;
            self.weigh(project, &commit, label, record)?;
        }
        Ok(())
    }

    /// Decides between the row and what the store has.
    fn weigh(
        &mut self,
        project: RepositoryIndex,
        commit: &Commit,
        label: LabelIndex,
        record: &Record,
    ) -> Result<()> {
        let change_key = commit.change_key();
        let verdicts = &mut self.intakes[project].verdicts;
        let (corrected, stored) = (
            verdicts.correction(commit, change_key)?,
            verdicts.uncorrected(commit, change_key)?,
        );
        let current = corrected
            .map(|own| (own.label, Source::Person))
            .or(stored.as_ref().map(|old| (old.label, old.source)));
        let (task, store) = (&self.job.task, &self.job.projects[project].store);
        let was_replaced = || {
            let given = corrected
                .map(|own| store.labels_given(task, own))
                .transpose()?
                .unwrap_or_default();
            anyhow::Ok(
                given
                    .lines()
                    .any(|name| task.label_named(name) == Some(label)),
            )
        };
        let source = match self.credit {
            Credit::Given(source) => source,
            Credit::AsWritten => written_source(record)?.context(
                "nothing says whose label this is; pass --source llm or --source person",
            )?,
            Credit::Corrections
                if current.is_some_and(|current| current.0 == label)
                    || !is_edit(record, label, stored.as_ref(), was_replaced()?)? =>
            {
                self.imported.unchanged += 1;
                return Ok(());
            }
            Credit::Corrections => Source::Person,
        };
        ensure!(
            source == Source::Person
                || self.credit != Credit::AsWritten
                || record.definition.is_some()
                || !self.intakes[project].is_redefined,
            "the task '{}' has had several definitions here, and a sheet does not say which one it was made under; import a JSON export, or vouch for the labels with --source",
            task.name
        );
        ensure!(
            !record.is_outdated(task, Some(source)),
            "the label was made under another definition of the task '{}'; import it with the task file that was used then",
            task.name
        );
        // A person's label lies over the others, so each kind has its own rival.
        let rival = if source == Source::Person {
            current
        } else {
            stored.map(|old| (old.label, old.source))
        };
        let wins_ties = self.credit != Credit::AsWritten;
        match rival {
            Some((old, stronger)) if old == label && stronger >= source => {
                self.imported.unchanged += 1
            }
            Some((_, stronger)) if stronger > source || (stronger == source && !wins_ties) => {
                self.imported.outranked += 1
            }
            _ => {
                self.imported.added += 1;
                self.stage(project, commit, label, source, record)?;
            }
        }
        Ok(())
    }

    fn stage(
        &mut self,
        project: RepositoryIndex,
        commit: &Commit,
        label: LabelIndex,
        source: Source,
        record: &Record,
    ) -> Result<()> {
        let task = &self.job.task;
        if source == Source::Person {
            let Intake {
                verdicts, changes, ..
            } = &mut self.intakes[project];
            changes
                .corrections
                .push((verdicts.new_correction(commit, label)?, commit.text()));
            return Ok(());
        }
        let model = record
            .model
            .as_deref()
            .or(self.model)
            .filter(|_| matches!(source, Source::Llm | Source::Classifier));
        let run = Run {
            model: model.map(str::to_owned),
            ..record
                .run
                .clone()
                .filter(|_| source == Source::Classifier)
                .unwrap_or_default()
        };
        ensure!(
            run.adjustment
                .as_ref()
                .is_none_or(|audit| audit.fits(task.labels.len())),
            "its `run` does not fit the task's labels"
        );
        let run = self
            .runs
            .iter()
            .rfind(|known| ***known == run)
            .cloned()
            .unwrap_or_else(|| {
                self.runs.push(Arc::new(run));
                self.runs[self.runs.len() - 1].clone()
            });
        let mut assigned = AssignedLabel::certain(label, source, &run);
        if source.is_classifier() {
            assigned.probabilities = probabilities(record, label, task.labels.len())?;
        }
        let changes = &mut self.intakes[project].changes;
        if source == Source::Llm {
            let text = commit.text();
            changes.answers.push((
                AnswerKey::new(task, model.unwrap_or_default(), &text),
                text,
                label,
            ));
        }
        changes.rows.push(Row {
            id: commit.id,
            change_key: commit.change_key(),
            assigned,
        });
        Ok(())
    }

    pub fn commit(self) -> Result<Imported> {
        let task = &self.job.task;
        // This ends the snapshots that the rows were weighed against.
        let changes: Vec<Changes> = self
            .intakes
            .into_iter()
            .map(|intake| intake.changes)
            .collect();
        for (
            project,
            Changes {
                rows,
                corrections,
                answers,
            },
        ) in self.job.projects.iter().zip(changes)
        {
            let (store, answers): (_, Vec<_>) = (
                &project.store,
                answers
                    .iter()
                    .map(|(key, text, label)| Answer {
                        key: *key,
                        text,
                        label: *label,
                    })
                    .collect(),
            );
            store.transaction(|| {
                store.put_labels(task, &rows)?;
                store.put_lesson(task, &answers)?;
                corrections
                    .iter()
                    .try_for_each(|(corrected, text)| store.put_correction(task, *corrected, text))
            })?;
        }
        Ok(self.imported)
    }
}

pub fn written_source(record: &Record) -> Result<Option<Source>> {
    let named = |name: &String| {
        Source::named(name.trim()).with_context(|| {
            format!("'{name}' is not a source: person, rule, llm, classifier or guess")
        })
    };
    record.source.as_ref().map(named).transpose()
}

/// Whether a person typed a row's label. If the store has moved on since the export, a row can
/// differ from it untouched, and must not pass for a person's judgement.
fn is_edit(
    record: &Record,
    label: LabelIndex,
    stored: Option<&AssignedLabel>,
    was_replaced: bool,
) -> Result<bool> {
    let source = match written_source(record).ok().flatten() {
        Some(Source::Person) if was_replaced => bail!(STALE),
        Some(Source::Person) | None => return Ok(true),
        Some(source) => source,
    };
    let same_confidence = |stored: &AssignedLabel| {
        record
            .confidence
            .zip(stored.confidence())
            .is_none_or(|(a, b)| (a - b).abs() <= CONFIDENCE_ROUNDING)
    };
    let same_model =
        |stored: &AssignedLabel| record.model.is_none() || record.model == stored.run.model;
    let exported = stored
        .filter(|stored| stored.source == source && same_confidence(stored) && same_model(stored));
    Ok(exported.context(STALE)?.label != label)
}

/// A sheet has only the confidence, and the rest is then spread evenly.
fn probabilities(record: &Record, label: LabelIndex, labels: usize) -> Result<Probabilities> {
    let values = match (&record.probabilities[..], record.confidence) {
        ([], None) => bail!("a classifier's label needs its `confidence`, a number from 0 to 1"),
        ([], Some(own)) => (0..labels)
            .map(|other| if other == label.get() { own } else { (1.0 - own) / (labels - 1) as f64 } as f32)
            .collect(),
        (given, _) => given.to_vec(),
    };
    let is_valid = values.len() == labels
        && values.iter().all(|p| (0.0..=1.0).contains(p))
        && (values.iter().sum::<f32>() - 1.0).abs() < 0.01;
    ensure!(
        is_valid,
        "its confidence or probabilities are not between 0 and 1, one for each label"
    );
    Ok(Probabilities::new(&values))
}
