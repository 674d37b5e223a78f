//! A report as CSV or JSON, for programs. `docs/reports.md` lists the fields.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, json};

use super::{Breakdown, Comparison, People, Report, Row, Weighing};
use crate::shares::Estimate;
use crate::text::{cell, write_json_line};

/// The columns after those that name the group.
const COLUMNS: [&str; 12] = [
    "label",
    "commits",
    "share",
    "low",
    "high",
    "labelled",
    "unlabelled",
    "weighing",
    "amount",
    "total",
    "checked",
    "running",
];

/// Writes a line for each group and label.
pub fn write_csv(out: &mut dyn Write, breakdown: &Breakdown) -> Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    let mut header = vec![breakdown.by.noun()];
    header.extend(breakdown.then_by.iter().map(|by| by.noun()));
    header.extend(COLUMNS);
    sheet.write_record(header)?;
    for row in &breakdown.rows {
        if breakdown.then_by.is_none() {
            write_csv_row(&mut sheet, &[row], breakdown.weighing)?;
        }
        for inner in &row.rows {
            write_csv_row(&mut sheet, &[row, inner], breakdown.weighing)?;
        }
    }
    Ok(sheet.flush()?)
}

/// `nested` has the row to write, after the row that it is a part of.
fn write_csv_row(
    sheet: &mut csv::Writer<&mut dyn Write>,
    nested: &[&Row],
    weighing: Weighing,
) -> Result<()> {
    let estimate = &nested[nested.len() - 1].estimate;
    if !estimate.has_shares() {
        return Ok(());
    }
    let names: Vec<_> = nested.iter().map(|row| cell(&row.estimate.name)).collect();
    for share in &estimate.shares {
        sheet.serialize((
            &names,
            cell(&share.label),
            share.commits,
            share.share,
            share.low,
            share.high,
            estimate.commits,
            estimate.unlabelled,
            weighing,
            share.amount,
            estimate.amount,
            estimate.checked,
            nested.iter().any(|row| row.is_running),
        ))?;
    }
    Ok(())
}

#[derive(Serialize)]
struct JsonGroup<'a> {
    #[serde(flatten)]
    estimate: &'a Estimate,
    running: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<JsonGroup<'a>>,
}

fn json_groups(rows: &[Row]) -> Vec<JsonGroup<'_>> {
    let mut groups = Vec::new();
    for row in rows.iter().filter(|row| row.estimate.has_shares()) {
        groups.push(JsonGroup {
            estimate: &row.estimate,
            running: row.is_running,
            groups: json_groups(&row.rows),
        });
    }
    groups
}

/// `classifier` is the digest of the classifier's model, if there is one.
pub fn write_json(
    out: &mut dyn Write,
    report: &Report,
    breakdown: &Breakdown,
    comparisons: &[Comparison],
    classifier: Option<&str>,
) -> Result<()> {
    let job = report.job;
    let mut weighings = Map::new();
    for weighing in Weighing::ALL {
        let estimate = report.overall_if_available(weighing);
        weighings.insert(weighing.name().to_owned(), json!(estimate));
    }
    let mut notes = report.scope(People::Named);
    notes.extend(report.notes(breakdown));
    let document = json!({
        "task": job.task.name,
        "by": breakdown.by.to_string(),
        "bots_left_out": report.commits.bots_left_out,
        "sampled": job.selection.sample.is_some(),
        "models": report.basis.models,
        "overall": report.overall(breakdown.weighing),
        "groups": json_groups(&breakdown.rows),
        "then_by": breakdown.then_by.as_ref().map(ToString::to_string),
        "weighing": breakdown.weighing,
        "weighings": weighings,
        "comparisons": comparisons,
        "scope": job.selection.describe(),
        "sources": report.basis.sources,
        "promises": report.basis.promises,
        "copies_left_out": report.commits.copies_left_out,
        "unlabelled_repositories": report.unlabelled_repositories(),
        "notes": notes,
        "version": env!("CARGO_PKG_VERSION"),
        "classifier": classifier,
    });
    write_json_line(out, &document)
}
