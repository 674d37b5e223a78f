//! Estimates each label's share of some commits, with a 95% interval. `docs/shares.md` derives it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::cascade::Adjustment;
use crate::history::Coverage;
use crate::store::{AssignedLabel, Run};

/// A normal variable lies within this many deviations of its mean 95% of the time.
pub const Z: f64 = 1.96;
/// Up to this share of unchecked labels only widens the interval; more leave none.
const MOST_UNCHECKED: f64 = 0.02;

type PerLabel = SmallVec<[f64; 2]>;

/// The commits that one run's classifier labelled.
#[derive(Clone)]
struct Predicted {
    run: Arc<Run>,
    weight: f64,
    probabilities: PerLabel,
    variances: PerLabel,
}

/// Sums over one repository's commits. A commit split between groups has a weight under one.
#[derive(Clone)]
pub struct Tally {
    unlabelled: f64,
    squared_weights: f64,
    counted: PerLabel,
    certain: PerLabel,
    predicted: Vec<Predicted>,
}

impl Tally {
    pub fn new(labels: usize) -> Self {
        let zeros = PerLabel::from_elem(0.0, labels);
        Self {
            unlabelled: 0.0,
            squared_weights: 0.0,
            counted: zeros.clone(),
            certain: zeros,
            predicted: Vec::new(),
        }
    }

    pub fn add(&mut self, assigned: Option<&AssignedLabel>, weight: f64) {
        let Some(assigned) = assigned else {
            return self.unlabelled += weight;
        };
        self.squared_weights += weight * weight;
        self.counted[assigned.label] += weight;
        if !assigned.source.is_classifier() {
            return self.certain[assigned.label] += weight;
        }
        let same_run = |known: &Predicted| Arc::ptr_eq(&known.run, &assigned.run);
        let place = self
            .predicted
            .iter()
            .rposition(same_run)
            .unwrap_or_else(|| {
                let zeros = PerLabel::from_elem(0.0, self.counted.len());
                self.predicted.push(Predicted {
                    run: assigned.run.clone(),
                    weight: 0.0,
                    probabilities: zeros.clone(),
                    variances: zeros,
                });
                self.predicted.len() - 1
            });
        let predicted = &mut self.predicted[place];
        predicted.weight += weight;
        for (label, p) in assigned.probabilities.values().enumerate() {
            predicted.probabilities[label] += weight * p;
            predicted.variances[label] += weight * weight * p * (1.0 - p);
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Share {
    pub label: String,
    /// How many commits carry the label. The share also weighs how sure the classifier was.
    pub commits: f64,
    pub share: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Share {
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Estimate {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The labelled commits, which the shares are of.
    pub commits: f64,
    pub unlabelled: f64,
    /// Whether there are intervals: a person, a rule, the LLM or an audit is behind the labels.
    pub checked: bool,
    pub shares: Vec<Share>,
}

impl Estimate {
    /// Each repository's commits stand for as many as `--sample` drew them from.
    pub fn of<'a>(
        labels: &[String],
        strata: impl IntoIterator<Item = (&'a Tally, &'a Coverage)>,
    ) -> Self {
        let mut pooled = Pooled::new(labels.len());
        strata
            .into_iter()
            .for_each(|(tally, coverage)| pooled.add(tally, coverage.weight()));
        let checked = pooled.total > 0.0 && pooled.unchecked <= MOST_UNCHECKED * pooled.total;
        let share = |(label, name): (usize, &String)| {
            let share = pooled.share(label);
            let (low, high) = checked.then(|| pooled.interval(label, share)).unzip();
            let commits = rounded(pooled.counted[label]);
            Share {
                label: name.clone(),
                commits,
                share: rounded(share),
                low: low.map(rounded),
                high: high.map(rounded),
            }
        };
        Self {
            name: String::new(),
            commits: rounded(pooled.counted.iter().sum()),
            unlabelled: rounded(pooled.unlabelled),
            checked,
            shares: labels.iter().enumerate().map(share).collect(),
        }
    }

    pub fn is_partial(&self) -> bool {
        self.unlabelled > 0.0
    }

    pub fn is_empty(&self) -> bool {
        self.commits == 0.0
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// Tallies added up, each scaled to the population that it was drawn from.
#[derive(Default)]
struct Pooled<'a> {
    total: f64,
    unlabelled: f64,
    unchecked: f64,
    /// Times `share · (1 − share)`, the variance that sampling adds to an amount.
    sampling: f64,
    counted: Vec<f64>,
    certain: Vec<f64>,
    expected: Vec<f64>,
    variances: Vec<f64>,
    /// Each audit, with the weight that it vouches for. Its error is shared by all that weight.
    audits: Vec<(&'a Adjustment, f64)>,
}

impl<'a> Pooled<'a> {
    fn new(labels: usize) -> Self {
        let zeros = vec![0.0; labels];
        Self {
            counted: zeros.clone(),
            certain: zeros.clone(),
            expected: zeros.clone(),
            variances: zeros,
            ..Self::default()
        }
    }

    fn add(&mut self, tally: &'a Tally, scale: f64) {
        self.total += scale * tally.counted.iter().sum::<f64>();
        self.unlabelled += tally.unlabelled;
        self.sampling += scale * (scale - 1.0) * tally.squared_weights;
        for label in 0..self.counted.len() {
            self.counted[label] += tally.counted[label];
            self.certain[label] += scale * tally.certain[label];
        }
        for predicted in &tally.predicted {
            let (weight, adjustment) =
                (scale * predicted.weight, predicted.run.adjustment.as_ref());
            for label in 0..self.counted.len() {
                let (shift, inflation) = adjustment.map_or((0.0, 0.0), |audit| {
                    (audit.shift[label], audit.inflation[label])
                });
                self.expected[label] += scale * predicted.probabilities[label] + weight * shift;
                self.variances[label] += scale * scale * predicted.variances[label] * inflation;
            }
            match adjustment
                .map(|audit| (audit, self.audits.iter().position(|known| known.0 == audit)))
            {
                None => self.unchecked += weight,
                Some((_, Some(place))) => self.audits[place].1 += weight,
                Some((audit, None)) => self.audits.push((audit, weight)),
            }
        }
    }

    /// An adjustment can take a small group's expected count below zero; the other labels then give way.
    fn share(&self, label: usize) -> f64 {
        let predicted = (self.total - self.certain.iter().sum::<f64>()).max(0.0);
        let expected: f64 = self.expected.iter().map(|amount| amount.max(0.0)).sum();
        let part = self.expected[label].max(0.0) / expected.max(f64::MIN_POSITIVE);
        (self.certain[label] + predicted * part) / self.total.max(f64::MIN_POSITIVE)
    }

    fn interval(&self, label: usize, share: f64) -> (f64, f64) {
        let shared: f64 = self
            .audits
            .iter()
            .map(|(audit, weight)| weight * weight * audit.shift_variance[label])
            .sum();
        // Two made-up commits on each side keep a small sample of one label from looking certain.
        let commits: f64 = self.counted.iter().sum();
        let smoothed = (share * commits + 2.0) / (commits + 4.0);
        let variance = self.variances[label] + shared + self.sampling * smoothed * (1.0 - smoothed);
        // Commits come whole, which matters in a small group.
        let continuity = if variance > 0.0 { 0.5 } else { 0.0 };
        let margin = (Z * variance.sqrt() + continuity + self.unchecked) / self.total;
        let (mut least, mut most) = (0.0, 1.0);
        if self.sampling == 0.0 {
            least = self.certain[label] / self.total;
            most = least + 1.0 - self.certain.iter().sum::<f64>() / self.total;
        }
        (
            (share - margin).max(least).min(share),
            (share + margin).min(most).max(share),
        )
    }
}

/// Wilson's 95% interval for a rate.
pub fn rate_interval(successes: usize, trials: usize) -> (f64, f64) {
    let (successes, trials) = (successes as f64, trials as f64);
    let margin = Z * (successes * (trials - successes) / trials + Z * Z / 4.0).sqrt();
    let end =
        |sign: f64| ((successes + Z * Z / 2.0 + sign * margin) / (trials + Z * Z)).clamp(0.0, 1.0);
    (end(-1.0), end(1.0))
}
