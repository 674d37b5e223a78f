//! `git label-commits log`

use anyhow::Result;
use clap::Args;

use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::commit_list::{List, Order};
use crate::cli::output::{omissions, pager, terminal};
use crate::index::LabelIndex;
use crate::job::Job;
use crate::report::{Commits, Request, Weighing, count_note};

#[derive(Args)]
pub struct Log {
    /// Only commits with this label
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Put the commits that change the most lines first; -n then gives the largest N
    #[arg(long, alias = "largest")]
    largest_first: bool,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Log) -> Result<()> {
    let mut workspace = arguments.selection.open()?;
    let only = arguments.label.map(|typed| workspace.label_typed(&typed));
    let only = only.transpose()?;
    let mut order = Order::Newest;
    if arguments.largest_first {
        let most = workspace.job.selection.max_count.take();
        order = Order::Largest(most.unwrap_or(usize::MAX));
    }
    let job = &workspace.job;
    let git = &job.projects[0].repository.git;
    let mut notes = Vec::new();
    let unlabelled = pager::to_pager(git, &workspace.settings, |out| {
        let mut list = List::new(&workspace, order, out);
        let unlabelled = match only {
            Some(label) if job.selection.max_count.is_none() => {
                list_label(job, label, &mut list, &mut notes)?
            }
            _ => job.each_labelled(only, |selected, assigned| list.add(selected, assigned))?,
        };
        notes.extend(list.finish()?);
        Ok(unlabelled)
    })?;
    omissions::note_left_out(job, unlabelled);
    notes.iter().for_each(|note| terminal::note(note));
    Ok(())
}

/// Lists all of a label's commits, and notes why their number is not the report's share. Returns
/// how many commits have no label.
fn list_label(
    job: &Job,
    label: LabelIndex,
    list: &mut List,
    notes: &mut Vec<String>,
) -> Result<usize> {
    let mut unlabelled = 0;
    let commits = Commits::read(job, &Request::default(), |selected| {
        match &selected.assigned {
            None => unlabelled += 1,
            Some(assigned) if assigned.label == label => list.add(selected, assigned)?,
            Some(_) => {}
        }
        Ok(())
    })?;
    notes.extend(count_note(job, &commits.overall(Weighing::Commits), label));
    Ok(unlabelled)
}
