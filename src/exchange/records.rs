//! Reads the rows of a file of labels, in any of the formats that `export` writes.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::sheet;
use crate::files;
use crate::store::{Run, Source};
use crate::task::Task;

const LARGEST_FILE: u64 = 512 << 20;

/// A row as the file has it. Text that is missing is empty.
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
    pub changes: Option<crate::changes::Changes>,
    pub training_weight: Option<f32>,
}

impl Record {
    /// Whether the row says that it was made under another definition of `task`. A person's label
    /// goes by its name, and so outlives a definition.
    pub fn is_outdated(&self, task: &Task, source: Option<Source>) -> bool {
        source != Some(Source::Person)
            && self
                .definition
                .as_ref()
                .is_some_and(|digest| *digest != task.digest)
    }
}

pub struct LabelFile {
    bytes: Vec<u8>,
}

impl LabelFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self {
            bytes: files::read(path, LARGEST_FILE)?,
        })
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
        let text = encoding_rs::UTF_8.decode(&self.bytes).0;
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
    let (mut line, mut counted) = (1, 0);
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.context("it is not valid JSON")?;
        let rows: Vec<&RawValue> = if value.get().starts_with('[') {
            serde_json::from_str(value.get())?
        } else {
            vec![value]
        };
        for row in rows.into_iter().map(RawValue::get) {
            let offset = row.as_ptr().addr() - text.as_ptr().addr();
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..offset]).count();
            counted = offset;
            let record = serde_json::from_str(row).map_err(|error| {
                // The error's own position counts from the start of the row.
                anyhow!(
                    "line {line}: {}",
                    error
                        .to_string()
                        .split(" at line ")
                        .next()
                        .unwrap_or_default()
                )
            });
            visit(line, record?)?;
        }
    }
    Ok(())
}
