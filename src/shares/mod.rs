//! Estimates each label's share of some commits, with its range, and says whether the shares of two
//! periods really differ. `docs/shares.md` derives both.

mod difference;
mod interval;
mod tally;

use serde::{Deserialize, Serialize};

pub use difference::{Difference, PeriodSums, Verdict};
pub use tally::{Tally, Weight};

use crate::history::Coverage;
use crate::index::LabelIndex;

/// A normal variable lies within this many deviations of its mean 95% of the time.
pub const Z: f64 = 1.96;

#[derive(Clone, Serialize, Deserialize)]
pub struct Share {
    pub label: String,
    /// How many commits carry the label. The share also weighs how sure the classifier was.
    pub commits: f64,
    pub share: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// What the commits that carry the label weigh, in commits, days or lines.
    #[serde(default)]
    pub amount: f64,
}

impl Share {
    /// The range's two ends, unless there is no range or the share is exact.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.low.zip(self.high).filter(|(low, high)| low < high)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Estimate {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The labelled commits, which the shares are of.
    pub commits: f64,
    pub unlabelled: f64,
    /// Whether a person, a rule, the LLM or an audit is behind the labels. If not, any range is
    /// one that was calibrated on other repositories.
    pub checked: bool,
    pub shares: Vec<Share>,
    /// What the labelled commits weigh, in commits, days or lines.
    #[serde(default)]
    pub amount: f64,
}

impl Estimate {
    /// Each repository's commits stand for as many as `--sample` drew them from.
    pub fn of<'a>(
        labels: &[String],
        repositories: impl IntoIterator<Item = (&'a Tally, &'a Coverage)>,
    ) -> Self {
        let mut pooled = Tally::new(labels.len());
        for (tally, coverage) in repositories {
            pooled.add_sample(tally, coverage.weight());
        }
        let mut shares = Vec::new();
        for (label, name) in LabelIndex::enumerate(labels) {
            let carrying = pooled.labels[label].carrying;
            let (low, high) = pooled.interval(label).unzip();
            shares.push(Share {
                label: name.clone(),
                commits: rounded(carrying.commits),
                share: rounded(pooled.share(label)),
                low: low.map(rounded),
                high: high.map(rounded),
                amount: rounded(carrying.amount),
            });
        }
        Self {
            name: String::new(),
            commits: rounded(pooled.labelled.commits),
            unlabelled: rounded(pooled.unlabelled),
            checked: pooled.is_checked(),
            shares,
            amount: rounded(pooled.labelled.amount),
        }
    }

    pub fn is_partial(&self) -> bool {
        self.unlabelled > 0.0
    }

    pub fn is_empty(&self) -> bool {
        self.commits == 0.0
    }

    /// Commits that change no line that counts have no shares by lines.
    pub fn has_shares(&self) -> bool {
        self.amount > 0.0
    }

    pub fn has_intervals(&self) -> bool {
        self.shares.iter().any(|share| share.interval().is_some())
    }
}

fn rounded(value: f64) -> f64 {
    // Adding zero turns a negative zero, which would be printed with its sign, into a plain one.
    (value * 1e6).round() / 1e6 + 0.0
}

#[cfg(test)]
mod tests;
