//! The SVG paths of the page's charts. One path holds all of a label's points or bars, since an
//! element for each would make a long history slow to show.

use super::trend::Column;
use crate::report::Row;

/// Each can be halved for the middle of the axis.
const CEILINGS: [f64; 10] = [2.0, 4.0, 6.0, 10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 80.0];
/// A bar takes this part of its column, but no more than this percentage of the chart.
const BAR_WIDTH: f64 = 0.76;
const WIDEST_BAR: f64 = 10.0;

/// One label's share over the periods.
#[derive(Default)]
pub struct Line {
    pub label: usize,
    /// The share at the top of the chart, in percent.
    pub ceiling: f64,
    pub path: String,
    pub band: String,
    pub points: String,
    /// The points that are tentative.
    pub hollows: String,
    /// Where the shares are that the chart is too low for.
    pub off_chart: Vec<f64>,
}

/// Heights are percentages of the chart's.
#[derive(Clone, Copy)]
struct Point {
    x: f64,
    height: f64,
    range: Option<Range>,
}

#[derive(Clone, Copy)]
struct Range {
    low: f64,
    high: f64,
}

impl Line {
    /// `rows` has a row for each of `columns`.
    pub fn new(label: usize, rows: &[&Row], columns: &[Column]) -> Self {
        let ceiling = ceiling(label, rows, columns);
        let height = |share: f64| 1e4 * share / ceiling;
        let mut line = Self {
            label,
            ceiling,
            ..Self::default()
        };
        let mut joined = Vec::new();
        for (row, column) in rows.iter().zip(columns) {
            let share = &row.estimate.shares[label];
            let point = Point {
                x: column.left + column.width / 2.0,
                height: height(share.share),
                range: share.low.zip(share.high).map(|(low, high)| Range {
                    low: height(low),
                    high: height(high),
                }),
            };
            line.mark(point, column.is_tentative);
            // A period without commits breaks the line.
            if !column.is_adjacent {
                line.join(&joined);
                joined.clear();
            }
            if !column.is_sparse {
                joined.push(point);
            }
        }
        line.join(&joined);
        line
    }

    fn mark(&mut self, point: Point, is_tentative: bool) {
        if hundredths(point.height) > 100.0 {
            self.off_chart.push(hundredths(point.x));
            return;
        }
        // A stroke of no length with round ends is a dot, however the chart is stretched.
        let dot = format!("M{}h0", coordinates(point.x, point.height));
        self.points += &dot;
        if is_tentative {
            self.hollows += &dot;
        }
    }

    fn join(&mut self, points: &[Point]) {
        if points.len() < 2 {
            return;
        }
        let corners = points
            .iter()
            .map(|point| coordinates(point.x, point.height));
        self.path += &polyline(corners.collect());
        // A period without a range breaks the band.
        for ranged in points.split(|point| point.range.is_none()) {
            let mut highs = Vec::new();
            let mut lows = Vec::new();
            for point in ranged {
                highs.extend(point.range.map(|range| coordinates(point.x, range.high)));
                lows.extend(point.range.map(|range| coordinates(point.x, range.low)));
            }
            // Exact shares have no band at all.
            if ranged.len() > 1 && highs != lows {
                highs.extend(lows.into_iter().rev());
                self.band += &polyline(highs);
            }
        }
    }
}

fn ceiling(label: usize, rows: &[&Row], columns: &[Column]) -> f64 {
    let mut highest: f64 = 0.0;
    for (row, column) in rows.iter().zip(columns) {
        if !column.is_sparse {
            // A wide range may run off the chart, since it must not flatten the line.
            let share = &row.estimate.shares[label];
            let top = share.high.unwrap_or(share.share).min(1.3 * share.share);
            highest = highest.max(100.0 * top);
        }
    }
    let ceiling = CEILINGS.into_iter().find(|&ceiling| ceiling >= highest);
    ceiling.unwrap_or(100.0)
}

/// For each label, its parts of the stacked bars. `rows` has a row for each of `columns`.
pub fn bars(labels: usize, rows: &[&Row], columns: &[Column]) -> Vec<String> {
    let mut paths = vec![String::new(); labels];
    for (row, column) in rows.iter().zip(columns) {
        let width = (BAR_WIDTH * column.width).min(WIDEST_BAR);
        let left = column.left + (column.width - width) / 2.0;
        let right = left + width;
        let mut bottom = 0.0;
        for (path, share) in paths.iter_mut().zip(&row.estimate.shares) {
            // Even the quietest period must be seen to have a bar.
            let top = bottom + share.share * column.height.max(1.0);
            let corners = [(left, bottom), (left, top), (right, top), (right, bottom)];
            *path += &polyline(corners.map(|(x, height)| coordinates(x, height)).into());
            bottom = top;
        }
    }
    paths
}

pub fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// SVG's vertical axis points down.
fn coordinates(x: f64, height: f64) -> String {
    format!(
        "{} {}",
        hundredths(x),
        hundredths(100.0 - height.min(100.0))
    )
}

fn polyline(corners: Vec<String>) -> String {
    format!("M{}", corners.join("L"))
}
