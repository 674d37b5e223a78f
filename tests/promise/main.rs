//! A seeded simulation of the audit policy, with classifiers that are good, useless and
//! confidently wrong. The promise may be broken in at most 5% of runs.

mod agreement;
mod recall;
mod world;

use git_label_commits::cascade::Promise;
use statrs::distribution::{Binomial, DiscreteCDF};

fn promise(agreement: &str, recall: &str) -> Promise {
    Promise {
        recall: Some(recall.parse().unwrap()),
        ..Promise::new(agreement.parse().unwrap(), "0.95".parse().unwrap())
    }
}

/// Fails if a true rate of 5% would break so many promises less than once in a thousand times.
#[track_caller]
fn assert_kept(case: &str, runs: u64, run_with_seed: impl Fn(u64) -> world::Run) {
    let is_broken = |&seed: &u64| run_with_seed(seed).is_broken;
    let broken = (0..runs).filter(is_broken).count() as u64;
    let most = Binomial::new(0.05, runs).unwrap().inverse_cdf(0.999);
    assert!(broken <= most, "{case}: broken in {broken} of {runs} runs");
}
