//! The plain cascade, in one pass: trust the classifier where it is sure, and ask otherwise.

use anyhow::Result;

use super::session::{Session, Status};
use super::{Entry, Forecast, Learner, Outcome, Pool, ROUND, Threshold};
use crate::classifier::{Scores, likeliest};
use crate::draw::Draws;
use crate::index::{CommitIndex, QuestionIndex};

impl Threshold {
    /// A few commits are asked about however sure the classifier is, so that it cannot lock in.
    fn trusts(self, commit: &Entry, probabilities: &Scores) -> bool {
        f64::from(likeliest(probabilities).1) > self.probability.value()
            && Draws::new("explore").of(&commit.id) >= self.explore.value()
    }
}

pub fn run<L: Learner>(mut session: Session<L>, threshold: Threshold) -> Result<Outcome> {
    let commits = &session.pool.commits;
    let mut trusted = vec![None; commits.len()];
    let mut waiting = Vec::new();
    for (commit, entry) in CommitIndex::enumerate(commits) {
        if session.status(commit) != Status::Open {
            continue;
        }
        let (probabilities, warm_up) = (session.predict(commit), session.learner.warm_up_left());
        if warm_up == 0 && threshold.trusts(entry, &probabilities) {
            trusted[commit] = Some(probabilities);
            continue;
        }
        waiting.push(commit);
        if waiting.len() >= if warm_up > 0 { warm_up } else { ROUND } {
            let more = (session.asked + waiting.len()) * (commits.len() - commit.get())
                / (commit.get() + 1);
            session.ask(waiting.drain(..), usize::MAX, more)?;
            session.learn();
        }
    }
    session.ask(waiting, usize::MAX, 0)?;
    Ok(session.finish(trusted))
}

pub fn forecast<L: Learner>(
    pool: &Pool<L::Evidence>,
    learner: &L,
    threshold: Threshold,
) -> Forecast {
    let mut seen = vec![false; pool.questions.len()];
    let doubtful = |commit: &&Entry| {
        let question = &pool.questions[commit.question];
        question.known.is_none()
            && (learner.warm_up_left() > 0
                || !threshold.trusts(commit, &learner.predict(&question.evidence)))
            && !std::mem::replace(&mut seen[commit.question], true)
    };
    let likely: Vec<QuestionIndex> = pool
        .commits
        .iter()
        .filter(doubtful)
        .map(|commit| commit.question)
        .collect();
    // The first round is known exactly. What the classifier learns moves the rest either way.
    let first = likely.len().min(if learner.warm_up_left() > 0 {
        learner.warm_up_left()
    } else {
        ROUND
    });
    let rest = likely.len() - first;
    let (fewest, most) = if learner.warm_up_left() > 0 {
        (rest / 4, rest)
    } else {
        (rest * 2 / 3, rest * 4 / 3)
    };
    let open = pool
        .questions
        .iter()
        .filter(|question| question.known.is_none())
        .count();
    Forecast {
        fewest: first + fewest,
        most: open.min(first + most),
        likely,
    }
}
