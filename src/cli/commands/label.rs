//! `git label-commits [label]`

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use crate::cli::options::llm_flags::LlmFlags;
use crate::cli::options::policy_flags::PolicyFlags;
use crate::cli::options::scope::ClassifierFlag;
use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::progress::Bar;
use crate::cli::output::{layout, summary, terminal};
use crate::cli::workspace::Workspace;
use crate::cli::{UNSETTLED, wrong_usage};
use crate::job::guessing;
use crate::job::preview::Preview;
use crate::job::settling::Settling;
use crate::llm::Llm;
use crate::text::{counted, inert_lines, number, write_json_line};

#[derive(Args)]
pub struct Label {
    /// Show the expected questions and tokens, and one request; send and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    classifier: ClassifierFlag,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    llm: LlmFlags,
    #[command(flatten)]
    policy: PolicyFlags,
}

pub fn run(arguments: Label) -> Result<ExitCode> {
    let mut workspace = arguments.selection.open()?;
    let Workspace { settings, job } = &workspace;
    settings.typos().for_each(|typo| terminal::note(&typo));
    let (task, policy) = (job.task.clone(), arguments.policy.policy(settings)?);
    let settling = match arguments.llm.route(settings)? {
        Some(route) => {
            let (pace, max_asks) = (
                arguments.llm.pace(settings, &route)?,
                settings.chosen("max-asks", arguments.llm.max_asks)?,
            );
            Some(Settling {
                llm: Llm::new(&task, route, pace)?,
                policy,
                max_asks,
            })
        }
        None => None,
    };
    if arguments.dry_run {
        let Some(settling) = settling else {
            return wrong_usage(
                "--dry-run shows what an LLM would be asked; name one with --model or --command, and no --offline",
            );
        };
        let preview = settling.preview(job, &workspace.classifier(&arguments.classifier)?)?;
        terminal::to_stdout(|out| {
            if arguments.json {
                write_json_line(out, &preview)
            } else {
                print_preview(out, &preview, &settling.llm.model)
            }
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let locks = workspace.lock()?;
    let learnt = workspace.classifier(&arguments.classifier)?;
    let summary = match settling {
        None => guessing::run(&workspace.job, &learnt)?,
        Some(settling) => {
            let bar = Bar::start()?;
            let result = settling.run(&mut workspace.job, learnt, &bar);
            let saved = (result.is_err() && bar.has_saved()).then(|| bar.what_was_saved());
            drop(bar);
            saved.inspect(|saved| terminal::note(saved));
            result?
        }
    };
    drop(locks);
    let printed = terminal::to_stdout(|out| {
        if arguments.json {
            write_json_line(out, &summary)
        } else {
            summary::print(out, &summary, &workspace)
        }
    });
    // Unfinished work matters more than a reader that left early.
    if summary.unsettled > 0 {
        Ok(UNSETTLED.into())
    } else {
        printed.map(|()| ExitCode::SUCCESS)
    }
}

fn print_preview(out: &mut dyn Write, preview: &Preview, model: &str) -> Result<()> {
    let range = |[low, high]: [usize; 2]| {
        if low == high {
            number(low)
        } else {
            format!("{} to {}", number(low), number(high))
        }
    };
    let (selected, open) = (counted(preview.commits, "commit"), number(preview.open));
    layout::paragraph(
        out,
        &format!(
            "Dry run with {model}: nothing was sent or changed. Of {selected}, {open} would be settled."
        ),
    )?;
    for (name, amounts) in [
        ("Questions", preview.questions),
        ("Requests", preview.requests),
        ("Tokens", preview.tokens),
    ] {
        writeln!(out, "  {name:<10} {}", range(amounts))?;
    }
    if let Some(request) = &preview.request {
        writeln!(
            out,
            "\nOne request, as it would be sent:\n\n{}",
            inert_lines(request)
        )?;
    }
    Ok(())
}
