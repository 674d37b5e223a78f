//! `git label-commits explain`

mod reasons;

use std::io::Write;

use anyhow::{Result, ensure};
use clap::Args;

use crate::changes::{Changes, Target};
use crate::classifier::{Classifier, likeliest};
use crate::cli::options::scope::ClassifierFlag;
use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::layout::paragraph;
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::history::{Commit, Selection};
use crate::index::LabelIndex;
use crate::job::Labeller;
use crate::progress::Silent;
use crate::report::words::Subjects;
use crate::store::{AssignedLabel, Source};
use crate::text::{inert, percent};

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    classifier: ClassifierFlag,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Explain) -> Result<()> {
    let workspace = arguments.selection.open()?;
    let loaded = workspace.classifier(&arguments.classifier)?;
    match single_revision(&workspace.job.selection) {
        Some(revision) => explain_commit(&workspace, &loaded.classifier, revision),
        None => {
            loaded.ensure_trained(&workspace.job.task)?;
            explain_selection(&workspace, &loaded.classifier)
        }
    }
}

/// The revision, if it stands alone and names one commit. With a filter it selects a history, as it
/// does for the other commands.
fn single_revision(selection: &Selection) -> Option<&str> {
    let [revision] = &selection.revisions[..] else {
        return None;
    };
    let is_search = revision.starts_with(":/");
    let is_range = revision.contains("..") || revision.starts_with('^');
    let is_alone =
        !selection.has_filters() && !selection.all && selection.piped_revisions.is_none();
    (is_alone && (is_search || !is_range)).then_some(revision)
}

fn explain_selection(workspace: &Workspace, classifier: &Classifier) -> Result<()> {
    let mut subjects = Subjects::new();
    let coverages = workspace.job.each(|selected| {
        if selected.counts {
            subjects.offer(&selected);
        }
        Ok(())
    })?;
    let has_commits = coverages.iter().any(|coverage| coverage.selected > 0);
    ensure!(has_commits, "no commits are selected");
    let words_by_label = subjects.telling_words(classifier, &[]);

    terminal::to_stdout(|out| {
        paragraph(
            out,
            "The words of these commits' subjects that push the classifier most towards each label:",
        )?;
        for (label, weights) in LabelIndex::enumerate(&words_by_label) {
            writeln!(out, "\n{}", coloured_label(workspace, label))?;
            let words: Vec<&str> = weights.iter().map(|weight| weight.word.as_str()).collect();
            if words.is_empty() {
                paragraph(out, "(none)")?;
            } else {
                paragraph(out, &words.join(", "))?;
            }
        }
        Ok(())
    })
}

fn coloured_label(workspace: &Workspace, label: LabelIndex) -> String {
    let name = &workspace.job.task.labels[label];
    workspace.palette().label(label, name).to_string()
}

/// A commit, with all that is known of it.
struct Explained {
    commit: Commit,
    changes: Option<Changes>,
    assigned: Option<AssignedLabel>,
}

fn explain_commit(workspace: &Workspace, classifier: &Classifier, revision: &str) -> Result<()> {
    let job = &workspace.job;
    let (project, commit) = job.commit_named(revision)?;
    let reader = project.change_reader(&Silent);
    let explained = Explained {
        changes: reader.summaries(&[Target::of(&commit)])?.pop().flatten(),
        assigned: Labeller::with_choice(project, &job.task, &job.model_choice)?
            .label_of(&commit)?,
        commit,
    };
    terminal::to_stdout(|out| {
        write_label(out, workspace, &explained)?;
        if classifier.can_guess() {
            write_reasons(out, workspace, classifier, &explained)
        } else {
            paragraph(
                out,
                "No classifier has been trained for this task, so no words can be weighed.",
            )
        }
    })
}

fn write_row(out: &mut dyn Write, heading: &str, text: &str) -> Result<()> {
    Ok(writeln!(out, "{heading:<13}{text}")?)
}

fn write_label(out: &mut dyn Write, workspace: &Workspace, explained: &Explained) -> Result<()> {
    let commit = &explained.commit;
    let id = workspace.palette().dim(&commit.short_id()).to_string();
    writeln!(out, "{id} {}\n", inert(&commit.subject()))?;
    match &explained.assigned {
        Some(assigned) => {
            write_row(out, "Label", &coloured_label(workspace, assigned.label))?;
            write_row(out, "Decided by", &inert(&decider(assigned)))
        }
        None if commit.is_merge() => write_row(
            out,
            "Label",
            "none: a merge is labelled only under --first-parent",
        ),
        None => write_row(out, "Label", "none yet"),
    }
}

fn write_reasons(
    out: &mut dyn Write,
    workspace: &Workspace,
    classifier: &Classifier,
    explained: &Explained,
) -> Result<()> {
    let text = explained.commit.text();
    let changes = explained.changes.as_ref();
    let assigned = explained.assigned.as_ref();
    let probabilities = classifier.predict(&classifier.observe(&text, changes));
    let (likeliest_label, _) = likeliest(&probabilities);
    let label = assigned.map_or(likeliest_label, |assigned| assigned.label);

    let then = match assigned.and_then(AssignedLabel::confidence) {
        Some(confidence) => format!("{} when it was decided; ", probability(confidence)),
        None => String::new(),
    };
    let now = probability(probabilities[label].into());
    let name = &workspace.job.task.labels[label];
    write_row(
        out,
        "Probability",
        &format!("{then}{now} for {name}, by today's classifier"),
    )?;

    let words = reasons::of_words(classifier, &text, changes, label);
    let facts = reasons::of_changes(classifier, &text, changes, label);
    write_side(out, "For", &words.in_favour, &facts.in_favour)?;
    write_side(out, "Against", &words.against, &facts.against)?;
    if changes.is_none() {
        write_row(
            out,
            "Changes",
            "not in this clone, so only the message was read",
        )?;
    }
    Ok(())
}

/// The words on one line, and a line for each fact below them.
fn write_side(
    out: &mut dyn Write,
    heading: &str,
    words: &[String],
    facts: &[String],
) -> Result<()> {
    if words.is_empty() {
        write_row(out, heading, "no word")?;
    } else {
        write_row(out, heading, &words.join(", "))?;
    }
    for fact in facts {
        write_row(out, "", fact)?;
    }
    Ok(())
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
