//! `evaluate`, against files and between models.

use serde_json::{Value, json};

use crate::support::*;

/// Ten commits, of which the LLM calls the newest four new development. Returns their ids too.
fn labelled_repo() -> (Repo, Vec<String>) {
    let messages = (0..10).map(|number| Change::new(&format!("Change {number}")));
    let repo = Repo::new(&messages.collect::<Vec<_>>());
    repo.ask(&new_from(6), "");
    let ids = repo.git("rev-list --reverse HEAD");
    (repo, ids.lines().map(str::to_owned).collect())
}

/// An LLM for which `Change N` is new development from `first` on.
fn new_from(first: usize) -> Server {
    Server::new(move |request| {
        request.answer(|message| {
            let number: usize = message["Change ".len()..].parse().unwrap();
            let label = if number >= first { NEW } else { MAINTENANCE };
            label.to_owned()
        })
    })
}

/// A sheet in which the commits from 5 to 8 are new development.
fn sheet(ids: &[String]) -> String {
    let mut sheet = "commit,label\n".to_owned();
    for (number, id) in ids.iter().enumerate() {
        let is_new = (5..=8).contains(&number);
        sheet += &format!("{id},{}\n", if is_new { NEW } else { MAINTENANCE });
    }
    sheet
}

fn evaluate(repo: &Repo, line: &str) -> Value {
    repo.run(&format!("evaluate --format json {line}")).json()
}

#[test]
fn it_gives_the_figures_worked_out_on_paper() {
    let (repo, ids) = labelled_repo();
    repo.write("trusted.csv", sheet(&ids));
    let result = evaluate(&repo, "trusted.csv");
    assert_eq!(result["agreement"], 0.8);
    assert_eq!(result["confusion"], json!([[3, 1], [1, 5]]));
    assert!((result["kappa"].as_f64().unwrap() - 7.0 / 12.0).abs() < 1e-12);
    assert_eq!(result["labels"][0]["precision"], 0.75);
    assert_eq!(result["disagreements"][0]["commit"], ids[5]);
    assert_eq!(result["disagreements"][1]["line"], 11);

    let said = repo.run("evaluate trusted.csv").stdout;
    assert_has(
        &said,
        "They agree on 8 of 10: 80.0% (95% interval 49.0–94.3%). Cohen's κ is 0.583.",
    );
    assert_has(&said, "new development 75.0% 75.0% 75.0% 4");
    assert_has(&said, "new development 3 1 maintenance 1 5");
    assert_has(&said, "llm 10 80.0%");
    assert_lacks(&said, "Change 5");
    assert_has(
        &repo.run("evaluate trusted.csv --disagreements").stdout,
        "Change 5 reference: new development; llm: maintenance",
    );
}

#[test]
fn it_stores_and_learns_nothing() {
    let (repo, ids) = labelled_repo();
    repo.write("trusted.csv", sheet(&ids));
    let before = std::fs::read(repo.store()).unwrap();
    evaluate(&repo, "trusted.csv");
    assert!(std::fs::read(repo.store()).unwrap() == before);

    repo.forget();
    let unlabelled = evaluate(&repo, "trusted.csv");
    assert_eq!(unlabelled["sources"][0]["source"], "guess");
    assert!(!repo.store().parent().unwrap().exists());
}

#[test]
fn a_guess_for_the_occasion_is_the_one_that_a_run_would_make() {
    let repo = Repo::new(&history(200, 3));
    repo.commit("Update things", &["src/new_page.rs"]);
    repo.commit("Update things", &["docs/page.md"]);
    repo.run("");
    repo.run("export --output guesses.csv");
    repo.forget();
    let result = evaluate(&repo, "guesses.csv");
    assert_eq!(result["agreed"], 202);
}

#[test]
fn corrections_are_split_from_the_rest() {
    let (repo, ids) = labelled_repo();
    repo.write("trusted.csv", sheet(&ids));
    repo.run(&format!("set {} new", ids[5]));
    let result = evaluate(&repo, "trusted.csv");
    assert_eq!(result["agreement"], 0.9);
    assert_eq!(result["sources"][0]["source"], "person");
    assert_eq!(result["sources"][1]["compared"], 9);
    assert_eq!(evaluate(&repo, "trusted.csv --model test")["agreed"], 8);
    let guessed = evaluate(&repo, "trusted.csv --classifier builtin");
    assert_eq!(guessed["sources"][0]["source"], "guess");
    assert_eq!(guessed["sources"][0]["compared"], 10);
}

#[test]
fn messages_need_no_repository() {
    let folder = Sandbox::new().folder("plain");
    folder.write(
        "messages.csv",
        "id,message,label\n\
         1,feat: add support for themes,new development\n\
         2,\"Fix a typo\n\nIn the README.\",maintenance\n\
         3,Fix a crash \u{1b}[31m,new development\n",
    );
    let result = evaluate(&folder, "messages.csv");
    assert_eq!(result["confusion"], json!([[1, 1], [0, 1]]));
    let said = folder.run("evaluate messages.csv --disagreements").stdout;
    assert_has(&said, "line 6 Fix a crash \\u001b[31m");

    let (repo, ids) = labelled_repo();
    repo.write("messages.csv", folder.read("messages.csv"));
    let inside = evaluate(&repo, "messages.csv");
    assert_eq!(inside["from_messages"], 3);
    folder.write("hashes.csv", sheet(&ids));
    assert_has(&folder.error("evaluate hashes.csv"), "--repo DIR");
}

#[test]
fn rules_label_messages_where_no_classifier_can() {
    let folder = Sandbox::new().folder("plain");
    folder.write("plain.toml", BUGFIX_TASK);
    let rule = "[[rules]]\nlabel = \"bugfix\"\nsubject = \"^Fix\"\n";
    folder.write("ruled.toml", format!("{BUGFIX_TASK}{rule}"));
    folder.write("m.csv", "message,label\nFix it,bugfix\nAdd it,bugfix\n");
    let result = evaluate(&folder, "m.csv --task ./ruled.toml");
    assert_eq!(result["sources"][0]["source"], "rule");
    assert_eq!(result["skipped"]["unlabelled"], 1);
    assert!(result["kappa"].is_null());
    assert_has(
        &folder.error("evaluate m.csv --task ./plain.toml"),
        "no classifier has been trained",
    );
}

#[test]
fn rows_that_cannot_be_scored_are_counted_and_bad_ones_are_named() {
    let (repo, ids) = labelled_repo();
    let with_rows = |rows: &str| repo.write("trusted.csv", sheet(&ids) + rows);
    let foreign = "ab".repeat(20);
    with_rows(&format!(
        "{},Maintenance\n{},\n{foreign},maintenance\n",
        &ids[0][..12],
        ids[1]
    ));
    assert_eq!(
        evaluate(&repo, "trusted.csv")["skipped"],
        json!({"blank": 1, "repeated": 1, "foreign": 1, "unlabelled": 0})
    );
    let complaint = || repo.error("evaluate trusted.csv");
    with_rows(&format!("{},{NEW}\n", ids[0]));
    assert_has(&complaint(), "but 'maintenance' on line 2");
    with_rows(&format!("{},main\n", ids[0]));
    assert_has(&complaint(), "line 12: 'main' is not a label");
    with_rows(",maintenance\n");
    assert_has(&complaint(), "neither a hash nor a message");
    repo.write("trusted.csv", format!("{foreign},maintenance\n"));
    assert_has(&complaint(), "no row could be scored");
    repo.attempt("evaluate").exits(2);
}

#[test]
fn two_models_are_compared_where_both_answered() {
    let (repo, _) = labelled_repo();
    repo.ask(&new_from(3), "HEAD~2 --model other");
    let result = evaluate(&repo, "--model test --model other");
    assert_eq!(result["confusion"], json!([[2, 0], [3, 3]]));
    assert_has(
        &repo.error("evaluate --model test --model typo"),
        "these have: other, test",
    );
}
