//! How often a report's interval for the first label held that label's true share.

use std::fmt;

use git_label_commits::evaluation::Agreement;
use serde_json::Value;

use crate::history::LabelledCommit;

/// Reports round their shares to six places.
const ROUNDING: f64 = 1e-6;

#[derive(Default)]
pub struct Coverage {
    held: Agreement,
    sum_of_margins: f64,
}

impl Coverage {
    /// `estimate` is from a JSON report, and is about `commits`.
    pub fn add(&mut self, estimate: &Value, commits: &[LabelledCommit]) {
        let share = &estimate["shares"][0];
        let Some((low, high)) = share["low"].as_f64().zip(share["high"].as_f64()) else {
            return;
        };
        let with_label = commits.iter().filter(|commit| commit.label.get() == 0);
        let true_share = with_label.count() as f64 / commits.len() as f64;
        let interval = low - ROUNDING..=high + ROUNDING;
        self.held.add(interval.contains(&true_share));
        self.sum_of_margins += (high - low) / 2.0;
    }

    /// `report` is a JSON report by quarter, and `commits` are in the order of their dates.
    pub fn add_quarters(&mut self, report: &Value, commits: &[LabelledCommit]) {
        let groups = report["groups"].as_array().unwrap();
        for in_quarter in commits.chunk_by(|a, b| quarter(a) == quarter(b)) {
            let name = quarter(&in_quarter[0]);
            let group = groups.iter().find(|group| group["name"] == name);
            self.add(group.unwrap(), in_quarter);
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let intervals = self.held.total;
        let held = 100.0 * self.held.rate();
        let margin = 100.0 * self.sum_of_margins / intervals as f64;
        write!(
            f,
            "{held:.1}% of {intervals}, ±{margin:.2} points on average"
        )
    }
}

fn quarter(commit: &LabelledCommit) -> String {
    let time = jiff::Timestamp::from_second(commit.seconds).unwrap();
    let day = jiff::tz::Offset::UTC.to_datetime(time);
    format!("{}-Q{}", day.year(), (day.month() + 2) / 3)
}
