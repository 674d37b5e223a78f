//! The policy that earns a promise: learn, freeze the classifier, audit a uniform sample, and ask
//! about everything less certain than the first mistake too many. `docs/promise.md` has the proof.

mod budget;
mod forecast;
mod learning;
mod limit;
mod plan;
mod ranking;

use anyhow::Result;

pub use forecast::forecast;

use super::run_state::{RunState, Status};
use super::{Adjustment, Audited, Learner, Outcome, Promise, ROUND};
use crate::classifier::Scores;
use crate::fraction::Fraction;
use crate::index::CommitIndex;
use budget::{Budget, LabelCounts};
use learning::Frozen;
use limit::Limit;
use ranking::RankedCommit;

/// At most this share of the doubtful commits are asked about before the cut is known.
const ASKED_WITH_SAMPLE: f64 = 0.3;
/// A shortfall is usually of one or two mistakes, so the search for them starts small.
const FIRST_MAKE_UP_ROUND: usize = 40;

pub fn run<L: Learner>(mut state: RunState<L>, wanted: Promise) -> Result<Outcome> {
    let mut trusted = vec![None; state.pool.commits.len()];
    let Some(Frozen { mut ranking, plan }) = learning::learn(&mut state, wanted)? else {
        return Ok(Outcome {
            promise: earned(&state, wanted, &[]),
            ..state.finish(trusted)
        });
    };

    let sample = ranking.sample(state.pool, plan.sample);
    ask_sample(&mut state, &ranking.commits, &sample, plan.doubtful)?;

    let cut_for = |&limit| first_mistake_too_many(&state, &ranking.commits, &sample, limit);
    let cut = plan.limits.iter().filter_map(cut_for).min();
    let cut = cut.unwrap_or(ranking.commits.len());
    let distrusted = ranking.commits.drain(cut..).rev();
    state.ask_all(distrusted.map(|ranked| ranked.commit), 0)?;

    let before_cut = ranking.commits;
    let budgets: Vec<Budget> = plan.limits.iter().map(|limit| limit.budget).collect();
    make_up_shortfall(&mut state, wanted, &before_cut, &budgets)?;

    let promise = earned(&state, wanted, &before_cut);
    if promise.is_none() {
        return Ok(state.finish(trusted));
    }
    for ranked in &before_cut {
        trusted[ranked.commit] = Some(state.predict(ranked.commit));
    }
    let sampled: Vec<CommitIndex> = sample
        .iter()
        .filter_map(|&place| Some(before_cut.get(place)?.commit))
        .collect();
    let adjustments = [false, true].map(|is_bot| adjustment(&state, &trusted, &sampled, is_bot));
    Ok(Outcome {
        promise,
        adjustments,
        ..state.finish(trusted)
    })
}

/// Asks about the sample. Requests that would be idle meanwhile take the least certain commits,
/// which are nearly sure to be asked about next. About `doubtful` questions are expected to follow.
fn ask_sample<L: Learner>(
    state: &mut RunState<L>,
    ranking: &[RankedCommit],
    sample: &[usize],
    doubtful: f64,
) -> Result<()> {
    let room = sample.len().next_multiple_of(ROUND) - sample.len();
    let early = room.min((ASKED_WITH_SAMPLE * doubtful) as usize);
    let sampled = sample.iter().map(|&place| &ranking[place]);
    let least_certain = ranking.iter().rev().take(early);
    let commits = sampled.chain(least_certain).map(|ranked| ranked.commit);
    state.ask_all(commits, doubtful as usize - early)
}

/// The place in the ranking at which the sample goes over the limit, if it does.
fn first_mistake_too_many<L: Learner>(
    state: &RunState<L>,
    ranking: &[RankedCommit],
    sample: &[usize],
    limit: Limit,
) -> Option<usize> {
    let is_mistake = |&place: &usize| match state.status(ranking[place].commit) {
        Status::Answered(answer) => limit.budget.mistake.is_made(ranking[place].label, answer),
        // A commit with no answer could be a mistake of any kind.
        Status::Unanswered | Status::Unasked => true,
    };
    let mut mistakes = sample.iter().copied().filter(is_mistake);
    mistakes.nth(limit.tolerated)
}

/// The audit has vouched for `budgets`, but the promise may leave less room than was planned:
/// commits with no answer drop out of it, and the recall's label may have turned out rarer. This
/// asks on, from the cut upwards, until it has found and mended enough mistakes to make up for it.
fn make_up_shortfall<L: Learner>(
    state: &mut RunState<L>,
    wanted: Promise,
    before_cut: &[RankedCommit],
    budgets: &[Budget],
) -> Result<()> {
    let mut left = budgets.to_vec();
    let mut unasked: Vec<&RankedCommit> = before_cut.iter().collect();
    unasked.retain(|ranked| state.status(ranked.commit) == Status::Unasked);
    let mut size = FIRST_MAKE_UP_ROUND;
    while !unasked.is_empty() && can_promise(state, wanted) {
        let decided = state.pool.commits.len() - state.unanswered().len();
        if label_counts(state, before_cut).keep(wanted, decided, &left) {
            break;
        }
        let least_certain = unasked.iter().rev().map(|ranked| ranked.commit);
        state.ask_first(least_certain, size, 0)?;
        // Each round goes over the whole pool, so a long search must take few of them.
        size += size / 4;

        for ranked in &unasked {
            if let Status::Answered(answer) = state.status(ranked.commit) {
                for budget in &mut left {
                    let is_mended = budget.mistake.is_made(ranked.label, answer);
                    budget.most = budget.most.saturating_sub(usize::from(is_mended));
                }
            }
        }
        unasked.retain(|ranked| state.status(ranked.commit) == Status::Unasked);
    }
    Ok(())
}

/// How many commits would end with each label, if the run ended now.
fn label_counts<L: Learner>(state: &RunState<L>, before_cut: &[RankedCommit]) -> LabelCounts {
    let label_count = state.learner.label_count();
    let mut counts = LabelCounts::of_answers(state.pool, &state.statuses, label_count);
    for ranked in before_cut {
        if state.status(ranked.commit) == Status::Unasked {
            counts.trusted[ranked.label] += 1.0;
        }
    }
    counts
}

/// A run promises nothing if it was cut short, or if more commits got no answer than may be wrong.
fn can_promise<L: Learner>(state: &RunState<L>, wanted: Promise) -> bool {
    let most_unanswered = wanted.agreement.remainder_of(state.pool.commits.len());
    !state.is_capped && state.unanswered().len() <= most_unanswered
}

/// The promise that a finished run has earned, with the label that its recall is for.
fn earned<L: Learner>(
    state: &RunState<L>,
    wanted: Promise,
    before_cut: &[RankedCommit],
) -> Option<Promise> {
    if !can_promise(state, wanted) {
        return None;
    }
    let mut promise = Promise::new(wanted.agreement, wanted.confidence);
    promise.recall = wanted.recall;
    if wanted.least_recall() > Fraction::ZERO {
        let label = label_counts(state, before_cut).recall_label();
        let found_earlier = state.pool.earlier_answers_of(label);
        promise.recall_label = Some(label);
        promise.found_earlier = (found_earlier > 0).then_some(found_earlier);
    }
    Some(promise)
}

/// What the `sampled` commits say about the `trusted` probabilities of bots' or of people's commits.
fn adjustment<L: Learner>(
    state: &RunState<L>,
    trusted: &[Option<Scores>],
    sampled: &[CommitIndex],
    is_bot: bool,
) -> Option<Adjustment> {
    let commits = &state.pool.commits;
    let probabilities_of = |commit: CommitIndex| {
        let belongs = commits[commit].is_bot == is_bot;
        trusted[commit].as_ref().filter(|_| belongs)
    };
    let mut audited = Vec::new();
    for &commit in sampled {
        if let Some(probabilities) = probabilities_of(commit)
            && let Status::Answered(answer) = state.status(commit)
        {
            audited.push(Audited {
                probabilities,
                answer,
            });
        }
    }
    let all_commits = CommitIndex::all(commits.len());
    let all_trusted: Vec<&Scores> = all_commits.filter_map(probabilities_of).collect();
    Adjustment::new(&audited, &all_trusted)
}
