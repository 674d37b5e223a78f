//! The confusion matrix, and the figures that are read off it.

use serde::Serialize;

use super::Agreement;
use crate::index::LabelIndex;

/// How often each reference label met each predicted label.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ConfusionMatrix {
    /// A row for each reference label, with a column for each predicted label.
    rows: Vec<Vec<usize>>,
}

/// How well one label was predicted. A rate is `None` where it would be a share of nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LabelScores {
    /// Of the items predicted to have the label, the share that have it in the reference.
    pub precision: Option<f64>,
    /// Of the items that have the label in the reference, the share predicted to have it.
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    /// How many items have the label in the reference.
    pub support: usize,
    /// How many items were predicted to have it.
    pub predicted: usize,
}

impl ConfusionMatrix {
    pub fn new(label_count: usize) -> Self {
        Self {
            rows: vec![vec![0; label_count]; label_count],
        }
    }

    pub fn add(&mut self, reference: LabelIndex, predicted: LabelIndex) {
        self.rows[reference][predicted] += 1;
    }

    /// How often each label was predicted for the items that have this one in the reference.
    pub fn row(&self, reference: LabelIndex) -> &[usize] {
        &self.rows[reference]
    }

    pub fn agreement(&self) -> Agreement {
        let diagonal = self.labels().map(|label| self.rows[label][label]);
        Agreement {
            agreed: diagonal.sum(),
            total: self.rows.iter().flatten().sum(),
        }
    }

    /// Cohen's κ: 1 for full agreement, and 0 for as much as the labels' shares give by chance.
    /// It is `None` if chance alone would agree fully, as when both sides use one label only.
    pub fn kappa(&self) -> Option<f64> {
        let agreement = self.agreement();
        let total = agreement.total as f64;
        let mut by_chance = 0.0;
        for label in self.labels() {
            let scores = self.scores(label);
            by_chance += (scores.support as f64 / total) * (scores.predicted as f64 / total);
        }
        (by_chance < 1.0).then(|| (agreement.rate() - by_chance) / (1.0 - by_chance))
    }

    pub fn scores(&self, label: LabelIndex) -> LabelScores {
        let right = self.rows[label][label];
        let support = self.rows[label].iter().sum();
        let predicted = self.rows.iter().map(|row| row[label]).sum();
        LabelScores {
            precision: ratio(right, predicted),
            recall: ratio(right, support),
            f1: ratio(2 * right, support + predicted),
            support,
            predicted,
        }
    }

    fn labels(&self) -> impl Iterator<Item = LabelIndex> {
        LabelIndex::all(self.rows.len())
    }
}

fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_those_worked_out_on_paper() {
        let matrix = ConfusionMatrix {
            rows: vec![vec![20, 5], vec![10, 15]],
        };
        assert_eq!(matrix.agreement().rate(), 0.7);
        assert!((matrix.kappa().unwrap() - 0.4).abs() < 1e-12);
        let scores = matrix.scores(LabelIndex::new(1));
        assert_eq!(scores.precision, Some(0.75));
        assert_eq!(scores.recall, Some(0.6));
        assert_eq!(scores.f1, Some(2.0 / 3.0));
    }

    #[test]
    fn a_share_of_nothing_is_left_undefined() {
        let matrix = ConfusionMatrix {
            rows: vec![vec![4, 0], vec![0, 0]],
        };
        assert_eq!(matrix.kappa(), None);
        assert_eq!(matrix.scores(LabelIndex::new(1)).f1, None);
        assert_eq!(ConfusionMatrix::new(2).kappa(), None);
    }
}
