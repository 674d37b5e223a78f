//! `git label-commits explain`

use std::io::Write;

use anyhow::{Result, ensure};
use clap::Args;

use crate::classifier::explanation::{Weight, weigh_words};
use crate::classifier::{Classifier, likeliest};
use crate::cli::options::scope::ClassifierFlag;
use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::layout::paragraph;
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::index::LabelIndex;

use crate::job::Verdicts;
use crate::report::words::Subjects;
use crate::store::{AssignedLabel, Source};
use crate::text::{inert, percent};

const WORDS_PER_SIDE: usize = 5;
/// A word that moves the log-odds by less is not worth naming.
const SLIGHTEST_PUSH: f32 = 0.05;

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    classifier: ClassifierFlag,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Explain) -> Result<()> {
    let workspace = arguments.selection.open()?;
    let (job, learnt) = (&workspace.job, workspace.classifier(&arguments.classifier)?);
    if let [revision] = &job.selection.revisions[..]
        && (!revision.contains("..") && !revision.starts_with('^') || revision.starts_with(":/"))
    {
        return terminal::to_stdout(|out| {
            explain_commit(out, &workspace, &learnt.classifier, revision)
        });
    }
    learnt.ensure_trained(&job.task)?;
    let mut subjects = Subjects::new();
    let coverages = job.each(|seen| {
        if seen.counts {
            subjects.offer(&seen);
        }
        Ok(())
    })?;
    ensure!(
        coverages.iter().any(|coverage| coverage.selected > 0),
        "no commits are selected"
    );
    terminal::to_stdout(|out| {
        paragraph(
            out,
            "The words of these commits' subjects that push the classifier most towards each label:",
        )?;
        for (label, words) in subjects
            .telling_words(&learnt.classifier, &[])
            .into_iter()
            .enumerate()
        {
            writeln!(
                out,
                "\n{}",
                workspace
                    .palette()
                    .label(LabelIndex::new(label), &job.task.labels[label])
            )?;
            let words: Vec<String> = words.into_iter().map(|weight| weight.word).collect();
            paragraph(
                out,
                &if words.is_empty() {
                    "(none)".to_owned()
                } else {
                    words.join(", ")
                },
            )?;
        }
        Ok(())
    })
}

fn explain_commit(
    out: &mut dyn Write,
    workspace: &Workspace,
    classifier: &Classifier,
    revision: &str,
) -> Result<()> {
    let (task, palette) = (&workspace.job.task, workspace.palette());
    let (project, commit) = workspace.job.commit_named(revision)?;
    let assigned = Verdicts::new(project, task)?.of(&commit, commit.change_key())?;
    writeln!(
        out,
        "{} {}\n",
        palette.dim(&commit.short_id()),
        inert(&commit.subject())
    )?;
    match &assigned {
        Some(assigned) => {
            writeln!(
                out,
                "Label        {}",
                palette.label(assigned.label, &task.labels[assigned.label])
            )?;
            writeln!(out, "Decided by   {}", inert(&decider(assigned)))?;
        }
        None if commit.is_merge() => writeln!(
            out,
            "Label        none: a merge is labelled only under --first-parent"
        )?,
        None => writeln!(out, "Label        none yet")?,
    }
    if !classifier.can_guess() {
        return paragraph(
            out,
            "No classifier has been trained for this task, so no words can be weighed.",
        );
    }
    let text = commit.text();
    let probabilities = classifier.predict_text(&text);
    let label = assigned
        .as_ref()
        .map_or(likeliest(&probabilities).0, |assigned| assigned.label);
    let then = assigned
        .and_then(|assigned| assigned.confidence())
        .map(|confidence| format!("{} when it was decided; ", probability(confidence)));
    let now = probability(probabilities[label].into());
    writeln!(
        out,
        "Probability  {}{now} for {}, by today's classifier",
        then.unwrap_or_default(),
        task.labels[label]
    )?;
    let weights = weigh_words(classifier, &text, label);
    let list = |weights: &mut dyn Iterator<Item = &Weight>| {
        let words: Vec<String> = weights
            .take(WORDS_PER_SIDE)
            .map(|weight| format!("{} ({:+.1})", weight.word, weight.push))
            .collect();
        if words.is_empty() {
            "no word".to_owned()
        } else {
            words.join(", ")
        }
    };
    writeln!(
        out,
        "For          {}",
        list(
            &mut weights
                .iter()
                .filter(|weight| weight.push >= SLIGHTEST_PUSH)
        )
    )?;
    Ok(writeln!(
        out,
        "Against      {}",
        list(
            &mut weights
                .iter()
                .rev()
                .filter(|weight| weight.push <= -SLIGHTEST_PUSH)
        )
    )?)
}

/// The classifier is never certain, so rounding must not say that it is.
fn probability(value: f64) -> String {
    percent(value.clamp(0.001, 0.999))
}

fn decider(assigned: &AssignedLabel) -> String {
    let model = assigned.run.model.as_deref().unwrap_or("an unnamed model");
    match (assigned.source, assigned.run.promise) {
        (Source::Person, _) => "a person".to_owned(),
        (Source::Rule, _) => "a rule of the task".to_owned(),
        (Source::Llm, _) => format!("the LLM ({model})"),
        (Source::Classifier, Some(promise)) => {
            format!(
                "the classifier, in a run audited for {} agreement with {model}",
                promise.agreement
            )
        }
        (Source::Classifier, None) => format!("the classifier, taught by {model} but not audited"),
        (Source::Guess, _) => "the classifier's unchecked guess".to_owned(),
    }
}
