//! Writes labelled commits as CSV, TSV, JSON or JSON Lines. `docs/formats.md` lists the columns.

mod json;

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::changes::Target;
use crate::index::LabelIndex;
use crate::job::{Batch, Job, SelectedCommit};
use crate::store::{AssignedLabel, Correction, Source};
use crate::text::cell;

const COLUMNS: [&str; 14] = [
    "commit",
    "label",
    "source",
    "confidence",
    "date",
    "author",
    "bot",
    "subject",
    "repo",
    "task",
    "model",
    "lines",
    "files",
    "corrected",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    Tsv,
    Json,
    Jsonl,
}

pub struct Export<'a> {
    pub job: &'a Job,
    pub format: Format,
    /// Only the commits with this label.
    pub only: Option<LabelIndex>,
    /// The digest of the classifier in use, for rows that do not record their own.
    pub classifier: Option<&'a str>,
}

/// The columns that every format has.
#[derive(Serialize)]
struct Row<'a> {
    commit: String,
    label: &'a str,
    source: Source,
    confidence: Option<f64>,
    date: String,
    author: Cow<'a, str>,
    bot: bool,
    subject: Cow<'a, str>,
    repo: Cow<'a, str>,
    task: &'a str,
    model: Option<Cow<'a, str>>,
    lines: Option<u64>,
    files: Option<u64>,
    corrected: Option<String>,
}

/// A commit of a batch, with what its row needs.
struct Listed<'a> {
    selected: &'a SelectedCommit<'a>,
    assigned: &'a AssignedLabel,
    subject: Cow<'a, str>,
    lines: Option<u64>,
    files: Option<u64>,
}

impl Export<'_> {
    /// Returns how many of the selected commits have no label.
    pub fn write(&self, out: &mut dyn Write) -> Result<usize> {
        match self.format {
            Format::Csv => self.write_sheet(b',', out),
            Format::Tsv => self.write_sheet(b'\t', out),
            Format::Json | Format::Jsonl => json::write(self, out),
        }
    }

    fn write_sheet(&self, delimiter: u8, out: &mut dyn Write) -> Result<usize> {
        let mut sheet = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .from_writer(out);
        sheet.write_record(COLUMNS)?;
        let unlabelled = self.job.each_labelled_batch(self.only, |batch| {
            for listed in list(&batch) {
                let mut row = listed.row(self.job, cell);
                // To a reader, a count that stands in for a time would look like a date in 1970.
                if !listed.correction().is_some_and(Correction::has_real_time) {
                    row.corrected = None;
                }
                sheet.serialize(row)?;
            }
            Ok(())
        })?;
        sheet.flush()?;
        Ok(unlabelled)
    }
}

/// An export never counts lines. It has those that a report has counted.
fn list<'a>(batch: &'a Batch) -> Vec<Listed<'a>> {
    let targets: Vec<Target> = batch
        .commits
        .iter()
        .map(|selected| Target::of(selected.commit))
        .collect();
    let all_totals = batch.changes.cached_totals(&targets);
    let mut listed = Vec::with_capacity(targets.len());
    for (selected, totals) in batch.commits.iter().zip(all_totals) {
        let Some(assigned) = &selected.assigned else {
            continue;
        };

        listed.push(Listed {
            selected,
            assigned,
            subject: selected.commit.subject(),
            lines: totals.as_ref().map(|totals| totals.added + totals.deleted),
            files: totals.as_ref().map(|totals| totals.files as u64),
        });
    }
    listed
}

impl Listed<'_> {
    /// The correction that gave the label, or the withdrawal that let it show.
    fn correction(&self) -> Option<&Correction> {
        let correction = self.selected.grounds.correction.as_ref()?;
        let is_in_force = correction.label.is_none() || self.assigned.source == Source::Person;
        is_in_force.then_some(correction)
    }

    /// `guard` is applied to each piece of text that a stranger wrote.
    fn row<'a>(&'a self, job: &'a Job, guard: fn(&'a str) -> Cow<'a, str>) -> Row<'a> {
        let selected = self.selected;
        let assigned = self.assigned;
        Row {
            commit: selected.commit.id.to_string(),
            label: &job.task.labels[assigned.label],
            source: assigned.source,
            confidence: assigned.confidence(),
            date: selected.commit.date.iso(),
            author: guard(&selected.author.name),
            bot: selected.author.is_bot,
            subject: guard(&self.subject),
            repo: guard(job.name_of(selected.project)),
            task: &job.task.name,
            model: assigned.run.model.as_deref().map(guard),
            lines: self.lines,
            files: self.files,
            corrected: self.correction().and_then(time_of),
        }
    }
}

fn time_of(correction: &Correction) -> Option<String> {
    let time = jiff::Timestamp::from_microsecond(correction.time).ok()?;
    Some(time.to_string())
}
