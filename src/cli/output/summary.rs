//! A run's summary, in words.

use std::io::Write;

use anyhow::Result;

use crate::cli::commands::log::Lines;
use crate::cli::output::layout::paragraph;
use crate::cli::output::{chart, layout};
use crate::cli::workspace::Workspace;
use crate::job::Summary;
use crate::report::table::bots_note;
use crate::store::Source;
use crate::text::{counted, inert, number, percent};
use crate::usage::Usage;

const SUGGESTED_MODEL: &str = "openai/gpt-6-luna";

pub fn print(out: &mut dyn Write, summary: &Summary, workspace: &Workspace) -> Result<()> {
    if summary.commits == 0 {
        return paragraph(out, "No commits are selected.");
    }
    let (palette, lines) = (
        workspace.palette(),
        Lines::new(workspace, Some(layout::width())),
    );
    for commit in &summary.newest {
        if let Some((label, source)) = commit.label {
            lines.write(out, &commit.short_id, label, source, &commit.subject)?;
        }
    }
    if !summary.newest.is_empty() {
        writeln!(out)?;
    }
    if !summary.overall.is_empty() {
        chart::write_shares(out, &summary.overall, palette)?;
        writeln!(out)?;
    }
    if !summary.repositories.is_empty() {
        chart::write_rows(out, &summary.repositories, palette)?;
        writeln!(out)?;
    }
    let sentences = [Some(sources(summary)), questions(summary), promise(summary)]
        .into_iter()
        .flatten();
    sentences
        .chain(shortfalls(summary))
        .chain(caveats(summary))
        .try_for_each(|sentence| paragraph(out, &sentence))?;
    if summary.model.is_none() && summary.sources.contains_key(&Source::Guess) {
        writeln!(out, "  {}", inert(&how_to_use_an_llm()))?;
    }
    Ok(())
}

/// The user's own command, so that following the hint asks about no more than they selected.
fn how_to_use_an_llm() -> String {
    let typed: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let (flags, paths) = typed.split_at(
        typed
            .iter()
            .position(|word| word == "--")
            .unwrap_or(typed.len()),
    );
    // These could hold a secret, or send one server's key to another.
    if flags.iter().any(|word| {
        ["--model", "--command", "--base-url", "--api", "--header"]
            .iter()
            .any(|flag| word.starts_with(flag))
    }) {
        return "add --model or --command, and no --offline".to_owned();
    }
    let flags = flags
        .iter()
        .filter(|&word| word != "--offline")
        .map(String::as_str);
    let words = ["git", "label-commits"]
        .into_iter()
        .chain(flags)
        .chain(["--model", SUGGESTED_MODEL]);
    shell_words::join(words.chain(paths.iter().map(String::as_str)))
}

fn sources(summary: &Summary) -> String {
    let deciders = [
        "guessed",
        "by the classifier",
        "by the LLM",
        "by rules",
        "by people",
    ];
    let parts: Vec<String> = summary
        .sources
        .iter()
        .rev()
        .map(|(&source, &count)| format!("{} {}", number(count), deciders[source as usize]))
        .collect();
    let kept = match (summary.kept, summary.labelled + summary.unsettled) {
        (0, _) => String::new(),
        (_, 0) => " All were reclaimed from earlier runs.".to_owned(),
        (kept, _) => format!(" Reclaimed {} from earlier runs.", counted(kept, "label")),
    };
    format!(
        "{}: {}.{kept}",
        counted(summary.commits, "commit"),
        if parts.is_empty() {
            "none labelled".to_owned()
        } else {
            parts.join(", ")
        }
    )
}

/// As in `3 requests, 1,200 tokens, $0.0042`.
pub fn spending(usage: Usage) -> String {
    let tokens = (usage.tokens() > 0).then(|| counted(usage.tokens(), "token"));
    let cost = usage
        .cost
        .map(|cost| format!("${cost:.places$}", places = if cost < 1.0 { 4 } else { 2 }));
    [Some(counted(usage.requests, "request")), tokens, cost]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn questions(summary: &Summary) -> Option<String> {
    let model = summary.model.as_ref()?;
    let reclaimed = if summary.reclaimed > 0 {
        format!(
            " Reclaimed {}.",
            counted(summary.reclaimed, "stored answer")
        )
    } else {
        String::new()
    };
    if summary.asked == 0 {
        return Some(format!("Asked {model} nothing.{reclaimed}"));
    }
    let share = percent(summary.asked as f64 / summary.open as f64);
    Some(format!(
        "Asked {model} about {} ({share} of the open commits): {}.{reclaimed}",
        counted(summary.asked, "message"),
        spending(summary.usage)
    ))
}

pub fn promise(summary: &Summary) -> Option<String> {
    let (promise, settled) = (summary.promise?, summary.open - summary.unsettled);
    // Only a run that began with no budget for mistakes asks about everything.
    if promise.agreement.remainder_of(summary.open) == 0 {
        return Some("Every commit that this run settled has the LLM's own label.".to_owned());
    }
    let scope = if summary.repositories.is_empty() {
        ""
    } else {
        " The promise covers the job as a whole, not each repository."
    };
    Some(format!(
        "With {} confidence, at least {} of the {} that this run settled have the label that the LLM would give.{scope}",
        promise.confidence,
        promise.agreement,
        counted(settled, "commit")
    ))
}

pub fn shortfalls(summary: &Summary) -> Vec<String> {
    let mut sentences = Vec::new();
    if summary.unanswered > 0 {
        let named: Vec<&str> = summary
            .unanswered_commits
            .iter()
            .map(|id| &id[..10])
            .collect();
        let more = if summary.unanswered > named.len() {
            " and more"
        } else {
            ""
        };
        let cause = summary
            .problem
            .as_ref()
            .map(|problem| format!(" The last cause: {problem}"))
            .unwrap_or_default();
        sentences.push(format!(
            "Got no answer for {} ({}{more}).{cause}",
            counted(summary.unanswered, "commit"),
            named.join(" ")
        ));
    }
    if summary.unsettled > 0 {
        let cap = if summary.capped {
            "Reached --max-asks. "
        } else {
            ""
        };
        let promise = if summary.promise.is_none() {
            ", and nothing is promised"
        } else {
            ""
        };
        sentences.push(format!(
            "{cap}Left {} unsettled{promise}. Run this again to go on.",
            counted(summary.unsettled, "commit")
        ));
    }
    sentences
}

fn caveats(summary: &Summary) -> Vec<String> {
    let has_guesses = summary.sources.contains_key(&Source::Guess);
    let unaudited = !summary.overall.checked
        && !summary.overall.is_empty()
        && (summary.model.is_some() || !has_guesses);
    let caveats = [
        summary.shallow.then(|| "This is a shallow clone: its history is cut, and so are these figures. `git fetch --unshallow` gets the rest.".to_owned()),
        (summary.bots_left_out > 0).then(|| bots_note(summary.bots_left_out)),
        unaudited.then(|| "No audit stands behind these shares, so they are unchecked and have no interval.".to_owned()),
        (summary.model.is_none() && has_guesses).then(|| "Guesses are unchecked. To have an LLM check them, name one:".to_owned()),
    ];
    caveats.into_iter().flatten().collect()
}
