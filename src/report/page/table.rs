//! The page's tables, as text. A chart's tooltips are read from the table that goes with it.

use super::{choice, shown_name};
use crate::report::{Overall, Row, Weighing};
use crate::shares::Estimate;
use crate::text::{percent, percent_range};

pub struct Table {
    /// What one row is.
    pub noun: String,
    pub rows: Vec<TableRow>,
    /// The rest are folded away.
    pub rows_shown: usize,
    pub notes: Vec<String>,
}

pub struct TableRow {
    /// Unique in the page.
    pub id: usize,
    pub name: String,
    /// What qualifies the name, as in `so far`.
    pub marks: String,
    /// How the list's filters are set when the row is chosen.
    pub choice: String,
    /// One for each label, or none if the row has no shares.
    pub cells: Vec<Cell>,
    pub total: String,
    /// How many commits the total is of, unless it says so itself.
    pub commits: String,
}

pub struct Cell {
    /// The length of the label's part of a bar, in thousandths.
    pub length: u32,
    pub share: String,
    /// Empty if there is none.
    pub range: String,
    /// What the commits that carry the label weigh.
    pub count: String,
}

/// Makes tables, and numbers their rows.
#[derive(Default)]
pub struct Tables {
    rows_made: usize,
}

impl Tables {
    pub fn of_weighings(&mut self, all: &[Overall]) -> Table {
        let mut table = Table::new("weighing");
        for overall in all {
            let mut row = self.row(&overall.estimate, overall.weighing);
            row.name = format!("by {}", overall.weighing.name());
            table.rows.push(row);
        }
        table
    }

    pub fn of_rows<'a>(
        &mut self,
        noun: &str,
        weighing: Weighing,
        rows: impl IntoIterator<Item = &'a Row>,
    ) -> Table {
        let mut table = Table::new(noun);
        for row in rows {
            let is_quiet_period = row.months.is_some() && !row.estimate.has_shares();
            if is_quiet_period {
                continue;
            }
            let mut shown = self.row(&row.estimate, weighing);
            if row.is_running {
                shown.marks.push_str(" so far");
            }
            table.rows.push(shown);
        }
        table
    }

    fn row(&mut self, estimate: &Estimate, weighing: Weighing) -> TableRow {
        let mut cells = Vec::new();
        for share in estimate.shares.iter().filter(|_| estimate.has_shares()) {
            cells.push(Cell {
                length: (1000.0 * share.share).round() as u32,
                share: percent(share.share),
                range: share.interval().map(percent_range).unwrap_or_default(),
                count: weighing.counted(share.amount),
            });
        }
        self.rows_made += 1;
        TableRow {
            id: self.rows_made,
            name: shown_name(&estimate.name),
            marks: if estimate.is_partial() { " *" } else { "" }.to_owned(),
            choice: String::new(),
            cells,
            total: weighing.counted(estimate.amount),
            commits: match weighing {
                Weighing::Commits => String::new(),
                _ => Weighing::Commits.counted(estimate.commits),
            },
        }
    }
}

impl Table {
    fn new(noun: &str) -> Self {
        Self {
            noun: noun.to_owned(),
            rows: Vec::new(),
            rows_shown: 0,
            notes: Vec::new(),
        }
    }

    /// The rows that are shown at first, and the rest.
    pub fn folded(&self) -> (&[TableRow], &[TableRow]) {
        self.rows.split_at(self.rows_shown.min(self.rows.len()))
    }

    /// Makes each row set the list's `filter` to its name, along with the choice `within`.
    pub fn let_choose(&mut self, filter: &str, within: &str) {
        for row in &mut self.rows {
            row.choice = choice(filter, &row.name);
            if !within.is_empty() {
                row.choice = format!("{within}&{}", row.choice);
            }
        }
    }
}
