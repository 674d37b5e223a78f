//! Lays periods out along the page's charts. Both axes run from 0 to 100, and the page stretches them.

use super::paths::{self, Line, hundredths};
use super::table::{Table, TableRow};
use crate::report::groups::LONGEST_PAUSE_IN_MONTHS;
use crate::report::periods::Months;
use crate::report::{Period, Row};
use crate::text::number;

const MOST_TICKS: usize = 8;
/// A period with fewer commits than this, and under a third of the usual number, is sparse. Its
/// share is mostly chance, so it is drawn apart from the line and does not stretch the axis.
const FEW_COMMITS: f64 = 20.0;

/// The shares and the amount of work over time.
pub struct Trend {
    pub period: Period,
    /// The periods with shares, oldest first.
    pub columns: Vec<Column>,
    pub lines: Vec<Line>,
    /// For each label, the outline of its parts of the bars.
    pub bars: Vec<String>,
    pub ticks: Vec<Tick>,
    /// The amount at the top of the chart of amounts.
    pub busiest: String,
    /// A row for each column, newest first.
    pub table: Table,
}

pub struct Column {
    pub left: f64,
    pub width: f64,
    /// In the chart of amounts.
    pub height: f64,
    pub is_sparse: bool,
    /// Whether it is sparse, partly labelled or still running.
    pub is_tentative: bool,
    /// Whether it comes straight after the column before it.
    pub is_adjacent: bool,
}

pub struct Tick {
    pub x: f64,
    pub text: String,
}

impl Trend {
    /// `rows` are consecutive periods, oldest first.
    pub fn new(period: Period, rows: &[Row], table: Table) -> Self {
        let busy: Vec<&Row> = rows
            .iter()
            .filter(|row| row.estimate.has_shares())
            .collect();
        let busiest = busy
            .iter()
            .map(|row| row.estimate.amount)
            .fold(1.0, f64::max);
        let columns = columns(rows, &busy, busiest);
        let labels = busy.first().map_or(0, |row| row.estimate.shares.len());
        // Of two labels, one line says it all.
        let charted = if labels == 2 { 1 } else { labels };
        Self {
            period,
            lines: (0..charted)
                .map(|label| Line::new(label, &busy, &columns))
                .collect(),
            bars: paths::bars(labels, &busy, &columns),
            columns,
            ticks: ticks(period, rows),
            busiest: number(busiest.round() as usize),
            table,
        }
    }

    /// The table's row for the column at `position`.
    pub fn row_of(&self, position: &usize) -> &TableRow {
        &self.table.rows[self.columns.len() - 1 - position]
    }

    pub fn has_band(&self) -> bool {
        self.lines.iter().any(|line| !line.band.is_empty())
    }

    pub fn has_tentative_points(&self) -> bool {
        self.columns.iter().any(|column| column.is_tentative)
    }
}

/// Where each row starts, and where the last ends. A pause takes as much room as it took time.
fn edges(rows: &[Row]) -> Vec<f64> {
    let mut months = vec![0];
    let mut total = 0;
    for row in rows {
        total += row
            .months
            .map_or(1, Months::count)
            .min(LONGEST_PAUSE_IN_MONTHS);
        months.push(total);
    }
    let scale = 100.0 / f64::from(total.max(1));
    months.iter().map(|&edge| scale * f64::from(edge)).collect()
}

fn columns(rows: &[Row], busy: &[&Row], busiest: f64) -> Vec<Column> {
    let mut commits: Vec<f64> = busy.iter().map(|row| row.estimate.commits).collect();
    commits.sort_by(f64::total_cmp);
    let usual = commits.get(commits.len() / 2).copied().unwrap_or(0.0);
    let edges = edges(rows);
    let mut columns = Vec::new();
    let mut is_adjacent = false;
    for (position, row) in rows.iter().enumerate() {
        let estimate = &row.estimate;
        if estimate.has_shares() {
            let is_sparse = estimate.commits < FEW_COMMITS.min(usual / 3.0);
            columns.push(Column {
                left: hundredths(edges[position]),
                width: hundredths(edges[position + 1] - edges[position]),
                height: hundredths(100.0 * estimate.amount / busiest),
                is_sparse,
                is_tentative: is_sparse || row.is_running || estimate.is_partial(),
                is_adjacent,
            });
        }
        is_adjacent = estimate.has_shares();
    }
    columns
}

/// Over many years the ticks name years, whatever the period.
fn ticks(period: Period, rows: &[Row]) -> Vec<Tick> {
    let is_long = rows.len() as i32 * period.months() > 36;
    let named = if is_long { Period::Year } else { period };
    let edges = edges(rows);
    let mut candidates = Vec::new();
    for (position, row) in rows.iter().enumerate() {
        let Some(months) = row
            .months
            .filter(|months| months.count() == period.months())
        else {
            continue;
        };
        if named.around(months.first).first == months.first {
            candidates.push(Tick {
                x: hundredths(edges[position].midpoint(edges[position + 1])),
                text: named.name_at(months.first),
            });
        }
    }
    // The newest always has its tick.
    let step = candidates.len().div_ceil(MOST_TICKS).max(1);
    candidates.into_iter().rev().step_by(step).collect()
}
