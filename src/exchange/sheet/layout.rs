//! Finds the table in a sheet: its delimiter, its first row, and its main columns.

use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};

use super::rows::{Row, Rows};
use crate::exchange::hashes::{USUAL_SHORT_HASH, looks_like_hash};
use crate::task::{Task, canonical};

const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
/// The header, or the first row of labels, must be among this many rows.
const MOST_TITLE_ROWS: usize = 50;

/// The names that a column can have, the preferred one first.
const COMMIT_NAMES: &[&str] = &[
    "commit",
    "hash",
    "sha",
    "commit hash",
    "commit id",
    "commit sha",
    "sha1",
    "id",
];
pub const MESSAGE_NAMES: &[&str] = &["message", "commit message"];
const LABEL_NAMES: &[&str] = &["label"];

pub struct Layout {
    pub delimiter: u8,
    /// The line of the header or, without one, of the first row of labels.
    pub first_line: usize,
    pub header: Option<Row>,
    /// `None` for a sheet of messages, which `train` and `evaluate` read.
    pub commit: Option<usize>,
    pub label: usize,
}

impl Layout {
    /// Of the delimiters that give a table, takes the one whose table starts first.
    pub fn find(text: &str, task: Option<&Task>) -> Result<Self> {
        let candidates = DELIMITERS
            .into_iter()
            .filter_map(|delimiter| Self::with(text, delimiter, task));
        let layout = candidates.min_by_key(|layout| layout.first_line).context(
            "found no header with the column 'label' and the column 'commit' or 'message', \
             and no row of a hash and a label",
        )?;
        for name in ["commit", "hash", "label"] {
            let count = layout
                .header
                .as_ref()
                .map_or(0, |header| columns_named(header, name).count());
            ensure!(
                count <= 1,
                "line {}: two columns are named '{name}'; rename one",
                layout.first_line
            );
        }
        Ok(layout)
    }

    /// The first column with one of these names.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        column(self.header.as_ref()?, names)
    }

    fn with(text: &str, delimiter: u8, task: Option<&Task>) -> Option<Self> {
        for row in Rows::new(text, delimiter)
            .map_while(Result::ok)
            .take(MOST_TITLE_ROWS)
        {
            if let Some(layout) = Self::from_header(&row, delimiter) {
                let header = Some(row);
                return Some(Self { header, ..layout });
            }
            if let Some(layout) = Self::from_first_row(&row, delimiter, task) {
                return Some(layout);
            }
        }
        None
    }

    fn from_header(row: &Row, delimiter: u8) -> Option<Self> {
        // A title may well hold the words "commit" and "label".
        if delimiter == b' ' && row.width() != 2 {
            return None;
        }
        let commit = column(row, COMMIT_NAMES);
        let text = column(row, MESSAGE_NAMES).or(column(row, &["subject"]));
        commit.or(text)?;
        Some(Self {
            delimiter,
            first_line: row.line,
            header: None,
            commit,
            label: column(row, LABEL_NAMES)?,
        })
    }

    fn from_first_row(row: &Row, delimiter: u8, task: Option<&Task>) -> Option<Self> {
        let filled: Vec<(usize, &str)> = row
            .cells()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .collect();
        let hashes = filled.iter().filter(|(_, cell)| looks_like_hash(cell));
        let &(commit, hash) = hashes.min_by_key(|(_, cell)| Reverse(cell.len()))?;
        let layout_with = |label| Self {
            delimiter,
            first_line: row.line,
            header: None,
            commit: Some(commit),
            label,
        };

        let mut others = filled.iter().filter(|&&(column, _)| column != commit);
        let is_label = |cell: &str| task.is_some_and(|task| task.label_named(cell).is_some());
        if let Some(&(label, _)) = others.clone().find(|(_, cell)| is_label(cell)) {
            return Some(layout_with(label));
        }
        // A first row with a mistyped or missing label is still a row, and no title.
        let is_plainly_hash = hash.len() >= USUAL_SHORT_HASH && (delimiter != b' ' || commit == 0);
        match others.next() {
            _ if !is_plainly_hash => None,
            Some(&(label, _)) => Some(layout_with(label)),
            None if row.width() == 2 => Some(layout_with(1 - commit)),
            None => None,
        }
    }
}

fn columns_named(header: &Row, name: &str) -> impl Iterator<Item = usize> {
    let cells = header.cells().enumerate();
    cells.filter_map(move |(column, cell)| (canonical(cell) == name).then_some(column))
}

fn column(header: &Row, names: &[&str]) -> Option<usize> {
    names
        .iter()
        .find_map(|name| columns_named(header, name).next())
}
