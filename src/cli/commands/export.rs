//! `git label-commits export`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::cli::options::scope::ClassifierFlag;
use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::{omissions, terminal};
use crate::cli::wrong_usage;
use crate::exchange::export::{self, Format};
use crate::job::ModelChoice;

const WORKBOOK_EXTENSIONS: [&str; 3] = ["xlsx", "xls", "ods"];

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Csv,
    Tsv,
    Json,
    Jsonl,
}

#[derive(Args)]
pub struct Export {
    /// JSON holds all that `import` needs [default: the file's extension, else csv]
    #[arg(long)]
    format: Option<FormatName>,
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only commits with this label
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// This model's labels, without corrections, guesses or other models' labels
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Export) -> Result<()> {
    let mut workspace = arguments.selection.open()?;
    let only = arguments
        .label
        .map(|typed| workspace.label_typed(&typed))
        .transpose()?;
    let output = arguments.output.as_deref();
    let format = format(arguments.format, output)?;
    if let Some(model) = arguments.model {
        workspace.job.check_model_was_used(&model)?;
        workspace.job.model_choice = ModelChoice::Only(model);
    }
    let classifier = match format {
        // A classifier that has gone missing must not keep anyone from saving their labels.
        Format::Json | Format::Jsonl => workspace
            .classifier_digest(&ClassifierFlag { classifier: None })
            .ok()
            .flatten(),
        Format::Csv | Format::Tsv => None,
    };
    let export = export::Export {
        job: &workspace.job,
        format,
        only,
        classifier: classifier.as_deref(),
    };
    let unlabelled = terminal::to_file(output, |out| export.write(out))?;
    omissions::note_left_out(&workspace.job, unlabelled);
    Ok(())
}

fn format(flag: Option<FormatName>, output: Option<&Path>) -> Result<Format> {
    let extension = output.and_then(Path::extension).unwrap_or_default();
    let extension = extension.to_string_lossy().to_lowercase();
    if WORKBOOK_EXTENSIONS.contains(&extension.as_str()) {
        return wrong_usage(
            "export cannot write a workbook; use a .csv file, which spreadsheets open",
        );
    }
    Ok(
        match flag.or(FormatName::from_str(&extension, false).ok()) {
            Some(FormatName::Csv) | None => Format::Csv,
            Some(FormatName::Tsv) => Format::Tsv,
            Some(FormatName::Json) => Format::Json,
            Some(FormatName::Jsonl) => Format::Jsonl,
        },
    )
}
