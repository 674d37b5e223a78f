//! What an audit says about the classifier's probabilities, for estimating shares.

use serde::{Deserialize, Serialize};

use crate::classifier::Scores;
use crate::index::LabelIndex;

/// A small sample can miss the few commits that the classifier is confidently wrong about. As in
/// Agresti and Coull's interval, the variance is reckoned as if it had held this many more.
const UNSEEN_SURPRISES: f64 = 2.5;
/// The inflation divides by the predicted variance, which is therefore kept away from zero.
const LEAST_VARIANCE: f64 = 1e-4;

/// Each list has a number for each label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// The audit's mean of answer minus probability, to add to each trusted probability.
    pub shift: Vec<f64>,
    pub shift_variance: Vec<f64>,
    /// How much more the answers varied than the probabilities said. It is at least one.
    pub inflation: Vec<f64>,
}

/// A commit of the audit's sample.
pub(crate) struct Audited<'a> {
    pub probabilities: &'a Scores,
    pub answer: LabelIndex,
}

impl Adjustment {
    /// `audited` is a uniform sample of `trusted`. If it is empty, there is no adjustment.
    pub(crate) fn new(audited: &[Audited], trusted: &[&Scores]) -> Option<Self> {
        let label_count = audited.first()?.probabilities.len();
        let size = audited.len() as f64;
        let mut adjustment = Self::default();
        for label in LabelIndex::all(label_count) {
            let mut residuals = 0.0;
            let mut squared_residuals = UNSEEN_SURPRISES;
            for commit in audited {
                let probability = f64::from(commit.probabilities[label]);
                let residual = f64::from(commit.answer == label) - probability;
                residuals += residual;
                squared_residuals += residual * residual;
            }
            let predicted = predicted_variance(trusted, label);
            let variance = predicted.max(squared_residuals / size);
            adjustment.shift.push(rounded(residuals / size));
            adjustment.shift_variance.push(rounded(variance / size));
            adjustment.inflation.push(rounded(variance / predicted));
        }
        Some(adjustment)
    }

    /// Whether it is for a task with this many labels.
    pub fn fits(&self, labels: usize) -> bool {
        let lists = [&self.shift, &self.shift_variance, &self.inflation];
        lists.iter().all(|list| list.len() == labels)
    }
}

/// How much a commit's having `label` would vary, on average, if the probabilities were right.
fn predicted_variance(commits: &[&Scores], label: LabelIndex) -> f64 {
    let mut sum = 0.0;
    for probabilities in commits {
        let probability = probabilities[label];
        sum += f64::from(probability * (1.0 - probability));
    }
    (sum / commits.len() as f64).max(LEAST_VARIANCE)
}

/// Short enough to repeat in every exported row.
fn rounded(value: f64) -> f64 {
    (value * 1e8).round() / 1e8
}
