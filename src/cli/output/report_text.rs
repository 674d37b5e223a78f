//! A report, for the terminal.

use std::io::Write;

use anyhow::Result;

use super::chart;
use super::layout::{self, column, paragraph, widest};
use super::palette::Palette;
use crate::index::LabelIndex;
use crate::report::{Breakdown, Comparison, Overall, People, Report, Row, Weighing};
use crate::shares::{Estimate, Verdict};
use crate::text::percent;

/// A ranking shows this many groups, and fewer if each has rows of its own.
const MOST_GROUPS: usize = 30;
const MOST_DIVIDED_GROUPS: usize = 12;
/// A longer run of periods with no commits takes one line.
const LONGEST_PAUSE_SHOWN: usize = 3;

pub fn write(
    out: &mut dyn Write,
    report: &Report,
    breakdown: &Breakdown,
    comparisons: &[Comparison],
    palette: Palette,
) -> Result<()> {
    paragraph(out, &report.scope(People::Named).join(" "))?;
    writeln!(out)?;
    write_breakdown(out, breakdown, palette)?;
    writeln!(out)?;
    let commits = Weighing::Commits.counted(report.overall(Weighing::Commits).commits);
    paragraph(
        out,
        &format!(
            "Overall: {commits}, {}. No one weighing is effort itself.",
            report.span()
        ),
    )?;
    write_overall(out, &report.overall, palette)?;
    writeln!(out)?;
    for note in report.notes(breakdown) {
        paragraph(out, &note)?;
    }
    writeln!(out)?;
    write_comparisons(out, comparisons, breakdown.weighing, palette)
}

fn write_breakdown(out: &mut dyn Write, breakdown: &Breakdown, palette: Palette) -> Result<()> {
    let most = match (breakdown.by.is_ranked(), &breakdown.then_by) {
        (false, _) => usize::MAX,
        (true, None) => MOST_GROUPS,
        (true, Some(_)) => MOST_DIVIDED_GROUPS,
    };
    let (shown, hidden) = breakdown.rows.split_at(most.min(breakdown.rows.len()));
    let mut hidden = hidden.len();
    let most_inner = match &breakdown.then_by {
        Some(by) if by.is_ranked() => MOST_DIVIDED_GROUPS,
        _ => usize::MAX,
    };
    let mut lines = Vec::new();
    for run in runs(shown, breakdown.by.period().is_some()) {
        lines.push(line_of(run, ""));
        let inner = &run[0].rows;
        hidden += inner.len().saturating_sub(most_inner);
        let inner = &inner[..most_inner.min(inner.len())];
        let are_periods = breakdown
            .then_by
            .as_ref()
            .and_then(|by| by.period())
            .is_some();
        lines.extend(
            runs(inner, are_periods)
                .into_iter()
                .map(|run| line_of(run, "  ")),
        );
    }
    chart::write_weighed_rows(out, &lines, breakdown.weighing, palette)?;
    if hidden > 0 {
        let note = format!("And {hidden} more; --format csv lists them all.");
        paragraph(out, &note)?;
    }
    Ok(())
}

/// Each row on its own, except that a long pause is one run.
fn runs(rows: &[Row], are_periods: bool) -> Vec<&[Row]> {
    let is_quiet = |row: &Row| are_periods && row.estimate.is_empty() && !row.estimate.is_partial();
    let mut runs = Vec::new();
    for run in rows.chunk_by(|a, b| is_quiet(a) && is_quiet(b)) {
        if run.len() > LONGEST_PAUSE_SHOWN {
            runs.push(run);
        } else {
            runs.extend(run.chunks(1));
        }
    }
    runs
}

fn line_of(run: &[Row], indent: &str) -> Estimate {
    let first = &run[0];
    let name = &first.estimate.name;
    let name = match run {
        [_, .., last] => format!("{indent}{name} to {}", last.estimate.name),
        _ if first.is_running => format!("{indent}{name} so far"),
        _ => format!("{indent}{name}"),
    };
    Estimate {
        name,
        ..first.estimate.clone()
    }
}

/// A column for each weighing, or where those do not fit, a block.
fn write_overall(out: &mut dyn Write, all: &[Overall], palette: Palette) -> Result<()> {
    let columns: Vec<Vec<String>> = all.iter().map(cells_of).collect();
    let widths: Vec<usize> = columns.iter().map(widest).collect();
    let labels = all[0].estimate.shares.iter().map(|share| &share.label);
    let label_width = widest(labels.clone());
    if label_width + widths.iter().map(|width| width + 2).sum::<usize>() > layout::width() {
        for overall in all {
            paragraph(out, &heading_of(overall))?;
            chart::write_shares(out, &overall.estimate, palette)?;
        }
        return Ok(());
    }
    let mut lines = vec![" ".repeat(label_width)];
    for (label, name) in LabelIndex::enumerate(labels) {
        lines.push(palette.label(label, &column(name, label_width)));
    }
    for (position, mut line) in lines.into_iter().enumerate() {
        for (cells, &width) in columns.iter().zip(&widths) {
            line += "  ";
            line += &column(&cells[position], width);
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn heading_of(overall: &Overall) -> String {
    format!("of {}", overall.weighing.counted(overall.estimate.amount))
}

fn cells_of(overall: &Overall) -> Vec<String> {
    let mut cells = vec![heading_of(overall)];
    for share in &overall.estimate.shares {
        let cell = format!("{:>5} {}", percent(share.share), chart::range(share));
        cells.push(cell.trim_end().to_owned());
    }
    cells
}

fn write_comparisons(
    out: &mut dyn Write,
    comparisons: &[Comparison],
    weighing: Weighing,
    palette: Palette,
) -> Result<()> {
    if comparisons.is_empty() {
        return paragraph(
            out,
            "No period with commits is over yet, so none is compared.",
        );
    }
    paragraph(
        out,
        &format!(
            "Is the change real? By {}, allowing for chance and wrong labels:",
            weighing.name()
        ),
    )?;
    match comparisons {
        [year, twelve_months] if year.has_months_of(twelve_months) => {
            let heading = format!("{}, and last twelve months", year.heading());
            write_comparison(out, &heading, year, palette)
        }
        _ => comparisons
            .iter()
            .try_for_each(|one| write_comparison(out, &one.heading(), one, palette)),
    }
}

fn write_comparison(
    out: &mut dyn Write,
    heading: &str,
    comparison: &Comparison,
    palette: Palette,
) -> Result<()> {
    paragraph(out, &format!("{heading}: {}", comparison.title()))?;
    if comparison.differences.is_empty() {
        return layout::indented(out, &comparison.lack(), str::to_owned);
    }
    for (position, difference) in comparison.distinct().iter().enumerate() {
        let has_changed = difference.verdict == Verdict::Changed;
        // Of many labels, the first is always shown, and the others only if there is news.
        if position > 0 && !has_changed {
            continue;
        }
        let line = format!(
            "{}: {} → {}, {}: {} ({})",
            difference.label,
            percent(difference.before),
            percent(difference.after),
            difference.points(),
            difference.verdict.name(),
            difference.reason(),
        );
        layout::indented(out, &line, |text| {
            if has_changed {
                palette.bold(text)
            } else {
                text.to_owned()
            }
        })?;
    }
    Ok(())
}
