//! A seeded simulation of how often an audited interval holds the true share.

use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::cascade::{Adjustment, Audited};
use crate::classifier::Scores;
use crate::store::{AssignedLabel, Run, Source};

const RUNS: usize = 100;
const COMMITS: usize = 3000;
const AUDITED: usize = 250;

struct MadeUpCommit {
    probabilities: Scores,
    label: LabelIndex,
    days: f64,
    lines: f64,
}

/// The classifier is right on average, but misses the first label more often in large commits.
fn made_up_commit(random: &mut Rng) -> MadeUpCommit {
    let lines = (10.0 / random.f64()).min(1000.0);
    let probability = if random.f32() < 0.1 { 0.97 } else { 0.015 };
    let chance = match lines {
        _ if probability > 0.5 => probability,
        200.0.. => 4.0 * probability,
        _ => 0.85 * probability,
    };
    MadeUpCommit {
        probabilities: Scores::from_slice(&[probability, 1.0 - probability]),
        label: LabelIndex::new(usize::from(random.f32() >= chance)),
        days: 1.0 / f64::from(random.u8(1..=6)),
        lines,
    }
}

fn holds_true_share(commits: &[MadeUpCommit], weigh: fn(&MadeUpCommit) -> f64) -> bool {
    let mut audited = Vec::new();
    for commit in &commits[..AUDITED] {
        audited.push(Audited {
            probabilities: &commit.probabilities,
            answer: commit.label,
        });
    }
    let trusted: Vec<_> = commits.iter().map(|it| &it.probabilities).collect();
    let run = Arc::new(Run {
        adjustment: Adjustment::new(&audited, &trusted),
        ..Run::default()
    });
    let mut estimated = Tally::new(2);
    let mut exact = Tally::new(2);
    for (position, commit) in commits.iter().enumerate() {
        let weight = Weight {
            commits: 1.0,
            amount: weigh(commit),
        };
        let answer = AssignedLabel::certain(commit.label, Source::Llm, &run);
        let prediction = AssignedLabel::predicted(&commit.probabilities, Source::Classifier, &run);
        let known = if position < AUDITED {
            &answer
        } else {
            &prediction
        };
        estimated.add_weighed(Some(known), weight);
        exact.add_weighed(Some(&answer), weight);
    }
    let first = LabelIndex::new(0);
    let (low, high) = estimated.interval(first).unwrap();
    (low..=high).contains(&exact.share(first))
}

#[test]
fn intervals_hold_under_each_weighing() {
    let mut random = Rng::with_seed(1);
    let weighings: [fn(&MadeUpCommit) -> f64; 3] = [|_| 1.0, |it| it.days, |it| it.lines];
    let mut held = [0; 3];
    for _ in 0..RUNS {
        let commits: Vec<_> = (0..COMMITS).map(|_| made_up_commit(&mut random)).collect();
        for (held, weigh) in held.iter_mut().zip(weighings) {
            *held += usize::from(holds_true_share(&commits, weigh));
        }
    }
    assert!(held.iter().all(|&held| held >= 90), "{held:?} of {RUNS}");
}
