//! Tells the user what a list or a report leaves out.

use super::terminal::note;
use crate::job::{Job, Project};
use crate::text::counted;

pub fn note_unlabelled(job: &Job, count: usize) {
    if count > 0 {
        let commits = counted(count, "selected commit");
        note(&format!(
            "Left out: {commits} with no label for the task '{}'. `git label-commits` labels them.",
            job.task.name
        ));
    }
}

/// Says what a list of commits lacks.
pub fn note_left_out(job: &Job, unlabelled: usize) {
    note_unlabelled(job, unlabelled);
    for Project { repository, .. } in job
        .projects
        .iter()
        .filter(|project| project.repository.is_shallow())
    {
        note(&format!(
            "{} is a shallow clone, so its history is cut.",
            repository.name
        ));
    }
}
