//! A run with no LLM: the classifier guesses at every commit that nothing better has labelled.

use std::sync::Arc;

use anyhow::Result;

use super::ledger::{Admitted, Ledger};
use super::models::JobClassifier;
use super::{Job, Summary};
use crate::store::{AssignedLabel, Run, Source};

pub fn run(job: &Job, learnt: &JobClassifier) -> Result<Summary> {
    let run = Arc::new(Run {
        classifier: Some(learnt.fingerprint.clone()),
        ..Run::default()
    });
    let classifier = &learnt.classifier;
    let mut ledger = Ledger::new(job);
    let coverages = job.each(|seen| {
        let commit = seen.commit;
        match ledger.admit(job, seen) {
            Admitted::Decided => {}
            Admitted::Undecided(slot, Some(old))
                if old.source > Source::Guess
                    || old.run.classifier == run.classifier
                    || !classifier.can_guess() =>
            {
                ledger.keep(&slot, &old);
            }
            Admitted::Undecided(slot, _) => {
                learnt.ensure_trained(&job.task)?;
                ledger.put(
                    &slot,
                    AssignedLabel::predicted(
                        &classifier.predict_text(&commit.text()),
                        Source::Guess,
                        &run,
                    ),
                );
            }
        }
        Ok(())
    })?;
    ledger.commit(job, &coverages, |_| learnt.save_if_rebuilt(job))
}
