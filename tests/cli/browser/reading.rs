//! What the page says and shows: on a desk, on a phone and on paper.

use serde_json::json;

use super::{Browser, opened, project};
use crate::support::*;
use crate::weighing::{labelled, moving_history, work};

#[test]
fn the_first_screen_says_when_the_figures_are_of_a_part() {
    let repo = project(&Sandbox::new(), "project");
    let mut browser = opened(&repo, "");
    assert_eq!(browser.text("h1"), "Where the work goes in project");
    let mut assert_says = |flags: &str, phrase: &str| {
        browser.show(&repo, flags);
        assert_eq!(browser.text("h1"), "Where the work goes in part of project");
        assert_has(&browser.text("#scope"), phrase);
        let is_in_view = "shown('#scope')[0].getBoundingClientRect().bottom < innerHeight";
        assert_eq!(browser.evaluate(is_in_view), true);
    };
    assert_says("-- docs", "only changes to docs");
    assert_says("--author Ann", "only commits by some authors");
    assert_says("--sample 100", "a sample of 100 of 481 commits");
    repo.commit("Not labelled yet", &[]);
    assert_says("", "only partly labelled");
}

#[test]
fn the_page_says_truly_what_stands_behind_its_figures() {
    let changes = history(3000, 11);
    let repo = Repo::new(&changes);
    let server = Server::knowing(&changes, Change::work);
    let mut browser = Browser::start(&repo);
    let mut assert_says = |flags: &str, phrases: [&str; 2], has_band: bool| {
        browser.show(&repo, flags);
        for phrase in phrases {
            assert_has(&browser.text("header .grounds"), phrase);
        }
        assert_eq!(browser.text(".over-time").contains("The band"), has_band);
        let band = browser.evaluate("shown('.band')[0]?.getAttribute('d') ?? ''");
        assert_eq!(band != "", has_band);
    };
    repo.run("");
    assert_says(
        "",
        [
            "Every label comes from the classifier's guesses",
            "unchecked",
        ],
        true,
    );
    repo.ask(&server, "-n 500 --agreement 1");
    assert_says(
        "",
        [
            "500 from the LLM; 2,500 from the classifier's guesses",
            "unchecked",
        ],
        true,
    );
    assert_says(
        "-n 500",
        ["Every label comes from the LLM", "exact counts"],
        false,
    );
    repo.ask(&server, "");
    assert_says("", ["95% intervals", "A promise covers"], true);

    let rule = "[[rules]]\nlabel = \"bugfix\"\nsubject = \".\"\n";
    repo.write("ruled.toml", format!("{BUGFIX_TASK}{rule}"));
    repo.run("--task ./ruled.toml");
    assert_says(
        "--task ./ruled.toml",
        ["Every label comes from rules", "exact counts"],
        false,
    );
}

#[test]
fn a_lone_commit_does_not_set_the_axis_and_a_pause_is_a_gap() {
    let mut history = vec![work("Ann", "2020-12-29", NEW, "first.rs:1")];
    history.extend_from_slice(&moving_history()[..240]);
    let repo = labelled(&Sandbox::new(), "project", &history);
    let mut browser = opened(&repo, "--by month");
    assert_eq!(browser.texts(".scale span")[0], "10%");
    assert_eq!(browser.texts(".off-chart").len(), 1);
    let gap = "const [lone, first, second] = shown('.amounts button').map((it) => it.getBoundingClientRect().x);
               Math.round((first - lone) / (second - first))";
    assert_eq!(browser.evaluate(gap), 25);
}

#[test]
fn printing_keeps_every_row_and_whole_charts() {
    let repo = project(&Sandbox::new(), "project");
    let mut browser = opened(&repo, "--with-commits");
    assert_eq!(browser.texts("[data-table=release] tbody tr").len(), 10);
    browser.call("Page.printToPDF", json!({}));
    browser.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    assert_eq!(browser.texts("[data-table=release] tbody tr").len(), 16);
    assert_eq!(browser.texts(".over-time tbody tr").len(), 24);
    assert_eq!(browser.texts("#rows tr").len(), 480);
    let breaks = "shown('figure').map((it) => getComputedStyle(it).breakInside)";
    assert_eq!(browser.evaluate(breaks), json!(["avoid", "avoid"]));
}

#[test]
fn the_list_is_readable_on_a_phone() {
    let change = Change {
        author: "Wolfeschlegelsteinhausen Bergerdorff <w@example.com>".to_owned(),
        ..Change::new("Reimplement the internationalisation of the configuration parser")
    };
    let repo = Repo::new(&[change]);
    let mut browser = Browser::start(&repo);
    browser.resize(390, 800);
    for task in ["work", "kind"] {
        repo.run(&format!("--task {task}"));
        browser.show(
            &repo,
            &format!("--task {task} --with-commits --with-authors"),
        );
        let lines = "shown('#rows .subject, #rows .author').map((cell) => {
            const range = new Range(); range.selectNodeContents(cell); return range.getClientRects().length <= 2 })";
        assert_eq!(browser.evaluate(lines), json!([true, true]));
        assert_eq!(
            browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
            true
        );
    }
}

#[test]
fn the_main_figures_need_neither_the_pages_colours_nor_its_script() {
    let repo = project(&Sandbox::new(), "project");
    let mut browser = opened(&repo, "--with-commits");
    let colours = "shown('#overall .bar span, .bars').map((it) => getComputedStyle(it).backgroundColor + getComputedStyle(it).fill)";
    let usual = browser.evaluate(colours);
    let forced = json!({"features": [{"name": "forced-colors", "value": "active"}]});
    browser.call("Emulation.setEmulatedMedia", forced);
    assert_eq!(browser.evaluate(colours), usual);

    browser.call(
        "Emulation.setScriptExecutionDisabled",
        json!({"value": true}),
    );
    browser.reload("page.html");
    assert_has(&browser.text("#overall"), "32.4% of lines");
    assert_eq!(browser.texts(".amounts button").len(), 24);
    assert_has(
        &browser.text("#commits"),
        "The list of commits needs JavaScript",
    );
    assert!(browser.texts("form").is_empty());
    browser.click("[data-table=release] .unfold", "");
    assert_eq!(browser.texts("[data-table=release] tbody tr").len(), 16);
}
