//! Labels as git notes: one line for each task in a commit's note, among whatever else is there.

use std::collections::hash_map::Entry;

use std::sync::LazyLock;

use crate::history::ObjectId;
use anyhow::{Context, Result};
use foldhash::HashMap;
use regex::Regex;

use super::notebook::{Notebook, REFERENCE};
use super::records::Record;
use crate::cascade::Promise;
use crate::history::Repository;
use crate::job::Job;
use crate::store::{AssignedLabel, Run, Source};
use crate::task::Task;
use crate::text::inert;

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^([^:]+): (.+) \((person|rule|llm|classifier|guess)(?: ([0-9.]+))?(?:; promise (\S+) at (\S+))?(?:; definition ([0-9a-f]{16}))?(?:; model (.+))?\)$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// As in `work: maintenance (llm; definition 0123456789abcdef; model openai/gpt-6-luna)`.
fn line(task: &Task, assigned: &AssignedLabel) -> String {
    let part = |text: Option<String>| text.unwrap_or_default();
    format!(
        "{}: {} ({}{}{}{}{})",
        task.name,
        task.labels[assigned.label],
        assigned.source.name(),
        // Two places keep the distinct notes few, and so quick to write and to push.
        part(
            assigned
                .confidence()
                .map(|confidence| format!(" {confidence:.2}"))
        ),
        part(
            assigned.run.promise.map(|promise| format!(
                "; promise {} at {}",
                promise.agreement, promise.confidence
            ))
        ),
        part((assigned.source != Source::Person).then(|| format!("; definition {}", task.digest))),
        part(
            assigned
                .run
                .model
                .as_deref()
                .map(|model| format!("; model {}", inert(model)))
        ),
    )
}

/// The record in a line that [`line`] wrote for `task`, without its commit.
fn parse(task: &Task, line: &[u8]) -> Option<Record> {
    let found = LINE
        .captures(str::from_utf8(line.trim_ascii_end()).ok()?)
        .filter(|found| found[1] == task.name)?;
    let text = |group| found.get(group).map(|part| part.as_str().to_owned());
    let promise = || Some(Promise::new(text(5)?.parse().ok()?, text(6)?.parse().ok()?));
    Some(Record {
        label: text(2)?,
        source: text(3),
        confidence: text(4).and_then(|number| number.parse().ok()),
        run: Some(Run {
            promise: promise(),
            ..Run::default()
        }),
        definition: text(7),
        model: text(8),
        ..Record::default()
    })
}

fn is_current(task: &Task, record: &Record) -> bool {
    record
        .definition
        .as_ref()
        .map_or(task.label_named(&record.label).is_some(), |definition| {
            *definition == task.digest
        })
}

/// Calls `visit` with each label of `task` in the notes. Returns how many were left out because
/// they were made under another definition.
pub fn each(
    repository: &Repository,
    task: &Task,
    mut visit: impl FnMut(&Record) -> Result<()>,
) -> Result<usize> {
    let notebook = Notebook::read(repository)?;
    notebook.tip.with_context(|| {
        format!(
            "{} has no {REFERENCE}; fetch it with `git fetch origin {REFERENCE}:{REFERENCE}`",
            repository.name
        )
    })?;
    let mut notes: Vec<(ObjectId, ObjectId)> = notebook
        .pages
        .iter()
        .map(|(&commit, page)| (page.1, commit))
        .collect();
    notes.sort_unstable();
    let mut outdated = 0;
    for alike in notes.chunk_by(|a, b| a.0 == b.0) {
        let note = repository.blob(alike[0].0)?;
        let records: Vec<Record> = note
            .split(|&byte| byte == b'\n')
            .filter_map(|line| parse(task, line))
            .collect();
        outdated += if records.iter().all(|record| !is_current(task, record)) && !records.is_empty()
        {
            alike.len()
        } else {
            0
        };
        // Merged notes can hold a line from each side.
        let Some(mut record) = records
            .into_iter()
            .filter(|record| is_current(task, record))
            .max_by_key(source_of)
        else {
            continue;
        };
        for (_, commit) in alike {
            record.commit = commit.to_string();
            visit(&record).with_context(|| format!("the note on {commit}"))?;
        }
    }
    Ok(outdated)
}

fn source_of(record: &Record) -> Option<Source> {
    Source::named(record.source.as_deref()?)
}

/// A note with `own` as its line for the task, or `None` if it should stay as it is.
fn amended(task: &Task, note: &[u8], own: &str, source: Source) -> Option<Vec<u8>> {
    let mut lines = Vec::new();
    let mut is_placed = false;
    for line in note
        .split_inclusive(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
    {
        match parse(task, line) {
            Some(old)
                if source_of(&old) > Some(source)
                    && (is_current(task, &old) || source_of(&old) == Some(Source::Person)) =>
            {
                return None;
            }
            Some(_) => {
                lines.extend((!std::mem::replace(&mut is_placed, true)).then_some(own.as_bytes()))
            }
            None => lines.push(line),
        }
    }
    lines.extend((!is_placed).then_some(own.as_bytes()));
    Some([lines.join(&b'\n'), vec![b'\n']].concat()).filter(|amended| amended != note)
}

/// One repository's changed notes.
struct Draft {
    notebook: Notebook,
    texts: Vec<Vec<u8>>,
    /// The place of the text that an old note and a new line make, if they make a change.
    places: HashMap<(Option<ObjectId>, String), Option<usize>>,
    changed: Vec<(ObjectId, usize)>,
}

impl Draft {
    fn add(
        &mut self,
        repository: &Repository,
        task: &Task,
        commit: ObjectId,
        assigned: &AssignedLabel,
    ) -> Result<()> {
        let old = self.notebook.pages.get(&commit).map(|page| page.1);
        let place = match self.places.entry((old, line(task, assigned))) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let note = old
                    .map(|blob| repository.blob(blob))
                    .transpose()?
                    .unwrap_or_default();
                let text = amended(task, &note, &new.key().1, assigned.source);
                let place = text.is_some().then_some(self.texts.len());
                self.texts.extend(text);
                *new.insert(place)
            }
        };
        self.changed.extend(place.map(|place| (commit, place)));
        Ok(())
    }

    fn commit(self, repository: &Repository, task: &Task) -> Result<usize> {
        if !self.changed.is_empty() {
            let message = format!("Label commits for the task {}", task.name);
            self.notebook
                .commit(repository, &self.texts, &self.changed, &message)
                .with_context(|| format!("cannot write {REFERENCE}"))?;
        }
        Ok(self.changed.len())
    }
}

/// Writes the selected commits' labels. Returns how many notes changed, and how many commits have no label.
pub fn write(job: &Job) -> Result<(usize, usize)> {
    let draft = |project: &crate::job::Project| {
        Ok(Draft {
            notebook: Notebook::read(&project.repository)?,
            texts: Vec::new(),
            places: HashMap::default(),
            changed: Vec::new(),
        })
    };
    let mut drafts: Vec<Draft> = job.projects.iter().map(draft).collect::<Result<_>>()?;
    let unlabelled = job.each_labelled(None, |seen, assigned| {
        drafts[seen.project].add(
            &job.projects[seen.project].repository,
            &job.task,
            seen.commit.id,
            assigned,
        )
    })?;
    let changed = drafts
        .into_iter()
        .zip(&job.projects)
        .map(|(draft, project)| draft.commit(&project.repository, &job.task));
    Ok((changed.sum::<Result<_>>()?, unlabelled))
}
