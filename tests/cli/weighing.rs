//! `report` by days and lines, by folders, owners and trailers, and its comparisons; and `log`.

use std::fmt::Write;

use serde_json::Value;

use crate::reports::{groups, named, report};
use crate::support::*;

/// A commit with a known label, which adds new files.
#[derive(Clone)]
pub struct Work {
    pub author: &'static str,
    /// As in `2024-03-01`.
    pub day: String,
    pub message: String,
    pub label: &'static str,
    pub files: Vec<NewFile>,
}

#[derive(Clone)]
pub struct NewFile {
    path: String,
    lines: usize,
}

/// `files` is as in `src/a.rs:10 docs/a.md:5`, with each file's number of lines.
pub fn work(author: &'static str, day: &str, label: &'static str, files: &str) -> Work {
    let file = |word: &str| {
        let (path, lines) = word.split_once(':').unwrap();
        NewFile {
            path: path.to_owned(),
            lines: lines.parse().unwrap(),
        }
    };
    Work {
        author,
        day: day.to_owned(),
        message: format!("Work on {files}"),
        label,
        files: files.split_whitespace().map(file).collect(),
    }
}

/// A repository of `history`, oldest first, with its labels imported as a person's.
pub fn labelled(sandbox: &Sandbox, name: &str, history: &[Work]) -> Repo {
    let repo = sandbox.repo(name, &[]);
    let mut stream = String::new();
    for (number, work) in history.iter().enumerate() {
        let noon: jiff::Timestamp = format!("{}T12:00:00Z", work.day).parse().unwrap();
        let seconds = noon.as_second() + number as i64;
        let who = format!("{0} <{0}@example.com> {seconds} +0000", work.author);
        writeln!(
            stream,
            "commit refs/heads/main\nauthor {who}\ncommitter {who}"
        )
        .unwrap();
        writeln!(stream, "data <<END\n{}\nEND", work.message).unwrap();
        for file in &work.files {
            let text = format!("{}\n", file.path).repeat(file.lines);
            writeln!(stream, "M 644 inline {}\ndata <<END\n{text}END", file.path).unwrap();
        }
    }
    repo.try_git("fast-import --quiet", stream.as_bytes())
        .exits(0);
    repo.git("reset -q --hard");
    let ids = repo.git("rev-list --reverse HEAD");
    let mut sheet = String::new();
    for (id, work) in ids.lines().zip(history) {
        writeln!(sheet, "{id},{}", work.label).unwrap();
    }
    repo.write(".git/labels.csv", sheet);
    repo.run("import .git/labels.csv --source person");
    repo
}

fn project(history: &[Work]) -> Repo {
    labelled(&Sandbox::new(), "project", history)
}

/// New development is 2 of 5 commits, 1⅓ of 3 days, and 1,060 of 1,100 lines.
fn small_project() -> Repo {
    project(&[
        work("Ann", "2024-01-10", NEW, "pkg/a/one.rs:45 pkg/b/one.rs:15"),
        work(
            "Ann",
            "2024-01-10",
            MAINTENANCE,
            "pkg/a/two.rs:10 Cargo.lock:900",
        ),
        work(
            "Ann",
            "2024-01-10",
            MAINTENANCE,
            "pkg/b/two.rs:10 docs/a.md:10",
        ),
        work("Bob", "2024-01-10", MAINTENANCE, "docs/b.md:10"),
        work("Ann", "2024-04-02", NEW, "pkg/b/big.rs:5000"),
    ])
}

fn first_share(estimate: &Value) -> f64 {
    estimate["shares"][0]["share"].as_f64().unwrap()
}

fn amounts(repo: &Repo, line: &str) -> Vec<(String, f64)> {
    let report = report(repo, line);
    let amount = |group: &Value| {
        let name = group["name"].as_str().unwrap().to_owned();
        (name, group["amount"].as_f64().unwrap())
    };
    report["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(amount)
        .collect()
}

#[test]
fn each_weighing_has_its_own_shares_in_every_format() {
    let repo = small_project();
    let text = repo.run("report").stdout;
    assert_has(&text, "of 5 commits of 3 days of 1,100 lines");
    assert_has(&text, "new development 40.0% 44.4% 96.4%");
    for (weighing, share) in [("commits", 0.4), ("days", 0.444444), ("lines", 0.963636)] {
        let json = report(&repo, &format!("--weigh {weighing}"));
        assert_eq!(first_share(&json["overall"]), share);
        assert_eq!(json["weighings"][weighing], json["overall"]);
    }
    let sheet = repo.run("report --weigh lines --by quarter --format csv");
    assert_has(
        &sheet.stdout,
        "2024-Q1,new development,1.0,0.6,0.6,0.6,4.0,0.0,lines,60.0,100.0,true,false",
    );
    assert_has(&sheet.stderr, "Scope: the history of HEAD.");
}

#[test]
fn a_sample_keeps_each_commits_part_of_its_whole_day() {
    let busy_day = (0..40).map(|n| work("Ann", "2024-01-10", NEW, &format!("{n}.rs:1")));
    let repo = project(&busy_day.collect::<Vec<_>>());
    let sampled = report(&repo, "--weigh days --sample 10");
    assert_eq!(sampled["overall"]["amount"], 0.25);
}

#[test]
fn a_merge_has_its_branchs_days_and_lines() {
    let repo = small_project();
    repo.git("switch -qc mainline HEAD~4");
    repo.git("merge -q --no-ff main");
    repo.run("--first-parent");
    let weighings = &report(&repo, "--first-parent")["weighings"];
    let totals = ["commits", "days", "lines"].map(|name| weighings[name]["amount"].clone());
    assert_eq!(totals, [2.0, 3.0, 1100.0]);
}

#[test]
fn lines_are_left_out_where_they_would_be_slow_or_wrong() {
    let origin = small_project();
    origin.git("config uploadpack.allowFilter true");
    let blobless = origin.clone_as("blobless", "--filter=blob:none --no-checkout");
    blobless.run("");
    assert_has(
        &blobless.run("report").stdout,
        "Lines are left out: this clone",
    );
    assert_has(
        &blobless.error("report --weigh lines"),
        "lacks some commits' files",
    );

    let long = Repo::new(&history(10_000, 1));
    long.git("reset -q --hard");
    long.commit("Add a file", &["a.rs"]);
    long.run("");
    assert_has(
        &long.run("report").stdout,
        "10,001 commits have not been counted",
    );
    long.run("report --weigh lines");
    assert_has(&long.run("report").stdout, "of 1 line ");
}

#[test]
fn directories_go_below_the_top_level_and_below_the_paths() {
    let repo = small_project();
    assert_eq!(
        groups(&repo, "--by dir --depth 2"),
        named([
            ("pkg/b/", 2.0),
            ("docs/", 1.5),
            ("pkg/a/", 1.0),
            ("(top level)", 0.5)
        ])
    );
    let packages = named([("pkg/b/", 1025.0), ("pkg/a/", 55.0)]);
    assert_eq!(amounts(&repo, "--by dir --weigh lines -- pkg"), packages);
    assert_eq!(
        amounts(&repo, "--by dir --weigh lines -- pkg/a pkg/b"),
        packages
    );
    let within = repo.sandbox.folder("project/pkg");
    assert_eq!(amounts(&within, "--by dir --weigh lines -- ."), packages);
    assert_eq!(
        amounts(&repo, "--by dir --weigh lines -- :!pkg"),
        named([("docs/", 20.0)])
    );
}

#[test]
fn owners_follow_codeowners() {
    let repo = small_project();
    assert_has(&repo.error("report --by owner"), "needs a CODEOWNERS file");
    repo.commit("pkg/ @org/core\n/pkg/a/ @org/apps @ann\n", &["CODEOWNERS"]);
    assert_eq!(
        amounts(&repo, "--by owner --weigh lines"),
        named([
            ("@org/core", 1025.0),
            ("@ann", 27.5),
            ("@org/apps", 27.5),
            ("(no owner)", 20.0)
        ])
    );
}

#[test]
fn trailers_group_as_in_shortlog() {
    let with = |trailers: &str| Work {
        message: format!("Work\n\n{trailers}"),
        ..work("Ann", "2024-01-10", NEW, "")
    };
    let repo = project(&[
        with("Co-authored-by: Agent <a@example.com>\nco-authored-by: Bob <b@example.com>"),
        with("Co-authored-by: Agent <a@example.com>\nCo-authored-by: Agent <c@example.com>"),
        with("Co-authored-by: Old Name <d@example.com>"),
        with("Reviewed-by: Bob <b@example.com>"),
    ]);
    repo.write(".mailmap", "Agent <d@example.com>\n");
    let shortlog = repo.git("shortlog -sn --group=trailer:co-authored-by HEAD");
    assert_has(&shortlog, "3 Agent 1 Bob");
    assert_eq!(
        groups(&repo, "--by trailer:co-authored-by"),
        named([("Agent", 3.0), ("(none)", 1.0), ("Bob", 1.0)])
    );
}

#[test]
fn by_twice_gives_a_group_over_time() {
    let repo = small_project();
    let line = "--by author --by quarter";
    let ann = &report(&repo, line)["groups"][0];
    assert_eq!(
        [&ann["name"], &ann["groups"][1]["name"]],
        ["Ann", "2024-Q2"]
    );
    let sheet = repo.run(&format!("report --format csv {line}")).stdout;
    assert!(sheet.starts_with("author,quarter,label,"), "{sheet}");
    assert_has(&sheet, "Bob,2024-Q1,maintenance,1.0,1.0,");
    assert!(
        repo.run(&format!("report {line}"))
            .stdout
            .contains("\n  2024-Q2")
    );
    for wrong in [
        "--by year --by month",
        "--by dir --by year --by repo",
        "--by year --depth 2",
    ] {
        repo.attempt(&format!("report {wrong}")).exits(2);
    }
}

/// Twenty days of work a month for two years. New development moves from 10% to 50% in 2024-07.
pub fn moving_history() -> Vec<Work> {
    let mut history = Vec::new();
    for month in 0..24 {
        for day in 1..=20 {
            let is_new = day <= if month >= 18 { 10 } else { 2 };
            let date = format!("{}-{:02}-{day:02}", 2023 + month / 12, month % 12 + 1);
            let folder = if day % 4 == 0 { "docs" } else { "src" };
            let files = format!("{folder}/{date}.rs:{}", 21 - day);
            history.push(work(
                "Ann",
                &date,
                if is_new { NEW } else { MAINTENANCE },
                &files,
            ));
        }
    }
    history
}

#[test]
fn the_report_ends_with_the_last_complete_periods() {
    let repo = project(&moving_history());
    let compared = |line: &str| {
        let comparisons = report(&repo, &format!("--by quarter {line}"))["comparisons"].take();
        let describe = |it: &Value| {
            let parts = [&it["after"]["name"], &it["before"]["name"], &it["verdict"]];
            parts.map(|part| part.as_str().unwrap()).join(", ")
        };
        comparisons
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
    };
    // The history has long been dormant, so its own last periods are compared.
    assert_eq!(
        compared(""),
        [
            "2024-Q4, 2024-Q3, within chance",
            "2024-01 to 2024-12, 2023-01 to 2023-12, changed"
        ]
    );
    assert_eq!(compared("--until 2024-Q3")[0], "2024-Q3, 2024-Q2, changed");
    assert_eq!(
        compared("--until 2024-09-29")[0],
        "2024-Q2, 2024-Q1, within chance"
    );
    assert_eq!(
        compared("--since 2024-Q4")[0],
        "2024-Q4, 2024-Q3, too little to tell"
    );

    let text = repo.run("report --by quarter --until 2024-11-15").stdout;
    assert_has(&text, "2024-Q4 so far");
    assert_has(
        &text,
        "new development: 10.0% → 50.0%, +40.0 points: changed",
    );
}

#[test]
fn one_busy_day_is_not_a_change() {
    let mut history = moving_history()[..120].to_vec();
    history.extend((0..40).map(|n| work("Ann", "2023-06-21", NEW, &format!("{n}.rs:1"))));
    let comparison = &report(&project(&history), "--by quarter --until 2023-Q2")["comparisons"][0];
    assert_eq!(comparison["differences"][0]["difference"], 0.36);
    assert_eq!(comparison["verdict"], "within chance");
}

#[test]
fn todays_period_is_marked_and_not_compared() {
    let repo = small_project();
    repo.commit("Fix a typo", &["a.md"]);
    repo.run("");
    let json = report(&repo, "--by year");
    let years = json["groups"].as_array().unwrap();
    assert_eq!([&years[0]["running"], &years[1]["running"]], [false, true]);
    assert_eq!(json["comparisons"][0]["after"]["name"], "2024");
}

#[test]
fn a_report_states_its_scope() {
    let repo = small_project();
    let line =
        "report HEAD~4.. --since 2024 --author Ann --grep lock --invert-grep --sample 2 -- pkg";
    let text = repo.run(line).stdout;
    assert_has(
        &text,
        "Scope: only HEAD~4..; since 2024-01-01; only changes to pkg; only commits by authors \
         matching 'Ann'; no messages matching 'lock'.",
    );
    assert_has(&text, "a sample of 2 of 2 commits");
    assert_has(&text, "Every label comes from people");
}

#[test]
fn log_shows_date_author_and_size_and_can_put_the_largest_first() {
    let repo = small_project();
    let newest = repo.run("log -n 1").stdout;
    assert_has(
        &newest,
        "person 2024-04-02 Ann +5000 -0 Work on pkg/b/big.rs",
    );
    let sizes = |line: &str| -> Vec<String> {
        let listed = repo.run(&format!("log --largest-first {line}")).stdout;
        let sizes = listed.split(' ').filter(|word| word.starts_with('+'));
        sizes.map(str::to_owned).collect()
    };
    assert_eq!(sizes(""), ["+5000", "+910", "+60", "+20", "+10"]);
    assert_eq!(sizes("--label maintenance -n 2"), ["+910", "+20"]);
    assert_eq!(sizes("-- pkg/a"), ["+45", "+10"]);
}

#[test]
fn a_partly_labelled_directory_says_so() {
    let repo = small_project();
    repo.commit("Not labelled yet", &["docs/c.md"]);
    let sheet = repo
        .run("report --by dir --weigh lines --format csv")
        .stdout;
    assert_has(
        &sheet,
        "docs/,maintenance,1.5,1.0,1.0,1.0,1.5,1.0,lines,20.0,20.0",
    );
}
