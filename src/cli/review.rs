//! `git label-commits review`

use std::io::{IsTerminal, Write};

use anyhow::{Result, ensure};
use clap::Args;
use console::{Key, Term};
use git2::Oid;

use super::selection_flags::SelectionFlags;
use super::terminal::{self, clipped, paragraph};
use super::workspace::Workspace;
use crate::draw::{Draws, Lowest};
use crate::history::Commit;
use crate::job::{Job, Verdicts};
use crate::report::shares::rate_interval;
use crate::store::{Corrected, Source, Verdict};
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

struct Card {
    project: usize,
    commit: Commit,
    /// What the LLM or the classifier said.
    verdict: Verdict,
    answer: Option<Corrected>,
}

pub fn run(arguments: Review) -> Result<()> {
    let mut workspace = arguments.selection.open()?;
    ensure!(
        std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
        "review needs a terminal; in a script, use `set` or `import --corrections`"
    );
    workspace.make_writable()?;
    let mut cards = deal(&workspace.job, arguments.count, arguments.uncertain)?;
    ensure!(!cards.is_empty(), "no selected commit has a label to review; run `git label-commits` first");
    let reached = go_through(&workspace, &mut cards)?;
    terminal::to_stdout(|out| print_result(out, &workspace.job, &cards[..reached], arguments.uncertain))
}

/// `count` commits to show, in order, among those that a person has already answered. The order
/// is that of the draws, so wherever the user stops, the commits before that are a fair sample.
fn deal(job: &Job, count: usize, uncertain: bool) -> Result<Vec<Card>> {
    let draws = Draws::new("review");
    let (mut open, mut answered) = (Lowest::<(u64, usize, Oid)>::new("review", count), Vec::new());
    job.each_labelled(None, |seen, verdict| {
        let draw = draws.bits(seen.commit.id.as_bytes());
        let rank = if uncertain {
            verdict.confidence().map(|confidence| ((confidence * 1e4) as u64) << 48 | draw >> 16)
        } else {
            Some(draw)
        };
        match (rank.filter(|_| job.include_bots || !seen.author.is_bot), verdict.source) {
            (None, _) | (_, Source::Rule) => {}
            (Some(rank), Source::Person) => answered.push((rank, seen.project, seen.commit.id)),
            (Some(rank), _) => open.offer_at(rank, || (rank, seen.project, seen.commit.id)),
        }
        Ok(())
    })?;
    let mut dealt = open.into_items();
    let last = dealt.last().filter(|_| dealt.len() == count).map_or(u64::MAX, |last| last.0);
    dealt.extend(answered.into_iter().filter(|earlier| earlier.0 < last));
    dealt.sort_unstable();
    let mut verdicts: Vec<Verdicts> =
        job.projects.iter().map(|project| Verdicts::new(project, &job.task)).collect::<Result<_>>()?;
    let mut cards = Vec::new();
    for (_, project, id) in dealt {
        let commit = job.projects[project].repository.read_whole(id)?;
        let answer = verdicts[project].correction(&commit, commit.change_key())?;
        let verdict = verdicts[project].uncorrected(&commit, commit.change_key())?;
        cards.extend(verdict.map(|verdict| Card { project, commit, verdict, answer }));
    }
    Ok(cards)
}

/// Returns how many of the cards come before the one where the user stopped.
fn go_through(workspace: &Workspace, cards: &mut [Card]) -> Result<usize> {
    let (job, term) = (&workspace.job, Term::stdout());
    let open: Vec<usize> = (0..cards.len()).filter(|&place| cards[place].answer.is_none()).collect();
    let mut turn = 0;
    while let Some(&place) = open.get(turn) {
        let card = &mut cards[place];
        let project = &job.projects[card.project];
        if let Some(undone) = card.answer.take() {
            project.take_back(&job.task, undone)?;
        }
        terminal::to_stdout(|out| show(out, workspace, card, &format!("[{}/{}]", turn + 1, open.len())))?;
        turn = loop {
            let key = match term.read_key_raw()? {
                Key::Char(key) => key.to_ascii_lowercase(),
                Key::CtrlC | Key::Escape => 'q',
                _ => continue,
            };
            match (key, LABEL_KEYS[..job.task.labels.len()].find(key)) {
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
                _ => {}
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
    let choice =
        |(label, (key, name)): (usize, (char, &String))| format!("[{key}] {}", palette.label(label, name));
    let choices: Vec<String> =
        LABEL_KEYS.chars().zip(&workspace.job.task.labels).enumerate().map(choice).collect();
    Ok(writeln!(
        out,
        "\n{}\n{}",
        choices.join("  "),
        palette.dim("[s] skip  [u] undo  [d] diffstat  [q] quit")
    )?)
}

fn print_result(out: &mut dyn Write, job: &Job, cards: &[Card], uncertain: bool) -> Result<()> {
    let answered: Vec<(&Card, usize)> =
        cards.iter().filter_map(|card| Some((card, card.answer?.label))).collect();
    writeln!(out, "\nYou have labelled {} of this list.", counted(answered.len(), "commit"))?;
    for (decider, is_classifier) in [("the LLM", false), ("the classifier", true)] {
        let theirs: Vec<_> = answered
            .iter()
            .filter(|(card, _)| card.verdict.source.is_classifier() == is_classifier)
            .collect();
        let (agreed, total) =
            (theirs.iter().filter(|(card, label)| card.verdict.label == *label).count(), theirs.len());
        if total > 0 && !uncertain {
            let (rate, interval) =
                (percent(agreed as f64 / total as f64), percent_range(rate_interval(agreed, total)));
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
    for (number, (card, label)) in
        answered.iter().filter(|(card, label)| card.verdict.label != *label).enumerate()
    {
        let (labels, Card { commit, verdict, .. }) = (&job.task.labels, card);
        writeln!(
            out,
            "{}{} {}",
            if number == 0 { "\nDisagreements:\n" } else { "" },
            commit.short_id(),
            clipped(&commit.subject(), terminal::width() - 11)
        )?;
        writeln!(
            out,
            "           you: {}; {}: {}",
            labels[*label],
            verdict.source.name(),
            labels[verdict.label]
        )?;
    }
    Ok(())
}
