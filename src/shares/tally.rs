//! The sums over commits from which shares and their ranges are worked out.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::classifier::guess_range::GuessSums;
use crate::index::LabelIndex;
use crate::store::{AssignedLabel, Run};

/// How much of a commit is counted.
#[derive(Clone, Copy)]
pub struct Weight {
    /// One, or less for a commit that is split between groups.
    pub commits: f64,
    /// What that part weighs, in commits, days or lines.
    pub amount: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct WeightSums {
    pub commits: f64,
    pub amount: f64,
    /// The sum of `amount²`, with a split commit's part counted as that part of a whole commit's.
    squares: f64,
}

impl WeightSums {
    fn add(&mut self, weight: Weight) {
        self.commits += weight.commits;
        self.amount += weight.amount;
        self.squares += weight.amount * weight.amount / weight.commits;
    }

    fn add_scaled(&mut self, other: &Self, scale: f64) {
        self.commits += scale * other.commits;
        self.amount += scale * other.amount;
        self.squares += scale * other.squares;
    }

    /// The weight of the commit that a random line or day belongs to.
    pub fn typical_amount(&self) -> f64 {
        self.squares / self.amount.max(f64::MIN_POSITIVE)
    }

    /// How many commits of equal weight would tell as much as these do.
    pub fn effective_commits(&self) -> f64 {
        self.amount / self.typical_amount().max(f64::MIN_POSITIVE)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct LabelSums {
    /// The commits that carry the label, not scaled up from a sample.
    pub carrying: WeightSums,
    /// The amount that people, rules and the LLM gave the label.
    pub certain: f64,
    /// The amount that the classifier's probabilities give it, after the audit's adjustment.
    pub expected: f64,
    /// The variance of the true amount, among audited commits and among the classifier's others.
    pub audited_variance: f64,
    pub unaudited_variance: f64,
}

/// The commits that one audit vouches for. They all share its error.
#[derive(Clone)]
pub(super) struct Audited {
    pub run: Arc<Run>,
    pub weights: WeightSums,
}

/// Sums over one repository's commits, or over several repositories' tallies.
#[derive(Clone, Default)]
pub struct Tally {
    pub(super) unlabelled: f64,
    /// The labelled commits, not scaled up from a sample.
    pub(super) labelled: WeightSums,
    /// What they weigh, scaled up.
    pub(super) total: f64,
    pub(super) labels: SmallVec<[LabelSums; 2]>,
    pub(super) audits: Vec<Audited>,
    /// The guesses whose errors were measured on other repositories.
    pub(super) guesses: GuessSums,
    /// The amount with no audit behind it, and the part of that whose errors nobody has measured.
    pub(super) unaudited: f64,
    pub(super) unmeasured: f64,
    /// Times `share · (1 − share)`, the variance that sampling adds to an amount.
    pub(super) sampling: f64,
}

impl Tally {
    pub fn new(labels: usize) -> Self {
        Self {
            labels: SmallVec::from_elem(LabelSums::default(), labels),
            ..Self::default()
        }
    }

    /// Adds a commit, or a part of one, for shares by commits.
    pub fn add(&mut self, assigned: Option<&AssignedLabel>, commits: f64) {
        let amount = commits;
        self.add_weighed(assigned, Weight { commits, amount });
    }

    pub fn add_weighed(&mut self, assigned: Option<&AssignedLabel>, weight: Weight) {
        let Some(assigned) = assigned else {
            self.unlabelled += weight.commits;
            return;
        };
        self.labelled.add(weight);
        self.total += weight.amount;
        self.labels[assigned.label].carrying.add(weight);
        if assigned.source.is_classifier() {
            self.add_prediction(assigned, weight);
        } else {
            self.labels[assigned.label].certain += weight.amount;
        }
    }

    fn add_prediction(&mut self, assigned: &AssignedLabel, weight: Weight) {
        let amount = weight.amount;
        let adjustment = assigned.run.adjustment.as_ref();
        for (label, probability) in LabelIndex::enumerate(assigned.probabilities.values()) {
            let sums = &mut self.labels[label];
            let variance = amount * amount * probability * (1.0 - probability);
            sums.expected += amount * probability;
            if let Some(adjustment) = adjustment {
                sums.expected += amount * adjustment.shift[label];
                sums.audited_variance += variance * adjustment.inflation[label];
            } else {
                sums.unaudited_variance += variance;
            }
        }
        if adjustment.is_some() {
            self.audited_by(&assigned.run).add(weight);
            return;
        }
        self.unaudited += amount;
        match assigned.familiarity {
            Some(familiarity) => {
                let probabilities = assigned.probabilities.values();
                self.guesses.add(probabilities, familiarity, amount);
            }
            None => self.unmeasured += amount,
        }
    }

    /// One audit can cover several repositories, whose stores each have a copy of its run.
    fn audited_by(&mut self, run: &Arc<Run>) -> &mut WeightSums {
        let is_same = |known: &Audited| {
            Arc::ptr_eq(&known.run, run) || known.run.adjustment == run.adjustment
        };
        let position = self.audits.iter().rposition(is_same);
        let position = position.unwrap_or(self.audits.len());
        if position == self.audits.len() {
            self.audits.push(Audited {
                run: run.clone(),
                weights: WeightSums::default(),
            });
        }
        &mut self.audits[position].weights
    }

    /// Adds one repository's commits, each of which stands for `scale` commits.
    pub(super) fn add_sample(&mut self, sample: &Self, scale: f64) {
        self.unlabelled += sample.unlabelled;
        self.labelled.add_scaled(&sample.labelled, 1.0);
        self.total += scale * sample.total;
        self.unaudited += scale * sample.unaudited;
        self.unmeasured += scale * sample.unmeasured;
        self.sampling += scale * (scale - 1.0) * sample.labelled.squares;
        self.guesses.add_scaled(&sample.guesses, scale);
        for (sums, added) in self.labels.iter_mut().zip(&sample.labels) {
            sums.carrying.add_scaled(&added.carrying, 1.0);
            sums.certain += scale * added.certain;
            sums.expected += scale * added.expected;
            sums.audited_variance += scale * scale * added.audited_variance;
            sums.unaudited_variance += scale * scale * added.unaudited_variance;
        }
        for audit in &sample.audits {
            self.audited_by(&audit.run)
                .add_scaled(&audit.weights, scale);
        }
    }
}
