//! Reads the rows of a file of labels, in any of the formats that `export` writes.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::sheet;
use crate::changes::Changes;
use crate::files;
use crate::index::LabelIndex;
use crate::store::{AnswerKey, Run, Source};
use crate::task::Task;

const LARGEST_FILE: u64 = 512 << 20;

/// A row as the file has it. Text that is missing is empty. `docs/formats.md` lists the fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(alias = "hash", alias = "sha")]
    pub commit: String,
    pub label: String,
    pub source: Option<String>,
    pub confidence: Option<f64>,
    pub repo: Option<String>,
    pub task: Option<String>,
    pub model: Option<String>,
    pub subject: Option<String>,
    pub message: Option<String>,
    pub definition: Option<String>,
    pub probabilities: Vec<f32>,
    pub run: Option<Run>,
    pub changes: Option<Changes>,
    pub training_weight: Option<f32>,
    /// When a person gave this label or, for another source, withdrew theirs.
    pub corrected: Option<String>,

    /// The change key. A row that has one states facts, which hold without the commit.
    pub change: Option<String>,
    /// Where `label` differs from this, someone has edited the row.
    pub exported_label: Option<String>,
    pub answer: Option<AnswerKey>,
    pub pending: bool,
    pub turn: u32,
    pub familiarity: Option<u8>,
    pub twins: u32,
    pub origin: Option<String>,
    /// Facts about the same commit that lie beneath its label.
    pub other_facts: Vec<Record>,
    /// Facts that belong to no row. The last row of an export carries them.
    pub unlisted_facts: Vec<Record>,
}

impl Record {
    pub fn has_label(&self) -> bool {
        !self.label.trim().is_empty()
    }

    /// A file must spell its labels out: another tool's `p` need not mean `performance`.
    pub fn label_in(&self, task: &Task) -> Result<LabelIndex> {
        task.label_named(&self.label).with_context(|| {
            format!(
                "'{}' is not a label of the task '{}', which has: {}",
                self.label,
                task.name,
                task.labels.join(", ")
            )
        })
    }

    pub fn written_source(&self) -> Result<Option<Source>> {
        let Some(name) = &self.source else {
            return Ok(None);
        };
        match Source::named(name.trim()) {
            Some(source) => Ok(Some(source)),
            None => bail!("'{name}' is not a source: person, rule, llm, classifier or guess"),
        }
    }

    /// In microseconds since 1970. A time that a spreadsheet has reformatted counts as unknown.
    pub fn correction_time(&self) -> Option<i64> {
        let time: jiff::Timestamp = self.corrected.as_ref()?.parse().ok()?;
        Some(time.as_microsecond())
    }

    /// Whether the row says that it was made under another definition of `task`. A person's label
    /// goes by its name, and so outlives a definition.
    pub fn is_outdated(&self, task: &Task, source: Option<Source>) -> bool {
        let definition = self.definition.as_ref();
        source != Some(Source::Person) && definition.is_some_and(|digest| *digest != task.digest)
    }
}

pub struct LabelFile {
    bytes: Vec<u8>,
}

impl LabelFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, LARGEST_FILE)?;
        Ok(Self { bytes })
    }

    /// The task that the first row names. A file may be a stranger's, so it cannot name a path.
    pub fn task_name(&self) -> Option<String> {
        let mut name = None;
        let _stopped = self.each(None, |_, record| {
            name = record.task;
            bail!("only the first row is wanted")
        });
        name.filter(|name| !crate::task::lookup::is_path(name))
    }

    /// Calls `visit` with each row and the number of its line. The task's labels help to find the
    /// columns of a sheet without a header.
    pub fn each(
        &self,
        task: Option<&Task>,
        mut visit: impl FnMut(usize, Record) -> Result<()>,
    ) -> Result<()> {
        if self.bytes.starts_with(b"PK\x03\x04") {
            bail!("it is a workbook or an archive; save the sheet as CSV");
        }
        // Bytes that are not UTF-8 do no harm in a subject, and make a hash or a label unknown.
        let (text, _, _) = encoding_rs::UTF_8.decode(&self.bytes);
        let mut visit = |line, record| visit(line, record).with_context(|| format!("line {line}"));
        let mut start = text.chars().filter(|character| !character.is_whitespace());
        match (start.next(), start.next()) {
            (Some('['), Some('{' | ']')) | (Some('{'), _) => each_json(&text, visit),
            (None, _) => bail!("the file is empty"),
            _ => sheet::each(&text, task, &mut visit),
        }
    }
}

/// Reads objects, and arrays of them, one after another.
fn each_json(text: &str, mut visit: impl FnMut(usize, Record) -> Result<()>) -> Result<()> {
    let mut line = 1;
    let mut counted_to = 0;
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.context("it is not valid JSON")?;
        let rows: Vec<&RawValue> = match value.get().starts_with('[') {
            true => serde_json::from_str(value.get())?,
            false => vec![value],
        };
        for row in rows.into_iter().map(RawValue::get) {
            let offset = row.as_ptr().addr() - text.as_ptr().addr();
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..offset]).count();
            counted_to = offset;
            let record = serde_json::from_str(row).map_err(|error| {
                // The error's own position counts from the start of the row.
                let message = error.to_string();
                let cause = message.split(" at line ").next().unwrap_or_default();
                anyhow!("line {line}: {cause}")
            })?;
            visit(line, record)?;
        }
    }
    Ok(())
}
