//! A run's summary, in words.

pub mod preview;

use std::io::Write;

use anyhow::Result;

use crate::cli::output::commit_list::Lines;
use crate::cli::output::layout::paragraph;
use crate::cli::output::{chart, layout};
use crate::cli::workspace::Workspace;
use crate::index::LabelIndex;
use crate::job::Summary;
use crate::report::{bots_note, copies_note, count_note, unchecked_ranges};
use crate::store::Source;
use crate::task::Task;
use crate::text::{counted, inert, number, percent};
use crate::usage::Usage;

const SUGGESTED_MODEL: &str = "openai/gpt-6-luna";
const SHORT_ID_LENGTH: usize = 10;
/// These could hold a secret, or send one server's key to another, so a hint never repeats them.
const UNREPEATABLE_FLAGS: [&str; 5] = ["--model", "--command", "--base-url", "--api", "--header"];

pub fn print(out: &mut dyn Write, summary: &Summary, workspace: &Workspace) -> Result<()> {
    if summary.commits == 0 {
        return paragraph(out, "No commits are selected.");
    }
    print_newest(out, summary, workspace)?;
    // What rules alone have picked out would chart as 100%.
    let has_shares = summary.model.is_some() || summary.unlabelled == 0;
    if has_shares && !summary.overall.is_empty() {
        chart::write_shares(out, &summary.overall, workspace.palette())?;
        writeln!(out)?;
    }
    if has_shares && !summary.repositories.is_empty() {
        chart::write_rows(out, &summary.repositories, workspace.palette())?;
        writeln!(out)?;
    }
    let mut sentences = vec![sources(summary)];
    sentences.extend(asking(summary, &workspace.job.task));
    sentences.extend(count_note(
        &workspace.job,
        &summary.overall,
        LabelIndex::new(0),
    ));
    sentences.extend(caveats(summary));
    for sentence in sentences {
        paragraph(out, &sentence)?;
    }
    if summary.model.is_none() && summary.sources.contains_key(&Source::Guess) {
        return print_hint(out, summary);
    }
    if !summary.overall.checked && !summary.overall.is_empty() {
        paragraph(out, unchecked_ranges(&summary.overall))?;
    }
    Ok(())
}

fn print_newest(out: &mut dyn Write, summary: &Summary, workspace: &Workspace) -> Result<()> {
    let lines = Lines::new(workspace, Some(layout::width()));
    let mut has_printed = false;
    for commit in &summary.newest {
        if let Some(assigned) = &commit.assigned {
            lines.write(
                out,
                &commit.short_id,
                assigned.label,
                assigned.source,
                &commit.subject,
            )?;
            has_printed = true;
        }
    }
    if has_printed {
        writeln!(out)?;
    }
    Ok(())
}

fn print_hint(out: &mut dyn Write, summary: &Summary) -> Result<()> {
    let mut sentence = "Guesses are unchecked".to_owned();
    if !summary.overall.checked && summary.overall.has_intervals() {
        sentence += ", and each range is as wide as they needed in nine of ten other repositories";
    }
    paragraph(out, &(sentence + ". To have an LLM check them, name one:"))?;
    Ok(writeln!(out, "  {}", inert(&how_to_use_an_llm()))?)
}

/// The user's own command, so that following the hint asks about no more than they selected.
fn how_to_use_an_llm() -> String {
    let arguments = std::env::args_os().skip(1);
    let typed: Vec<String> = arguments
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let paths_start = typed.iter().position(|word| word == "--");
    let (flags, paths) = typed.split_at(paths_start.unwrap_or(typed.len()));
    let is_unrepeatable =
        |word: &String| UNREPEATABLE_FLAGS.iter().any(|flag| word.starts_with(flag));
    if flags.iter().any(is_unrepeatable) {
        return "add --model or --command, and no --offline".to_owned();
    }
    let mut words = vec!["git", "label-commits"];
    words.extend(
        flags
            .iter()
            .map(String::as_str)
            .filter(|&word| word != "--offline"),
    );
    words.extend(["--model", SUGGESTED_MODEL]);
    words.extend(paths.iter().map(String::as_str));
    shell_words::join(words)
}

/// As in `2,225 commits: 400 by the LLM, 1,825 by the classifier.`
fn sources(summary: &Summary) -> String {
    let mut parts = Vec::new();
    for (source, &count) in summary.sources.iter().rev() {
        let decider = match source {
            Source::Guess => "guessed",
            Source::Classifier => "by the classifier",
            Source::Llm => "by the LLM",
            Source::Rule => "by rules",
            Source::Person => "by people",
        };
        parts.push(format!("{} {decider}", number(count)));
    }
    if summary.unlabelled > 0 {
        parts.push(format!("{} with no label", number(summary.unlabelled)));
    }
    let mut sentence = format!(
        "{}: {}.",
        counted(summary.commits, "commit"),
        parts.join(", ")
    );
    if summary.kept == summary.commits && summary.unsettled == 0 {
        sentence += " All were reclaimed from earlier runs.";
    } else if summary.kept > 0 {
        sentence += &format!(
            " Reclaimed {} from earlier runs.",
            counted(summary.kept, "label")
        );
    }
    sentence
}

/// As in `3 requests, 1,200 tokens, $0.0042`.
pub fn spending(usage: Usage) -> String {
    let mut parts = vec![counted(usage.requests, "request")];
    if usage.tokens() > 0 {
        parts.push(counted(usage.tokens(), "token"));
    }
    if let Some(cost) = usage.cost {
        let places = if cost < 1.0 { 4 } else { 2 };
        parts.push(format!("${cost:.places$}"));
    }
    parts.join(", ")
}

/// What a run with an LLM asked, what it promises, and what it left undone.
pub fn asking(summary: &Summary, task: &Task) -> Vec<String> {
    let sentences = [
        questions(summary),
        redactions(summary),
        promise(summary, task),
        unanswered(summary),
        unsettled(summary),
    ];
    sentences.into_iter().flatten().collect()
}

fn questions(summary: &Summary) -> Option<String> {
    let model = summary.model.as_ref()?;
    let mut sentence = format!("Asked {model} nothing.");
    if summary.asked > 0 {
        let asked = counted(summary.asked, "message");
        let share = percent(summary.asked as f64 / summary.open as f64);
        let spent = spending(summary.usage);
        sentence = format!("Asked {model} about {asked} ({share} of the open commits): {spent}.");
    }
    if summary.reclaimed > 0 {
        sentence += &format!(
            " Reclaimed {}.",
            counted(summary.reclaimed, "stored answer")
        );
    }
    Some(sentence)
}

fn redactions(summary: &Summary) -> Option<String> {
    let what = match summary.redacted {
        0 => return None,
        1 => "secret or e-mail address",
        _ => "secrets or e-mail addresses",
    };
    Some(format!(
        "Replaced {} {what} before sending.",
        number(summary.redacted)
    ))
}

fn promise(summary: &Summary, task: &Task) -> Option<String> {
    let promise = summary.promise?;
    // Only a run that began with no budget for mistakes asks about everything.
    if promise.agreement.remainder_of(summary.open) == 0 {
        return Some("Every commit that this run settled has the LLM's own label.".to_owned());
    }
    let mut sentence = promise.in_words(&task.labels, summary.open - summary.unsettled);
    if !summary.repositories.is_empty() {
        sentence += " The promise covers the job as a whole, not each repository.";
    }
    Some(sentence)
}

fn unanswered(summary: &Summary) -> Option<String> {
    if summary.unanswered == 0 {
        return None;
    }
    let ids = summary.unanswered_commits.iter();
    let mut named: Vec<&str> = ids.map(|id| &id[..SHORT_ID_LENGTH]).collect();
    if summary.unanswered > named.len() {
        named.push("and more");
    }
    let commits = counted(summary.unanswered, "commit");
    let mut sentence = format!("Got no answer for {commits} ({}).", named.join(" "));
    if let Some(problem) = &summary.problem {
        sentence += &format!(" The last cause: {problem}");
    }
    Some(sentence)
}

fn unsettled(summary: &Summary) -> Option<String> {
    if summary.unsettled == 0 {
        return None;
    }
    let mut sentence = String::new();
    if summary.capped {
        sentence += "Reached --max-asks. ";
    }
    sentence += &format!("Left {} unsettled", counted(summary.unsettled, "commit"));
    if summary.promise.is_none() {
        sentence += ", and nothing is promised";
    }
    Some(sentence + ". Run this again to go on.")
}

fn vague_messages(share: f64) -> String {
    format!(
        "The messages are often vague: {:.0}% have two words or fewer. From messages alone, an LLM \
         misses some of what such commits do; --send files shows it their main paths too.",
        100.0 * share
    )
}

fn caveats(summary: &Summary) -> Vec<String> {
    let mut sentences = Vec::new();
    sentences.extend(summary.vague.map(vague_messages));
    if summary.shallow {
        sentences.push(
            "This is a shallow clone: its history is cut, and so are these figures. \
             `git fetch --unshallow` gets the rest."
                .to_owned(),
        );
    }
    if summary.bots_left_out > 0 {
        sentences.push(bots_note(summary.bots_left_out));
    }
    if summary.copies_left_out > 0 {
        sentences.push(copies_note(summary.copies_left_out));
    }
    if summary.model.is_none() && summary.unlabelled > 0 {
        sentences.push(
            "No classifier can guess for this task yet, so some commits have no label and no \
             shares are shown. Say in the task which built-in kinds each label covers, or name an LLM with --model."
                .to_owned(),
        );
    }
    sentences
}
