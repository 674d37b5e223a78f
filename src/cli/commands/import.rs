//! `git label-commits import`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::cli::options::scope::Scope;
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::cli::wrong_usage;
use crate::exchange::import::{Credit, Imported, Importer};
use crate::exchange::{notebook, notes, records::LabelFile};
use crate::store::Source;
use crate::text::counted;

#[derive(Clone, Copy, ValueEnum)]
enum Labeller {
    Llm,
    Person,
}

#[derive(Args)]
pub struct Import {
    /// An export, or a sheet of hashes and labels; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Whose labels these are, in place of the file's own `source` column
    #[arg(long)]
    source: Option<Labeller>,
    /// The model that gave the labels, where the file names none
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// Take the rows that differ from the store as a person's corrections
    #[arg(long, conflicts_with_all = ["source", "model"])]
    corrections: bool,
    /// Read refs/notes/labels in place of a file
    #[arg(long, conflicts_with_all = ["source", "model", "corrections"])]
    notes: bool,
    #[command(flatten)]
    scope: Scope,
}

pub fn run(mut arguments: Import) -> Result<()> {
    arguments.scope.take_globbed(&mut arguments.files, true);
    let path = match (&arguments.files[..], arguments.notes) {
        ([path], false) => Some(path),
        ([], true) => None,
        _ => return wrong_usage("import takes one file, or --notes"),
    };
    let failed = || {
        format!(
            "nothing was imported from {}",
            path.map_or(notebook::REFERENCE.into(), |path| path.to_string_lossy())
        )
    };
    let file = path
        .map(|path| LabelFile::read(path))
        .transpose()
        .with_context(failed)?;
    if arguments.scope.task.is_none() {
        arguments.scope.task = file.as_ref().and_then(LabelFile::task_name);
    }
    let mut workspace = Workspace::open(&arguments.scope)?;
    let _locks = workspace.lock()?;
    let credit = match arguments.source {
        Some(Labeller::Llm) => Credit::Given(Source::Llm),
        Some(Labeller::Person) => Credit::Given(Source::Person),
        None if arguments.corrections => Credit::Corrections,
        None => Credit::AsWritten,
    };
    let job = &workspace.job;
    let mut importer = Importer::new(job, credit, arguments.model.as_deref())?;
    let outdated = match file {
        Some(file) => file
            .each(Some(&job.task), |line, record| importer.add(line, &record))
            .map(|()| 0),
        None => job
            .projects
            .iter()
            .map(|project| {
                notes::each(&project.repository, &job.task, |record| {
                    importer.add(0, record)
                })
            })
            .sum(),
    };
    let outdated = outdated.with_context(failed)?;
    let Imported {
        added,
        unchanged,
        outranked,
        foreign,
        blank,
    } = importer.commit()?;
    let mut message = format!(
        "Imported {} for the task '{}'.",
        counted(
            added,
            if arguments.corrections {
                "correction"
            } else {
                "label"
            }
        ),
        job.task.name
    );
    for (count, why) in [
        (unchanged, "with nothing new"),
        (
            outranked,
            "where the store has another label, from a source at least as strong (for your own edits, use --corrections)",
        ),
        (foreign, "whose commits are from other repositories"),
        (blank, "with no label"),
        (outdated, "made under another definition of the task"),
    ] {
        if count > 0 {
            message += &format!("\nSkipped {} {why}.", counted(count, "row"));
        }
    }
    terminal::say(&message)
}
