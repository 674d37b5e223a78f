//! The part of `status` that compares the classifier's probabilities with what happened.

use std::io::Write;

use anyhow::Result;

use crate::classifier::calibration::Calibration;
use crate::cli::output::layout::paragraph;
use crate::text::{counted, number, percent};

pub fn print(out: &mut dyn Write, calibration: Option<Calibration>) -> Result<()> {
    let Some(calibration) = calibration else {
        return paragraph(
            out,
            "There are no LLM answers to compare the classifier with yet.",
        );
    };
    paragraph(
        out,
        &format!(
            "How often the classifier was right on the last {}, each scored before it was learnt:",
            counted(calibration.answers, "answer")
        ),
    )?;
    writeln!(out, "{:>11}{:>10}{:>9}", "predicted", "observed", "answers")?;
    for band in &calibration.bands {
        writeln!(
            out,
            "{:>11}{:>10}{:>9}",
            percent(band.predicted),
            percent(band.observed),
            number(band.answers)
        )?;
    }
    writeln!(out, "In log-odds, where perfect is bias 0 and slope 1:")?;
    for (when, line) in [
        ("before", calibration.before_scaling),
        ("after", calibration.after_scaling),
    ] {
        writeln!(
            out,
            "  {when:<6} Platt scaling: bias {:+.2}, slope {:.2}",
            line.bias, line.slope
        )?;
    }
    Ok(())
}
