//! Finds the table in a CSV or TSV file as people really save it: any delimiter, a title above the
//! header, columns in any order, or no header at all.

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

use super::hashes::looks_like_hash;
use super::records::Record;
use crate::fraction::Fraction;
use crate::task::{Task, canonical};

const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
/// The header, or the first row of labels, must be among this many rows.
const MOST_TITLE_ROWS: usize = 50;

/// The names of each column, the preferred one first.
const COMMIT: &[&str] = &[
    "commit",
    "hash",
    "sha",
    "commit hash",
    "commit id",
    "commit sha",
    "sha1",
    "id",
];
const LABEL: &[&str] = &["label"];

#[derive(Default)]
struct Layout {
    delimiter: u8,
    /// How many rows come before the first row of labels.
    skipped: usize,
    header: Option<StringRecord>,
    commit: usize,
    label: usize,
}

/// The rows that hold anything, each with the number of its first line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<(usize, StringRecord)>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let line_end = if text.contains('\n') { b'\n' } else { b'\r' };
    let (mut line, mut counted) = (1, 0);
    let numbered = reader.into_records().map(move |row| {
        let row = row?;
        // The reader's position is where it started to look, before any blank lines.
        let from = row
            .position()
            .map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
        line += memchr::memchr_iter(line_end, &text.as_bytes()[counted..start]).count();
        counted = start;
        Ok((line, row))
    });
    numbered.filter(|row: &Result<(usize, StringRecord)>| !matches!(row, Ok((_, row)) if row.iter().all(|cell| tidy(cell).is_empty())))
}

/// A cell without spaces, or the quotes that keep a spreadsheet from reading it as a number.
fn tidy(cell: &str) -> &str {
    let cell =
        cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let quoted = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    quoted("=\"", "\"")
        .or(quoted("\"", "\""))
        .or(cell.strip_prefix('\''))
        .unwrap_or(cell)
        .trim()
}

fn columns(header: &StringRecord, name: &str) -> Vec<usize> {
    header
        .iter()
        .enumerate()
        .filter(|(_, cell)| canonical(tidy(cell)) == name)
        .map(|(place, _)| place)
        .collect()
}

fn column(header: &StringRecord, names: &[&str]) -> Option<usize> {
    names
        .iter()
        .find_map(|name| columns(header, name).first().copied())
}

impl Layout {
    fn find(text: &str, task: Option<&Task>) -> Result<Self> {
        let first = |delimiter| {
            let mut rows = rows(text, delimiter)
                .map_while(Result::ok)
                .take(MOST_TITLE_ROWS)
                .enumerate();
            rows.find_map(|(skipped, (line, row))| {
                Some((line, Self::starting_with(row, skipped, delimiter, task)?))
            })
        };
        let found = DELIMITERS
            .into_iter()
            .filter_map(first)
            .min_by_key(|found| found.0);
        let (line, layout) = found.context(
            "found no header with the columns 'commit' and 'label', and no row of a hash and a label",
        )?;
        for name in ["commit", "hash", "label"] {
            let is_repeated = layout
                .header
                .as_ref()
                .is_some_and(|header| columns(header, name).len() > 1);
            ensure!(
                !is_repeated,
                "line {line}: two columns are named '{name}'; rename one"
            );
        }
        Ok(layout)
    }

    fn starting_with(
        row: StringRecord,
        skipped: usize,
        delimiter: u8,
        task: Option<&Task>,
    ) -> Option<Self> {
        // A title may well hold the words "commit" and "label".
        let may_be_header = delimiter != b' ' || row.len() == 2;
        if let Some((commit, label)) = column(&row, COMMIT)
            .zip(column(&row, LABEL))
            .filter(|_| may_be_header)
        {
            return Some(Self {
                delimiter,
                skipped: skipped + 1,
                header: Some(row),
                commit,
                label,
            });
        }
        let cells = || {
            row.iter()
                .map(tidy)
                .enumerate()
                .filter(|(_, cell)| !cell.is_empty())
        };
        let longest = cells()
            .filter(|(_, cell)| looks_like_hash(cell))
            .min_by_key(|(_, cell)| std::cmp::Reverse(cell.len()));
        let (commit, hash) = longest?;
        let mut others = cells().filter(|&(place, _)| place != commit);
        let named = others
            .clone()
            .find(|(_, cell)| task.and_then(|task| task.label_named(cell)).is_some());
        // A first row with a mistyped or missing label is still a row, and no title.
        let is_plainly_hash = hash.len() >= 7 && (delimiter != b' ' || commit == 0);
        let unnamed = || {
            others
                .next()
                .map(|other| other.0)
                .or((row.len() == 2).then(|| 1 - commit))
                .filter(|_| is_plainly_hash)
        };
        Some(Self {
            delimiter,
            skipped,
            header: None,
            commit,
            label: named.map(|named| named.0).or_else(unnamed)?,
        })
    }
}

pub fn each(
    text: &str,
    task: Option<&Task>,
    visit: &mut dyn FnMut(usize, Record) -> Result<()>,
) -> Result<()> {
    let layout = Layout::find(text, task)?;
    let optional = |name| {
        layout
            .header
            .as_ref()
            .and_then(|header| column(header, &[name]))
    };
    let [source, confidence, repo, task_name, model, subject, message] = [
        "source",
        "confidence",
        "repo",
        "task",
        "model",
        "subject",
        "message",
    ]
    .map(optional);
    for row in rows(text, layout.delimiter).skip(layout.skipped) {
        let (line, row) = row?;
        let cell =
            |place: Option<usize>| Some(tidy(row.get(place?)?)).filter(|cell| !cell.is_empty());
        let owned = |place| cell(place).map(str::to_owned);
        // Files that were joined repeat their header.
        let is_header = |header: &StringRecord| header.iter().map(tidy).eq(row.iter().map(tidy));
        if layout.header.as_ref().is_some_and(is_header)
            || (layout.commit == 0 && row[0].trim_start().starts_with('#'))
        {
            continue;
        }
        let swallows_rows = |cell: &str| {
            cell.split(['\n', '\r'])
                .skip(1)
                .any(|rest| starts_a_row(rest, &layout))
        };
        if row
            .iter()
            .enumerate()
            .any(|(place, cell)| Some(place) != message && swallows_rows(cell))
        {
            bail!(
                "line {line}: a quotation mark is not closed, so the rows below it run into one cell"
            );
        }
        let label = match layout.delimiter {
            b' ' if layout.label > layout.commit => row
                .iter()
                .skip(layout.commit + 1)
                .collect::<Vec<_>>()
                .join(" ")
                .trim()
                .to_owned(),
            _ => owned(Some(layout.label)).unwrap_or_default(),
        };
        let record = Record {
            commit: owned(Some(layout.commit)).unwrap_or_default(),
            label,
            source: owned(source),
            // Many languages write a decimal comma.
            confidence: cell(confidence)
                .and_then(|number| number.replace(',', ".").parse().ok().map(Fraction::value)),
            repo: owned(repo),
            task: owned(task_name),
            model: owned(model),
            subject: owned(subject),
            message: owned(message),
            ..Record::default()
        };
        visit(line, record)?;
    }
    Ok(())
}

fn starts_a_row(line: &str, layout: &Layout) -> bool {
    let cells: Vec<&str> = line.split(char::from(layout.delimiter)).map(tidy).collect();
    cells.len() > layout.label
        && cells
            .get(layout.commit)
            .is_some_and(|cell| cell.len() >= 7 && looks_like_hash(cell))
}
