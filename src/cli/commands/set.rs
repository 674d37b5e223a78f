//! `git label-commits set` and `unset`

use anyhow::{Result, ensure};
use clap::Args;

use crate::cli::options::scope::Scope;
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::cli::wrong_usage;
use crate::job::Labeller;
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
    let label = workspace.label_typed(&arguments.label.join(" "));
    if label.is_err() && workspace.label_typed(&arguments.commit).is_ok() {
        return wrong_usage("the commit comes first: `git label-commits set COMMIT LABEL`");
    }
    let label = label?;
    workspace.make_writable()?;
    let task = &workspace.job.task;
    let (project, commit) = workspace.job.commit_named(&arguments.commit)?;
    project.set_correction(task, &commit, Some(label))?;
    if commit.is_merge() {
        terminal::note("This is a merge, so its label counts only under --first-parent.");
    }
    let id = commit.short_id();
    terminal::say(&format!(
        "{id} is now {}: {}",
        task.labels[label],
        inert(&commit.subject())
    ))
}

pub fn unset(arguments: Unset) -> Result<()> {
    let mut workspace = Workspace::open(&arguments.scope)?;
    workspace.make_writable()?;
    let task = &workspace.job.task;
    let (project, commit) = workspace.job.commit_named(&arguments.commit)?;
    let id = commit.short_id();
    let corrected = Labeller::new(project, task)?.corrected(&commit)?;
    ensure!(
        corrected.is_some(),
        "{id} has no correction for the task '{}'",
        task.name
    );
    project.set_correction(task, &commit, None)?;
    let beneath = Labeller::new(project, task)?.label_of(&commit)?;
    terminal::say(&match beneath {
        Some(assigned) => format!(
            "{id} is {} again ({}).",
            task.labels[assigned.label],
            assigned.source.name()
        ),
        None => format!("{id} has no label now."),
    })
}
