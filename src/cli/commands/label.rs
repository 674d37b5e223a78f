//! `git label-commits [label]`

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use crate::cli::options::llm_flags::LlmFlags;
use crate::cli::options::policy_flags::PolicyFlags;
use crate::cli::options::scope::ClassifierFlag;
use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::options::settings::Settings;
use crate::cli::output::progress::AskingBar;
use crate::cli::output::summary::{self, preview};
use crate::cli::output::{omissions, terminal};
use crate::cli::workspace::Workspace;
use crate::cli::{UNSETTLED, wrong_usage};
use crate::job::llm_run::{AskingProgress, LlmRun};
use crate::job::{ModelChoice, Summary, offline_run};
use crate::llm::Llm;
use crate::task::Task;
use crate::text::write_json_line;

#[derive(Args)]
pub struct Label {
    /// Show the expected cost and one request; send and change nothing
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
    for typo in workspace.settings.typos() {
        terminal::note(&typo);
    }
    let task = workspace.job.task.clone();
    let llm_run = configured_run(
        &task,
        &arguments.llm,
        &arguments.policy,
        &workspace.settings,
    )?;
    if let Some(llm_run) = &llm_run {
        workspace.job.model_choice = ModelChoice::First(llm_run.model().to_owned());
    }
    if arguments.dry_run {
        dry_run(&workspace, llm_run, &arguments.classifier, arguments.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let summary = label(&mut workspace, llm_run, &arguments.classifier)?;
    omissions::note_unsure_copies(&workspace.job);
    let printed = terminal::to_stdout(|out| match arguments.json {
        true => write_json_line(out, &summary),
        false => summary::print(out, &summary, &workspace),
    });
    // Unfinished work matters more than a reader that left early.
    if summary.unsettled > 0 {
        return Ok(UNSETTLED.into());
    }
    printed.map(|()| ExitCode::SUCCESS)
}

/// `None` unless the user has named an LLM.
fn configured_run<'a>(
    task: &'a Task,
    flags: &LlmFlags,
    policy: &PolicyFlags,
    settings: &Settings,
) -> Result<Option<LlmRun<'a>>> {
    let policy = policy.policy(settings)?;
    let Some(route) = flags.route(settings)? else {
        return Ok(None);
    };
    let pace = flags.pace(settings, &route)?;
    let llm = Llm::new(task, route, pace)?.with_disclosure(flags.send(settings)?);
    let max_asks = settings.chosen("max-asks", flags.max_asks)?;
    Ok(Some(LlmRun::new(llm, policy, max_asks)))
}

fn dry_run(
    workspace: &Workspace,
    llm_run: Option<LlmRun>,
    classifier: &ClassifierFlag,
    as_json: bool,
) -> Result<()> {
    let Some(llm_run) = llm_run else {
        return wrong_usage(
            "--dry-run shows what an LLM would be asked; name one with --model or --command, and no --offline",
        );
    };
    let expected = llm_run.preview(&workspace.job, &workspace.classifier(classifier)?)?;
    terminal::to_stdout(|out| match as_json {
        true => write_json_line(out, &expected),
        false => preview::print(out, &expected, llm_run.model()),
    })
}

fn label(
    workspace: &mut Workspace,
    llm_run: Option<LlmRun>,
    classifier: &ClassifierFlag,
) -> Result<Summary> {
    workspace.job.pin_selection()?;
    let _locks = workspace.lock()?;
    let classifier = workspace.classifier(classifier)?;
    let Some(llm_run) = llm_run else {
        return offline_run::run(&workspace.job, &classifier);
    };
    let bar = AskingBar::start()?;
    let summary = llm_run.run(&mut workspace.job, classifier, &bar);
    bar.finish();
    if summary.is_err() && bar.has_saved() {
        terminal::note(&bar.what_was_saved());
    }
    summary
}
