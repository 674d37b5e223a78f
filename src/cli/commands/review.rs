//! `git label-commits review`

use std::io::{IsTerminal, Write};

use anyhow::{Result, ensure};
use clap::Args;
use console::{Key, Term};

use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::layout::{clipped, paragraph};
use crate::cli::output::{layout, terminal};
use crate::cli::workspace::Workspace;
use crate::index::LabelIndex;
use crate::job::Job;
use crate::job::reviewing::{Card, deal};
use crate::shares::rate_interval;

use crate::text::{counted, inert_lines, percent, percent_range};

/// One for each label. The letters of the other actions are left out.
const LABEL_KEYS: &str = "1234567890abcefghijklmnoprtvwxyz";
const MOST_LINES: usize = 20;

#[derive(Args)]
pub struct Review {
    /// How many commits to show
    #[arg(long, value_name = "N", default_value_t = 30)]
    count: usize,
    /// Show the classifier's most doubtful commits, in place of a fair sample
    #[arg(long)]
    uncertain: bool,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Review) -> Result<()> {
    let mut workspace = arguments.selection.open()?;
    ensure!(
        std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
        "review needs a terminal; in a script, use `set` or `import --corrections`"
    );
    workspace.make_writable()?;
    let mut cards = deal(&workspace.job, arguments.count, arguments.uncertain)?;
    ensure!(
        !cards.is_empty(),
        "no selected commit has a label to review; run `git label-commits` first"
    );
    let reached = go_through(&workspace, &mut cards)?;
    terminal::to_stdout(|out| {
        print_result(out, &workspace.job, &cards[..reached], arguments.uncertain)
    })
}

/// Returns how many of the cards come before the one where the user stopped.
fn go_through(workspace: &Workspace, cards: &mut [Card]) -> Result<usize> {
    let (job, term) = (&workspace.job, Term::stdout());
    let open: Vec<usize> = (0..cards.len())
        .filter(|&place| cards[place].answer.is_none())
        .collect();
    let mut turn = 0;
    while let Some(&place) = open.get(turn) {
        let card = &mut cards[place];
        let project = &job.projects[card.project];
        if let Some(undone) = card.answer.take() {
            project.take_back(&job.task, undone)?;
        }
        terminal::to_stdout(|out| {
            show(
                out,
                workspace,
                card,
                &format!("[{}/{}]", turn + 1, open.len()),
            )
        })?;
        turn = loop {
            let key = match term.read_key_raw()? {
                Key::Char(key) => key.to_ascii_lowercase(),
                Key::CtrlC | Key::Escape => 'q',
                _ => continue,
            };
            match (
                key,
                LABEL_KEYS[..job.task.labels.len()]
                    .find(key)
                    .map(LabelIndex::new),
            ) {
                (_, Some(label)) => {
                    card.answer = Some(project.correct(&job.task, &card.commit, label)?);
                    terminal::say(&format!("Saved: {}", job.task.labels[label]))?;
                    break turn + 1;
                }
                ('s', _) => break turn + 1,
                ('u', _) if turn > 0 => break turn - 1,
                ('d', _) => terminal::say(
                    &project
                        .repository
                        .diffstat(&card.commit)
                        .unwrap_or_else(|error| format!("No diffstat: {error}")),
                )?,
                ('q' | '\x04', _) => return Ok(place),
                _ => terminal::say("Press one of the keys in brackets.")?,
            }
        };
    }
    Ok(cards.len())
}

fn show(out: &mut dyn Write, workspace: &Workspace, card: &Card, position: &str) -> Result<()> {
    let (palette, commit) = (workspace.palette(), &card.commit);
    let heading = format!(
        "{position} {} {} {}",
        workspace.job.name_of(card.project),
        commit.short_id(),
        commit.date.day()
    );
    writeln!(out, "\n{}\n", palette.bold(&inert_lines(&heading)))?;
    for line in inert_lines(&commit.text()).lines().take(MOST_LINES) {
        writeln!(out, "    {line}")?;
    }
    let choice = |(label, (key, name)): (usize, (char, &String))| {
        format!("[{key}] {}", palette.label(LabelIndex::new(label), name))
    };
    let choices: Vec<String> = LABEL_KEYS
        .chars()
        .zip(&workspace.job.task.labels)
        .enumerate()
        .map(choice)
        .collect();
    Ok(writeln!(
        out,
        "\n{}\n{}",
        choices.join("  "),
        palette.dim("[s] skip  [u] undo  [d] diffstat  [q] quit")
    )?)
}

fn print_result(out: &mut dyn Write, job: &Job, cards: &[Card], uncertain: bool) -> Result<()> {
    let answered: Vec<(&Card, LabelIndex)> = cards
        .iter()
        .filter_map(|card| Some((card, card.answer?.label)))
        .collect();
    writeln!(
        out,
        "\nYou have labelled {} of this list.",
        counted(answered.len(), "commit")
    )?;
    for (decider, is_classifier) in [("the LLM", false), ("the classifier", true)] {
        let theirs: Vec<_> = answered
            .iter()
            .filter(|(card, _)| card.assigned.source.is_classifier() == is_classifier)
            .collect();
        let (agreed, total) = (
            theirs
                .iter()
                .filter(|(card, label)| card.assigned.label == *label)
                .count(),
            theirs.len(),
        );
        if total > 0 && !uncertain {
            let (rate, interval) = (
                percent(agreed as f64 / total as f64),
                percent_range(rate_interval(agreed, total)),
            );
            writeln!(
                out,
                "You agreed with {decider} on {agreed} of {total}: {rate} (95% interval {interval})."
            )?;
        }
    }
    if uncertain {
        paragraph(
            out,
            "These were the most doubtful commits, so they say nothing about how often the labels are right.",
        )?;
    }
    for (number, (card, label)) in answered
        .iter()
        .filter(|(card, label)| card.assigned.label != *label)
        .enumerate()
    {
        let (
            labels,
            Card {
                commit, assigned, ..
            },
        ) = (&job.task.labels, card);
        writeln!(
            out,
            "{}{} {}",
            if number == 0 {
                "\nDisagreements:\n"
            } else {
                ""
            },
            commit.short_id(),
            clipped(&commit.subject(), layout::width() - 11)
        )?;
        writeln!(
            out,
            "           you: {}; {}: {}",
            labels[*label],
            assigned.source.name(),
            labels[assigned.label]
        )?;
    }
    Ok(())
}
