//! How many questions an audited run will probably ask.

use super::plan::Plan;
use super::ranking::{Ranker, Ranking};
use crate::cascade::run_state::initial_statuses;
use crate::cascade::{Forecast, Learner, Pool, Promise};

/// The best and the worst that the classifier's doubts may turn out, as factors on them. They
/// also stand in for the luck of the audit's sample, and were chosen on held-out repositories.
struct DoubtFactors {
    best: f64,
    worst: f64,
}

const TRAINED: DoubtFactors = DoubtFactors {
    best: 0.5,
    worst: 4.0,
};
/// An untrained classifier doubts everything, and may come to know as much as a trained one.
const UNTRAINED: DoubtFactors = DoubtFactors {
    best: 0.05,
    worst: 1.35,
};

pub fn forecast<L: Learner>(pool: &Pool<L::Evidence>, learner: &L, promise: Promise) -> Forecast {
    let ranking = Ranker::new(pool, promise).rank(learner, &initial_statuses(pool));
    let is_untrained = learner.warm_up_left() > 0;
    let range_for = |promise| question_range(&ranking, promise, pool.commits.len(), is_untrained);
    let [fewest, most] = range_for(promise);
    let without_recall = range_for(Promise::new(promise.agreement, promise.confidence));
    Forecast {
        fewest,
        most,
        without_recall: (without_recall != [fewest, most]).then_some(without_recall),
        likely: pool.questions_of(&ranking.most_useful()),
    }
}

/// The fewest and the most questions.
fn question_range(
    ranking: &Ranking,
    promise: Promise,
    commits: usize,
    is_untrained: bool,
) -> [usize; 2] {
    let factors = if is_untrained { UNTRAINED } else { TRAINED };
    let best_counts = ranking.expected_counts.confirmed();
    let worst_counts = if is_untrained {
        // Nothing says yet that the recall's label is on any commit at all.
        ranking.cautious_counts.without_trusted()
    } else {
        ranking.cautious_counts.confirmed()
    };
    let cases = [(best_counts, factors.best), (worst_counts, factors.worst)];
    cases.map(|(counts, doubt_factor)| {
        let budgets = counts.budgets(promise, commits);
        match Plan::cheapest(ranking, &budgets, promise.confidence, doubt_factor) {
            Some(plan) => plan.questions() as usize,
            None => ranking.question_count(),
        }
    })
}
