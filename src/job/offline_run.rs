//! A run with no LLM: the classifier guesses at every commit that nothing better has labelled.

use anyhow::Result;

use super::run_labels::RunLabels;
use super::{Job, JobClassifier, SelectedCommit, Summary};
use crate::store::{Run, Source};

pub fn run(job: &Job, guesser: &JobClassifier) -> Result<Summary> {
    let run = guesser.guessing_run(job, &guesser.fingerprint)?;
    let can_guess = guesser.classifier.can_guess();
    let mut labels = RunLabels::new(job)?;
    let coverages = job.each_batch(|batch| {
        let mut indexes = Vec::new();
        let mut commits = Vec::new();
        for selected in &batch.commits {
            let index = labels.add(selected);
            if can_guess && needs_guess(selected, &run) {
                indexes.push(index);
                commits.push(selected.commit);
            }
        }
        let guesses = guesser.guess_each(batch.changes, &commits, &run)?;
        for (index, guess) in indexes.into_iter().zip(guesses) {
            labels.decide(index, guess, None);
        }
        Ok(())
    })?;
    let mut summary = Summary::default();
    labels.store(job, &coverages, &[], &mut summary)?;
    // Where rules label some commits, the summary says what is missing.
    if summary.unlabelled > 0 && !summary.sources.contains_key(&Source::Rule) {
        guesser.ensure_trained(&job.task)?;
    }
    Ok(summary)
}

/// A guess is made again if the classifier has changed since, or if it was for a copy of the
/// commit, whose changes can differ.
fn needs_guess(selected: &SelectedCommit, run: &Run) -> bool {
    let Some(assigned) = &selected.assigned else {
        return true;
    };
    let grounds = &selected.grounds;
    match &grounds.guess {
        Some(guess) if assigned.source == Source::Guess => {
            assigned.run.state != run.state || guess.commit.id != grounds.commit.id
        }
        _ => false,
    }
}
