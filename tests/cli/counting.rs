//! Which commits count, how often, and for whom.

use crate::dates::{at, daily, report_rows};
use crate::support::*;

fn by(repo: &Repo, name: &str) -> Repo {
    repo.with("GIT_AUTHOR_NAME", name)
}

/// Has `merger` merge a branch with one commit by each of `authors`.
fn merge_branch(repo: &Repo, merger: &str, authors: &[&str]) {
    repo.git("switch -qC topic");
    for (number, author) in authors.iter().enumerate() {
        by(repo, author).commit(
            &format!("feat: part {number} of {}", authors.join(", ")),
            &[],
        );
    }
    repo.git("switch -q main");
    by(repo, merger).git(&format!(
        "merge -q --no-ff topic -m 'Merge work by {}'",
        authors[0]
    ));
}

#[test]
fn a_merge_is_credited_to_whoever_wrote_its_branch() {
    let repo = at(&Repo::new(&daily(1)), "2024-02-01T12:00:00Z");
    merge_branch(&repo, "merger[bot]", &["Ann", "Bo", "Bo"]);
    merge_branch(&repo, "bors", &["Cy", "format[bot]", "format[bot]"]);
    merge_branch(&repo, "Ann", &["dependabot[bot]"]);
    repo.run("--first-parent");
    let authors = repo.column("author", "--first-parent");
    assert_eq!(authors, ["dependabot[bot]", "Cy", "Bo", "Author 1"]);
    assert_eq!(report_rows(&repo, "--first-parent --by year"), "2024=3");
    assert_eq!(
        repo.column("subject", "--first-parent --author Bo"),
        ["Merge work by Ann"]
    );
    assert!(repo.rows("--first-parent --author bors").is_empty());
}

#[test]
fn all_means_every_branch_and_tag() {
    let repo = Repo::new(&daily(1));
    let counted = ["heads/topic", "remotes/origin/topic", "tags/v1"];
    let others = [
        "pull/1/head",
        "original/refs/heads/main",
        "jj/keep/1",
        "notes/commits",
        "stash",
        "remotes/origin/pr/1",
    ];
    for name in counted.iter().chain(&others) {
        let id = repo.git(&format!("commit-tree -p main -m {name} main^{{tree}}"));
        repo.git(&format!("update-ref refs/{name} {id}"));
    }
    repo.run("--all");
    assert_eq!(repo.rows("--all").len(), 1 + counted.len());
    let mut subjects = repo.column("subject", "--all ^main");
    subjects.sort();
    assert_eq!(subjects, counted);
}

#[test]
fn a_fix_picked_onto_three_branches_counts_once() {
    let repo = at(&Repo::new(&daily(1)), "2024-02-01T12:00:00Z");
    repo.commit("fix: crash on empty input", &["a"]);
    for (day, flag) in [(2, "-x"), (3, "--signoff"), (4, "")] {
        repo.git(&format!("switch -qc release-{day} main~"));
        at(&repo, &format!("2024-02-0{day}T12:00:00Z")).git(&format!("cherry-pick {flag} main"));
    }
    repo.run("--all");
    assert_eq!(repo.rows("--all").len(), 5);
    assert_eq!(report_rows(&repo, "--by year --all"), "2024=2");
}

#[test]
fn twins_are_not_copies() {
    let mut changes = daily(1);
    changes.resize(301, changes[0].clone());
    let repo = at(&Repo::new(&changes), "2024-02-01T12:00:00Z");
    for (branch, committed) in [("a", 1), ("b", 1), ("c", 2)] {
        repo.git(&format!("switch -qc {branch} main"));
        let date = format!("2024-02-0{committed}T12:00:00Z");
        repo.with("GIT_COMMITTER_DATE", &date)
            .commit("wip", &[branch]);
    }
    repo.run("--all");
    assert_eq!(report_rows(&repo, "--by year --all"), "2024=304");
}

#[test]
fn bots_with_joined_up_names_are_bots_and_people_are_not() {
    let names = [
        "pytorchmergebot",
        "elasticmachine",
        "AcmeBot",
        "Ann Talbot",
        "Jan Bot",
    ];
    let change = |name: &str| Change {
        author: format!("{name} <a@example.com>"),
        ..Change::new(name)
    };
    let repo = Repo::new(&names.map(change));
    repo.run("");
    let rows = repo.rows("");
    let are_bots: Vec<bool> = rows.iter().map(|row| row["bot"] == true).collect();
    assert_eq!(are_bots, [false, false, true, true, true]);
}

fn with_a_mailmap() -> Repo {
    let repo = Repo::new(&[]);
    repo.git("config uploadpack.allowFilter true");
    repo.write(".mailmap", "Ann <one@example.com>\n");
    repo.git("add .mailmap");
    by(&repo, "ann").commit("Add a mailmap", &[]);
    repo.commit("Fix a typo", &[]);
    repo
}

#[test]
fn a_missing_mailmap_is_never_silently_ignored() {
    let origin = with_a_mailmap();
    for (name, flags) in [
        ("treeless", "--bare --filter=tree:0"),
        ("blobless", "--bare --filter=blob:none"),
        ("unchecked", "--no-checkout --filter=tree:0"),
    ] {
        let clone = origin.clone_as(name, flags);
        let fetch = "cat-file -e HEAD:.mailmap";
        assert_has(&clone.run("").stderr, fetch);
        assert_has(&clone.run("export").stderr, fetch);
        assert_has(&clone.error("export --author Ann"), fetch);
        assert_has(&clone.error("report --by author"), fetch);
        clone.git(fetch);
        assert_eq!(report_rows(&clone, "--by author"), "Ann=2");
        assert_lacks(&clone.run("export").stderr, "mailmap");
    }
}

#[test]
fn a_blobless_clone_without_a_mailmap_lacks_nothing() {
    let origin = with_a_mailmap();
    origin.git("rm -q .mailmap");
    origin.commit("Remove it", &["a"]);
    let clone = origin.clone_as("blobless", "--bare --filter=blob:none");
    assert_lacks(&clone.run("").stderr, "mailmap");
    assert_eq!(report_rows(&clone, "--by author"), "Author 1=2 ann=1");
}
