//! A task's line in a commit's note.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use crate::cascade::Promise;
use crate::digest::{digest, short};
use crate::exchange::records::Record;
use crate::history::ObjectId;
use crate::store::{AssignedLabel, Run, Source};
use crate::task::Task;
use crate::text::inert;

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        ^(?<task>[^:]+):\ (?<label>.+)\ \(
        (?<source>person|rule|llm|classifier|guess)
        (?:\ (?<confidence>[0-9.]+))?
        (?:;\ promise\ (?<agreement>\S+)\ at\ (?<sureness>\S+))?
        (?:;\ definition\ (?<definition>[0-9a-f]{16}))?
        (?:;\ model\ (?<model>.+))?
        \)$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// As in `work: maintenance (llm; definition 0123456789abcdef; model openai/gpt-6-luna)`.
pub fn of(task: &Task, assigned: &AssignedLabel) -> String {
    let label = &task.labels[assigned.label];
    let mut line = format!("{}: {label} ({}", task.name, assigned.source.name());
    if let Some(confidence) = assigned.confidence() {
        // Two places keep the distinct notes few, and so quick to write and to push.
        let _ = write!(line, " {confidence:.2}");
    }
    if assigned.source == Source::Classifier
        && let Some(promise) = assigned.run.promise
    {
        let _ = write!(
            line,
            "; promise {} at {}",
            promise.agreement, promise.confidence
        );
    }
    if assigned.source != Source::Person {
        line.extend(["; definition ", &task.digest]);
    }
    if let Some(model) = &assigned.run.model {
        line.extend(["; model ", &inert(model)]);
    }
    line + ")"
}

/// What a line says, without its commit. `None` for any line that is not one of this task's.
pub fn parse(task: &Task, line: &[u8]) -> Option<Record> {
    let found = LINE.captures(str::from_utf8(line.trim_ascii_end()).ok()?)?;
    if found["task"] != task.name {
        return None;
    }
    let text = |name| found.name(name).map(|part| part.as_str().to_owned());
    let fraction = |name| text(name)?.parse().ok();
    let promise = fraction("agreement").zip(fraction("sureness"));
    Some(Record {
        label: text("label")?,
        source: text("source"),
        confidence: text("confidence").and_then(|number| number.parse().ok()),
        run: Some(Run {
            promise: promise.map(|(agreement, confidence)| Promise::new(agreement, confidence)),
            ..Run::default()
        }),
        definition: text("definition"),
        model: text("model"),
        ..Record::default()
    })
}

pub fn source(record: &Record) -> Option<Source> {
    record.written_source().ok().flatten()
}

/// Whether the line was made under the task's present definition or, for a person's, has one of
/// its labels.
pub fn is_current(task: &Task, record: &Record) -> bool {
    match &record.definition {
        Some(definition) => *definition == task.digest,
        None => task.label_named(&record.label).is_some(),
    }
}

/// Stands for this line on this commit, in a facts file's list of the lines that it accounts for.
pub fn mark(commit: ObjectId, line: &[u8]) -> u64 {
    short(digest([commit.as_bytes(), line.trim_ascii_end()]))
}

/// The lines of a note, without their line ends.
pub fn split(note: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = note.split_inclusive(|&byte| byte == b'\n');
    lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}
