//! Facts on their way to another clone, in an export or in notes.

use super::{overall, two_models};
use crate::support::{server::recorded, *};

/// Each way to hand a clone's facts to another.
const ROUTES: [fn(&Repo, &Repo); 2] = [by_export, by_notes];

fn by_export(from: &Repo, to: &Repo) {
    let exported = from.run("export --format jsonl").stdout;
    to.try_git("label-commits import -", exported.as_bytes())
        .exits(0);
}

fn by_sheet(from: &Repo, to: &Repo) {
    let exported = from.run("export").stdout;
    to.try_git("label-commits import -", exported.as_bytes())
        .exits(0);
}

fn by_notes(from: &Repo, to: &Repo) {
    from.run("notes");
    to.import_notes_of(from, "");
}

fn note_on_head(repo: &Repo) -> String {
    repo.git("notes --ref=labels show")
}

#[test]
fn a_clone_gets_every_models_labels_and_the_same_report() {
    let changes = history(900, 1);
    for share in ROUTES {
        let repo = Repo::new(&changes);
        let server = two_models(&changes);
        repo.ask(&server, "HEAD~5 --model contrary");
        repo.ask(&server, "HEAD~5");
        repo.run("set HEAD~7 new");
        repo.run("");
        let clone = repo.clone_as("elsewhere/project", "");
        share(&repo, &clone);
        assert!(overall(&clone)["shares"][0]["low"].is_f64());
        assert_eq!(overall(&clone), overall(&repo));
        assert!(clone.rows("") == repo.rows(""));
        assert_eq!(clone.ask(&server, "HEAD~5 --model contrary")["open"], 0);
    }
}

#[test]
fn what_was_shared_before_a_force_push_serves_a_clone_made_after_it() {
    let changes = history(300, 1);
    let repo = Repo::new(&changes);
    let server = two_models(&changes);
    repo.ask(&server, "--agreement 0.9");
    repo.run("set HEAD new");
    repo.run("export -o ../labels.json");
    repo.run("notes");
    let expected = repo.column("source", "");
    repo.rewrite(40, "--signoff");

    let from_export = repo.clone_as("one", "");
    from_export.run("import ../labels.json");
    let from_notes = repo.clone_as("two", "");
    from_notes.import_notes_of(&repo, "");
    for clone in [from_export, from_notes] {
        assert_eq!(clone.column("source", ""), expected);
        assert_eq!(clone.ask(&server, "--agreement 0.9")["open"], 0);
    }
}

#[test]
fn a_stopped_runs_answers_travel_and_the_clone_ends_as_the_run_would_have() {
    let changes = history(900, 1);
    let whole = Repo::new(&changes);
    whole.ask(&two_models(&changes), "");
    for share in ROUTES {
        let repo = Repo::new(&changes);
        let label_of = recorded(&changes, Change::work);
        let failing = Server::new(move |request| match request.number {
            0..3 => request.answer(&label_of),
            _ => Reply::new(401, ""),
        });
        repo.error(&format!("{} --jobs 1", failing.flags()));
        let answered: Vec<String> = failing.requests()[..3]
            .iter()
            .flat_map(|request| request.messages.clone())
            .collect();
        assert_eq!(repo.column("source", ""), vec!["llm"; answered.len()]);

        let clone = repo.clone_as("clone", "");
        share(&repo, &clone);
        let server = two_models(&changes);
        clone.ask(&server, "");
        assert!(server.asked().iter().all(|text| !answered.contains(text)));
        assert!(clone.labels("") == whole.labels(""));
    }
}

#[test]
fn answers_travel_even_if_their_commits_are_gone_but_no_text_does() {
    for share in ROUTES {
        let repo = Repo::new(&[
            Change::new("Start"),
            Change::new("Add the unannounced product"),
        ]);
        let clone = repo.clone_as("clone", "");
        let server = Server::new(|request| request.answer_all(NEW));
        repo.ask(&server, "");
        repo.git("reset -q --hard HEAD~1");
        share(&repo, &clone);
        clone.ask(&server, "");
        server.assert_nothing_asked_twice();
        repo.run("notes");
        let shared =
            repo.git("log -p --text refs/notes/labels") + &repo.run("export --format json").stdout;
        assert_lacks(&shared, "unannounced");
    }
}

#[test]
fn the_later_correction_or_withdrawal_wins_whichever_way_it_travels() {
    for share in [by_export, by_notes, by_sheet] {
        let repo = Repo::new(&[Change::new("Fix the parser")]);
        let clone = repo.clone_as("clone", "");
        repo.run("");
        repo.run("set HEAD main");
        share(&repo, &clone);
        repo.run("set HEAD new");
        share(&clone, &repo);
        share(&repo, &clone);
        assert_eq!(
            [repo.column("label", ""), clone.column("label", "")],
            [[NEW], [NEW]]
        );

        repo.run("unset HEAD");
        share(&clone, &repo);
        share(&repo, &clone);
        assert_eq!(
            [repo.column("source", ""), clone.column("source", "")],
            [["guess"], ["guess"]]
        );
    }
}

#[test]
fn a_withdrawal_travels_though_it_leaves_no_label() {
    for share in ROUTES {
        let repo = Repo::new(&history(1, 1));
        let clone = repo.clone_as("clone", "");
        repo.run("set HEAD new");
        share(&repo, &clone);
        repo.run("unset HEAD");
        share(&repo, &clone);
        assert_eq!(clone.run("log").stdout, "");
        assert_eq!(repo.git("notes --ref=labels list"), "");
    }
}

#[test]
fn notes_never_publish_an_older_correction_over_a_newer_and_replace_a_stale_line() {
    let repo = Repo::new(&[Change::new("Fix the parser")]);
    let clone = repo.clone_as("clone", "");
    repo.run("");
    clone.run("set HEAD main");
    repo.run("set HEAD new");
    repo.run("notes");
    clone.git("fetch -q origin refs/notes/labels:refs/notes/labels");
    clone.run("notes");
    assert_eq!(note_on_head(&clone), "work: new development (person)");
    // Writing notes imports nothing.
    assert_eq!(clone.column("label", ""), [MAINTENANCE]);

    repo.run("unset HEAD");
    repo.run("notes");
    assert_has(&note_on_head(&repo), "work: maintenance (guess");
}

#[test]
fn notes_that_git_has_merged_keep_both_sides_facts() {
    let changes = history(20, 1);
    let repo = Repo::new(&changes);
    let clone = repo.clone_as("clone", "");
    let server = two_models(&changes);
    repo.ask(&server, "HEAD~10");
    clone.ask(&server, "HEAD~10..");
    repo.run("set HEAD new");
    clone.run("set HEAD main");
    repo.run("notes");
    clone.run("notes");
    repo.git("fetch -q ../clone refs/notes/labels:refs/notes/theirs");
    repo.git("notes --ref=labels merge -q -s cat_sort_uniq theirs");

    let third = repo.clone_as("third", "");
    third.import_notes_of(&repo, "");
    assert_eq!(third.labels("").len(), 20);
    assert_eq!(third.column("label", "-n 1"), [MAINTENANCE]);
    repo.run("notes");
    assert_eq!(note_on_head(&repo), "work: maintenance (person)");
    assert_has(&repo.run("notes").stdout, "Nothing to change");
}

#[test]
fn importing_twice_or_in_another_order_changes_nothing() {
    let changes = history(400, 1);
    let server = two_models(&changes);
    let repo = Repo::new(&changes);
    for (file, flags) in [
        ("a", "--agreement 0.9"),
        ("b", "--model contrary -n 50"),
        ("c", "--policy threshold"),
    ] {
        repo.run("");
        repo.ask(&server, flags);
        repo.run(&format!("export -o {file}.json"));
        repo.forget();
    }
    let after = |order: &[&str]| {
        for file in order {
            repo.run(&format!("import {file}.json"));
        }
        let rows = repo.rows("");
        repo.forget();
        rows
    };
    assert!(after(&["a", "b", "c"]) == after(&["c", "b", "a", "c", "b"]));
}

#[test]
fn a_json_export_names_the_version_and_the_classifier() {
    let repo = Repo::new(&history(2, 1));
    repo.run("set HEAD new");
    repo.run("");
    for row in repo.rows("") {
        assert_eq!(row["version"], env!("CARGO_PKG_VERSION"));
        assert_eq!(row["classifier"].as_str().unwrap().len(), 16);
    }
}

#[test]
fn another_repositorys_facts_are_not_passed_on() {
    let ours = Repo::new(&history(3, 1));
    let theirs = ours
        .sandbox
        .repo("private", &[Change::new("Add the secret feature")]);
    let their_commit = theirs.git("rev-parse HEAD");
    ours.run("");
    theirs.run("set HEAD new");
    for repositories in ["--repo ../private", "--repo . --repo ../private"] {
        ours.run(&format!("export {repositories} -o ../all.json"));
        ours.run("import ../all.json");
        assert_lacks(&ours.run("export --format json").stdout, &their_commit);
    }
}

#[test]
fn an_export_of_the_current_branch_by_name_is_as_whole_as_any() {
    let repo = Repo::new(&history(3, 1));
    repo.run("set HEAD new");
    repo.run("unset HEAD");
    let whole = repo.run("export --format json").stdout;
    assert_has(&whole, "unlisted_facts");
    assert_eq!(repo.run("export main --format json").stdout, whole);
}

#[test]
fn a_label_that_was_edited_in_an_export_is_not_taken_for_the_models() {
    let repo = Repo::new(&history(1, 1));
    repo.ask(&Server::new(|request| request.answer_all(MAINTENANCE)), "");
    let mut rows = repo.run("export --format json").json();
    rows[0]["label"] = NEW.into();
    repo.write("../edited.json", rows.to_string());
    repo.run("import ../edited.json");
    assert_eq!(repo.column("label", ""), [MAINTENANCE]);
    repo.run("import ../edited.json --corrections");
    assert_eq!(repo.column("source", ""), ["person"]);
}
