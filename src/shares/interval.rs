//! Turns a tally into a share and its range.

use super::Z;
use super::tally::{Audited, Tally};
use crate::index::LabelIndex;

/// Up to this share of labels with nothing behind them only widens the range; more leave none.
const MOST_UNCHECKED: f64 = 0.02;

impl Audited {
    /// The standard deviation of the error that the audit's adjustment leaves in an amount.
    ///
    /// The audit drew commits uniformly, whatever they weigh. Where a few heavy commits hold most
    /// of the amount, it has seen few of those, and says as much less about the amount.
    pub(super) fn deviation(&self, label: LabelIndex) -> f64 {
        let Some(adjustment) = &self.run.adjustment else {
            return 0.0;
        };
        let weights = &self.weights;
        if weights.amount == 0.0 {
            return 0.0;
        }
        let design_effect = weights.commits / weights.effective_commits();
        weights.amount * (adjustment.shift_variance[label] * design_effect).sqrt()
    }
}

impl Tally {
    pub(super) fn is_checked(&self) -> bool {
        self.total > 0.0 && self.unaudited <= MOST_UNCHECKED * self.total
    }

    /// The amount that the classifier labelled.
    fn predicted(&self) -> f64 {
        let certain: f64 = self.labels.iter().map(|sums| sums.certain).sum();
        (self.total - certain).max(0.0)
    }

    pub(super) fn share(&self, label: LabelIndex) -> f64 {
        // An adjustment can take a small group's expected amount below zero. The other labels then
        // give way.
        let all_expected: f64 = self.labels.iter().map(|sums| sums.expected.max(0.0)).sum();
        let sums = &self.labels[label];
        let part = sums.expected.max(0.0) / all_expected.max(f64::MIN_POSITIVE);
        (sums.certain + self.predicted() * part) / self.total.max(f64::MIN_POSITIVE)
    }

    pub(super) fn interval(&self, label: LabelIndex) -> Option<(f64, f64)> {
        if self.total == 0.0 || self.unmeasured > MOST_UNCHECKED * self.total {
            return None;
        }
        let share = self.share(label);
        let margin = self.margin(label) / self.total;
        let mut low = (share - margin).max(0.0);
        let mut high = (share + margin).min(1.0);
        if self.sampling == 0.0 {
            // With every commit in hand, only the classifier's can turn out otherwise.
            let certain = self.labels[label].certain;
            low = low.max(certain / self.total);
            high = high.min((certain + self.predicted()) / self.total);
        }
        Some((low.min(share), high.max(share)))
    }

    /// How far the label's true amount may be from the estimate, to either side.
    fn margin(&self, label: LabelIndex) -> f64 {
        let mut variance = self.labels[label].audited_variance + self.sampling_variance(label);
        for audit in &self.audits {
            variance += audit.deviation(label).powi(2);
        }
        let mut margin = Z * variance.sqrt();
        if variance > 0.0 {
            // Commits come whole, which matters in a small group.
            margin += 0.5 * self.labelled.typical_amount();
        }
        margin + self.guesses.margin(label) + self.unmeasured
    }

    fn sampling_variance(&self, label: LabelIndex) -> f64 {
        // Two made-up commits on each side keep a small sample of one label from looking certain.
        let commits = self.labelled.effective_commits();
        let smoothed = (self.share(label) * commits + 2.0) / (commits + 4.0);
        self.sampling * smoothed * (1.0 - smoothed)
    }
}
