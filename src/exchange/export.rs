//! Writes labelled commits as CSV, TSV, JSON or JSON Lines. `docs/formats.md` lists the columns.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::index::LabelIndex;
use crate::job::{Job, SelectedCommit};
use crate::store::{AssignedLabel, Probabilities, Run, Source};
use crate::text::{cell, write_json};

const COLUMNS: [&str; 11] = [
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
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Csv,
    Tsv,
    Json,
    Jsonl,
}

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
}

#[derive(Serialize)]
struct JsonRow<'a> {
    #[serde(flatten)]
    row: Row<'a>,
    message: &'a str,
    definition: &'a str,
    #[serde(skip_serializing_if = "Probabilities::is_empty")]
    probabilities: &'a Probabilities,
    /// Present where the promise and the audit's correction bear on the label.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<&'a Run>,
}

impl<'a> Row<'a> {
    /// `guard` is applied to each piece of text that a stranger wrote.
    fn new(
        job: &'a Job,
        seen: &'a SelectedCommit,
        assigned: &'a AssignedLabel,
        subject: &'a str,
        guard: fn(&'a str) -> Cow<'a, str>,
    ) -> Self {
        Self {
            commit: seen.commit.id.to_string(),
            label: &job.task.labels[assigned.label],
            source: assigned.source,
            confidence: assigned.confidence(),
            date: seen.commit.date.iso(),
            author: guard(&seen.author.name),
            bot: seen.author.is_bot,
            subject: guard(subject),
            repo: guard(job.name_of(seen.project)),
            task: &job.task.name,
            model: assigned.run.model.as_deref().map(guard),
        }
    }
}

/// Writes the selected commits that have a label, or that have `only`. Returns how many have none.
pub fn write(
    job: &Job,
    format: Format,
    only: Option<LabelIndex>,
    out: &mut dyn Write,
) -> Result<usize> {
    if let Format::Csv | Format::Tsv = format {
        let delimiter = if format == Format::Csv { b',' } else { b'\t' };
        let mut sheet = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .from_writer(out);
        sheet.write_record(COLUMNS)?;
        let unlabelled = job.each_labelled(only, |seen, assigned| {
            Ok(sheet.serialize(Row::new(job, seen, assigned, &seen.commit.subject(), cell))?)
        })?;
        sheet.flush()?;
        return Ok(unlabelled);
    }
    let is_array = format == Format::Json;
    let (mut line, mut is_first) = (Vec::new(), true);
    let unlabelled = job.each_labelled(only, |seen, assigned| {
        let subject = seen.commit.subject();
        let row = JsonRow {
            row: Row::new(job, seen, assigned, &subject, Cow::Borrowed),
            message: &seen.commit.message,
            definition: &job.task.digest,
            probabilities: &assigned.probabilities,
            run: (assigned.source == Source::Classifier).then_some(&*assigned.run),
        };
        line.clear();
        if is_array {
            line.extend(if std::mem::take(&mut is_first) {
                b"[\n"
            } else {
                b",\n"
            });
        }
        write_json(&mut line, &row)?;
        line.extend((!is_array).then_some(b'\n'));
        Ok(out.write_all(&line)?)
    })?;
    if is_array {
        out.write_all(if is_first { b"[]\n" } else { b"\n]\n" })?;
    }
    Ok(unlabelled)
}
