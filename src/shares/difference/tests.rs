//! Seeded simulations of how often the verdict is "changed".

use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::store::Source;

const TRIALS: usize = 1000;

struct MadeUpCommit {
    assigned: AssignedLabel,
    lines: f64,
}

type Day = Vec<MadeUpCommit>;
/// What a commit weighs on a day of so many commits.
type Weigh = fn(&MadeUpCommit, usize) -> f64;

const BY_COMMITS: Weigh = |_, _| 1.0;
const BY_DAYS: Weigh = |_, commits| 1.0 / commits as f64;
const BY_LINES: Weigh = |commit, _| commit.lines;

/// Days of one to six commits, most of which take the day's label. The first label's are larger.
fn days(random: &mut Rng, commits: usize, share: f64) -> Vec<Day> {
    let run = Arc::default();
    let mut days = Vec::new();
    let mut left = commits;
    while left > 0 {
        let is_day_of_first = random.f64() < share;
        let mut day = Day::new();
        for _ in 0..random.usize(1..=6).min(left) {
            let is_first = if random.f64() < 0.7 {
                is_day_of_first
            } else {
                random.f64() < share
            };
            let label = LabelIndex::new(usize::from(!is_first));
            let usual_lines = if is_first { 30.0 } else { 5.0 };
            day.push(MadeUpCommit {
                assigned: AssignedLabel::certain(label, Source::Llm, &run),
                lines: (usual_lines / random.f64()).min(1000.0),
            });
        }
        left -= day.len();
        days.push(day);
    }
    days
}

fn has_changed(periods: [&[Day]; 2], weigh: Weigh) -> bool {
    let [before, after] = periods.map(|days| {
        let mut sums = PeriodSums::new(2);
        for (author_day, day) in days.iter().enumerate() {
            for commit in day {
                sums.add(&commit.assigned, weigh(commit, day.len()), author_day);
            }
        }
        sums
    });
    let labels = ["first", "second"].map(String::from);
    Difference::between(&labels, &before, &after)[0].verdict == Verdict::Changed
}

#[test]
fn shuffled_days_are_seldom_called_a_change() {
    let mut random = Rng::with_seed(1);
    for weigh in [BY_COMMITS, BY_DAYS, BY_LINES] {
        for (commits, days_before) in [(60, 8), (400, 10), (400, 60), (2000, 280)] {
            let mut days = days(&mut random, commits, 0.2);
            let mut alarms = 0;
            for _ in 0..TRIALS {
                random.shuffle(&mut days);
                let (before, after) = days.split_at(days_before);
                alarms += usize::from(has_changed([before, after], weigh));
            }
            assert!(alarms <= TRIALS * 7 / 100, "{alarms} for {commits} commits");
        }
    }
}

#[test]
fn a_move_of_ten_points_between_two_thousands_of_commits_is_found() {
    let mut random = Rng::with_seed(2);
    let mut found = 0;
    for _ in 0..TRIALS {
        let before = days(&mut random, 1000, 0.15);
        let after = days(&mut random, 1000, 0.25);
        found += usize::from(has_changed([&before, &after], BY_COMMITS));
    }
    assert!(found >= TRIALS * 80 / 100, "{found}");
}
