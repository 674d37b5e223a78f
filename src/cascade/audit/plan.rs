//! Chooses the audit with the fewest expected questions. The classifier's probabilities decide
//! only what it will probably cost: every plan that is considered keeps the promise.

use statrs::distribution::{DiscreteCDF, Poisson};

use super::budget::{Budget, Mistake};
use super::limit::Limit;
use super::ranking::{RankedCommit, Ranking};
use crate::fraction::Fraction;

/// The expected cost is summed over this many stretches of the ranking.
const STRETCHES: usize = 200;
const MOST_TOLERATED: usize = 400;
/// An audit that saves fewer questions is not worth its extra round and its uncertainty.
const SMALLEST_SAVING: f64 = 20.0;
/// The probabilities are only estimates, so the cost is averaged over these factors on them.
/// On repositories held out of training, factors that lean hopeful asked the fewest questions.
const MISCALIBRATIONS: [f64; 3] = [0.55, 0.75, 1.1];

pub struct Plan {
    pub sample: usize,
    /// One for each budget. The one sample serves them all.
    pub limits: Vec<Limit>,
    /// How many questions are expected beyond the sample.
    pub doubtful: f64,
}

/// Neighbours in the ranking, which the planner treats as alike.
struct Stretch {
    questions: f64,
    /// The wrong labels expected from the top of the ranking to the middle of this stretch.
    wrong_before: f64,
    /// The same for missed commits of the first label.
    missed_before: f64,
}

impl Plan {
    /// Returns `None` if asking about everything is hardly dearer. The classifier's doubts are
    /// first multiplied by `doubt_factor`.
    pub fn cheapest(
        ranking: &Ranking,
        budgets: &[Budget],
        confidence: Fraction,
        doubt_factor: f64,
    ) -> Option<Self> {
        // Only an answer for each commit can show that there is no mistake at all.
        if budgets.iter().any(|budget| budget.most == 0) {
            return None;
        }
        // The budgets share the risk, so that all of them hold together with the confidence.
        let risk = (1.0 - confidence.value()) / budgets.len() as f64;
        let commits = ranking.commits.len();
        let stretches = stretches(&ranking.commits, doubt_factor);

        let strictest = |&budget| Limit {
            budget,
            tolerated: 0,
        };
        let mut limits: Vec<Limit> = budgets.iter().map(strictest).collect();
        let sample_for = |limit: &Limit| limit.smallest_sample(commits, risk);
        let mut samples: Vec<usize> = limits.iter().map(sample_for).collect();
        let mut best = None;
        let mut fewest_questions = ranking.question_count() as f64 - SMALLEST_SAVING;
        loop {
            let sample = *samples.iter().max()?;
            if sample as f64 >= fewest_questions {
                return best;
            }
            let plan = Self {
                sample,
                limits: limits.clone(),
                doubtful: expected_doubtful(&stretches, &limits, sample as f64 / commits as f64),
            };
            if plan.questions() < fewest_questions {
                fewest_questions = plan.questions();
                best = Some(plan);
            }
            // The limit that needs the smallest sample can tolerate more at the least cost.
            let raisable = (0..limits.len()).filter(|&at| limits[at].tolerated < MOST_TOLERATED);
            let Some(next) = raisable.min_by_key(|&at| samples[at]) else {
                return best;
            };
            limits[next].tolerated += 1 + limits[next].tolerated / 12;
            samples[next] = sample_for(&limits[next]);
        }
    }

    pub fn questions(&self) -> f64 {
        self.sample as f64 + self.doubtful
    }
}

fn stretches(commits: &[RankedCommit], doubt_factor: f64) -> Vec<Stretch> {
    let length = commits.len().div_ceil(STRETCHES).max(1);
    let mut stretches = Vec::new();
    let mut wrong_so_far = 0.0;
    let mut missed_so_far = 0.0;
    for neighbours in commits.chunks(length) {
        let mut questions = 0.0;
        let mut wrong = 0.0;
        let mut missed = 0.0;
        for ranked in neighbours {
            questions += f64::from(ranked.cost);
            wrong += doubt_factor * ranked.chance_of(Mistake::Wrong);
            missed += doubt_factor * ranked.chance_of(Mistake::Missed);
        }
        stretches.push(Stretch {
            questions,
            wrong_before: wrong_so_far + wrong / 2.0,
            missed_before: missed_so_far + missed / 2.0,
        });
        wrong_so_far += wrong;
        missed_so_far += missed;
    }
    stretches
}

/// How many questions are expected from the cut onwards, when a share `rate` is sampled.
fn expected_doubtful(stretches: &[Stretch], limits: &[Limit], rate: f64) -> f64 {
    let mut questions = 0.0;
    for stretch in stretches {
        let mut chance_of_cut: f64 = 0.0;
        for limit in limits {
            let mistakes = match limit.budget.mistake {
                Mistake::Wrong => stretch.wrong_before,
                Mistake::Missed => stretch.missed_before,
            };
            chance_of_cut = chance_of_cut.max(chance_of_more(limit.tolerated, mistakes * rate));
        }
        questions += chance_of_cut * stretch.questions;
    }
    (1.0 - rate) * questions
}

/// The chance that the sample shows over `tolerated` mistakes where `expected` are expected.
fn chance_of_more(tolerated: usize, expected: f64) -> f64 {
    let mut sum = 0.0;
    for factor in MISCALIBRATIONS {
        // There is no such distribution if no mistake is expected, and then no chance either.
        if let Ok(shown) = Poisson::new(expected * factor) {
            sum += shown.sf(tolerated as u64);
        }
    }
    sum / MISCALIBRATIONS.len() as f64
}
