//! Labels as git notes.

use crate::support::*;

#[test]
fn notes_reach_another_clone_which_then_asks_nothing() {
    let changes = history(900, 1);
    let (repo, server) = (Repo::new(&changes), Server::knowing(&changes, Change::work));
    repo.ask(&server, "");
    repo.run("set HEAD new");
    assert_has(&repo.run("notes").stdout, "Wrote 900 notes");
    assert_has(
        &repo.git("log --notes=labels -1"),
        "work: new development (person)",
    );
    assert_eq!(repo.git("notes --ref=labels list").lines().count(), 900);

    let clone = repo.clone_as("clone", "");
    assert_has(
        &clone.error("import --notes"),
        "git fetch origin refs/notes/labels:refs/notes/labels",
    );
    clone.git("fetch -q origin refs/notes/labels:refs/notes/labels");
    clone.run("import --notes");
    assert_eq!(clone.ask(&server, "")["open"], 0);
    assert!(clone.labels("") == repo.labels(""));
    assert_has(&clone.run("notes").stdout, "Nothing to change");
    clone.run("set HEAD main");
    assert_has(&clone.run("notes").stdout, "Wrote 1 note.");
    assert_has(
        &clone.git("diff --shortstat refs/notes/labels~1 refs/notes/labels"),
        // The note, and the file of facts.
        "2 files changed, 1 insertion",
    );
    clone.git("fsck --strict");
}

#[test]
fn notes_keep_what_others_wrote_and_touch_nothing_else() {
    let repo = Repo::new(&history(3, 1));
    repo.git("notes --ref=labels add -m 'work: looks odd to me' -m 'Second thought'");
    repo.git("notes add -m 'Other notes'");
    let others = || repo.git("for-each-ref refs/heads refs/notes/commits");
    let before = others();
    for task in ["work", "kind", "work"] {
        repo.run(&format!("--task {task}"));
        repo.run(&format!("notes --task {task}"));
    }
    assert_eq!(
        (repo.git("rev-list --count refs/notes/labels"), others()),
        ("3".to_owned(), before)
    );
    repo.run("set HEAD new");
    assert_has(&repo.run("notes").stdout, "Wrote 1 note.");
    let note = repo.git("notes --ref=labels show");
    assert!(
        note.starts_with(
            "work: looks odd to me\n\nSecond thought\nwork: new development (person)\nkind: "
        ),
        "{note}"
    );

    // A clone that has only guesses leaves a colleague's better label alone.
    repo.forget();
    assert_eq!(repo.run("--all --json").json()["commits"], 3);
    repo.run("notes");
    assert_eq!(repo.git("notes --ref=labels show"), note);
}
