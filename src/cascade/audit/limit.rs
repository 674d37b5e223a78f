//! The audit's arithmetic: how large a sample must be for its mistakes to vouch for a budget.

use statrs::distribution::{DiscreteCDF, Hypergeometric};

use super::budget::Budget;

/// A budget, and how many of its mistakes the sample may show before the classifier is distrusted.
#[derive(Clone, Copy)]
pub struct Limit {
    pub budget: Budget,
    pub tolerated: usize,
}

impl Limit {
    /// The smallest sample of `commits` commits that lets the budget be exceeded with a
    /// probability of at most `risk`. It is all of them if no smaller one will do.
    pub fn smallest_sample(self, commits: usize, risk: f64) -> usize {
        let mut too_small = self.tolerated;
        let mut enough = commits;
        while too_small + 1 < enough {
            let middle = too_small.midpoint(enough);
            if self.chance_of_being_fooled(commits, middle) <= risk {
                enough = middle;
            } else {
                too_small = middle;
            }
        }
        enough
    }

    /// The probability that a sample shows only the tolerated mistakes, although there are so
    /// many that mending those would still leave one more than the budget.
    fn chance_of_being_fooled(self, commits: usize, sample: usize) -> f64 {
        let too_many = self.budget.most + self.tolerated + 1;
        if too_many > commits {
            return 0.0;
        }
        let shown = Hypergeometric::new(commits as u64, too_many as u64, sample as u64)
            .expect("neither the mistakes nor the sample outnumber the commits");
        shown.cdf(self.tolerated as u64)
    }
}

#[test]
fn the_sample_agrees_with_counting_on_paper() {
    let budget = Budget {
        mistake: super::budget::Mistake::Wrong,
        most: 1,
    };
    let smallest_sample = |tolerated| Limit { budget, tolerated }.smallest_sample(10, 0.05);
    // With 2 of 10 wrong, a sample of 8 misses both with probability 1/45, and one of 7 with 3/45.
    assert_eq!(smallest_sample(0), 8);
    // With 3 of 10 wrong, a sample of 8 shows at most one with probability 3/45.
    assert_eq!(smallest_sample(1), 9);
}
