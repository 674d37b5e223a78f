//! An evaluation, in words and tables.

use std::io::Write;

use anyhow::Result;
use console::{Alignment, pad_str};

use super::Report;
use crate::cli::output::layout::{self, paragraph};
use crate::cli::output::palette::Palette;
use crate::evaluation::{Disagreement, Evaluation, Figures, Scored, Skipped};
use crate::index::LabelIndex;
use crate::store::Source;
use crate::text::{counted, inert, number, percent, percent_range};

/// Stands for a figure that would be a share of nothing.
const UNDEFINED: &str = "-";
const COLUMN_GAP: &str = "  ";
const SHORT_ID: usize = 10;

pub fn write(out: &mut dyn Write, report: &Report, palette: Palette) -> Result<()> {
    let evaluation = &report.evaluation;
    let overall = &evaluation.overall;
    paragraph(out, &what_was_scored(report))?;
    let agreement = format!(
        "They agree on {} of {}: {}.\nCohen's κ is {}.",
        number(overall.agreed),
        number(overall.compared),
        overall.agreement(),
        kappa(overall)
    );
    paragraph(out, &agreement)?;

    write_table(out, &label_rows(evaluation), palette)?;
    write_table(out, &confusion_rows(evaluation), palette)?;
    write_table(out, &source_rows(evaluation), palette)?;
    let caveats = caveats(report);
    if !caveats.is_empty() {
        writeln!(out)?;
        paragraph(out, &caveats.join("\n"))?;
    }
    Ok(())
}

pub fn write_disagreements(out: &mut dyn Write, disagreements: &[Disagreement]) -> Result<()> {
    if !disagreements.is_empty() {
        writeln!(out, "\nDisagreements:")?;
    }
    for disagreement in disagreements {
        let item = &disagreement.item;
        let name = match (&item.commit, item.line) {
            (Some(commit), _) => commit.chars().take(SHORT_ID).collect(),
            (None, Some(line)) => format!("line {line}"),
            (None, None) => String::new(),
        };
        let labels = format!(
            "reference: {}; {}: {}",
            disagreement.reference,
            disagreement.source.name(),
            disagreement.predicted
        );
        let subject = layout::clipped(&item.subject, layout::width() - SHORT_ID - 1);
        writeln!(out, "{:SHORT_ID$} {subject}", inert(&name))?;
        writeln!(out, "{:SHORT_ID$} {}", "", inert(&labels))?;
    }
    Ok(())
}

fn what_was_scored(report: &Report) -> String {
    let scored = match &report.scored {
        Scored::Labels => "the labels".to_owned(),
        Scored::Guesses => "the classifier's guesses".to_owned(),
        Scored::ModelLabels(model) => format!("the labels from {model}"),
        Scored::ModelAnswers(model) => format!("the answers of {model}"),
    };
    let reference = match report.reference.as_str() {
        "-" => "standard input",
        name => name,
    };
    let task = &report.task;
    format!("Scored {scored} against {reference}, for the task '{task}'.")
}

fn kappa(figures: &Figures) -> String {
    match figures.kappa {
        Some(kappa) => format!("{kappa:.3}"),
        None => "undefined".to_owned(),
    }
}

fn headings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

fn label_rows(evaluation: &Evaluation) -> Vec<Vec<String>> {
    let rate = |rate: Option<f64>| rate.map_or(UNDEFINED.to_owned(), percent);
    let mut rows = vec![headings(&["Label", "Precision", "Recall", "F1", "Support"])];
    for figures in &evaluation.labels {
        rows.push(vec![
            figures.label.clone(),
            rate(figures.scores.precision),
            rate(figures.scores.recall),
            rate(figures.scores.f1),
            number(figures.scores.support),
        ]);
    }
    rows
}

/// The columns are headed by the labels' names if those fit the terminal, and else by numbers.
fn confusion_rows(evaluation: &Evaluation) -> Vec<Vec<String>> {
    let mut rows = vec![headings(&["Reference \\ scored"])];
    for (label, figures) in LabelIndex::enumerate(&evaluation.labels) {
        rows[0].push(figures.label.clone());
        let counts = evaluation.confusion.row(label).iter();
        let mut row = vec![figures.label.clone()];
        row.extend(counts.map(|&count| number(count)));
        rows.push(row);
    }
    let widths = column_widths(&rows);
    let gaps = COLUMN_GAP.len() * (widths.len() - 1);
    if widths.iter().sum::<usize>() + gaps > layout::width() {
        rows[0].truncate(1);
        for position in 1..=evaluation.labels.len() {
            rows[0].push(format!("({position})"));
            rows[position][0].insert_str(0, &format!("({position}) "));
        }
    }
    rows
}

fn source_rows(evaluation: &Evaluation) -> Vec<Vec<String>> {
    let names = ["Source", "Compared", "Agreement", "95% interval", "κ"];
    let mut rows = vec![headings(&names)];
    for part in &evaluation.sources {
        let figures = &part.figures;
        rows.push(vec![
            part.source.name().to_owned(),
            number(figures.compared),
            percent(figures.agreement),
            percent_range((figures.low, figures.high)),
            kappa(figures),
        ]);
    }
    rows
}

fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let width_of = |column| layout::widest(rows.iter().map(|row: &Vec<String>| &row[column]));
    (0..rows[0].len()).map(width_of).collect()
}

/// The first row is the heading. The first column holds names, and the others hold numbers.
fn write_table(out: &mut dyn Write, rows: &[Vec<String>], palette: Palette) -> Result<()> {
    let widths = column_widths(rows);
    writeln!(out)?;
    for (position, row) in rows.iter().enumerate() {
        let mut line = layout::column(&row[0], widths[0]);
        for (cell, &width) in row.iter().zip(&widths).skip(1) {
            line += COLUMN_GAP;
            line += &pad_str(&inert(cell), width, Alignment::Right, None);
        }
        if position == 0 {
            line = palette.bold(&line);
        }
        writeln!(out, "{line}")?;
    }
    Ok(())
}

fn caveats(report: &Report) -> Vec<String> {
    let evaluation = &report.evaluation;
    let mut sentences = Vec::new();
    if evaluation.from_messages > 0 && evaluation.from_messages < evaluation.overall.compared {
        sentences.push(format!(
            "Labelled {} from the file's own text, since no commit here is theirs.",
            counted(evaluation.from_messages, "row")
        ));
    }
    sentences.extend(skipped_in_words(&evaluation.skipped));
    let mut sources = evaluation.sources.iter();
    if sources.any(|part| part.source == Source::Person) {
        let sentence = "Corrections are counted, under 'person'. If they were imported from this \
                        file, they agree with it for that reason alone.";
        sentences.push(sentence.to_owned());
    }
    if matches!(report.scored, Scored::ModelAnswers(_)) {
        let sentence = "Only commits that both models answered are compared. A run asks mostly \
                        about hard commits, so ordinary ones would probably agree more often.";
        sentences.push(sentence.to_owned());
    }
    sentences
}

pub fn skipped_in_words(skipped: &Skipped) -> Vec<String> {
    let reasons = [
        (skipped.blank, "with no label"),
        (skipped.repeated, "repeating an earlier one"),
        (skipped.foreign, "whose commits are from other repositories"),
        (skipped.unlabelled, "whose commits have no label to score"),
    ];
    let mut sentences = Vec::new();
    for (count, reason) in reasons {
        if count > 0 {
            sentences.push(format!("Skipped {} {reason}.", counted(count, "row")));
        }
    }
    sentences
}
