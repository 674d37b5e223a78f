//! `git label-commits set` and `unset`

use anyhow::{Context, Result};
use clap::Args;

use crate::cli::options::scope::Scope;
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::job::Verdicts;
use crate::text::inert;

#[derive(Args)]
pub struct Set {
    /// The commit to correct
    #[arg(add = crate::cli::commands::completions::revisions())]
    commit: String,
    /// Its label, in any letter case, or an unambiguous prefix
    #[arg(required = true)]
    label: Vec<String>,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Args)]
pub struct Unset {
    /// The commit whose correction to take back
    #[arg(add = crate::cli::commands::completions::revisions())]
    commit: String,
    #[command(flatten)]
    scope: Scope,
}

pub fn set(arguments: Set) -> Result<()> {
    let mut workspace = Workspace::open(&arguments.scope)?;
    let label = match workspace.label_typed(&arguments.label.join(" ")) {
        Err(_) if workspace.job.task.label_typed(&arguments.commit).is_ok() => {
            crate::cli::wrong_usage("the commit comes first: `git label-commits set COMMIT LABEL`")
        }
        label => label,
    }?;
    workspace.make_writable()?;
    let (task, (project, commit)) = (
        &workspace.job.task,
        workspace.job.commit_named(&arguments.commit)?,
    );
    project.correct(task, &commit, label)?;
    if commit.is_merge() {
        terminal::note("This is a merge, so its label counts only under --first-parent.");
    }
    terminal::say(&format!(
        "{} is now {}: {}",
        commit.short_id(),
        task.labels[label],
        inert(&commit.subject())
    ))
}

pub fn unset(arguments: Unset) -> Result<()> {
    let mut workspace = Workspace::open(&arguments.scope)?;
    workspace.make_writable()?;
    let (task, (project, commit)) = (
        &workspace.job.task,
        workspace.job.commit_named(&arguments.commit)?,
    );
    let (corrected, beneath) = {
        let mut verdicts = Verdicts::new(project, task)?;
        (
            verdicts.correction(&commit, commit.change_key())?,
            verdicts.uncorrected(&commit, commit.change_key())?,
        )
    };
    project.take_back(
        task,
        corrected.with_context(|| {
            format!(
                "{} has no correction for the task '{}'",
                commit.short_id(),
                task.name
            )
        })?,
    )?;
    terminal::say(&match beneath {
        Some(assigned) => format!(
            "{} is {} again ({}).",
            commit.short_id(),
            task.labels[assigned.label],
            assigned.source.name()
        ),
        None => format!("{} has no label now.", commit.short_id()),
    })
}
