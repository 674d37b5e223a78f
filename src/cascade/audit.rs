//! The policy that earns a promise: learn, freeze, audit a uniform sample, then ask about
//! everything less certain than the first mistake too many. `docs/promise.md` has the proof.

use anyhow::Result;

use super::plan::{self, Plan, Risk, Target};
use super::session::{Session, Status, initial_statuses};
use super::{Adjustment, Forecast, Learner, Outcome, Pool, Promise, ROUND};
use crate::classifier::{Scores, likeliest};
use crate::draw::Draws;
use crate::index::{CommitIndex, LabelIndex};

/// Rounds grow with the history, so that rescoring it stays linear.
const ROUNDS_PER_HISTORY: usize = 40;
/// A smaller round is not worth the wait for its answers.
const SMALLEST_ROUND: usize = 40;
/// The share of the expected doubtful commits to ask about before the classifier is frozen.
const LEARNT_BEFORE_AUDIT: f64 = 0.65;
/// The same, if the LLM draws its lines elsewhere than the classifier began with. The classifier
/// is then too sure of itself, and has more to learn than the plan expects.
const LEARNT_AFTER_SURPRISE: f64 = 0.95;
/// A label's count is a surprise this many standard deviations from what was predicted.
const SURPRISE: f32 = 4.0;

/// An open commit, as the classifier sees it now.
struct Ranked {
    commit: CommitIndex,
    probabilities: Scores,
    label: LabelIndex,
    risk: Risk,
}

impl Ranked {
    /// Its probabilities, with the LLM's answer if there is one by now.
    fn answer<L: Learner>(&self, session: &Session<L>) -> Option<(&Scores, LabelIndex)> {
        match session.status(self.commit) {
            Status::Answered(label) => Some((&self.probabilities, label)),
            _ => None,
        }
    }
}

/// The open commits, from the most to the least certain.
struct Ranking(Vec<Ranked>);

impl Ranking {
    fn new<L: Learner>(
        pool: &Pool<L::Evidence>,
        learner: &L,
        statuses: &[Status],
        ties: &[u64],
    ) -> Self {
        let mut copies = vec![0u32; pool.questions.len()];
        pool.commits
            .iter()
            .for_each(|commit| copies[commit.question] += 1);
        let open = CommitIndex::enumerate(&pool.commits)
            .filter(|(_, entry)| statuses[entry.question] == Status::Open);
        let mut ranked: Vec<Ranked> = open
            .map(|(commit, entry)| {
                let probabilities = learner.predict(&pool.questions[entry.question].evidence);
                let (label, confidence) = likeliest(&probabilities);
                let risk = Risk {
                    doubt: f64::from(1.0 - confidence),
                    cost: 1.0 / f64::from(copies[entry.question]),
                };
                Ranked {
                    commit,
                    probabilities,
                    label,
                    risk,
                }
            })
            .collect();
        ranked.sort_by_cached_key(|entry| (entry.risk.doubt.to_bits(), ties[entry.commit]));
        Self(ranked)
    }

    fn plan(&self, target: Target, wariness: f64) -> Option<Plan> {
        let risks: Vec<Risk> = self
            .0
            .iter()
            .map(|entry| Risk {
                doubt: entry.risk.doubt * wariness,
                ..entry.risk
            })
            .collect();
        plan::cheapest(&risks, target)
    }

    /// The commits, starting with those where a question mends the most.
    fn most_useful(&self) -> Vec<CommitIndex> {
        let mut order: Vec<&Ranked> = self.0.iter().rev().collect();
        order.sort_by(|a, b| (b.risk.doubt / b.risk.cost).total_cmp(&(a.risk.doubt / a.risk.cost)));
        order.into_iter().map(|entry| entry.commit).collect()
    }

    /// Whether the answers since this ranking was made hold far more or fewer of a label than it expected.
    fn is_surprised_by<L: Learner>(&self, session: &Session<L>) -> bool {
        let answers: Vec<_> = self
            .0
            .iter()
            .filter_map(|entry| {
                entry
                    .answer(session)
                    .map(|answer| (answer, entry.risk.cost as f32))
            })
            .collect();
        (0..self.0[0].probabilities.len()).any(|label| {
            let (mut excess, mut variance) = (0.0, 0.0);
            // The copies of a message share one answer, so together they count once.
            for &((p, answer), weight) in &answers {
                excess += weight * (f32::from(answer.get() == label) - p[label]);
                variance += weight * p[label] * (1.0 - p[label]);
            }
            excess.abs() > SURPRISE * variance.sqrt()
        })
    }

    fn questions(&self) -> usize {
        self.0
            .iter()
            .map(|entry| entry.risk.cost)
            .sum::<f64>()
            .round() as usize
    }

    /// The places of a uniform sample, ascending. The draw is keyed by the whole ranking:
    /// otherwise a later run would audit the very commits that this one learns from.
    fn sample<E>(&self, pool: &Pool<E>, size: usize) -> Vec<usize> {
        let mut frozen = blake3::Hasher::new();
        for entry in &self.0 {
            frozen
                .update(&pool.commits[entry.commit].id)
                .update(&[entry.label.get() as u8])
                .update(&entry.risk.doubt.to_le_bytes());
        }
        let draws = Draws::new("audit").keyed(frozen.finalize().as_bytes());
        let mut places: Vec<usize> = (0..self.0.len()).collect();
        // Drawn by place, not id, because forks in one job share their ids.
        places.sort_by_cached_key(|&place| draws.bits(&(place as u64).to_le_bytes()));
        places.truncate(size);
        places.sort_unstable();
        places
    }
}

fn tie_breakers<E>(pool: &Pool<E>) -> Vec<u64> {
    let draws = Draws::new("order");
    pool.commits
        .iter()
        .map(|commit| draws.bits(&commit.id))
        .collect()
}

fn target(promise: Promise, commits: usize) -> Target {
    Target {
        budget: promise.agreement.remainder_of(commits),
        risk: 1.0 - promise.confidence.value(),
    }
}

pub fn run<L: Learner>(mut session: Session<L>, promise: Promise) -> Result<Outcome> {
    let commits = session.pool.commits.len();
    let target = target(promise, commits);
    let mut trusted = vec![None; commits];
    let mut adjustments = [None, None];
    if let Some((frozen, plan)) = learn(&mut session, target)? {
        let (cut, found) = audit(&mut session, &frozen, &plan)?;
        session.ask(
            frozen.0[cut..].iter().rev().map(|entry| entry.commit),
            usize::MAX,
            0,
        )?;
        make_up_for_unanswered(&mut session, &frozen.0[..cut], promise)?;
        if is_earned(&session, target) {
            adjustments = found;
            frozen
                .0
                .into_iter()
                .take(cut)
                .for_each(|entry| trusted[entry.commit] = Some(entry.probabilities));
        }
    }
    let promise = is_earned(&session, target).then_some(promise);
    Ok(Outcome {
        promise,
        adjustments,
        ..session.finish(trusted)
    })
}

/// The promise is about the commits that are settled, so those with no answer shrink the budget.
/// This finds and mends one more mistake among `trusted` for each that is no longer allowed.
fn make_up_for_unanswered<L: Learner>(
    session: &mut Session<L>,
    trusted: &[Ranked],
    promise: Promise,
) -> Result<()> {
    let commits = session.pool.commits.len();
    let planned = target(promise, commits);
    let open: Vec<&Ranked> = trusted
        .iter()
        .rev()
        .filter(|entry| session.status(entry.commit) == Status::Open)
        .collect();
    for round in open.chunks(SMALLEST_ROUND) {
        let is_mended = |entry: &&&Ranked| {
            entry
                .answer(session)
                .is_some_and(|(_, label)| label != entry.label)
        };
        let allowed = target(promise, commits - session.unanswered().len()).budget;
        if !is_earned(session, planned)
            || allowed + open.iter().filter(is_mended).count() >= planned.budget
        {
            break;
        }
        session.ask(round.iter().map(|entry| entry.commit), usize::MAX, 0)?;
    }
    Ok(())
}

fn is_earned<L: Learner>(session: &Session<L>, target: Target) -> bool {
    !session.capped && session.unanswered().len() <= target.budget
}

/// Asks about the least certain commits, round by round, until an audit is the cheaper way on.
/// Returns `None` when nothing is left to audit, or nothing more may be asked.
fn learn<L: Learner>(session: &mut Session<L>, target: Target) -> Result<Option<(Ranking, Plan)>> {
    let ties = tie_breakers(session.pool);
    let round = ROUND.max(ties.len() / ROUNDS_PER_HISTORY);
    let mut share = LEARNT_BEFORE_AUDIT;
    loop {
        let ranking = Ranking::new(session.pool, session.learner, &session.statuses, &ties);
        if ranking.0.is_empty() || session.capped {
            return Ok(None);
        }
        let plan = ranking.plan(target, 1.0);
        let expected = plan
            .as_ref()
            .map_or(ranking.questions(), |plan| plan.questions() as usize);
        let (is_first, is_untrained) = (session.asked == 0, session.learner.warm_up_left() > 0);
        // An untrained classifier cannot yet tell which commits are worth a question.
        let mut size = if is_untrained { ROUND / 2 } else { round };
        // With too few questions left for an audit, they are best spent on the doubtful commits.
        if let Some(plan) = plan.filter(|_| expected <= session.asks_left) {
            let due = share * (session.asked as f64 + plan.doubtful) - session.asked as f64;
            size = size.min(due as usize);
            if size < SMALLEST_ROUND {
                return Ok(Some((ranking, plan)));
            }
        }
        session.ask(ranking.most_useful(), size, expected.saturating_sub(size))?;
        if is_first && !is_untrained && ranking.is_surprised_by(session) {
            share = LEARNT_AFTER_SURPRISE;
        }
        session.learn();
    }
}

/// Asks about the sample. Returns the place of its first mistake too many, from which on the
/// classifier is not trusted, and what the sample says about the commits before that place.
fn audit<L: Learner>(
    session: &mut Session<L>,
    frozen: &Ranking,
    plan: &Plan,
) -> Result<(usize, [Option<Adjustment>; 2])> {
    let sample = frozen.sample(session.pool, plan.sample);
    session.ask(
        sample.iter().map(|&place| frozen.0[place].commit),
        usize::MAX,
        plan.doubtful as usize,
    )?;
    let status = |place: usize| session.status(frozen.0[place].commit);
    // No answer counts as a mistake.
    let mut mistakes = sample
        .iter()
        .copied()
        .filter(|&place| status(place) != Status::Answered(frozen.0[place].label));
    let cut = mistakes.nth(plan.tolerated).unwrap_or(frozen.0.len());
    let adjustment = |is_bot: bool| {
        let belongs = |entry: &&Ranked| session.pool.commits[entry.commit].is_bot == is_bot;
        let sampled = sample
            .iter()
            .filter_map(|&place| frozen.0[..cut].get(place));
        let audited: Vec<_> = sampled
            .filter(belongs)
            .filter_map(|entry| entry.answer(session))
            .collect();
        let trusted: Vec<_> = frozen.0[..cut]
            .iter()
            .filter(belongs)
            .map(|entry| &entry.probabilities)
            .collect();
        Adjustment::new(&audited, &trusted)
    };
    Ok((cut, [false, true].map(adjustment)))
}

pub fn forecast<L: Learner>(pool: &Pool<L::Evidence>, learner: &L, promise: Promise) -> Forecast {
    let ranking = Ranking::new(pool, learner, &initial_statuses(pool), &tie_breakers(pool));
    let (target, open) = (target(promise, pool.commits.len()), ranking.questions());
    let questions = |wariness| {
        ranking
            .plan(target, wariness)
            .map_or(open, |plan| plan.questions() as usize)
    };
    // An untrained classifier doubts everything, and may come to know as much as a trained one.
    let (hopeful, wary) = if learner.warm_up_left() > 0 {
        (0.04, 1.0)
    } else {
        (0.5, 1.6)
    };
    let mut seen = vec![false; pool.questions.len()];
    let likely = ranking
        .most_useful()
        .into_iter()
        .map(|commit| pool.commits[commit].question);
    let likely = likely
        .filter(|&question| !std::mem::replace(&mut seen[question], true))
        .collect();
    Forecast {
        fewest: questions(hopeful),
        most: questions(wary),
        likely,
    }
}
