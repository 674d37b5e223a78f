//! The audit's first step: ask about the most doubtful commits, and learn from the answers.

use anyhow::Result;

use super::plan::Plan;
use super::ranking::{Ranker, Ranking};
use crate::cascade::run_state::RunState;
use crate::cascade::{Learner, Promise, ROUND};
use crate::index::LabelIndex;

/// Rounds grow with the history, so that the time spent on ranking it stays linear.
const ROUNDS_PER_HISTORY: usize = 40;
/// A smaller round is not worth the wait for its answers.
const SMALLEST_ROUND: usize = 120;
/// The first round may be smaller, because it also shows whether the LLM is as expected.
const SMALLEST_FIRST_ROUND: usize = 40;
/// The share of the expected doubtful commits to ask about before the classifier is frozen. It
/// was chosen on repositories held out of training, where 0.4 to 0.8 did nearly as well.
const LEARNT_BEFORE_AUDIT: f64 = 0.55;
/// The same, if the LLM draws its lines elsewhere than the classifier began with. The classifier
/// is then too sure of itself, and has more to learn than the plan expects.
const LEARNT_AFTER_SURPRISE: f64 = 0.95;
/// A label's count is a surprise this many standard deviations from what was predicted.
const SURPRISE: f32 = 4.0;

/// All that must be fixed before the audit's sample is drawn.
pub struct Frozen {
    pub ranking: Ranking,
    pub plan: Plan,
}

/// Asks and learns, round by round, until an audit is the cheaper way on. Returns `None` if
/// nothing is left to audit, or nothing more may be asked.
pub fn learn<L: Learner>(state: &mut RunState<L>, promise: Promise) -> Result<Option<Frozen>> {
    let commits = state.pool.commits.len();
    // A multiple of `ROUND` leaves no request idle.
    let full_round = (1 + commits / ROUNDS_PER_HISTORY).next_multiple_of(ROUND);
    let ranker = Ranker::new(state.pool, promise);
    let mut share_to_learn = LEARNT_BEFORE_AUDIT;
    loop {
        let ranking = ranker.rank(state.learner, &state.statuses);
        if ranking.commits.is_empty() || state.is_capped {
            return Ok(None);
        }
        let budgets = ranking.cautious_counts.budgets(promise, commits);
        let plan = Plan::cheapest(&ranking, &budgets, promise.confidence, 1.0);
        let expected = match &plan {
            Some(plan) => plan.questions() as usize,
            None => ranking.question_count(),
        };

        let is_first_round = state.asked == 0;
        let smallest = if is_first_round {
            SMALLEST_FIRST_ROUND
        } else {
            SMALLEST_ROUND
        };
        // An untrained classifier cannot yet tell which commits are worth a question.
        let is_untrained = state.learner.warm_up_left() > 0;
        let mut size = if is_untrained { ROUND / 2 } else { full_round };
        // With too few questions left for an audit, they are best spent on the doubtful commits.
        if let Some(plan) = plan
            && expected <= state.asks_left
        {
            let asked = state.asked as f64;
            let due = share_to_learn * (asked + plan.doubtful) - asked;
            size = size.min(due as usize);
            if size < smallest {
                return Ok(Some(Frozen { ranking, plan }));
            }
        }

        state.ask_first(ranking.most_useful(), size, expected.saturating_sub(size))?;
        if is_first_round && !is_untrained && is_surprised(state) {
            share_to_learn = LEARNT_AFTER_SURPRISE;
        }
        state.learn();
    }
}

/// Whether the new answers hold far more or far fewer of some label than the classifier expected.
fn is_surprised<L: Learner>(state: &RunState<L>) -> bool {
    let label_count = state.learner.label_count();
    let mut excesses = vec![0.0; label_count];
    let mut variances = vec![0.0; label_count];
    for (evidence, answer) in state.unlearnt() {
        for (label, probability) in LabelIndex::enumerate(state.learner.predict(evidence)) {
            excesses[label] += f32::from(label == answer) - probability;
            variances[label] += probability * (1.0 - probability);
        }
    }
    LabelIndex::all(label_count)
        .any(|label| excesses[label].abs() > SURPRISE * variances[label].sqrt())
}
