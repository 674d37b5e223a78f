//! Reads a CSV or TSV file as people really save it: any delimiter, a title above the header,
//! columns in any order, or no header at all.

mod layout;
mod rows;

use anyhow::{Result, ensure};

use super::hashes::{USUAL_SHORT_HASH, looks_like_hash};
use super::records::Record;
use crate::fraction::Fraction;
use crate::task::Task;
use layout::{Layout, MESSAGE_NAMES};
use rows::{Row, Rows, tidy};

/// Where the columns that a sheet need not have are.
struct OptionalColumns {
    source: Option<usize>,
    confidence: Option<usize>,
    repo: Option<usize>,
    task: Option<usize>,
    model: Option<usize>,
    subject: Option<usize>,
    message: Option<usize>,
    corrected: Option<usize>,
}

pub fn each(
    text: &str,
    task: Option<&Task>,
    visit: &mut dyn FnMut(usize, Record) -> Result<()>,
) -> Result<()> {
    let layout = Layout::find(text, task)?;
    let optional = OptionalColumns {
        source: layout.column(&["source"]),
        confidence: layout.column(&["confidence"]),
        repo: layout.column(&["repo"]),
        task: layout.column(&["task"]),
        model: layout.column(&["model"]),
        subject: layout.column(&["subject"]),
        message: layout.column(MESSAGE_NAMES),
        corrected: layout.column(&["corrected"]),
    };
    for row in Rows::new(text, layout.delimiter) {
        let row = row?;
        if row.line < layout.first_line || is_header(&row, &layout) || is_comment(&row, &layout) {
            continue;
        }
        ensure!(
            !swallows_rows(&row, &layout, optional.message),
            "line {}: a quotation mark is not closed, so the rows below it run into one cell",
            row.line
        );
        visit(row.line, record(&row, &layout, &optional))?;
    }
    Ok(())
}

/// Files that were joined repeat their header.
fn is_header(row: &Row, layout: &Layout) -> bool {
    let header = layout.header.as_ref();
    header.is_some_and(|header| header.cells().eq(row.cells()))
}

fn is_comment(row: &Row, layout: &Layout) -> bool {
    layout.commit == Some(0) && row.cell(0).is_some_and(|cell| cell.starts_with('#'))
}

/// Whether a cell other than the message goes on into what looks like further rows.
fn swallows_rows(row: &Row, layout: &Layout, message: Option<usize>) -> bool {
    for (column, cell) in row.cells().enumerate() {
        let mut later_lines = cell.split(['\n', '\r']).skip(1);
        if Some(column) != message && later_lines.any(|line| looks_like_row(line, layout)) {
            return true;
        }
    }
    false
}

fn looks_like_row(line: &str, layout: &Layout) -> bool {
    let cells: Vec<&str> = line.split(char::from(layout.delimiter)).map(tidy).collect();
    let Some(hash) = layout.commit.and_then(|column| cells.get(column)) else {
        return false;
    };
    cells.len() > layout.label && hash.len() >= USUAL_SHORT_HASH && looks_like_hash(hash)
}

fn record(row: &Row, layout: &Layout, optional: &OptionalColumns) -> Record {
    let text = |column: Option<usize>| row.cell(column?).map(str::to_owned);
    Record {
        commit: text(layout.commit).unwrap_or_default(),
        label: label(row, layout),
        source: text(optional.source),
        confidence: text(optional.confidence).and_then(|cell| confidence(&cell)),
        repo: text(optional.repo),
        task: text(optional.task),
        model: text(optional.model),
        subject: text(optional.subject),
        message: text(optional.message),
        corrected: text(optional.corrected),
        ..Record::default()
    }
}

fn label(row: &Row, layout: &Layout) -> String {
    match layout.commit {
        // With spaces between the cells, a label of several words is all that follows the hash.
        Some(commit) if layout.delimiter == b' ' && layout.label > commit => {
            let words: Vec<&str> = row.cells().skip(commit + 1).collect();
            words.join(" ").trim().to_owned()
        }
        _ => row.cell(layout.label).unwrap_or_default().to_owned(),
    }
}

/// Many languages write a decimal comma.
fn confidence(cell: &str) -> Option<f64> {
    let fraction: Fraction = cell.replace(',', ".").parse().ok()?;
    Some(fraction.value())
}
