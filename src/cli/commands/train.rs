//! `git label-commits train`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::classifier::{likeliest, network::Network, training::train};
use crate::cli::options::scope::{ClassifierFlag, Scope};
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::cli::wrong_usage;
use crate::exchange::examples::{Examples, Split};
use crate::job::models::{self, BUILTIN, NONE};
use crate::shares::rate_interval;
use crate::text::{counted, percent, percent_range};

const FEWEST_LESSONS: usize = 50;

#[derive(Args)]
pub struct Train {
    /// What --classifier will call it
    name: String,
    /// Exports to learn from [default: this repository's labels]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Save it here, to share, in place of your data folder
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    start: ClassifierFlag,
    #[command(flatten)]
    scope: Scope,
}

pub fn run(mut arguments: Train) -> Result<()> {
    arguments.scope.take_globbed(&mut arguments.files, true);
    let Train {
        name,
        files,
        output,
        start,
        scope,
    } = arguments;
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || c == '-' || c == '_')
        && !name.is_empty();
    if output.is_none() && (!is_plain || name == BUILTIN || name == NONE) {
        return wrong_usage(format!(
            "'{name}' cannot name a classifier: use letters, digits, - and _, and not builtin or none"
        ));
    }
    let mut workspace = if scope.repos.is_empty() && !files.is_empty() {
        Workspace::without_repositories(&scope)?
    } else {
        Workspace::open(&scope)?
    };
    workspace.job.selection.all = true;
    let (task, mut examples) = (&workspace.job.task, Examples::default());
    examples.add_stored(&workspace.job)?;
    for path in &files {
        examples
            .add_file(task, path)
            .with_context(|| format!("cannot learn from {}", path.display()))?;
    }
    let lessons = examples.all();
    ensure!(
        lessons.len() >= FEWEST_LESSONS,
        "found {} by the LLM or by people for the task '{}', and training needs {FEWEST_LESSONS}; label more commits with --model first",
        counted(lessons.len(), "label"),
        task.name
    );
    // Not the configured classifier: that may be the one being retrained, which has seen the held-out data.
    let start = models::network(start.classifier.as_deref().unwrap_or(BUILTIN))?;
    let split = examples.split();
    let (model, trial) = std::thread::scope(|scope| {
        let trial = scope.spawn(|| accuracy(&task.labels, &split, start.as_ref()));
        (
            train(&task.labels, &lessons, start.as_ref()),
            trial
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    });
    let (model, trial) = (model?, trial?);
    let path = match &output {
        Some(path) => path.clone(),
        None => models::new_path(&name)?,
    };
    crate::files::write_whole(&path, |out| Ok(out.write_all(&model)?))?;
    terminal::say(&format!(
        "Trained on {} for the task '{}'.\n{trial}\nSaved {} ({}). Use it with --task {} --classifier {}",
        counted(lessons.len(), "label"),
        task.name,
        path.display(),
        indicatif::BinaryBytes(model.len() as u64),
        scope.task.as_ref().unwrap_or(&task.name),
        output.map_or(name, |path| path.display().to_string()),
    ))
}

/// Trains without the held-out lessons, and says how it does on them.
fn accuracy(labels: &[String], split: &Split, start: Option<&Network>) -> Result<String> {
    let total = split.held_out.len();
    if total == 0 {
        return Ok("Too few distinct messages to hold any out.".to_owned());
    }
    let network = Network::from_file_contents(train(labels, &split.training, start)?)?;
    let right = split
        .held_out
        .iter()
        .filter(|lesson| likeliest(&network.probabilities(&lesson.text)).0 == lesson.label)
        .count();
    let origin = split
        .repositories
        .map(|count| format!(" from {count} of the repositories"))
        .unwrap_or_default();
    let (rate, interval) = (
        percent(right as f64 / total as f64),
        percent_range(rate_interval(right, total)),
    );
    Ok(format!(
        "Accuracy on {} held out{origin}: {rate} (95% interval {interval}).",
        counted(total, "label")
    ))
}
