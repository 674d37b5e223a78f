//! Facts about commits that were rewritten, and about twins, which only look like copies.

use crate::support::*;

/// Two commits that one author made in one second, with one message.
fn with_twins() -> Repo {
    let repo = Repo::new(&[]);
    repo.commit("Start", &["start"]);
    repo.git("branch old");
    let at_one_time = repo.with("GIT_AUTHOR_DATE", "2024-03-01T10:00:00Z");
    at_one_time.commit("wip", &["first"]);
    at_one_time.commit("wip", &["second"]);
    repo
}

#[test]
fn a_rebase_does_not_erase_what_the_classifier_learnt() {
    let changes = history(120, 1);
    let repo = Repo::new(&changes);
    let server = Server::knowing(&changes, |change| match change.kind.as_str() {
        "fix" => "bugfix",
        _ => "not a bugfix",
    });
    let task = "--task ../task.toml";
    repo.write("../task.toml", BUGFIX_TASK);
    repo.ask(&server, task);
    repo.write(
        "../labels.json",
        repo.run(&format!("export --format json {task}")).stdout,
    );

    repo.with("GIT_COMMITTER_NAME", "Another")
        .rewrite(119, "--keep-empty");
    repo.forget();
    repo.run(&format!("import ../labels.json {task}"));
    repo.commit("Fix a crash", &["a"]);
    repo.run(&format!("--offline {task}"));
    assert_eq!(repo.column("source", task)[0], "guess");
}

#[test]
fn a_twin_is_asked_about_by_itself_when_files_are_sent() {
    let repo = with_twins();
    let server = Server::new(|request| {
        request.answer(|text| match text.contains("second") {
            true => NEW.to_owned(),
            false => MAINTENANCE.to_owned(),
        })
    });
    repo.ask(&server, "HEAD~ --send files");
    assert_eq!(repo.ask(&server, "--send files")["asked"], 1);
    assert_eq!(repo.column("label", "")[..2], [NEW, MAINTENANCE]);
}

#[test]
fn a_picked_twin_gets_its_own_correction() {
    let repo = with_twins();
    repo.run("set HEAD~ maintenance");
    repo.run("set HEAD new");
    repo.git("switch -q old");
    repo.git("cherry-pick -x main");
    assert_eq!(repo.column("label", "")[0], NEW);
}
