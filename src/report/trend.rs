//! The geometry of the page's charts. Both axes run from 0 to 100, and the page stretches them.

use crate::shares::Estimate;

const MOST_TICKS: usize = 6;

/// One label's share over the periods.
pub struct Line {
    pub label: usize,
    /// The share at the top of the chart, in percent.
    pub ceiling: f64,
    pub path: String,
    pub band: String,
    pub points: Vec<Point>,
}

pub struct Point {
    pub x: f64,
    pub y: f64,
    pub row: usize,
}

pub struct Tick {
    pub x: f64,
    pub text: String,
}

fn centre(place: usize, count: usize) -> f64 {
    hundredths(100.0 * (place as f64 + 0.5) / count as f64)
}

pub fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

pub fn line(rows: &[Estimate], label: usize) -> Line {
    let top = |row: &Estimate| row.shares[label].high.unwrap_or(row.shares[label].share);
    let highest = 100.0 * rows.iter().map(top).fold(0.0, f64::max);
    let ceiling = [4.0, 10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 80.0]
        .into_iter()
        .find(|&ceiling| ceiling >= highest)
        .unwrap_or(100.0);
    let y = |share: f64| hundredths(100.0 - 1e4 * share / ceiling);
    let filled = rows.iter().enumerate().filter(|(_, row)| !row.is_empty());
    let points: Vec<Point> = filled
        .map(|(row, found)| Point {
            x: centre(row, rows.len()),
            y: y(found.shares[label].share),
            row,
        })
        .collect();
    let interval = |point: &Point| rows[point.row].shares[label].interval();
    let (mut path, mut band) = (String::new(), String::new());
    // A period without commits breaks the line, and one without an interval breaks the band.
    for stretch in points.chunk_by(|a, b| a.row + 1 == b.row) {
        path += &polyline(stretch.iter().map(|point| (point.x, point.y)));
        for checked in stretch
            .split(|point| interval(point).is_none())
            .filter(|checked| !checked.is_empty())
        {
            let ends = checked
                .iter()
                .filter_map(|point| Some((point.x, interval(point)?)));
            let highs = ends.clone().map(|(x, (_, high))| (x, y(high)));
            band += &(polyline(highs.chain(ends.rev().map(|(x, (low, _))| (x, y(low))))) + "Z");
        }
    }
    Line {
        label,
        ceiling,
        path,
        band,
        points,
    }
}

fn polyline(points: impl Iterator<Item = (f64, f64)>) -> String {
    format!(
        "M{}",
        points
            .map(|(x, y)| format!("{x} {y}"))
            .collect::<Vec<_>>()
            .join("L")
    )
}

pub fn ticks(rows: &[Estimate]) -> Vec<Tick> {
    let step = rows.len().div_ceil(MOST_TICKS).max(1);
    let tick = |(place, row): (usize, &Estimate)| Tick {
        x: centre(place, rows.len()),
        text: row.name.clone(),
    };
    rows.iter()
        .enumerate()
        .skip((rows.len().saturating_sub(1)) % step / 2)
        .step_by(step)
        .map(tick)
        .collect()
}
