//! `set`, `unset`, `explain` and `status`.

use crate::support::*;

#[test]
fn a_correction_outranks_everything_and_survives_a_rebase() {
    let (repo, server) = (
        Repo::new(&history(5, 1)),
        Server::new(|request| request.answer_all(MAINTENANCE)),
    );
    repo.ask(&server, "");
    assert_has(&repo.run("set HEAD~1 NEW").stdout, "is now new development");
    repo.ask(&server, "--model other");
    repo.git("rebase -q --force-rebase HEAD~3");
    repo.run("");
    assert_eq!(
        repo.column("source", ""),
        ["llm", "person", "llm", "llm", "llm"]
    );
    assert_has(
        &repo.run("unset HEAD~1").stdout,
        "is maintenance again (llm)",
    );
    assert_eq!(repo.column("label", ""), [MAINTENANCE; 5]);
    assert_has(&repo.error("unset HEAD~1"), "has no correction");
}

#[test]
fn a_correction_is_to_one_change_even_among_identical_ones() {
    let repo = Repo::new(&["Start", "wip", "wip", "wip"].map(Change::new));
    repo.run("set HEAD~1 new development");
    for _ in 0..2 {
        repo.run("");
        assert_eq!(
            repo.column("source", ""),
            ["guess", "person", "guess", "guess"]
        );
        repo.git("rebase -q --force-rebase HEAD~3");
    }
}

#[test]
fn a_label_is_typed_by_an_unambiguous_prefix() {
    let repo = Repo::new(&history(1, 1));
    assert_has(
        &repo.attempt("set HEAD f --task kind").exits(2).stderr,
        "could be 'feature' or 'fix'",
    );
    assert_has(
        &repo.attempt("set HEAD other").exits(2).stderr,
        "new development, maintenance",
    );
    assert_has(&repo.error("set nowhere new"), "does not name one commit");
    repo.run("set HEAD Perf --task kind");
    assert_eq!(
        (repo.column("label", "--task kind"), repo.rows("").len()),
        (vec!["performance".to_owned()], 0)
    );
}

#[test]
fn corrections_teach_the_classifier_until_they_are_taken_back() {
    let repo = Repo::new(
        &["north", "south", "east", "west", "up"]
            .map(|way| Change::new(&format!("Update the glossary {way}"))),
    );
    let newest = || {
        repo.run("");
        repo.column("label", "-n 1").remove(0)
    };
    assert_eq!(newest(), MAINTENANCE);
    (1..5).for_each(|back| drop(repo.run(&format!("set HEAD~{back} new"))));
    assert_eq!(newest(), NEW);
    (1..5).for_each(|back| drop(repo.run(&format!("unset HEAD~{back}"))));
    assert_eq!(newest(), MAINTENANCE);
}

#[test]
fn explain_gives_readable_words() {
    let repo = Repo::new(
        &[
            history(500, 1),
            vec![Change::new("Fixes the crashing importer")],
        ]
        .concat(),
    );
    repo.run("");
    let words = repo.run("explain").stdout;
    let (new, maintenance) = words.split_once("\nmaintenance\n").unwrap();
    assert!(
        new.contains("implement") && new.contains("support") && maintenance.contains("fix"),
        "{words}"
    );
    let one = repo.run("explain HEAD").stdout;
    for part in [
        "Label maintenance",
        "unchecked guess",
        "% when it was decided",
        "For fixes (+",
    ] {
        assert_has(&one, part);
    }
}

#[test]
fn status_counts_labels_and_shows_the_promise_and_the_calibration() {
    let changes = history(1500, 1);
    let repo = Repo::new(&changes);
    assert_has(&repo.run("status").stdout, "No labels yet");
    assert!(!repo.store().exists());
    repo.run("");
    repo.ask(&Server::knowing(&changes, Change::work), "");
    repo.run("set HEAD new");
    let (status, labels) = (repo.run("status").stdout, repo.labels(""));
    let count = |source: &str| {
        labels
            .values()
            .filter(|found| found.0 == NEW && found.1 == source)
            .count()
    };
    assert_has(
        &status,
        &format!(
            "new development 1 0 {} {} 0",
            count("llm"),
            count("classifier")
        ),
    );
    for part in [
        "at least 97% of the 1,500 commits",
        "Spent so far on test",
        "store.sqlite (",
        "predicted observed",
        "before Platt scaling: bias",
        "after Platt",
    ] {
        assert_has(&status, part);
    }
}
