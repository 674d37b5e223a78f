//! Bars for the terminal. Each label has its own character, so they read without colour.

use std::io::Write;

use anyhow::Result;
use console::measure_text_width;

use super::layout::{self, column, widest};
use super::palette::Palette;
use crate::index::LabelIndex;
use crate::report::Weighing;
use crate::shares::{Estimate, Share};
use crate::text::{number, percent, percent_range};

const SHADES: &str = "█░▓▒";
const MARKS: &str = "#=+:oxv~%*@&$?!<>^abcdefghkmnpqrs";
const LONGEST_SINGLE_BAR: usize = 30;
const SHORTEST_BAR: usize = 10;
/// The width of `100.0%`.
const PERCENT_WIDTH: usize = 6;

fn glyph(label: LabelIndex, labels: usize, palette: Palette) -> String {
    let glyphs = if labels <= 4 {
        SHADES
    } else if palette.has_colour && labels <= 8 {
        "█▓"
    } else {
        MARKS
    };
    glyphs.chars().cycle().skip(label.get()).take(1).collect()
}

/// A share's range in brackets, or nothing if it has none.
pub fn range(share: &Share) -> String {
    match share.interval() {
        Some(interval) => format!("({})", percent_range(interval)),
        None => String::new(),
    }
}

/// A line for each label: its name, a bar, its share and the range.
pub fn write_shares(out: &mut dyn Write, estimate: &Estimate, palette: Palette) -> Result<()> {
    let range_width = widest(estimate.shares.iter().map(range));
    let room = layout::width().saturating_sub(range_width + PERCENT_WIDTH + 4);
    let name_width = widest(estimate.shares.iter().map(|share| &share.label)).min(room * 2 / 3);
    let bar_width = (room - name_width).min(LONGEST_SINGLE_BAR);
    for (label, share) in LabelIndex::enumerate(&estimate.shares) {
        let filled = (share.share * bar_width as f64).round() as usize;
        let line = format!(
            "{}  {}{} {:>PERCENT_WIDTH$} {}",
            column(&share.label, name_width),
            palette.label(label, &"█".repeat(filled)),
            " ".repeat(bar_width.saturating_sub(filled)),
            percent(share.share),
            palette.dim(&range(share))
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// A stacked bar for each row, with the first label's share and the number of commits.
pub fn write_rows(out: &mut dyn Write, rows: &[Estimate], palette: Palette) -> Result<()> {
    write_weighed_rows(out, rows, Weighing::Commits, palette)
}

/// The same, for rows under any weighing.
pub fn write_weighed_rows(
    out: &mut dyn Write,
    rows: &[Estimate],
    weighing: Weighing,
    palette: Palette,
) -> Result<()> {
    let Some(first) = rows.first() else {
        return Ok(());
    };
    let labels = first.shares.len();
    let glyphs: Vec<String> = LabelIndex::all(labels)
        .map(|label| glyph(label, labels, palette))
        .collect();
    write_legend(out, &first.shares, &glyphs, palette)?;

    let widths = Widths::fitting(rows, weighing);
    let amount_width = widths.amount;
    let figures_width = widths.bar + PERCENT_WIDTH + widths.range + 2;
    let heading = format!(
        "{}  {:>figures_width$}  {:>amount_width$}",
        " ".repeat(widths.name),
        layout::clipped(&first.shares[0].label, figures_width),
        weighing.name()
    );
    writeln!(out, "{}", palette.dim(&heading))?;
    for row in rows {
        let name = column(&layout::shortened(&row.name, widths.name), widths.name);
        let mark = if row.is_partial() { '*' } else { ' ' };
        let figures = if row.has_shares() {
            let share = &row.shares[0];
            let range = column(&range(share), widths.range);
            format!(
                "{} {:>PERCENT_WIDTH$} {}",
                stacked_bar(row, widths.bar, &glyphs, palette),
                percent(share.share),
                palette.dim(if widths.range > 0 { &range } else { "" }),
            )
        } else {
            " ".repeat(figures_width)
        };
        writeln!(
            out,
            "{name}{mark} {figures}  {:>amount_width$}",
            amount(row)
        )?;
    }
    Ok(())
}

fn amount(row: &Estimate) -> String {
    match row.amount.round() as usize {
        0 if row.amount > 0.0 => "<1".to_owned(),
        whole => number(whole),
    }
}

/// The widths of a chart's columns, which together fill the terminal.
struct Widths {
    name: usize,
    bar: usize,
    range: usize,
    amount: usize,
}

impl Widths {
    fn fitting(rows: &[Estimate], weighing: Weighing) -> Self {
        let terminal = layout::width();
        let name = widest(rows.iter().map(|row| &row.name)).min(terminal * 2 / 5);
        let amount = widest(rows.iter().map(amount)).max(weighing.name().len());
        let spaces = 6;
        let room = terminal.saturating_sub(name + amount + PERCENT_WIDTH + spaces);
        let mut range = widest(rows.iter().map(|row| range(&row.shares[0])));
        // On a narrow terminal, the bar matters more than the range.
        if room < range + SHORTEST_BAR {
            range = 0;
        }
        Self {
            name,
            bar: room - range,
            range,
            amount,
        }
    }
}

fn stacked_bar(row: &Estimate, width: usize, glyphs: &[String], palette: Palette) -> String {
    let mut bar = String::new();
    let mut drawn = 0;
    let mut so_far = 0.0;
    for (label, share) in LabelIndex::enumerate(&row.shares) {
        so_far += share.share;
        let end = ((so_far * width as f64).round() as usize).min(width);
        bar += &palette.label(label, &glyphs[label].repeat(end - drawn));
        drawn = end;
    }
    bar
}

fn write_legend(
    out: &mut dyn Write,
    labels: &[Share],
    glyphs: &[String],
    palette: Palette,
) -> Result<()> {
    let width = layout::width();
    let mut line = String::new();
    for (label, share) in LabelIndex::enumerate(labels) {
        let entry = format!(
            "{} {}",
            palette.label(label, &glyphs[label]),
            layout::clipped(&share.label, width - 2)
        );
        if !line.is_empty() && measure_text_width(&line) + measure_text_width(&entry) > width {
            writeln!(out, "{}", line.trim_end())?;
            line.clear();
        }
        line += &entry;
        line += "  ";
    }
    Ok(writeln!(out, "{}", line.trim_end())?)
}
