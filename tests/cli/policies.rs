//! The two policies as users meet them. `tests/promise/` checks the audit's miss rate.

use std::collections::HashSet;
use std::time::Duration;

use crate::support::{server::recorded, *};

fn setting(count: usize) -> (Repo, Server) {
    let changes = history(count, 5);
    (Repo::new(&changes), Server::knowing(&changes, Change::work))
}

fn assert_nothing_was_asked_twice(server: &Server) {
    let asked = server.asked();
    let distinct: HashSet<&String> = asked.iter().collect();
    assert_eq!(distinct.len(), asked.len());
}

#[test]
fn labels_do_not_depend_on_jobs_or_on_the_order_of_replies() {
    let changes = history(2500, 5);
    let repo = Repo::new(&changes);
    let label_of = recorded(&changes, Change::work);
    let server = Server::new(move |request| {
        let mut random = fastrand::Rng::with_seed(request.number as u64);
        std::thread::sleep(Duration::from_millis(random.u64(..15)));
        request.answer(&label_of)
    });
    for policy in ["audit", "threshold"] {
        let export = |flags: &str| {
            repo.ask(&server, &format!("--policy {policy} {flags}"));
            let rows = repo.rows("");
            repo.forget();
            rows
        };
        assert!(
            export("--jobs 1") == export("--jobs 16 --batch-size 13"),
            "{policy}"
        );
    }
}

#[test]
fn a_stricter_agreement_reopens_labels_and_reuses_answers() {
    let (repo, server) = setting(1500);
    let first = repo.ask(&server, "--agreement 0.9");
    assert_eq!(repo.ask(&server, "--agreement 0.8")["open"], 0);
    assert_eq!(
        repo.ask(&server, "")["open"],
        first["sources"]["classifier"]
    );
    assert_eq!(repo.ask(&server, "--agreement 1")["sources"]["llm"], 1500);
    assert_nothing_was_asked_twice(&server);
}

#[test]
fn another_model_reopens_everything_and_going_back_is_free() {
    let repo = Repo::new(&history(30, 1));
    let server = Server::new(|request| {
        request.answer_all(if request.body["model"] == "test" {
            NEW
        } else {
            MAINTENANCE
        })
    });
    repo.ask(&server, "");
    repo.ask(&server, "--model other");
    assert_eq!(repo.column("label", ""), [MAINTENANCE; 30]);
    assert_eq!(repo.ask(&server, "")["reclaimed"], 30);
    assert_eq!(repo.column("label", ""), [NEW; 30]);
    assert_eq!(server.request_count(), 2);
}

#[test]
fn max_asks_is_a_hard_cap_and_a_later_run_goes_on() {
    let (repo, server) = setting(1500);
    let said = repo
        .attempt(&format!("{} --max-asks 70", server.flags()))
        .exits(3)
        .stdout;
    assert_has(
        &said,
        "Reached --max-asks. Left 1,430 commits unsettled, and nothing is promised",
    );
    assert_lacks(&said, "confidence");
    assert_eq!(server.asked().len(), 70);
    let sources = repo.column("source", "");
    let guesses = sources.iter().filter(|source| *source == "guess");
    assert_eq!(guesses.count(), 1430);
    // Under a tenth of the history cannot be told from its words, and the questions went there.
    let is_vague = |message: &&String| message.contains("Rework") || message.contains("changes");
    assert!(server.asked().iter().filter(is_vague).count() > 20);
    assert_eq!(repo.ask(&server, "")["promise"]["agreement"], 0.97);
    assert_nothing_was_asked_twice(&server);
}

#[test]
fn a_dry_run_sends_nothing_changes_nothing_and_foretells_the_run() {
    let (repo, server) = setting(30);
    let shown = repo.run(&format!("{} --dry-run", server.flags())).stdout;
    assert_has(&shown, "Questions 30 Requests 1");
    assert!(server.request_count() == 0 && !repo.store().parent().unwrap().exists());
    repo.ask(&server, "");
    assert_eq!(
        shown.lines().last().unwrap(),
        server.requests()[0].body.to_string()
    );

    let (repo, server) = setting(3000);
    let forecast = repo.ask(&server, "--dry-run");
    let run = repo.ask(&server, "");
    let number = |value: &serde_json::Value| value.as_u64().unwrap();
    let tokens = number(&run["input_tokens"]) + number(&run["output_tokens"]);
    for (name, real) in [
        ("questions", number(&run["asked"])),
        ("requests", number(&run["requests"])),
        ("tokens", tokens),
    ] {
        assert!(
            (number(&forecast[name][0])..=number(&forecast[name][1])).contains(&real),
            "{name}: {real}, {}",
            forecast[name]
        );
    }
}

#[test]
fn the_audit_works_for_eight_labels_from_no_classifier() {
    let changes = history(3000, 6);
    let repo = Repo::new(&changes);
    let summary = repo.ask(
        &Server::knowing(&changes, |change| &change.kind),
        "--task kind --classifier none",
    );
    let labels = repo.labels("--task kind");
    assert!(summary["asked"].as_u64().unwrap() < 1500, "{summary}");
    let is_wrong = |change: &&Change| {
        let (label, _source) = &labels[&change.message];
        *label != change.kind
    };
    assert!(changes.iter().filter(is_wrong).count() <= 90);
}

#[test]
fn the_threshold_policy_explores_and_promises_nothing() {
    let (repo, server) = setting(2000);
    let asked = |flags: &str| {
        let summary = repo.ask(&server, &format!("--policy threshold {flags}"));
        assert!(summary["promise"].is_null() && summary["overall"]["checked"] == false);
        repo.forget();
        summary["asked"].as_u64().unwrap()
    };
    assert_eq!(asked("--threshold 0 --explore 0"), 0);
    assert_eq!(asked("--threshold 0 --explore 0 --classifier none"), 60);
    assert!((70..130).contains(&asked("--threshold 0")));

    let plain = repo.ask(&server, "--policy threshold");
    assert!(
        repo.rows("")
            .iter()
            .filter_map(|row| row["confidence"].as_f64())
            .all(|confidence| confidence >= 0.92)
    );
    assert_eq!(
        repo.ask(&server, "")["open"],
        plain["sources"]["classifier"]
    );
}
