//! Tells the user what a list or a report leaves out, or cannot be sure of.

use super::terminal::note;
use crate::job::Job;
use crate::text::counted;

pub fn note_unlabelled(job: &Job, count: usize) {
    if count > 0 {
        let commits = counted(count, "selected commit");
        let task = &job.task.name;
        let command = job.labelling_command();
        note(&format!(
            "Left out: {commits} with no label for the task '{task}'. `{command}` labels them."
        ));
    }
}

/// Says what a list of commits lacks.
pub fn note_left_out(job: &Job, unlabelled: usize) {
    note_unlabelled(job, unlabelled);
    for project in &job.projects {
        if project.repository.is_shallow() {
            let name = &project.repository.name;
            note(&format!(
                "{name} is a shallow clone, so its history is cut."
            ));
        }
    }
}

/// For a command that gives shares, after its pass over the commits.
pub fn note_unsure_copies(job: &Job) {
    for project in &job.projects {
        if project.has_unsure_copies.get() {
            let name = &project.repository.name;
            note(&format!(
                "{name} lacks the trees that would show whether some commits with the same author, \
                 time and message are copies of one change, so a full clone may count them otherwise."
            ));
        }
    }
}
