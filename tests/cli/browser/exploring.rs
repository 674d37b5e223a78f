//! What a reader can do on the page.

use super::{Browser, opened, project};
use crate::support::*;
use crate::weighing::{labelled, moving_history, work};

impl Browser {
    /// The short ids of every commit that the list has found, in order.
    fn listed(&mut self) -> Vec<String> {
        if !self.texts("#show-all").is_empty() {
            self.click("#show-all", "");
        }
        self.texts("#rows .id > :first-child")
    }
}

fn ids(repo: &Repo, line: &str) -> Vec<String> {
    let log = repo.git(&format!("log --format=%h --abbrev=10 {line}"));
    log.lines().map(str::to_owned).collect()
}

#[test]
fn the_reader_switches_weighings_and_periods() {
    let repo = project(&Sandbox::new(), "project");
    let mut browser = opened(&repo, "");
    assert_has(&browser.text("#overall"), "20.0% of commits");
    assert_has(&browser.text(".comparisons"), "10.0% → 30.0% changed");
    assert_has(&browser.text("[data-table=folder]"), "360 commits");
    assert_has(&browser.text("[data-table=owner]"), "@org/core");
    assert_eq!(browser.texts(".amounts button").len(), 24);

    browser.click("form label", "quarter");
    assert_eq!(browser.texts(".amounts button").len(), 8);
    assert_has(&browser.text(".comparisons"), "2024-Q4 against 2024-Q3");
    browser.click("form label", "lines");
    assert_has(&browser.text(".legend"), "By lines: new development 32.4%");
    assert_has(&browser.text("[data-table=folder]"), "3,960 lines");
    browser.click("form label", "year");
    assert_eq!(browser.texts(".amounts button").len(), 2);
    browser.click("#overall label", "20.0% of commits");
    assert_has(&browser.text(".legend"), "By commits:");
}

#[test]
fn choosing_a_figure_lists_exactly_its_commits() {
    let repo = project(&Sandbox::new(), "project");
    repo.git("remote add origin https://me:hunter2@github.com/org/project.git");
    let mut browser = opened(&repo, "--with-commits --by quarter");
    assert_lacks(&repo.read("page.html"), "hunter2");
    assert_has(
        &browser.text(".list thead"),
        "commit date label subject lines",
    );
    assert_eq!(browser.listed(), ids(&repo, "HEAD~"));

    browser.click(".plot button", "2023-Q2");
    assert_eq!(browser.listed(), ids(&repo, "v1.4 ^v1.2"));
    browser.click("[data-table=release] tbody th", "v1.15");
    assert_eq!(browser.listed(), ids(&repo, "v1.14..v1.15"));
    for (table, row) in [("folder", "docs/"), ("owner", "(individuals)")] {
        browser.click(&format!("[data-table={table}] tbody th"), row);
        assert_eq!(browser.listed(), ids(&repo, "-- docs"));
    }
    browser.click(".legend button", NEW);
    assert_eq!(
        browser.texts("#found"),
        ["96 commits found; the first 50 are shown"]
    );

    // The list's own menus combine.
    browser.type_into("[name=period]", "2023");
    browser.type_into("[name=order]", "largest");
    let sizes = browser.texts("#rows .size");
    assert_eq!(sizes, [["+20 −0"; 12], ["+19 −0"; 12]].concat());

    browser.click("#clear", "");
    let id = repo.git("rev-parse v1.3");
    browser.type_into("[name=search]", &id);
    assert_eq!(
        browser.evaluate("shown('#rows a').map((link) => link.href).join()"),
        format!("https://github.com/org/project/commit/{id}")
    );
}

#[test]
fn each_repository_has_its_own_trend_and_releases_or_is_named_as_missing() {
    let sandbox = Sandbox::new();
    project(&sandbox, "app");
    let lib = labelled(&sandbox, "lib", &moving_history()[..40]);
    lib.git("tag v9.0 HEAD~10");
    sandbox.repo("unread", &history(5, 1));
    let flags = "--with-commits --repo ../app --repo ../lib --repo ../unread";
    let mut browser = opened(&sandbox.folder("top"), flags);
    assert_has(
        &browser.text("#scope"),
        "no labelled commit in the selection: unread.",
    );
    assert_eq!(browser.texts(".own h2"), ["app", "lib"]);

    browser.click("[data-table=repository] tbody th", "lib");
    assert_eq!(browser.listed(), ids(&lib, ""));
    browser.click(".own + .own .plot button", "2023-02");
    assert_eq!(browser.listed(), ids(&lib, "-20"));
    browser.click(".own tbody th", "lib v9.0");
    assert_eq!(browser.listed(), ids(&lib, "v9.0"));
}

#[test]
fn by_twice_gives_each_group_a_trend() {
    let history = [work("Ann", "2024-01-10", NEW, "src/a.rs:1 docs/a.md:1")];
    let repo = labelled(&Sandbox::new(), "project", &history);
    let mut browser = opened(&repo, "--by dir --by quarter");
    assert_eq!(browser.texts(".own h2"), ["docs/", "src/"]);
}

#[test]
fn hovering_tapping_and_tabbing_give_every_labels_figures() {
    let repo = Repo::new(&history(270, 1));
    repo.run("--task kind");
    let mut browser = opened(&repo, "--task kind");
    let months = repo.run("report --task kind --format json").json()["groups"].take();
    let assert_describes = |browser: &mut Browser, month: usize| {
        let tooltip = browser.text("#tooltip");
        assert_has(&tooltip, months[month]["name"].as_str().unwrap());
        for share in months[month]["shares"].as_array().unwrap() {
            let label = share["label"].as_str().unwrap();
            let percent = 100.0 * share["share"].as_f64().unwrap();
            assert_has(&tooltip, &format!("{label} {percent:.1}%"));
            assert_has(
                &tooltip,
                &format!("{} commit", share["commits"].as_f64().unwrap()),
            );
        }
    };
    browser.click("form label", "month");
    browser.press_tab();
    assert_describes(&mut browser, 0);
    browser.hover(".plot button", "2020-10");
    assert_describes(&mut browser, 1);
    // The middle of another label's chart is the middle month.
    browser.hover(".multiples figure:last-child .plot", "");
    assert_describes(&mut browser, 2);
    browser.tap(".amounts button", "2020-12");
    assert_describes(&mut browser, 3);

    browser.click(".over-time .unfold", "");
    assert_has(&browser.text(".over-time thead"), "feature fix");
    assert_eq!(
        browser
            .texts(".over-time .more > tr:first-child > td")
            .len(),
        10
    );
}

#[test]
fn a_filter_is_still_applied_after_back_and_after_reloading() {
    let repo = project(&Sandbox::new(), "project");
    repo.write("other.html", "Elsewhere");
    let mut browser = opened(&repo, "--with-commits");
    browser.click("form label", "lines");
    browser.type_into("[name=label]", "new");
    browser.type_into("[name=search]", "2024-12");
    browser.open(&repo, "other.html");
    browser.go_back_to("page.html");
    assert_eq!(browser.listed().len(), 10);
    browser.reload("page.html");
    assert_eq!(browser.listed().len(), 10);
    assert_eq!(
        browser.evaluate("shown('[name=search]')[0].value"),
        "2024-12"
    );
    assert_has(&browser.text(".legend"), "By lines:");
}

#[test]
fn a_labels_count_is_explained_where_it_differs_from_the_share() {
    let repo = Repo::new(&history(600, 1));
    repo.run("");
    let mut browser = opened(&repo, "--with-commits");
    browser.click(".legend button", NEW);
    let count = browser.listed().len();
    let note = browser.text("#commits [data-label]");
    assert_has(&note, &format!("{count} of 600 commits"));
    assert_has(
        &note,
        &format!("the share, {}", browser.texts("#overall strong")[0]),
    );
}
