//! What version 0.1 stored. It made `fixtures/format-1/` from the history there: it tried the model
//! `contrary` on ten commits, audited the history with `test`, was stopped after one more answer,
//! guessed at the rest, and took three corrections.

use std::path::Path;
use std::time::Duration;

use crate::support::*;

/// The one commit whose answer came in the run that was stopped. Version 0.1 showed only a guess.
const STOPPED: &str = "Add a late option";

fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/format-1");
    std::fs::read(folder.join(name)).unwrap()
}

fn without_store() -> Repo {
    let repo = Sandbox::new().repo("r", &[]);
    repo.try_git("fast-import --quiet", &fixture("history.fast-import"))
        .exits(0);
    repo
}

fn with_old_store() -> Repo {
    let repo = without_store();
    repo.write(".git/label-commits/store.sqlite", fixture("store.sqlite"));
    repo
}

#[track_caller]
fn assert_exports_as_before(repo: &Repo) {
    let expected = String::from_utf8(fixture("export.csv")).unwrap();
    let found = in_columns_of(&expected, &repo.run("export").stdout);
    let other_rows = |sheet: &str| -> Vec<String> {
        sheet
            .lines()
            .filter(|row| !row.contains(STOPPED))
            .map(str::to_owned)
            .collect()
    };
    assert_eq!(other_rows(&found), other_rows(&expected));
}

#[track_caller]
fn assert_reports_as_before(repo: &Repo) {
    let expected: serde_json::Value = serde_json::from_slice(&fixture("report.json")).unwrap();
    let found = repo.run("report --format json --by year HEAD~4").json();
    for field in ["commits", "share", "low", "high"] {
        assert_eq!(
            found["overall"]["shares"][0][field],
            expected["overall"]["shares"][0][field]
        );
    }
}

/// The texts that a run with the earlier settings asks about.
fn asked_by_a_rerun(repo: &Repo) -> Vec<String> {
    let server = Server::new(|request| request.answer_all(NEW));
    repo.ask(&server, "--agreement 0.8");
    server.asked()
}

#[test]
fn an_old_store_is_read_without_being_changed() {
    let repo = with_old_store();
    assert_exports_as_before(&repo);
    assert_reports_as_before(&repo);
    assert_eq!(repo.labels("")[STOPPED], (NEW.to_owned(), "llm".to_owned()));
    assert_eq!(repo.rows("--task kind").len(), 5);
    assert_has(
        &repo.run("status").stdout,
        "Spent so far on contrary: 1 request",
    );
    assert!(std::fs::read(repo.store()).unwrap() == fixture("store.sqlite"));
}

#[test]
fn an_upgraded_store_asks_nothing_again_and_keeps_no_text() {
    let repo = with_old_store();
    assert_eq!(asked_by_a_rerun(&repo), ["Fix a late crash"]);
    assert_reports_as_before(&repo);

    // The first model's answers had lost their commits, and one of its texts holds a secret.
    let server = Server::new(|request| request.answer_all(NEW));
    repo.ask(&server, "--model contrary HEAD~2 -n 10");
    assert_eq!(server.request_count(), 0);
    let stored = String::from_utf8_lossy(&std::fs::read(repo.store()).unwrap()).into_owned();
    assert_lacks(&stored, "madeUp12345");
}

#[test]
fn old_labels_follow_commits_that_were_rewritten_before_or_after_the_upgrade() {
    let expected = with_old_store().column("source", "");
    let before = with_old_store();
    before.rewrite(20, "");
    assert_eq!(before.column("source", ""), expected);

    let after = with_old_store();
    after.run("--task kind -n 1");
    after.rewrite(20, "--signoff");
    assert_eq!(after.column("source", ""), expected);
}

#[test]
fn an_old_correction_can_be_withdrawn_and_its_old_sheet_does_not_bring_it_back() {
    let repo = with_old_store();
    repo.write("old.json", fixture("export.json"));
    assert_has(
        &repo.run("unset HEAD~2").stdout,
        "is new development again (llm)",
    );
    assert_has(&repo.run("import old.json").stdout, "Imported 0 labels");
    assert_eq!(repo.column("source", "HEAD~2^!"), ["llm"]);
    // A correction that was replaced is remembered too.
    let replaced = repo.git("rev-parse HEAD~3");
    repo.write(
        "sheet.csv",
        format!("commit,label,source\n{replaced},{NEW},person"),
    );
    assert_has(
        &repo.error("import sheet.csv --corrections"),
        "the store has changed",
    );
}

#[test]
fn a_kill_during_the_upgrade_loses_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let repo = with_old_store();
    for _ in 0..25 {
        repo.forget();
        repo.write(".git/label-commits/store.sqlite", fixture("store.sqlite"));
        let mut child = repo.start("--task kind -n 1");
        std::thread::sleep(Duration::from_micros(random.u64(..60_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_exports_as_before(&repo);
    }
}

#[test]
fn several_runs_can_meet_an_old_store_at_once() {
    let repo = with_old_store();
    let runs: Vec<_> = (0..4).map(|_| repo.start("--task kind -n 1")).collect();
    for run in runs {
        Outcome::from(run.wait_with_output().unwrap()).exits(0);
    }
    assert_exports_as_before(&repo);
}

#[test]
fn an_old_export_is_imported_whole() {
    let repo = without_store();
    repo.write("old.json", fixture("export.json"));
    assert_has(&repo.run("import old.json").stdout, "Imported 185 labels");
    assert_exports_as_before(&repo);
    assert_reports_as_before(&repo);
    assert_eq!(asked_by_a_rerun(&repo).len(), 2);
}

#[test]
fn an_old_exports_answers_serve_a_history_that_was_rewritten() {
    let repo = without_store();
    repo.rewrite(5, "");
    repo.write("old.json", fixture("export.json"));
    repo.run("import old.json");
    assert!(
        asked_by_a_rerun(&repo)
            .iter()
            .all(|text| !text.contains("login"))
    );
}

#[test]
fn old_notes_are_imported_whole_and_are_carried_into_new_ones() {
    let repo = without_store();
    repo.try_git("fast-import --quiet", &fixture("notes.fast-import"))
        .exits(0);
    let expected: Vec<serde_json::Value> = serde_json::from_slice(&fixture("export.json")).unwrap();
    // This clone has no labels of its own, and must not wipe any.
    repo.run("notes");
    assert_has(&repo.run("import --notes").stdout, "Imported 185 labels");
    for (found, expected) in repo.rows("").iter().zip(&expected) {
        for field in ["commit", "label", "source", "model"] {
            assert_eq!(found[field], expected[field]);
        }
    }
    assert_eq!(asked_by_a_rerun(&repo).len(), 2);
}
