//! Sets the latest months against those before them.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::Serialize;

use super::periods::{Month, Months};
use super::{Period, Report, Weighing};
use crate::shares::{Difference, Estimate, PeriodSums, Verdict};

#[derive(Serialize)]
pub struct Comparison {
    /// `month`, `quarter`, `year` or `twelve months`.
    pub period: &'static str,
    pub before: Estimate,
    pub after: Estimate,
    /// "Changed" if any label's share has.
    pub verdict: Verdict,
    /// One for each label, or none if there is nothing to compare with.
    pub differences: Vec<Difference>,
    #[serde(skip)]
    months: Months,
    /// Whether later periods were passed over for having no commits.
    #[serde(skip)]
    is_dormant: bool,
}

impl Comparison {
    /// How a verdict is reached, for the reader.
    pub const EXPLANATION: &str = "Chance and wrong labels alone would pass the margin only one time \
        in twenty. Each author's day counts as one piece of work.";

    /// As in `2026-Q4 against 2026-Q3`.
    pub fn title(&self) -> String {
        format!("{} against {}", self.after.name, self.before.name)
    }

    pub fn heading(&self) -> String {
        let complete = if self.period == TWELVE_MONTHS {
            ""
        } else {
            "complete "
        };
        let with_commits = if self.is_dormant { " with commits" } else { "" };
        format!("Last {complete}{}{with_commits}", self.period)
    }

    /// Why there are no differences.
    pub fn lack(&self) -> String {
        let empty = if self.after.has_shares() {
            &self.before
        } else {
            &self.after
        };
        format!(
            "Nothing to compare: the selection has no labelled work in {}.",
            empty.name
        )
    }

    pub fn has_months_of(&self, other: &Self) -> bool {
        self.months == other.months
    }

    /// Of two labels, the second only mirrors the first, and is left out.
    pub fn distinct(&self) -> &[Difference] {
        match &self.differences[..] {
            [first, _] => std::slice::from_ref(first),
            all => all,
        }
    }
}

const TWELVE_MONTHS: &str = "twelve months";

impl Report<'_> {
    /// The last complete `period` against the one before. If the history had gone quiet by then,
    /// it is the last one with commits.
    pub fn compare_periods(&self, period: Period, weighing: Weighing) -> Option<Comparison> {
        let running = period.around(self.end.last_complete_month.plus(1));
        let months = period.around(self.last_busy_month(running.first.plus(-1))?);
        let mut comparison = self.compare(months, period.name(), weighing);
        comparison.is_dormant = months != running.previous();
        comparison.after.name = self.name_as_selected(period, months);
        comparison.before.name = self.name_as_selected(period, months.previous());
        Some(comparison)
    }

    /// The last twelve complete months against the twelve before. If they have no commits, it is
    /// the twelve that end with the last commit.
    pub fn compare_twelve_months(&self, weighing: Weighing) -> Option<Comparison> {
        let mut months = Months::ending_with(self.end.last_complete_month, 12);
        let last_busy = self.last_busy_month(months.last)?;
        let is_dormant = !months.contains(last_busy);
        if is_dormant {
            months = Months::ending_with(last_busy, 12);
        }
        let comparison = self.compare(months, TWELVE_MONTHS, weighing);
        Some(Comparison {
            is_dormant,
            ..comparison
        })
    }

    pub fn comparisons(&self, period: Period, weighing: Weighing) -> Vec<Comparison> {
        let periods = self.compare_periods(period, weighing);
        let twelve_months = self.compare_twelve_months(weighing);
        periods.into_iter().chain(twelve_months).collect()
    }

    /// A period that `--since` cuts short must not pass for a whole one.
    fn name_as_selected(&self, period: Period, months: Months) -> String {
        let name = period.name_at(months.first);
        let Some(first_day) = self.job.selection.first_day() else {
            return name;
        };
        let month = Month::of(first_day);
        let is_at_start = month == months.first && first_day.day() == 1;
        match months.contains(month) && !is_at_start {
            true => format!("{name} from {first_day}"),
            false => name,
        }
    }

    fn last_busy_month(&self, latest: Month) -> Option<Month> {
        let months = self.commits.labelled().map(|commit| commit.month);
        months.filter(|&month| month <= latest).max()
    }

    fn compare(&self, months: Months, period: &'static str, weighing: Weighing) -> Comparison {
        let before = self.sums_within(months.previous(), weighing);
        let after = self.sums_within(months, weighing);
        let differences = Difference::between(&self.job.task.labels, &before, &after);
        let has = |verdict| differences.iter().any(|found| found.verdict == verdict);
        let verdicts = [Verdict::Changed, Verdict::WithinChance];
        let verdict = verdicts.into_iter().find(|&verdict| has(verdict));
        Comparison {
            period,
            before: self.estimate_within(months.previous(), weighing),
            after: self.estimate_within(months, weighing),
            verdict: verdict.unwrap_or(Verdict::TooLittle),
            differences,
            months,
            is_dormant: false,
        }
    }

    fn estimate_within(&self, mut months: Months, weighing: Weighing) -> Estimate {
        let everyone = self.commits.everyone();
        let members = everyone.filter(|m| months.contains(self.commits.list[m.commit].month));
        let mut estimate = self.commits.estimate(members, weighing);
        // The name must not claim months from before the selection began.
        if months.contains(self.span.first) {
            months.first = self.span.first;
        }
        estimate.name = months.to_string();
        estimate
    }

    fn sums_within(&self, months: Months, weighing: Weighing) -> PeriodSums {
        let mut sums = PeriodSums::new(self.job.task.labels.len());
        let mut author_days = IndexSet::<_, RandomState>::default();
        for commit in &self.commits.list {
            let Some(assigned) = commit
                .assigned
                .as_ref()
                .filter(|_| months.contains(commit.month))
            else {
                continue;
            };
            // A merge is one piece of work, which goes with the first day of its branch.
            let first_day = self.commits.author_days[commit.author_days.start as usize];
            let (author_day, _) = author_days.insert_full(first_day);
            let stands_for = self.commits.coverages[commit.repository].weight();
            sums.add(assigned, stands_for * commit.amount(weighing), author_day);
        }
        sums
    }
}
