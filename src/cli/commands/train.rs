//! `git label-commits train`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::classifier::likeliest;
use crate::classifier::network::Network;
use crate::classifier::training::{Example, train};
use crate::cli::options::scope::{ClassifierFlag, Scope};
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::cli::wrong_usage;
use crate::evaluation::Agreement;
use crate::exchange::examples::{Examples, Split};
use crate::job::classifier_files::{self, BUILTIN, NONE};
use crate::text::counted;

const FEWEST_EXAMPLES: usize = 50;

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
    let name = &arguments.name;
    if arguments.output.is_none() && !can_name_a_classifier(name) {
        return wrong_usage(format!(
            "'{name}' cannot name a classifier: use letters, digits, - and _, and not builtin or none"
        ));
    }
    let scope = &arguments.scope;
    let mut workspace = if scope.repos.is_empty() && !arguments.files.is_empty() {
        Workspace::without_repositories(scope)?
    } else {
        Workspace::open(scope)?
    };
    let examples = gather_examples(&mut workspace, &arguments.files)?;
    let task = &workspace.job.task;
    let all = examples.all();
    let found = counted(all.len(), "label");
    ensure!(
        all.len() >= FEWEST_EXAMPLES,
        "found {found} by the LLM or by people for the task '{}', and training needs {FEWEST_EXAMPLES}; label more commits with --model first",
        task.name
    );

    // The configured classifier may be the one being retrained, which has seen the held-out labels.
    let start_name = arguments.start.classifier.as_deref().unwrap_or(BUILTIN);
    let start = classifier_files::network(start_name)?;
    let (model, accuracy) = rayon::join(
        || train(&task.labels, &all, start.as_ref()),
        || describe_accuracy(&task.labels, &examples.split(), start.as_ref()),
    );
    let model = model?;
    let accuracy = accuracy?;

    let path = match &arguments.output {
        Some(path) => path.clone(),
        None => classifier_files::new_path(name)?,
    };
    crate::files::write_whole(&path, |out| Ok(out.write_all(&model)?))?;
    let shown_path = path.display().to_string();
    let size = indicatif::BinaryBytes(model.len() as u64);
    let task_flag = scope.task.as_ref().unwrap_or(&task.name);
    let classifier_flag = if arguments.output.is_some() {
        &shown_path
    } else {
        name
    };
    terminal::say(&format!(
        "Trained on {found} for the task '{}'.\n{accuracy}\n\
         Saved {shown_path} ({size}). Use it with --task {task_flag} --classifier {classifier_flag}",
        task.name,
    ))
}

fn can_name_a_classifier(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || letter == '-' || letter == '_';
    name.chars().all(is_plain) && !matches!(name, "" | BUILTIN | NONE)
}

fn gather_examples(workspace: &mut Workspace, files: &[PathBuf]) -> Result<Examples> {
    let mut examples = Examples::default();
    examples.add_stored(&mut workspace.job)?;
    for path in files {
        examples
            .add_file(&workspace.job.task, path)
            .with_context(|| format!("cannot learn from {}", path.display()))?;
    }
    Ok(examples)
}

/// Trains without the held-out examples, and says how it does on them.
fn describe_accuracy(labels: &[String], split: &Split, start: Option<&Network>) -> Result<String> {
    if split.held_out.is_empty() || split.training.is_empty() {
        return Ok("Too few distinct messages to hold any out.".to_owned());
    }
    let network = Network::from_file_contents(train(labels, &split.training, start)?)?;
    let is_right = |example: &Example| {
        let features = network.features(&example.text, example.changes.as_ref());
        let (label, _) = likeliest(&network.probabilities(&features.list));
        label == example.label
    };
    let accuracy: Agreement = split.held_out.iter().copied().map(is_right).collect();
    let held_out = counted(accuracy.total, "label");
    Ok(match split.held_out_repositories {
        0 => format!("Accuracy on {held_out} held out: {accuracy}."),
        count => {
            format!("Accuracy on {held_out} held out from {count} of the repositories: {accuracy}.")
        }
    })
}
