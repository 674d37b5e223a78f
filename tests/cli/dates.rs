//! A date means what a person means by it, to every reader, whatever the committers' clocks said.

use crate::support::*;

const DAY: i64 = 86_400;
const START_OF_2024: i64 = 1_704_110_400;

/// One commit a day from 1 January 2024 on, whose subjects are their numbers.
pub fn daily(days: i64) -> Vec<Change> {
    let on_day = |day| Change {
        seconds: START_OF_2024 + day * DAY,
        ..Change::new(&format!("fix: problem {day}"))
    };
    (0..days).map(on_day).collect()
}

/// The same repository, where commits are written and committed at `date`.
pub fn at(repo: &Repo, date: &str) -> Repo {
    let repo = repo.with("GIT_AUTHOR_DATE", date);
    repo.with("GIT_COMMITTER_DATE", date)
}

/// A report's rows that have commits, as in `2024=3 2025=1`.
#[track_caller]
pub fn report_rows(repo: &Repo, line: &str) -> String {
    let report = repo.run(&format!("report --format json {line}")).json();
    let mut rows = Vec::new();
    for group in report["groups"].as_array().unwrap() {
        let commits = group["commits"].as_f64().unwrap();
        if commits > 0.0 {
            rows.push(format!("{}={commits}", group["name"].as_str().unwrap()));
        }
    }
    rows.join(" ")
}

#[test]
fn a_month_by_name_is_the_whole_month() {
    let repo = Repo::new(&daily(70));
    repo.run("");
    let line = "--by month --since 'February 2024' --until 'February 2024'";
    assert_eq!(report_rows(&repo, line), "2024-02=29");
    assert_eq!(repo.rows("--since 2024-Q1 --until 'Q1 2024'").len(), 70);
    assert_eq!(
        repo.rows("--since 2024-03-01 --until '1 Mar 2024'").len(),
        1
    );
}

#[test]
fn a_filter_and_a_row_put_a_commit_on_the_same_day_for_every_reader() {
    let repo = Repo::new(&[]);
    for date in [
        "2023-12-31T20:00:00-08:00",
        "2024-01-01T07:00:00+09:00",
        "2024-12-31T23:59:59-11:00",
        "2025-01-01T00:00:00+14:00",
    ] {
        at(&repo, date).commit(date, &[]);
    }
    repo.run("");
    for zone in ["UTC", "JST-9", "HST10"] {
        let reader = repo.with("TZ", zone);
        assert_eq!(
            report_rows(&reader, "--by year --since 2024 --until 2024"),
            "2024=2"
        );
        let until_an_instant = reader.column("subject", "--until 2024-01-01T00:00:00Z");
        assert_eq!(until_an_instant, ["2024-01-01T07:00:00+09:00"]);
    }
}

#[test]
fn an_unsure_date_is_refused_with_the_forms_that_work() {
    let repo = Repo::new(&daily(1));
    for date in ["01/02/2024", "March", "soon", "2024-02-30"] {
        let error = repo.error(&format!("--since {date}"));
        assert_has(&error, date);
        assert_has(&error, "2024-Q3");
    }
    repo.attempt("--since 2025 --until 2024").exits(2);
}

#[test]
fn a_wrong_clock_hides_nothing_behind_it() {
    let repo = Repo::new(&[]);
    for day in 1..=3 {
        at(&repo, &format!("2024-01-0{day}T12:00:00Z")).commit(&format!("Add {day}"), &["a"]);
    }
    for number in 0..8 {
        at(&repo, "2021-06-01T12:00:00Z").commit(&format!("Wrong {number}"), &["b"]);
    }
    at(&repo, "2024-01-09T12:00:00Z").commit("Fix", &["a"]);
    repo.run("");
    assert_eq!(report_rows(&repo, "--by year --since 2024"), "2024=4");
    for (line, count) in [
        ("-- a", 4),
        ("HEAD~11..", 3),
        ("HEAD~11.. -- a", 3),
        ("-n 2", 2),
    ] {
        assert_eq!(
            repo.rows(&format!("--since 2024 {line}")).len(),
            count,
            "{line}"
        );
    }
}

#[test]
fn checkpoints_do_not_change_what_a_date_selects() {
    let mut changes = daily(5000);
    // This commit's clock ran fourteen years ahead.
    changes[1000].seconds += 5000 * DAY;
    let repo = Repo::new(&changes[..4500]);
    repo.run("");
    let check = |commits: &[Change]| {
        for day in [4400, 10, 4400, 2500, 5500, 7000] {
            let since = START_OF_2024 + day * DAY;
            let expected = commits.iter().filter(|change| change.seconds >= since);
            let selected = repo.rows(&format!("--since @{since}"));
            assert_eq!(selected.len(), expected.count(), "from day {day}");
        }
    };
    check(&changes[..4500]);
    assert!(repo.store().with_file_name("committer-dates").exists());
    repo.add(&changes[4500..]);
    repo.run("");
    check(&changes);
}

#[test]
fn author_dates_serve_where_committer_dates_were_rewritten() {
    let repo = Repo::new(&[]);
    let rewritten = repo.with("GIT_COMMITTER_DATE", "2025-05-05T12:00:00Z");
    for date in ["2022-12-31T23:00:00-05:00", "2023-06-01T12:00:00Z"] {
        rewritten.with("GIT_AUTHOR_DATE", date).commit(date, &[]);
    }
    repo.run("");
    assert_eq!(report_rows(&repo, "--by year"), "2025=2");
    assert_eq!(
        report_rows(&repo, "--by year --date author"),
        "2022=1 2023=1"
    );
    repo.git("config label-commits.date author");
    assert_eq!(
        repo.column("date", "--until 2022"),
        ["2022-12-31T23:00:00-05:00"]
    );
}

#[test]
fn a_shallow_boundary_before_the_first_day_allows_a_report() {
    let shallow = Repo::new(&daily(10)).clone_as("shallow", "--depth 4");
    shallow.run("");
    assert_eq!(
        report_rows(&shallow, "--by year --since 2024-01-08"),
        "2024=3"
    );
    assert_has(
        &shallow.error("report --since 2024-01-07"),
        "git fetch --unshallow",
    );
}
