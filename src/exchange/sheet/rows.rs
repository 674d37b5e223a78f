//! Splits a sheet into rows and cells.

use anyhow::Result;
use csv::{StringRecord, StringRecordsIntoIter};

/// A row that holds anything.
pub struct Row {
    /// The number of its first line.
    pub line: usize,
    cells: StringRecord,
}

impl Row {
    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.cells.len()).map(|column| tidy(&self.cells[column]))
    }

    /// `None` if the cell is empty or missing.
    pub fn cell(&self, column: usize) -> Option<&str> {
        let cell = tidy(self.cells.get(column)?);
        (!cell.is_empty()).then_some(cell)
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }
}

pub struct Rows<'a> {
    text: &'a str,
    records: StringRecordsIntoIter<&'a [u8]>,
    line_end: u8,
    /// The line at the byte `counted_to`. The CSV reader's own count is off after blank lines.
    line: usize,
    counted_to: usize,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self {
            text,
            records: reader.into_records(),
            line_end: if text.contains('\n') { b'\n' } else { b'\r' },
            line: 1,
            counted_to: 0,
        }
    }

    fn first_line_of(&mut self, cells: &StringRecord) -> usize {
        // The reader's position is where it started to look, before any blank lines.
        let looked_from = match cells.position() {
            Some(position) => position.byte() as usize,
            None => self.counted_to,
        };
        let rest = self.text[looked_from..].trim_start_matches(['\r', '\n']);
        let start = self.text.len() - rest.len();
        let passed = &self.text.as_bytes()[self.counted_to..start];
        self.line += memchr::memchr_iter(self.line_end, passed).count();
        self.counted_to = start;
        self.line
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        loop {
            let cells = match self.records.next()? {
                Ok(cells) => cells,
                Err(error) => return Some(Err(error.into())),
            };
            let line = self.first_line_of(&cells);
            let row = Row { line, cells };
            if row.cells().any(|cell| !cell.is_empty()) {
                return Some(Ok(row));
            }
        }
    }
}

/// A cell without spaces, or the quotes that keep a spreadsheet from reading it as a number.
pub fn tidy(cell: &str) -> &str {
    let is_blank =
        |character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}');
    let cell = cell.trim_matches(is_blank);
    let quoted = |open| cell.strip_prefix(open)?.strip_suffix('"');
    let unquoted = quoted("=\"").or(quoted("\"")).or(cell.strip_prefix('\''));
    unquoted.unwrap_or(cell).trim()
}
