//! `--recall` as users meet it. `tests/promise/` checks how often it holds.

use serde_json::Value;

use crate::support::*;

const RARE: &str = "urgent";
const TASK: &str = "[labels]\nroutine = \"Anything else.\"\nurgent = \"Cannot wait.\"\n";
const FLAGS: &str = "--task ./rare.toml";

/// Of 4,000 commits, 2.5% have the rare label. `hidden` of those 100 do not show it in their words.
fn rare_history(hidden: usize) -> (Repo, Server) {
    let mut changes = history(4000, 9);
    for change in &mut changes {
        change.kind = "routine".to_owned();
    }
    for (number, change) in changes.iter_mut().step_by(40).enumerate() {
        change.kind = RARE.to_owned();
        if number >= hidden {
            change.message = format!("Speed up the emergency path {number}");
        }
    }
    let repo = Repo::new(&changes);
    repo.write("rare.toml", TASK);
    (repo, Server::knowing(&changes, |change| &change.kind))
}

fn found(repo: &Repo) -> usize {
    let labels = repo.column("label", FLAGS);
    labels.iter().filter(|label| *label == RARE).count()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

#[test]
fn the_default_finds_a_rare_label_that_the_agreement_alone_would_lose() {
    let (repo, server) = rare_history(50);
    let without = repo.run(&format!("{} {FLAGS} --recall 0", server.flags()));
    assert_has(&without.stdout, "at least 97% of the 4,000 commits");
    assert_lacks(&without.stdout, "80% of those");
    assert!(found(&repo) < 80);

    let with = repo.run(&format!("{} {FLAGS}", server.flags()));
    assert_has(
        &with.stdout,
        "So do at least 80% of those that it would label 'urgent', counting",
    );
    assert!(found(&repo) >= 80);
    assert_eq!(repo.ask(&server, FLAGS)["open"], 0);
}

#[test]
fn a_dry_run_shows_what_the_recall_costs() {
    let (repo, server) = rare_history(0);
    let most_questions = |recall: &str| {
        let forecast = repo.ask(&server, &format!("{FLAGS} --dry-run --recall {recall}"));
        count(&forecast["questions"][1])
    };
    assert!(most_questions("0") < most_questions("0.8"));
    let shown = repo.run(&format!("{} {FLAGS} --dry-run", server.flags()));
    assert_has(&shown.stdout, "--recall 0");
}

#[test]
fn only_a_higher_recall_reopens_labels() {
    let (repo, server) = rare_history(0);
    let first = repo.ask(&server, FLAGS);
    assert_eq!(first["promise"]["recall"], 0.8);
    assert!(count(&first["asked"]) < 2000, "{first}");
    let lower = repo.ask(&server, &format!("{FLAGS} --recall 50%"));
    assert_eq!(lower["open"], 0);

    repo.git("config label-commits.recall 1");
    assert_eq!(repo.ask(&server, FLAGS)["sources"]["llm"], 4000);
}

#[test]
fn a_run_that_goes_on_after_a_cap_counts_what_was_found_before() {
    let (repo, server) = rare_history(0);
    let capped = format!("{} {FLAGS} --max-asks 400", server.flags());
    repo.attempt(&capped).exits(3);
    let second = repo.ask(&server, FLAGS);
    assert!(count(&second["promise"]["found_earlier"]) > 80, "{second}");
    assert!(count(&second["asked"]) < 1500, "{second}");
}

#[test]
fn a_recall_must_be_a_share_and_needs_the_audit() {
    let repo = Repo::new(&history(3, 1));
    let complaint = |line| repo.attempt(line).exits(2).stderr;
    assert_has(&complaint("--recall 80"), "from 0 to 1");
    assert_has(
        &complaint("--recall 0.9 --policy threshold"),
        "need --policy audit",
    );
}
