//! The audit's arithmetic: how many mistakes a sample may show, and which sample size is cheapest.

use statrs::distribution::{DiscreteCDF, Hypergeometric, Poisson};

/// The expected cost is summed over this many stretches of the pool.
const STRETCHES: usize = 200;
const MOST_TOLERATED: usize = 400;
/// An audit that saves fewer questions is not worth its extra round and its uncertainty.
const SMALLEST_SAVING: f64 = 20.0;
/// Factors on the expected mistakes, from hopeful to wary.
const READINGS: [f64; 3] = [0.75, 1.0, 1.5];

/// What an audit has to establish.
#[derive(Clone, Copy)]
pub struct Target {
    /// How many labels may be left wrong.
    pub budget: usize,
    /// How likely the audit may be to miss more than that.
    pub risk: f64,
}

impl Target {
    /// Whether a sample of `sample` from `pool`, with more mistakes than the budget allows even
    /// after `tolerated` are mended, is unlikely enough to show `tolerated` or fewer.
    pub fn allows(self, pool: usize, sample: usize, tolerated: usize) -> bool {
        self.budget + tolerated >= pool
            || Hypergeometric::new(
                pool as u64,
                (self.budget + tolerated + 1) as u64,
                sample as u64,
            )
            .is_ok_and(|mistakes| mistakes.cdf(tolerated as u64) <= self.risk)
    }

    /// The smallest sample that may show `tolerated` mistakes.
    fn smallest_sample(self, pool: usize, tolerated: usize) -> Option<usize> {
        let (mut low, mut high) = (tolerated, pool);
        while low + 1 < high {
            let middle = low.midpoint(high);
            if self.allows(pool, middle, tolerated) {
                high = middle
            } else {
                low = middle
            }
        }
        (high < pool).then_some(high)
    }
}

/// A commit as the planner sees it.
#[derive(Clone, Copy)]
pub struct Risk {
    /// The probability that the classifier's label is wrong.
    pub doubt: f64,
    /// Its share of a question: less than one if other commits have the same message.
    pub cost: f64,
}

pub struct Plan {
    pub sample: usize,
    pub tolerated: usize,
    /// The questions expected beyond the sample.
    pub doubtful: f64,
}

impl Plan {
    pub fn questions(&self) -> f64 {
        self.sample as f64 + self.doubtful
    }
}

/// The audit with the fewest expected questions, or `None` if asking about everything is hardly
/// dearer. `risks` run from the most to the least certain commit.
pub fn cheapest(risks: &[Risk], target: Target) -> Option<Plan> {
    // Only an answer for each commit can show that none is wrong.
    if target.budget == 0 {
        return None;
    }
    let mut mistakes = 0.0;
    let stretches: Vec<(f64, f64)> = risks
        .chunks(risks.len().div_ceil(STRETCHES).max(1))
        .map(|stretch| {
            let expected: f64 = stretch.iter().map(|risk| risk.doubt).sum();
            mistakes += expected;
            (
                mistakes - expected / 2.0,
                stretch.iter().map(|risk| risk.cost).sum(),
            )
        })
        .collect();
    let mut best: Option<Plan> = None;
    let mut lowest = stretches.iter().map(|stretch| stretch.1).sum::<f64>() - SMALLEST_SAVING;
    let tolerances = std::iter::successors(Some(0), |k| Some(k + 1 + k / 12));
    for tolerated in tolerances.take_while(|&k| k <= MOST_TOLERATED) {
        let Some(sample) = target
            .smallest_sample(risks.len(), tolerated)
            .filter(|&sample| (sample as f64) < lowest)
        else {
            break;
        };
        let rate = sample as f64 / risks.len() as f64;
        let reopened = stretches
            .iter()
            .map(|&(mistakes, cost)| cost * chance_of_more(tolerated, mistakes * rate));
        let plan = Plan {
            sample,
            tolerated,
            doubtful: (1.0 - rate) * reopened.sum::<f64>(),
        };
        if plan.questions() < lowest {
            lowest = plan.questions();
            best = Some(plan);
        }
    }
    best
}

/// The chance that the sample shows over `tolerated` mistakes where `expected` are expected.
/// It is averaged over several readings, since the probabilities are only estimates.
fn chance_of_more(tolerated: usize, expected: f64) -> f64 {
    let chance =
        |reading| Poisson::new(expected * reading).map_or(0.0, |found| found.sf(tolerated as u64));
    READINGS.into_iter().map(chance).sum::<f64>() / READINGS.len() as f64
}
