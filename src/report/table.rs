//! A report's numbers, for programs, and the notes that must go with them for people.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::Breakdown;
use super::census::Census;
use crate::shares::Estimate;
use crate::text::{cell, counted, inert, write_json_line};

/// A row for each group and label.
pub fn write_csv(out: &mut dyn Write, breakdown: &Breakdown) -> Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    sheet.write_record([
        breakdown.by.noun(),
        "label",
        "commits",
        "share",
        "low",
        "high",
        "labelled",
        "unlabelled",
    ])?;
    for row in breakdown.rows.iter().filter(|row| !row.is_empty()) {
        for share in &row.shares {
            sheet.serialize((
                cell(&row.name),
                &share.label,
                share.commits,
                share.share,
                share.low,
                share.high,
                row.commits,
                row.unlabelled,
            ))?;
        }
    }
    Ok(sheet.flush()?)
}

pub fn write_report_json(
    out: &mut dyn Write,
    census: &Census,
    breakdown: &Breakdown,
) -> Result<()> {
    let groups: Vec<&Estimate> = breakdown
        .rows
        .iter()
        .filter(|row| !row.is_empty())
        .collect();
    let report = json!({
        "task": census.job.task.name,
        "by": breakdown.by,
        "bots_left_out": census.bots_left_out,
        "sampled": census.is_sampled(),
        "models": census.models,
        "overall": census.overall,
        "groups": groups,
    });
    write_json_line(out, &report)
}

/// What a reader must know to quote the figures.
pub fn caveats(census: &Census) -> Vec<String> {
    let overall = &census.overall;
    let mut notes = vec!["These are shares of commits, not of effort.".to_owned()];
    notes.push(if overall.checked {
        "Ranges are 95% intervals for the share that the LLM would give; a single row's is model-based."
            .to_owned()
    } else {
        "The figures are unchecked: no audit stands behind the classifier's labels, so there is no interval."
            .to_owned()
    });
    match census
        .models
        .iter()
        .map(|model| inert(model))
        .collect::<Vec<_>>()[..]
    {
        [] => {}
        [ref model] => notes.push(format!("The LLM was {model}.")),
        ref models => notes.push(format!(
            "The labels mix several LLMs: {}.",
            models.join(", ")
        )),
    }
    if census.is_sampled() {
        notes.push("They are estimated from a sample of the commits.".to_owned());
    }
    if overall.is_partial() {
        notes.push(format!(
            "The figures leave out {} with no label, and a * marks a partly labelled row; label with the same selection to fill them in.",
            counted(overall.unlabelled as usize, "commit")
        ));
    }
    if census.bots_left_out > 0 {
        notes.push(bots_note(census.bots_left_out));
    }
    notes
}

pub fn bots_note(count: usize) -> String {
    format!(
        "Shares leave out {} by bots; --include-bots counts them.",
        counted(count, "commit")
    )
}
