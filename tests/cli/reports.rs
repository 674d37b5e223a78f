//! `report`, in the terminal and as numbers.

use serde_json::Value;

use crate::support::*;

pub fn report(repo: &Repo, line: &str) -> Value {
    repo.run(&format!("report --format json {line}")).json()
}

pub fn groups(repo: &Repo, line: &str) -> Vec<(String, f64)> {
    let group = |group: &Value| {
        (
            group["name"].as_str().unwrap().to_owned(),
            group["commits"].as_f64().unwrap(),
        )
    };
    report(repo, line)["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(group)
        .collect()
}

pub fn named<const N: usize>(groups: [(&str, f64); N]) -> Vec<(String, f64)> {
    groups
        .map(|(name, commits)| (name.to_owned(), commits))
        .into()
}

fn true_share(changes: &[Change]) -> f64 {
    changes.iter().filter(|change| change.work() == NEW).count() as f64 / changes.len() as f64
}

fn interval(estimate: &Value) -> std::ops::RangeInclusive<f64> {
    estimate["shares"][0]["low"].as_f64().unwrap()..=estimate["shares"][0]["high"].as_f64().unwrap()
}

#[test]
fn a_range_is_checked_only_after_an_audit() {
    let changes = history(3000, 11);
    let (repo, server) = (Repo::new(&changes), Server::knowing(&changes, Change::work));
    assert_has(&repo.error("report"), "run `git label-commits` first");
    repo.run("");
    let guessed = report(&repo, "")["overall"].clone();
    assert!(guessed["checked"] == false && !interval(&guessed).is_empty());
    assert_has(&repo.run("report").stdout, "The figures are unchecked");

    let summary = repo.ask(&server, "");
    let overall = report(&repo, "")["overall"].clone();
    assert_eq!(summary["overall"], overall);
    assert!(
        interval(&overall).contains(&true_share(&changes))
            && interval(&overall).end() - interval(&overall).start() < 0.05,
        "{overall}"
    );

    assert_has(
        &repo.run("report").stdout,
        "A promise covers 3,000 of the 3,000 commits",
    );

    repo.ask(&server, "--agreement 1");
    let exact = (true_share(&changes) * 1e6).round() / 1e6;
    assert_eq!(interval(&report(&repo, "")["overall"]), exact..=exact);
    let sampled = interval(&report(&repo, "--sample 300")["overall"]);
    assert!(
        sampled.contains(&exact) && (0.08..0.12).contains(&(sampled.end() - sampled.start())),
        "{sampled:?}"
    );
}

#[test]
fn the_period_suits_the_history_and_partial_ones_are_marked() {
    let repo = Repo::new(&history(7000, 1));
    repo.run("-n 100");
    assert_eq!(
        groups(&repo, ""),
        named([("2030-02", 11.0), ("2030-03", 62.0), ("2030-04", 27.0)])
    );
    let chart = repo.run("report").stdout;
    assert!(
        chart.contains("2030-02*") && chart.contains("2030-03 "),
        "{chart}"
    );
    repo.run("");
    assert_eq!(
        [&report(&repo, "")["by"], &report(&repo, "-n 3000")["by"]],
        ["year", "quarter"]
    );
    let sheet = repo.run("report --by year --format csv").stdout;
    assert!(
        sheet.starts_with(
            "year,label,commits,share,low,high,labelled,unlabelled,weighing,amount,total,checked,running\n2020,new development,"
        ),
        "{sheet}"
    );
}

#[test]
fn releases_go_by_ancestry_and_by_family() {
    let repo = Repo::new(&history(10, 1));
    repo.git("switch -qc early HEAD~9");
    repo.with("GIT_COMMITTER_DATE", "1600000001 +0000")
        .commit("Written early, merged late", &[]);
    repo.git("switch -q main");
    for (tag, back) in [
        ("1.0.0", 8),
        ("ignore-0.1", 7),
        ("ignore-0.2", 6),
        ("ignore-0.3", 5),
        ("v1.1.0-rc1", 4),
        ("v1.1.0", 3),
    ] {
        repo.git(&format!("tag -a {tag} -m release HEAD~{back}"));
    }
    repo.git("merge -q early");
    repo.run("");
    assert_eq!(
        groups(&repo, "--by tag"),
        named([("1.0.0", 2.0), ("v1.1.0", 5.0), ("unreleased", 4.0)])
    );
    assert_eq!(
        groups(&repo, "--tags ignore-*"),
        named([
            ("ignore-0.1", 3.0),
            ("ignore-0.2", 1.0),
            ("ignore-0.3", 1.0),
            ("unreleased", 6.0)
        ])
    );
    assert_has(
        &repo.error("report --tags none-*"),
        "no tag of project matches",
    );
}

#[test]
fn a_commit_is_split_between_its_directories() {
    let repo = Repo::new(&[]);
    repo.commit("One", &["src/a", "src/deep/b", "docs/a"]);
    repo.commit("Two", &["src/a"]);
    repo.commit("Three", &["README", "LICENSE"]);
    repo.run("");
    assert_eq!(
        groups(&repo, "--by dir"),
        named([("src/", 1.5), ("(top level)", 1.0), ("docs/", 0.5)])
    );
}

#[test]
fn bots_are_labelled_but_left_out_of_shares() {
    let by = |name: &str| Change {
        author: format!("{name} <a@example.com>"),
        ..Change::new(name)
    };
    let repo = Repo::new(&["dependabot[bot]", "github-actions", "Renovate Bot", "Abbot"].map(by));
    assert_has(&repo.run("").stdout, "Shares leave out 3 commits by bots");
    assert_eq!(
        repo.rows("")
            .iter()
            .filter(|row| row["bot"] == true)
            .count(),
        3
    );
    let counted = |line| report(&repo, line)["overall"]["commits"].clone();
    assert_eq!(
        [
            counted(""),
            counted("--include-bots"),
            counted("--bots ^Abbot")
        ],
        [1.0, 4.0, 3.0]
    );
    assert_eq!(repo.rows("--author dependabot[bot]").len(), 1);
}

#[test]
fn the_chart_fits_the_width_and_obeys_the_colour_settings() {
    let changes = history(600, 1);
    let repo = Repo::new(&changes);
    repo.ask(&Server::knowing(&changes, Change::work), "");
    repo.run("--task kind");
    for width in [40, 80, 150] {
        for line in ["report", "report --task kind --by author"] {
            let chart = repo.with("COLUMNS", &width.to_string()).run(line).stdout;
            assert_eq!(
                chart.lines().map(console::measure_text_width).max(),
                Some(width),
                "{chart}"
            );
            assert_lacks(&chart, "\u{1b}");
        }
    }
    repo.git("config color.ui always");
    assert_has(&repo.run("report").stdout, "\u{1b}[");
    assert_lacks(&repo.with("NO_COLOR", "1").run("report").stdout, "\u{1b}");
}

#[test]
fn easy_commits_by_bots_do_not_dilute_the_audit_of_the_rest() {
    // The classifier is sure of these words, and wrong about a tenth of the people's.
    let change = |number: usize| {
        let (kind, author) = (
            if number.is_multiple_of(40) {
                "feature"
            } else {
                "docs"
            },
            if number.is_multiple_of(4) {
                "A"
            } else {
                "b[bot]"
            },
        );
        let message = format!("docs: fix typo {number}");
        Change {
            kind: kind.to_owned(),
            author: format!("{author} <a@example.com>"),
            ..Change::new(&message)
        }
    };
    let changes: Vec<Change> = (0..4000).map(change).collect();
    let repo = Repo::new(&changes);
    repo.ask(
        &Server::knowing(&changes, Change::work),
        "--agreement 0.96 --recall 0",
    );
    assert!(
        interval(&report(&repo, "")["overall"]).contains(&0.1),
        "{}",
        report(&repo, "")["overall"]
    );
    assert_has(&repo.run("report").stdout, "The LLM was test.");
}

#[test]
fn a_count_that_differs_from_its_share_is_given_with_the_reason() {
    let repo = Repo::new(&history(600, 1));
    repo.run("");
    let listed = repo.run("log --label new");
    let count = format!("{} of 600 commits", listed.stdout.lines().count());
    for text in [listed.stderr, repo.run("report").stdout] {
        assert_has(&text, &count);
        assert_has(&text, "adds up the classifier's probabilities");
    }
}

#[test]
fn copies_of_one_change_count_once() {
    let repo = Repo::new(&[]);
    repo.commit("Start", &["a"]);
    repo.git("branch stable");
    repo.commit("Add a flag", &["b"]);
    repo.commit("Fix a crash", &["c"]);
    repo.git("switch -q stable");
    repo.git("cherry-pick -x main");
    repo.run("--all");
    let json = report(&repo, "--all");
    assert_eq!(json["overall"]["commits"], 3.0);
    assert_eq!(json["copies_left_out"], 1);
}

#[test]
fn the_hint_to_label_repeats_what_was_asked_for() {
    let repo = Repo::new(&history(3, 1));
    let error = repo.error("report --task kind --first-parent");
    assert_has(&error, "`git label-commits --task kind --first-parent`");
}

#[test]
fn a_period_that_the_selection_cuts_short_is_named_so() {
    let on_day = |day: &str| Change {
        seconds: format!("{day}T12:00:00Z")
            .parse::<jiff::Timestamp>()
            .unwrap()
            .as_second(),
        ..Change::new("Fix the parser")
    };
    let repo = Repo::new(&[on_day("2024-03-20"), on_day("2024-05-20")]);
    repo.run("");
    let report = repo.run("report --by quarter --since 2024-03-15 --until 2024-Q2");
    assert_has(&report.stdout, "2024-Q2 against 2024-Q1 from 2024-03-15");
}
