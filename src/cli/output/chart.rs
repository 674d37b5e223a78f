//! Bars for the terminal. Each label has its own character, so they read without colour.

use std::io::Write;

use anyhow::Result;

use crate::cli::output::layout;
use crate::cli::output::layout::{column, widest};
use crate::cli::output::palette::Palette;
use crate::index::LabelIndex;
use crate::shares::{Estimate, Share};
use crate::text::{number, percent, percent_range};

const SHADES: &str = "█░▓▒";
const MARKS: &str = "#=+:oxv~%*@&$?!<>^abcdefghkmnpqrs";
const LONGEST_SINGLE_BAR: usize = 30;
const SHORTEST_BAR: usize = 10;
const LONGEST_NAME: usize = 30;

fn glyph(label: usize, labels: usize, palette: Palette) -> String {
    let glyphs = if labels <= 4 {
        SHADES
    } else if palette.has_colour && labels <= 8 {
        "█▓"
    } else {
        MARKS
    };
    glyphs.chars().cycle().skip(label).take(1).collect()
}

fn interval(share: &Share) -> String {
    share
        .interval()
        .filter(|(low, high)| low < high)
        .map(|interval| format!("({})", percent_range(interval)))
        .unwrap_or_default()
}

/// A line for each label: its name, a bar, its share and the interval.
pub fn write_shares(out: &mut dyn Write, estimate: &Estimate, palette: Palette) -> Result<()> {
    let intervals = widest(estimate.shares.iter().map(interval));
    let room = layout::width().saturating_sub(intervals + 10);
    let names = widest(estimate.shares.iter().map(|share| &share.label)).min(room * 2 / 3);
    let length = (room - names).min(LONGEST_SINGLE_BAR);
    for (label, share) in estimate.shares.iter().enumerate() {
        let filled = (share.share * length as f64).round() as usize;
        let bar = palette.label(LabelIndex::new(label), &"█".repeat(filled))
            + &" ".repeat(length.saturating_sub(filled));
        let line = format!(
            "{}  {bar} {:>6} {}",
            column(&share.label, names),
            percent(share.share),
            palette.dim(&interval(share))
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// A stacked bar for each row, with the first label's share and the number of commits.
pub fn write_rows(out: &mut dyn Write, rows: &[Estimate], palette: Palette) -> Result<()> {
    let Some(Estimate { shares: labels, .. }) = rows.first() else {
        return Ok(());
    };
    let glyphs: Vec<String> = (0..labels.len())
        .map(|label| glyph(label, labels.len(), palette))
        .collect();
    let count = |row: &Estimate| number(row.commits.round() as usize);
    let (width, counts) = (
        layout::width(),
        widest(rows.iter().map(count)).max("commits".len()),
    );
    let names = widest(rows.iter().map(|row| &row.name))
        .min(LONGEST_NAME)
        .min(width / 4);
    let room = width.saturating_sub(names + counts + 12);
    // On a narrow terminal, the bar matters more than the interval.
    let intervals = Some(widest(rows.iter().map(|row| interval(&row.shares[0]))))
        .filter(|&needed| room >= needed + SHORTEST_BAR)
        .unwrap_or(0);
    let length = room - intervals;

    write_legend(out, labels, &glyphs, palette)?;
    let figures = length + intervals + 8;
    let heading = format!(
        "{}   {:>figures$}  {:>counts$}",
        " ".repeat(names),
        layout::clipped(&labels[0].label, figures),
        "commits"
    );
    writeln!(out, "{}", palette.dim(&heading[1..]))?;
    for row in rows {
        let name = format!(
            "{}{}",
            column(&row.name, names),
            if row.is_partial() { "*" } else { " " }
        );
        if row.is_empty() {
            writeln!(out, "{name} {:figures$}  {:>counts$}", "", 0)?;
            continue;
        }
        let (mut bar, mut drawn, mut so_far) = (String::new(), 0, 0.0);
        for (label, share) in row.shares.iter().enumerate() {
            so_far += share.share;
            let end = ((so_far * length as f64).round() as usize).min(length);
            bar += &palette.label(LabelIndex::new(label), &glyphs[label].repeat(end - drawn));
            drawn = end;
        }
        let range = if intervals > 0 {
            column(&interval(&row.shares[0]), intervals)
        } else {
            String::new()
        };
        writeln!(
            out,
            "{name} {bar} {:>6} {}  {:>counts$}",
            percent(row.shares[0].share),
            palette.dim(&range),
            count(row)
        )?;
    }
    Ok(())
}

fn write_legend(
    out: &mut dyn Write,
    labels: &[Share],
    glyphs: &[String],
    palette: Palette,
) -> Result<()> {
    let (width, mut line) = (layout::width(), String::new());
    for (label, share) in labels.iter().enumerate() {
        let entry = format!(
            "{} {}",
            palette.label(LabelIndex::new(label), &glyphs[label]),
            layout::clipped(&share.label, width - 2)
        );
        if !line.is_empty()
            && console::measure_text_width(&line) + console::measure_text_width(&entry) > width
        {
            writeln!(out, "{}", std::mem::take(&mut line).trim_end())?;
        }
        line += &(entry + "  ");
    }
    Ok(writeln!(out, "{}", line.trim_end())?)
}
