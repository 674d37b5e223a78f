//! Says whether a label's share really differs between two periods.
//!
//! Two things can make shares differ when the work has not changed: wrong labels, and chance in
//! what happened to be committed. One author's commits on one day tend to be alike, so chance is
//! reckoned over author-days, not over commits.

use std::collections::BTreeMap;

use serde::Serialize;
use smallvec::SmallVec;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::rounded;
use super::tally::{Tally, Weight};
use crate::index::LabelIndex;
use crate::store::AssignedLabel;

/// How often a comparison of two periods with the same work may find a change.
const FALSE_ALARMS: f64 = 0.05;
/// A period with fewer author-days says too little about how much they vary.
const FEWEST_AUTHOR_DAYS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Changed,
    WithinChance,
    TooLittle,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::WithinChance => "within chance",
            Self::TooLittle => "too little to tell",
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One label's share in two periods.
#[derive(Clone, Serialize)]
pub struct Difference {
    pub label: String,
    pub before: f64,
    pub after: f64,
    pub difference: f64,
    /// The largest difference that chance and wrong labels would explain.
    pub margin: Option<f64>,
    pub verdict: Verdict,
}

/// What one author's commits on one day weigh, and how much of that each label is expected to have.
#[derive(Default)]
struct DaySums {
    amount: f64,
    expected: SmallVec<[f64; 2]>,
}

/// Sums over one of the two periods.
pub struct PeriodSums {
    tally: Tally,
    /// Ordered, so that the same commits always add up to the same figure.
    days: BTreeMap<usize, DaySums>,
}

impl PeriodSums {
    pub fn new(labels: usize) -> Self {
        Self {
            tally: Tally::new(labels),
            days: BTreeMap::new(),
        }
    }

    /// Adds a commit that weighs `amount`. Commits of one author and day have one `author_day`.
    pub fn add(&mut self, assigned: &AssignedLabel, amount: f64, author_day: usize) {
        if amount == 0.0 {
            return;
        }
        let weight = Weight {
            commits: 1.0,
            amount,
        };
        self.tally.add_weighed(Some(assigned), weight);
        let day = self.days.entry(author_day).or_default();
        day.amount += amount;
        day.expected.resize(self.tally.labels.len(), 0.0);
        if !assigned.source.is_classifier() {
            day.expected[assigned.label] += amount;
            return;
        }
        for (label, probability) in LabelIndex::enumerate(assigned.probabilities.values()) {
            day.expected[label] += amount * probability;
        }
    }

    /// How far the days stray from a label's `share`, as a sum of squares. It includes how far the
    /// true labels may stray from the classifier's probabilities.
    fn scatter(&self, label: LabelIndex, share: f64) -> f64 {
        let sums = &self.tally.labels[label];
        let mut scatter = sums.audited_variance + sums.unaudited_variance;
        for day in self.days.values() {
            scatter += (day.expected[label] - share * day.amount).powi(2);
        }
        scatter
    }

    fn squared_amounts(&self) -> f64 {
        self.days.values().map(|day| day.amount.powi(2)).sum()
    }
}

impl Difference {
    /// As in `+5.1 points`.
    pub fn points(&self) -> String {
        format!("{:+.1} points", 100.0 * self.difference)
    }

    /// What the verdict rests on.
    pub fn reason(&self) -> String {
        match self.margin {
            Some(margin) => format!("margin ±{:.1}", 100.0 * margin),
            None => format!("a period has under {FEWEST_AUTHOR_DAYS} days of work"),
        }
    }

    /// One for each label, or none if either period is empty.
    pub fn between(labels: &[String], before: &PeriodSums, after: &PeriodSums) -> Vec<Self> {
        if before.days.is_empty() || after.days.is_empty() {
            return Vec::new();
        }
        let periods = [before, after];
        let deviations = deviations_allowed(labels.len(), periods);
        let mut differences = Vec::new();
        for (label, name) in LabelIndex::enumerate(labels) {
            let shares = periods.map(|period| period.tally.share(label));
            let [before, after] = shares;
            let margin = deviations.map(|deviations| margin(periods, label, deviations));
            let verdict = match margin {
                None => Verdict::TooLittle,
                Some(margin) if (after - before).abs() > margin => Verdict::Changed,
                Some(_) => Verdict::WithinChance,
            };
            differences.push(Self {
                label: name.clone(),
                before: rounded(before),
                after: rounded(after),
                difference: rounded(after - before),
                margin: margin.map(rounded),
                verdict,
            });
        }
        differences
    }
}

/// How many standard deviations a difference may reach by chance. With more than two labels, each
/// has its own chance of a false alarm, so they divide the allowance.
fn deviations_allowed(labels: usize, [before, after]: [&PeriodSums; 2]) -> Option<f64> {
    if before.days.len().min(after.days.len()) < FEWEST_AUTHOR_DAYS {
        return None;
    }
    let tests = if labels > 2 { labels } else { 1 };
    let freedom = before.days.len() + after.days.len() - 2;
    let distribution = StudentsT::new(0.0, 1.0, freedom as f64).ok()?;
    Some(distribution.inverse_cdf(1.0 - FALSE_ALARMS / 2.0 / tests as f64))
}

fn margin(periods: [&PeriodSums; 2], label: LabelIndex, deviations: f64) -> f64 {
    let variance = variance_by_chance(periods, label) + variance_of_audits(periods, label);
    // The guesses lean the same way in both periods, so only what is left over counts.
    let [lean_before, lean_after] =
        periods.map(|period| period.tally.guesses.margin(label) / period.tally.total);
    // Commits come whole, which matters in a short period.
    let half_a_commit = periods.map(|period| 0.5 / period.tally.labelled.commits);
    let random = deviations * variance.sqrt();
    random.hypot(lean_after - lean_before) + half_a_commit.iter().sum::<f64>()
}

/// The variance of the difference, if both periods have the same true share.
fn variance_by_chance(periods: [&PeriodSums; 2], label: LabelIndex) -> f64 {
    let [before, after] = periods.map(|period| &period.tally);
    let amount = before.share(label) * before.total + after.share(label) * after.total;
    let common_share = amount / (before.total + after.total);
    let scatters = periods.map(|period| period.scatter(label, common_share));
    let squares = periods.map(PeriodSums::squared_amounts);
    let common_scatter = scatters.iter().sum::<f64>() / squares.iter().sum::<f64>();

    // A period's own scatter is too small where it happens to hold none of a rare label. The common
    // one is too small where a few heavy days differ from the rest. So the larger result counts.
    let mut from_own = 0.0;
    let mut from_common = 0.0;
    for (position, period) in periods.iter().enumerate() {
        let squared_total = period.tally.total.powi(2);
        from_own += scatters[position] / squared_total;
        from_common += common_scatter * squares[position] / squared_total;
    }
    f64::max(from_own, from_common)
}

/// An audit's error moves both periods the same way, as far as it covers both.
fn variance_of_audits([before, after]: [&PeriodSums; 2], label: LabelIndex) -> f64 {
    let mut unmatched: Vec<_> = before.tally.audits.iter().collect();
    let mut variance = 0.0;
    for audit in &after.tally.audits {
        let mut deviation = audit.deviation(label) / after.tally.total;
        let same_audit =
            unmatched.extract_if(.., |other| other.run.adjustment == audit.run.adjustment);
        for other in same_audit {
            deviation -= other.deviation(label) / before.tally.total;
        }
        variance += deviation.powi(2);
    }
    for audit in unmatched {
        variance += (audit.deviation(label) / before.tally.total).powi(2);
    }
    variance
}

#[cfg(test)]
mod tests;
