//! `git label-commits export`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::{omissions, terminal};
use crate::exchange::export::{self, Format};

#[derive(Args)]
pub struct Export {
    /// JSON holds all that `import` needs [default: the file's extension, else csv]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only commits with this label
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Export) -> Result<()> {
    let workspace = arguments.selection.open()?;
    let (only, output) = (
        arguments
            .label
            .map(|typed| workspace.label_typed(&typed))
            .transpose()?,
        arguments.output.as_deref(),
    );
    let by_extension = || Format::from_str(output?.extension()?.to_str()?, true).ok();
    let format = arguments
        .format
        .or_else(by_extension)
        .unwrap_or(Format::Csv);
    if output
        .and_then(|path| path.extension())
        .is_some_and(|extension| {
            ["xlsx", "xls", "ods"]
                .iter()
                .any(|workbook| extension.eq_ignore_ascii_case(workbook))
        })
    {
        return crate::cli::wrong_usage(
            "export cannot write a workbook; use a .csv file, which spreadsheets open",
        );
    }
    let unlabelled = terminal::to_file(output, |out| {
        export::write(&workspace.job, format, only, out)
    })?;
    omissions::note_left_out(&workspace.job, unlabelled);
    Ok(())
}
