//! `git label-commits status`

use std::io::Write;

use anyhow::Result;
use clap::Args;

use crate::classifier::calibration::Calibration;
use crate::cli::options::scope::{ClassifierFlag, Scope};
use crate::cli::options::settings::{self, Settings};
use crate::cli::output::layout::{column, paragraph, widest};
use crate::cli::output::{summary, terminal};
use crate::cli::workspace::Workspace;
use crate::job::{Project, Summary};
use crate::llm::{endpoint::shown_variable, without_credentials};
use crate::store::Source;
use crate::task::Task;
use crate::text::{counted, inert, number, percent};

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    classifier: ClassifierFlag,
    #[command(flatten)]
    scope: Scope,
    /// The rest of a glob after --repo
    #[arg(hide = true, requires = "repos")]
    globbed: Vec<std::path::PathBuf>,
}

pub fn run(mut arguments: Status) -> Result<()> {
    arguments.scope.take_globbed(&mut arguments.globbed, false);
    arguments.scope.repos.append(&mut arguments.globbed);
    let workspace = Workspace::open(&arguments.scope)?;
    let calibration = Calibration::of(&workspace.classifier(&arguments.classifier)?.classifier);
    let (task, palette) = (&workspace.job.task, workspace.palette());
    terminal::to_stdout(|out| {
        for project in &workspace.job.projects {
            writeln!(
                out,
                "{}",
                palette.bold(&inert(&format!(
                    "{}: task {}",
                    project.repository.name, task.name
                )))
            )?;
            print_counts(out, project, task)?;
            print_history(out, project, task)?;
            writeln!(out)?;
        }
        writeln!(out, "{}", palette.bold("Settings"))?;
        print_settings(
            out,
            &workspace.settings,
            &[
                ("task", &arguments.scope.task),
                ("classifier", &arguments.classifier.classifier),
            ],
        )?;
        writeln!(out, "\n{}", palette.bold("Calibration"))?;
        print_calibration(out, calibration)
    })
}

fn print_counts(out: &mut dyn Write, project: &Project, task: &Task) -> Result<()> {
    let (counts, width) = (project.store.counts(task)?, widest(&task.labels));
    if counts.iter().flatten().all(|&count| count == 0) {
        return paragraph(out, "No labels yet; `git label-commits` makes them.");
    }
    let cells = |cell: &dyn Fn(Source) -> String| {
        Source::ALL
            .into_iter()
            .rev()
            .map(|source| format!(" {:>10}", cell(source)))
            .collect::<String>()
    };
    writeln!(
        out,
        "{:width$}{}",
        "",
        cells(&|source| source.name().to_owned())
    )?;
    for (name, counts) in task.labels.iter().zip(counts) {
        writeln!(
            out,
            "{}{}",
            column(name, width),
            cells(&|source| number(counts[source as usize]))
        )?;
    }
    Ok(writeln!(out)?)
}

fn print_history(out: &mut dyn Write, project: &Project, task: &Task) -> Result<()> {
    let store = &project.store;
    if let Some(record) = store.last_run(task)? {
        let last: Summary = serde_json::from_str(&record)?;
        let promise = summary::promise(&last).unwrap_or_else(|| "It made no promise.".to_owned());
        let sentences = [format!(
            "The last run with an LLM labelled {}.",
            counted(last.labelled, "commit")
        )]
        .into_iter()
        .chain(summary::questions(&last));
        paragraph(
            out,
            &sentences
                .chain([promise])
                .chain(summary::shortfalls(&last))
                .collect::<Vec<_>>()
                .join(" "),
        )?;
    }
    for (model, usage) in store.spending()? {
        paragraph(
            out,
            &format!("Spent so far on {model}: {}.", summary::spending(usage)),
        )?;
    }
    let others = store
        .tasks()?
        .into_iter()
        .filter(|(name, definition)| (name, definition) != (&task.name, &task.digest));
    let mut others: Vec<String> = others
        .map(|(name, _)| {
            if name == task.name {
                format!("{name} (another definition)")
            } else {
                name
            }
        })
        .collect();
    others.dedup();
    if !others.is_empty() {
        paragraph(out, &format!("Other tasks here: {}.", others.join(", ")))?;
    }
    if project.repository.is_shallow() {
        paragraph(out, "This is a shallow clone, so its history is cut.")?;
    }
    Ok(writeln!(
        out,
        "Store: {} ({})",
        inert(&store.path.to_string_lossy()),
        indicatif::BinaryBytes(store.size())
    )?)
}

fn print_settings(
    out: &mut dyn Write,
    settings: &Settings,
    flags: &[(&str, &Option<String>)],
) -> Result<()> {
    for (name, default) in settings::ALL {
        let mut configured: Vec<_> = settings
            .entries()
            .iter()
            .filter(|entry| entry.sets(name))
            .collect();
        if !matches!(name, "header" | "exclude-author") {
            configured.drain(..configured.len().saturating_sub(1));
        }
        let flag = flags
            .iter()
            .find(|flag| flag.0 == name)
            .and_then(|flag| flag.1.clone());
        let values = match flag {
            Some(value) => vec![(value, "flag".to_owned())],
            None if configured.is_empty() => vec![(default.to_owned(), "default".to_owned())],
            None => configured
                .iter()
                .map(|entry| {
                    (
                        without_secrets(name, &entry.value),
                        format!("git config, {}", entry.scope),
                    )
                })
                .collect(),
        };
        for (value, origin) in values {
            writeln!(
                out,
                "{name:<15} {:<28} {origin}",
                if value.is_empty() {
                    "-".into()
                } else {
                    inert(&value)
                }
            )?;
        }
    }
    settings.typos().try_for_each(|typo| paragraph(out, &typo))
}

fn without_secrets(name: &str, value: &str) -> String {
    match name {
        _ if value.is_empty() => String::new(),
        "base-url" => without_credentials(value),
        "api-key-env" => shown_variable(value).to_owned(),
        "header" => value
            .split_once('=')
            .filter(|(header, _)| !header.contains([' ', ':']))
            .map_or("[hidden]".to_owned(), |(header, variable)| {
                format!("{header}={}", shown_variable(variable))
            }),
        // A key can stand anywhere in a command line.
        "command" => "[hidden]".to_owned(),
        _ => value.to_owned(),
    }
}

fn print_calibration(out: &mut dyn Write, calibration: Option<Calibration>) -> Result<()> {
    let Some(calibration) = calibration else {
        return paragraph(
            out,
            "There are no LLM answers to compare the classifier with yet.",
        );
    };
    paragraph(
        out,
        &format!(
            "How often the classifier was right on the last {}, each scored before it was learnt:",
            counted(calibration.answers, "answer")
        ),
    )?;
    writeln!(out, "{:>11}{:>10}{:>9}", "predicted", "observed", "answers")?;
    for band in &calibration.bands {
        writeln!(
            out,
            "{:>11}{:>10}{:>9}",
            percent(band.predicted),
            percent(band.observed),
            number(band.answers)
        )?;
    }
    writeln!(out, "In log-odds, where perfect is bias 0 and slope 1:")?;
    for (when, line) in [
        ("before", calibration.before_scaling),
        ("after", calibration.after_scaling),
    ] {
        writeln!(
            out,
            "  {when:<6} Platt scaling: bias {:+.2}, slope {:.2}",
            line.bias, line.slope
        )?;
    }
    Ok(())
}
