//! `git label-commits evaluate`

mod print;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde::Serialize;

use crate::cli::options::scope::{ClassifierFlag, Scope};
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::cli::wrong_usage;
use crate::evaluation::{Evaluation, References, Scored, Skipped, score};
use crate::exchange::records::LabelFile;
use crate::history::repository::NotARepository;
use crate::job::JobClassifier;
use crate::text::write_json_line;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct Evaluate {
    /// Labels that you trust, each with a hash or a message; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Score this model's stored labels. Name two, and no file, to compare their answers
    #[arg(long = "model", value_name = "MODEL", conflicts_with = "classifier")]
    models: Vec<String>,
    /// List the rows that disagree
    #[arg(long)]
    disagreements: bool,
    /// JSON always holds the disagreements
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    classifier: ClassifierFlag,
    #[command(flatten)]
    scope: Scope,
}

/// An evaluation, with what it is of. This is also the JSON output.
#[derive(Serialize)]
struct Report {
    version: &'static str,
    task: String,
    /// The file, or the model whose answers are the reference.
    reference: String,
    /// The model whose labels were scored, if one was named.
    model: Option<String>,
    /// The digest of the classifier that guesses.
    classifier: Option<String>,
    #[serde(flatten)]
    evaluation: Evaluation,
    #[serde(skip)]
    scored: Scored,
}

pub fn run(mut arguments: Evaluate) -> Result<()> {
    arguments.scope.take_globbed(&mut arguments.files, true);
    let Evaluate {
        files,
        models,
        classifier,
        scope,
        ..
    } = &mut arguments;
    let (workspace, report) = match (&files[..], &models[..]) {
        ([path], [] | [_]) => against_file(path, models.first(), classifier, scope)?,
        ([], [reference, model]) => against_model(reference, model, scope)?,
        _ => {
            return wrong_usage(
                "evaluate takes one file of labels that you trust, or two models: --model A --model B",
            );
        }
    };
    terminal::to_stdout(|out| match arguments.format {
        Format::Json => write_json_line(out, &report),
        Format::Text => {
            print::write(out, &report, workspace.palette())?;
            if arguments.disagreements {
                print::write_disagreements(out, &report.evaluation.disagreements)?;
            }
            Ok(())
        }
    })
}

fn against_file(
    path: &Path,
    model: Option<&String>,
    flag: &ClassifierFlag,
    scope: &mut Scope,
) -> Result<(Workspace, Report)> {
    let failed = || format!("cannot evaluate against {}", path.display());
    let file = LabelFile::read(path).with_context(failed)?;
    if scope.task.is_none() {
        scope.task = file.task_name();
    }
    let workspace = match Workspace::open(scope) {
        Err(error) if error.is::<NotARepository>() && model.is_none() => {
            Workspace::without_repositories(scope)?
        }
        opened => opened?,
    };
    let job = &workspace.job;
    let references = References::from_file(job, &file).with_context(failed)?;
    let mut classifier = None;
    let scored = if let Some(model) = model {
        job.check_model_was_used(model)?;
        Scored::ModelLabels(model.clone())
    } else {
        classifier = Some(workspace.classifier(flag)?);
        match flag.classifier {
            Some(_) => Scored::Guesses,
            None => Scored::Labels,
        }
    };
    let classifier = classifier.as_ref();
    let evaluation = score(job, references, &scored, classifier)?;
    if evaluation.overall.compared == 0 {
        if let Some(classifier) = classifier
            && evaluation.skipped.unlabelled > 0
        {
            classifier.ensure_trained(&job.task)?;
        }
        let mut sentences = vec![format!("{}: no row could be scored.", failed())];
        sentences.extend(print::skipped_in_words(&evaluation.skipped));
        bail!(sentences.join("\n"));
    }
    let report = Report {
        version: env!("CARGO_PKG_VERSION"),
        task: job.task.name.clone(),
        reference: path.display().to_string(),
        model: model.cloned(),
        classifier: classifier
            .and_then(JobClassifier::digest)
            .map(str::to_owned),
        evaluation,
        scored,
    };
    Ok((workspace, report))
}

fn against_model(reference: &str, model: &str, scope: &Scope) -> Result<(Workspace, Report)> {
    let mut workspace = Workspace::open(scope)?;
    workspace.job.check_model_was_used(reference)?;
    workspace.job.check_model_was_used(model)?;
    workspace.job.selection.all = true;
    let references = References::from_answers(&mut workspace.job, reference)?;
    let scored = Scored::ModelAnswers(model.to_owned());
    let mut evaluation = score(&workspace.job, references, &scored, None)?;
    ensure!(
        evaluation.overall.compared > 0,
        "no commit has an answer from both {reference} and {model}; \
         label the same commits with each, as with --sample 200 --agreement 1"
    );
    // There is no file whose rows could have been skipped.
    evaluation.skipped = Skipped::default();
    let report = Report {
        version: env!("CARGO_PKG_VERSION"),
        task: workspace.job.task.name.clone(),
        reference: reference.to_owned(),
        model: Some(model.to_owned()),
        classifier: None,
        evaluation,
        scored,
    };
    Ok((workspace, report))
}
