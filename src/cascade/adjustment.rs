//! What an audit says about the classifier's probabilities, for estimating shares.

use serde::{Deserialize, Serialize};

use crate::classifier::Scores;
use crate::index::LabelIndex;

/// A small sample can miss the few commits that the classifier is confidently wrong about. As in
/// Agresti and Coull's interval, the variance is reckoned as if it had held this many more.
const UNSEEN_SURPRISES: f64 = 2.5;

/// Each list has a number for each label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// The audit's mean of answer minus probability, to add to each trusted probability.
    pub shift: Vec<f64>,
    pub shift_variance: Vec<f64>,
    /// How much more the answers varied than the probabilities said; at least one.
    pub inflation: Vec<f64>,
}

impl Adjustment {
    /// `audited` holds the probabilities and the answers of a uniform sample of `trusted`.
    pub fn new(audited: &[(&Scores, LabelIndex)], trusted: &[&Scores]) -> Option<Self> {
        let mut adjustment = Self {
            shift: Vec::new(),
            shift_variance: Vec::new(),
            inflation: Vec::new(),
        };
        let size = audited.len() as f64;
        for label in 0..audited.first()?.0.len() {
            let residuals = audited
                .iter()
                .map(|(p, answer)| f64::from(answer.get() == label) - f64::from(p[label]));
            let expected = trusted
                .iter()
                .map(|p| f64::from(p[label] * (1.0 - p[label])))
                .sum::<f64>()
                / trusted.len() as f64;
            let expected = expected.max(1e-4);
            let variance = expected
                .max((residuals.clone().map(|r| r * r).sum::<f64>() + UNSEEN_SURPRISES) / size);
            adjustment
                .shift
                .push(rounded(residuals.sum::<f64>() / size));
            adjustment.shift_variance.push(rounded(variance / size));
            adjustment.inflation.push(rounded(variance / expected));
        }
        Some(adjustment)
    }

    pub fn fits(&self, labels: usize) -> bool {
        [&self.shift, &self.shift_variance, &self.inflation]
            .iter()
            .all(|list| list.len() == labels)
    }
}

/// Short enough to repeat in every exported row.
fn rounded(value: f64) -> f64 {
    (value * 1e8).round() / 1e8
}
