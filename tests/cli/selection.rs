//! The commits that a selection picks are those that git picks.

use std::collections::HashSet;

use crate::support::*;

/// A seeded tangle of branches and merges, with skewed clocks, a few files and two authors.
fn tangle() -> Repo {
    let (mut random, mut stream) = (fastrand::Rng::with_seed(3), String::new());
    for number in 1..=120_usize {
        let who = format!(
            "Author {0} <{0}@example.com> {1} +0000",
            random.u8(1..3),
            1_600_000_000 + 40_000 * number + random.usize(..90_000)
        );
        let branch = ["main", "topic", "side"][number % 3];
        stream += &format!(
            "commit refs/heads/{branch}\nmark :{number}\nauthor {who}\ncommitter {who}\ndata <<END\nChange {number}\nEND\n"
        );
        if number > 1 {
            let first = random.usize(number.saturating_sub(4).max(1)..number);
            stream += &format!("from :{first}\n");
            if first > 1 && random.u8(..4) == 0 {
                stream += &format!(
                    "merge :{}\n",
                    random.usize(first.saturating_sub(6).max(1)..first)
                );
            }
        }
        stream += &format!(
            "M 100644 inline {}/file\ndata <<END\n{number}\nEND\n",
            ["a", "b", "c"][random.usize(..3)]
        );
    }
    let repo = Repo::new(&[]);
    repo.try_git("fast-import --quiet", stream.as_bytes())
        .exits(0);
    repo.git("tag -a v1 -m v1 main~12");
    repo
}

#[test]
fn selections_match_git_rev_list() {
    let repo = tangle();
    for line in [
        "HEAD",
        "v1",
        "v1..HEAD",
        "v1..",
        "topic..main",
        "main...side",
        "main topic ^v1",
        "HEAD~3^!",
        "HEAD^@",
        "--all",
        "-n 7 HEAD",
        "--author 'Author 1' HEAD",
        "--author '2@ex.*com' HEAD",
        "--since 2020-10-10T12:00:00Z HEAD",
        "--until 2020-10-10T12:00:00Z HEAD",
        "--since 2020-10-20T00:00:00Z v1..HEAD",
        "HEAD -- a",
        "v1..HEAD -- a b/file",
        "--all -n 9 --author 'Author 2' -- c",
    ] {
        for (ours, gits) in [("", "--no-merges"), ("--first-parent", "--first-parent")] {
            repo.run(&format!("{ours} {line}"));
            let expected = repo.git(&format!("rev-list {gits} {line}"));
            assert_eq!(
                repo.column("commit", &format!("{ours} {line}")),
                expected.lines().collect::<Vec<_>>(),
                "{ours} {line}"
            );
        }
    }
    assert!(
        repo.column("author", "--exclude-author 'Author 1'")
            .iter()
            .all(|author| author == "Author 2")
    );
}

#[test]
fn a_bare_date_means_the_whole_day() {
    let midnight = 1_709_251_200;
    let repo = Repo::new(&[-1, 0, 86_399, 86_400].map(|after| Change {
        seconds: midnight + after,
        ..Change::new(&format!("At {after}"))
    }));
    repo.run("");
    assert_eq!(
        repo.column("subject", "--since 2024-03-01 --until 2024-03-01"),
        ["At 86399", "At 0"]
    );
    assert_eq!(repo.column("subject", "--until 2024-02"), ["At -1"]);
    assert_eq!(
        [
            repo.rows("--since 2024-Q1 --until 2024-Q1").len(),
            repo.rows("--since 2024-Q2").len(),
            repo.rows("-3").len()
        ],
        [4, 0, 3]
    );
}

#[test]
fn a_sample_is_repeatable_and_survives_growth() {
    let changes = history(2200, 1);
    let repo = Repo::new(&changes[..2000]);
    repo.run("--sample 10%");
    let sample = repo.column("commit", "");
    assert!((160..240).contains(&sample.len()), "{}", sample.len());
    repo.add(&changes[2000..]);
    repo.run("");
    assert!(repo.column("commit", "--sample 10%").ends_with(&sample));
    let (small, large): (HashSet<_>, HashSet<_>) = (
        repo.column("commit", "--sample 50").into_iter().collect(),
        repo.column("commit", "--sample 500").into_iter().collect(),
    );
    assert!(small.len() == 50 && large.len() == 500 && small.is_subset(&large));
}

#[test]
fn a_merge_is_known_by_its_parents_and_stands_for_its_branch() {
    let (repo, server) = (
        Repo::new(&[Change::new("Merge the two lists")]),
        Server::new(|request| request.answer_all(NEW)),
    );
    repo.git("switch -qc topic");
    repo.commit("Add export", &[]);
    repo.commit("fixup! Add export", &[]);
    repo.git("switch -q main");
    repo.git("merge -q --no-ff topic -m 'Pull request #7'");
    repo.run("");
    assert_eq!(
        repo.column("subject", ""),
        ["fixup! Add export", "Add export", "Merge the two lists"]
    );
    repo.ask(&server, "--first-parent -n 1");
    assert_eq!(
        server.asked(),
        ["Pull request #7\n\n* Add export\n* fixup! Add export"]
    );
}

#[test]
fn a_squash_is_one_commit_and_is_sent_without_its_authors() {
    let (repo, server) = (
        Repo::new(&history(1, 1)),
        Server::new(|request| request.answer_all(NEW)),
    );
    repo.git("switch -qc topic");
    repo.commit("feat: add export", &["a"]);
    repo.commit("chore: bump x\n\nsome-key:\n- item", &["b"]);
    repo.git("switch -q main");
    repo.git("merge -q --squash topic");
    repo.git("commit -q --no-edit");
    assert_eq!(repo.ask(&server, "HEAD^!")["commits"], 1);
    assert_has(&server.asked()[0], "feat: add export");
    assert_lacks(&server.asked()[0], "example.com");
}

#[test]
fn a_subdirectory_filters_only_when_asked() {
    let repo = Repo::new(&[]);
    repo.commit("In a", &["a/file"]);
    repo.commit("In b", &["b/file"]);
    let inside = repo.sandbox.folder("project/a");
    inside.run("");
    assert_eq!(inside.column("subject", ""), ["In b", "In a"]);
    assert_eq!(inside.column("subject", "-- ."), ["In a"]);
}
