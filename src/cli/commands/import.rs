//! `git label-commits import`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::cli::options::scope::Scope;
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::cli::wrong_usage;
use crate::exchange::import::{Credit, Imported, Importer};
use crate::exchange::notes;
use crate::exchange::records::LabelFile;
use crate::store::Source;
use crate::task::Task;
use crate::text::counted;

#[derive(Clone, Copy, ValueEnum)]
enum SourceName {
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
    source: Option<SourceName>,
    /// The model that gave the labels, where the file names none
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// Take the rows that were edited as a person's corrections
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
    match (&std::mem::take(&mut arguments.files)[..], arguments.notes) {
        ([path], false) => import_file(path, arguments),
        ([], true) => import_notes(&arguments.scope),
        _ => wrong_usage("import takes one file, or --notes"),
    }
}

fn import_file(path: &Path, mut arguments: Import) -> Result<()> {
    let failed = || format!("nothing was imported from {}", path.display());
    let file = LabelFile::read(path).with_context(failed)?;
    if arguments.scope.task.is_none() {
        arguments.scope.task = file.task_name();
    }
    let credit = match arguments.source {
        Some(SourceName::Llm) => Credit::Given(Source::Llm),
        Some(SourceName::Person) => Credit::Given(Source::Person),
        None if arguments.corrections => Credit::Corrections,
        None => Credit::AsWritten,
    };
    let mut workspace = Workspace::open(&arguments.scope)?;
    let _locks = workspace.lock()?;
    let task = &workspace.job.task;
    let mut importer = Importer::new(&workspace.job, credit, arguments.model.as_deref())?;
    file.each(Some(task), |line, record| importer.add(line, &record))
        .with_context(failed)?;
    importer.take_edits().with_context(failed)?;
    let noun = if arguments.corrections {
        "correction"
    } else {
        "label"
    };
    say_result(&importer.commit()?, noun, task)
}

fn import_notes(scope: &Scope) -> Result<()> {
    let mut workspace = Workspace::open(scope)?;
    let _locks = workspace.lock()?;
    let job = &workspace.job;
    let mut importer = Importer::new(job, Credit::AsWritten, None)?;
    notes::read(job, &mut importer)
        .with_context(|| format!("nothing was imported from {}", notes::REFERENCE))?;
    say_result(&importer.commit()?, "label", &job.task)
}

fn say_result(imported: &Imported, noun: &str, task: &Task) -> Result<()> {
    let mut message = format!(
        "Imported {} for the task '{}'.",
        counted(imported.added, noun),
        task.name
    );
    let skipped = [
        (imported.unchanged, "with nothing new"),
        (
            imported.outranked,
            "where the store has another label, from a source at least as strong (for your own edits, use --corrections)",
        ),
        (
            imported.foreign,
            "whose commits are from other repositories",
        ),
        (imported.blank, "with no label"),
        (
            imported.ruled,
            "labelled by a rule, since rules come from the task's file",
        ),
        (
            imported.outdated,
            "made under another definition of the task",
        ),
    ];
    for (count, reason) in skipped {
        if count > 0 {
            message += &format!("\nSkipped {} {reason}.", counted(count, "row"));
        }
    }
    if imported.foreign > 0 && imported.has_kept_absent_facts {
        message += "\nTheir answers are kept, in case the commits were only rewritten.";
    }
    terminal::say(&message)
}
