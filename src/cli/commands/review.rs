//! `git label-commits review`

use std::io::{IsTerminal, Write};

use anyhow::{Result, ensure};
use clap::Args;
use console::{Key, Term};

use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::layout::{clipped, paragraph};
use crate::cli::output::{layout, terminal};
use crate::cli::workspace::Workspace;
use crate::evaluation::Agreement;
use crate::index::LabelIndex;
use crate::job::reviewing::{ReviewItem, ReviewOrder, choose};
use crate::job::{Job, Project};
use crate::text::{counted, inert, inert_lines};

/// One for each label. The letters of the other actions are left out.
const LABEL_KEYS: &str = "1234567890abcefghijklmnoprtvwxyz";
const CTRL_D: char = '\x04';
const MOST_LINES: usize = 20;
/// The width of a short id and the space after it.
const INDENT: usize = 11;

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

/// What the user does with a commit.
enum Action {
    Answer(LabelIndex),
    Skip,
    Undo,
    Quit,
}

pub fn run(arguments: Review) -> Result<()> {
    let mut workspace = arguments.selection.open()?;
    ensure!(
        std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
        "review needs a terminal; in a script, use `evaluate`, `set` or `import --corrections`"
    );
    workspace.make_writable()?;
    let order = if arguments.uncertain {
        ReviewOrder::MostDoubtful
    } else {
        ReviewOrder::Random
    };
    let mut items = choose(&workspace.job, arguments.count, order)?;
    ensure!(
        !items.is_empty(),
        "no selected commit has a label to review; run `{}` first",
        workspace.job.labelling_command()
    );
    let reached = ask_about_each(&workspace, &mut items)?;
    terminal::to_stdout(|out| write_result(out, &workspace.job, &items[..reached], order))
}

/// Returns how many of the items come before the one where the user stopped.
fn ask_about_each(workspace: &Workspace, items: &mut [ReviewItem]) -> Result<usize> {
    let task = &workspace.job.task;
    let mut unanswered: Vec<usize> = (0..items.len()).collect();
    unanswered.retain(|&place| items[place].answer.is_none());
    let mut turn = 0;
    while let Some(&place) = unanswered.get(turn) {
        let item = &mut items[place];
        let project = &workspace.job.projects[item.project];
        // Only an undo comes back to an item that has an answer.
        if item.answer.take().is_some() {
            project.set_correction(task, &item.commit, None)?;
        }
        let position = format!("[{}/{}]", turn + 1, unanswered.len());
        terminal::to_stdout(|out| write_item(out, workspace, item, &position))?;
        match read_action(project, item, task.labels.len(), turn > 0)? {
            Action::Answer(label) => {
                project.set_correction(task, &item.commit, Some(label))?;
                item.answer = Some(label);
                terminal::say(&format!("Saved: {}", task.labels[label]))?;
                turn += 1;
            }
            Action::Skip => turn += 1,
            Action::Undo => turn -= 1,
            Action::Quit => return Ok(place),
        }
    }
    Ok(items.len())
}

/// Reads keys until one of them ends the turn. Meanwhile it shows the diffstat on request.
fn read_action(
    project: &Project,
    item: &ReviewItem,
    label_count: usize,
    can_undo: bool,
) -> Result<Action> {
    loop {
        let key = match Term::stdout().read_key_raw()? {
            Key::Char(key) => key.to_ascii_lowercase(),
            Key::CtrlC | Key::Escape => return Ok(Action::Quit),
            _ => continue,
        };
        if let Some(position) = LABEL_KEYS[..label_count].find(key) {
            return Ok(Action::Answer(LabelIndex::new(position)));
        }
        match key {
            's' => return Ok(Action::Skip),
            'u' if can_undo => return Ok(Action::Undo),
            'q' | CTRL_D => return Ok(Action::Quit),
            'd' => match project.repository.diffstat(&item.commit) {
                Ok(diffstat) => terminal::say(&diffstat)?,
                Err(error) => terminal::say(&format!("No diffstat: {error}"))?,
            },
            _ => terminal::say("Press one of the keys in brackets.")?,
        }
    }
}

fn write_item(
    out: &mut dyn Write,
    workspace: &Workspace,
    item: &ReviewItem,
    position: &str,
) -> Result<()> {
    let palette = workspace.palette();
    let commit = &item.commit;
    let heading = format!(
        "{position} {} {} {}",
        workspace.job.name_of(item.project),
        commit.short_id(),
        commit.date.day()
    );
    writeln!(out, "\n{}\n", palette.bold(&inert_lines(&heading)))?;
    for line in inert_lines(&commit.text()).lines().take(MOST_LINES) {
        writeln!(out, "    {line}")?;
    }
    let labels = LabelIndex::enumerate(&workspace.job.task.labels);
    let mut choices = Vec::new();
    for (key, (label, name)) in LABEL_KEYS.chars().zip(labels) {
        choices.push(format!("[{key}] {}", palette.label(label, &inert(name))));
    }
    writeln!(out, "\n{}", choices.join("  "))?;
    let other_keys = "[s] skip  [u] undo  [d] diffstat  [q] quit";
    writeln!(out, "{}", palette.dim(other_keys))?;
    Ok(())
}

fn write_result(
    out: &mut dyn Write,
    job: &Job,
    items: &[ReviewItem],
    order: ReviewOrder,
) -> Result<()> {
    let mut with_llm = Agreement::default();
    let mut with_classifier = Agreement::default();
    for item in items {
        let Some(answer) = item.answer else {
            continue;
        };
        let agrees = answer == item.assigned.label;
        if item.assigned.source.is_classifier() {
            with_classifier.add(agrees);
        } else {
            with_llm.add(agrees);
        }
    }
    let answered = counted(with_llm.total + with_classifier.total, "commit");
    writeln!(out, "\nYou have labelled {answered} of this list.")?;
    if order == ReviewOrder::MostDoubtful {
        paragraph(
            out,
            "These were the most doubtful commits, so they say nothing about how often the labels are right.",
        )?;
    } else {
        write_agreement(out, "the LLM", with_llm)?;
        write_agreement(out, "the classifier", with_classifier)?;
    }
    if with_llm.disagreed() + with_classifier.disagreed() > 0 {
        write_disagreements(out, &job.task.labels, items)?;
    }
    Ok(())
}

fn write_agreement(out: &mut dyn Write, labeller: &str, agreement: Agreement) -> Result<()> {
    let Agreement { agreed, total } = agreement;
    if total > 0 {
        writeln!(
            out,
            "You agreed with {labeller} on {agreed} of {total}: {agreement}."
        )?;
    }
    Ok(())
}

fn write_disagreements(out: &mut dyn Write, labels: &[String], items: &[ReviewItem]) -> Result<()> {
    writeln!(out, "\nDisagreements:")?;
    for item in items {
        let assigned = &item.assigned;
        let Some(answer) = item.answer.filter(|&answer| answer != assigned.label) else {
            continue;
        };
        let subject = clipped(&item.commit.subject(), layout::width() - INDENT);
        writeln!(out, "{} {subject}", item.commit.short_id())?;
        let both = format!(
            "you: {}; {}: {}",
            labels[answer],
            assigned.source.name(),
            labels[assigned.label]
        );
        writeln!(out, "{:INDENT$}{}", "", inert(&both))?;
    }
    Ok(())
}
