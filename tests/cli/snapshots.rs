//! The whole output of the main commands. After a change that is meant, renew the files in
//! `snapshots/` with `INSTA_UPDATE=always cargo test snapshots`, and read their diff.

use crate::support::*;

/// A history with a release, labelled by an LLM and corrected once.
fn audited() -> Repo {
    let changes = history(400, 1);
    let repo = Repo::new(&changes);
    let server = Server::knowing(&changes, Change::work);
    repo.git("tag v1.0 HEAD~150");
    repo.ask(&server, "--agreement 0.9");
    repo.run("set HEAD~1 new");
    repo
}

/// Each command line, followed by its exit status and both of its streams.
fn transcript(repo: &Repo, lines: &[&str]) -> String {
    let mut transcript = String::new();
    for line in lines {
        let outcome = repo.attempt(line);
        transcript += &format!("$ git label-commits {line}\n{}", outcome.stdout);
        if !outcome.stderr.is_empty() {
            transcript += &format!("[stderr]\n{}", outcome.stderr);
        }
        transcript += &format!("[exit status {}]\n\n", outcome.status.unwrap());
    }
    // A correction has the time at which it was made.
    let time = regex::Regex::new(r"[-0-9]+T[:0-9]+(\.[0-9]+)?Z").unwrap();
    time.replace_all(&transcript, "TIME").into_owned()
}

#[test]
fn labelling_offline() {
    let repo = Repo::new(&history(400, 1));
    insta::assert_snapshot!(transcript(&repo, &["", "", "--task kind --json"]));
}

#[test]
fn labelling_with_an_llm() {
    let changes = history(400, 1);
    let repo = Repo::new(&changes);
    let server = Server::knowing(&changes, Change::work);
    let run = format!("{} --agreement 0.9", server.flags());
    let dry_run = format!("{} -n 2 --dry-run", server.flags());
    let shown = transcript(&repo, &[&dry_run, &run, &run]);
    insta::assert_snapshot!(shown.replace(&server.url, "URL"));
}

#[test]
fn listing() {
    let lines = ["log -n 4", "export -n 3", "export -n 3 --format jsonl"];
    insta::assert_snapshot!(transcript(&audited(), &lines));
}

#[test]
fn reporting() {
    let lines = [
        "report",
        "report --by tag --format csv",
        "report --by year --format json",
    ];
    insta::assert_snapshot!(transcript(&audited(), &lines));
}

#[test]
fn explaining_and_correcting() {
    let lines = ["explain HEAD", "explain", "set HEAD main", "unset HEAD"];
    insta::assert_snapshot!(transcript(&audited(), &lines));
}

#[test]
fn status() {
    let shown = transcript(&audited(), &["status"]);
    // The store's path and size differ from machine to machine.
    let store = regex::Regex::new("Store: .*").unwrap();
    insta::assert_snapshot!(store.replace(&shown, "Store: PATH (SIZE)"));
}
