//! `git label-commits status`

mod calibration;
mod settings;

use std::io::Write;

use anyhow::Result;
use clap::Args;

use crate::classifier::calibration::Calibration;
use crate::cli::options::scope::ClassifierFlag;
use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::layout::{column, paragraph, widest};
use crate::cli::output::{summary, terminal};
use crate::index::LabelIndex;
use crate::job::{Counts, Job, Project, Summary};
use crate::store::Source;
use crate::task::Task;
use crate::text::{counted, inert, number};
use settings::Flag;

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    classifier: ClassifierFlag,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Status) -> Result<()> {
    let task_flag = arguments.selection.scope.task.clone();
    let flags = [
        Flag {
            setting: "task",
            value: task_flag.as_deref(),
        },
        Flag {
            setting: "classifier",
            value: arguments.classifier.classifier.as_deref(),
        },
    ];
    let workspace = arguments.selection.open()?;
    let calibration = Calibration::of(&workspace.classifier(&arguments.classifier)?.classifier);
    let counts = Counts::of_job(&workspace.job)?;
    let task = &workspace.job.task;
    let palette = workspace.palette();
    terminal::to_stdout(|out| {
        for (project, counts) in workspace.job.projects.iter().zip(&counts) {
            let heading = format!("{}: task {}", project.repository.name, task.name);
            writeln!(out, "{}", palette.bold(&inert(&heading)))?;
            print_counts(out, counts, &workspace.job)?;
            print_runs(out, project, task)?;
            print_store(out, project, task)?;
            writeln!(out)?;
        }
        writeln!(out, "{}", palette.bold("Settings"))?;
        settings::print(out, &workspace.settings, &flags)?;
        writeln!(out, "\n{}", palette.bold("Calibration"))?;
        calibration::print(out, calibration)
    })
}

fn print_counts(out: &mut dyn Write, counts: &Counts, job: &Job) -> Result<()> {
    let task = &job.task;
    if !counts.has_labels() {
        let command = job.labelling_command();
        return paragraph(out, &format!("No labels yet; `{command}` makes them."));
    }
    let width = widest(&task.labels);
    let strongest_first = Source::ALL.into_iter().rev();
    write!(out, "{:width$}", "")?;
    for source in strongest_first.clone() {
        write!(out, " {:>10}", source.name())?;
    }
    for (label, name) in LabelIndex::enumerate(&task.labels) {
        write!(out, "\n{}", column(name, width))?;
        for source in strongest_first.clone() {
            write!(out, " {:>10}", number(counts.get(label, source)))?;
        }
    }
    writeln!(out, "\n")?;
    if counts.unlabelled > 0 {
        paragraph(
            out,
            &format!("With no label: {}.", counted(counts.unlabelled, "commit")),
        )?;
    }
    Ok(())
}

fn print_runs(out: &mut dyn Write, project: &Project, task: &Task) -> Result<()> {
    let store = project.store()?;
    if let Some(record) = store.last_run(task)? {
        let last: Summary = serde_json::from_str(&record)?;
        let labelled = counted(last.labelled, "commit");
        let mut sentences = vec![format!("The last run with an LLM labelled {labelled}.")];
        sentences.extend(summary::asking(&last, task));
        if last.promise.is_none() {
            sentences.push("It made no promise.".to_owned());
        }
        paragraph(out, &sentences.join(" "))?;
    }
    let models: Vec<String> = store
        .models(task)?
        .into_iter()
        .map(|model| model.name)
        .collect();
    if !models.is_empty() {
        paragraph(
            out,
            &format!("Models, the current one first: {}.", models.join(", ")),
        )?;
    }
    let spending = store.spending()?;
    for (model, usage) in &spending {
        paragraph(
            out,
            &format!("Spent so far on {model}: {}.", summary::spending(*usage)),
        )?;
    }
    if !spending.is_empty() {
        paragraph(
            out,
            "That is what this clone spent, on all tasks. Imported answers were paid for elsewhere.",
        )?;
    }
    Ok(())
}

fn print_store(out: &mut dyn Write, project: &Project, task: &Task) -> Result<()> {
    let store = project.store()?;
    let mut others = store.other_tasks(task)?;
    for name in others.iter_mut().filter(|name| **name == task.name) {
        name.push_str(" (another definition)");
    }
    if !others.is_empty() {
        paragraph(out, &format!("Other tasks here: {}.", others.join(", ")))?;
    }
    if project.repository.is_shallow() {
        paragraph(out, "This is a shallow clone, so its history is cut.")?;
    }
    let size = indicatif::BinaryBytes(store.size());
    Ok(writeln!(
        out,
        "Store: {} ({size})",
        inert(&store.path.to_string_lossy())
    )?)
}
