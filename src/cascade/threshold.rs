//! The plain cascade, in one pass: trust the classifier where it is sure, and ask otherwise.

use anyhow::Result;

use super::run_state::{RunState, Status};
use super::{Forecast, Learner, Outcome, Pool, PoolCommit, ROUND};
use crate::classifier::{Scores, likeliest};
use crate::draw::Draws;
use crate::fraction::Fraction;
use crate::index::CommitIndex;

#[derive(Clone, Copy)]
pub struct Threshold {
    /// The classifier is trusted above this probability.
    pub probability: Fraction,
    /// This share is asked about however sure the classifier is, so that it cannot lock itself in.
    pub explore: Fraction,
}

impl Threshold {
    pub(super) fn run<L: Learner>(self, mut state: RunState<L>) -> Result<Outcome> {
        let commits = &state.pool.commits;
        let mut trusted = vec![None; commits.len()];
        let mut waiting = Vec::new();
        for (commit, entry) in CommitIndex::enumerate(commits) {
            if state.status(commit) != Status::Unasked {
                continue;
            }
            let probabilities = state.predict(commit);
            if state.learner.warm_up_left() == 0 && self.trusts(entry, &probabilities) {
                trusted[commit] = Some(probabilities);
                continue;
            }
            waiting.push(commit);
            if waiting.len() >= round_size(state.learner) {
                // The commits still to come are expected to need questions at the rate so far.
                let questions = state.asked + waiting.len();
                let to_come = commits.len() - commit.get();
                let more = questions * to_come / (commit.get() + 1);
                state.ask_all(waiting.drain(..), more)?;
                state.learn();
            }
        }
        state.ask_all(waiting, 0)?;
        Ok(state.finish(trusted))
    }

    pub(super) fn forecast<L: Learner>(self, pool: &Pool<L::Evidence>, learner: &L) -> Forecast {
        let is_untrained = learner.warm_up_left() > 0;
        let mut doubtful = Vec::new();
        for (commit, entry) in CommitIndex::enumerate(&pool.commits) {
            let question = &pool.questions[entry.question];
            if question.known.is_some() {
                continue;
            }
            if is_untrained || !self.trusts(entry, &learner.predict(&question.evidence)) {
                doubtful.push(commit);
            }
        }
        let likely = pool.questions_of(&doubtful);

        // The first round is known exactly. What the classifier learns moves the rest either way.
        let first_round = likely.len().min(round_size(learner));
        let rest = likely.len() - first_round;
        let fewest_later = if is_untrained { rest / 4 } else { rest * 2 / 3 };
        let most_later = if is_untrained { rest } else { rest * 4 / 3 };
        let questions = pool.questions.iter();
        let unknown = questions.filter(|question| question.known.is_none());
        Forecast {
            fewest: first_round + fewest_later,
            most: unknown.count().min(first_round + most_later),
            without_recall: None,
            likely,
        }
    }

    fn trusts(self, commit: &PoolCommit, probabilities: &Scores) -> bool {
        let (_, confidence) = likeliest(probabilities);
        f64::from(confidence) > self.probability.value()
            && Draws::new("explore").of(commit.id.as_bytes()) >= self.explore.value()
    }
}

/// An untrained classifier learns as soon as it has enough answers to be of use.
fn round_size(learner: &impl Learner) -> usize {
    match learner.warm_up_left() {
        0 => ROUND,
        left => left,
    }
}
