//! The commits that a selection picks are those that git picks.

use std::collections::HashSet;

use git_label_commits::history::trailers;

use crate::support::*;

/// A seeded tangle of branches and merges, with skewed clocks, a few files and two authors.
fn tangle() -> Repo {
    let mut random = fastrand::Rng::with_seed(3);
    let mut stream = String::new();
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
        "--since 2020-10-10T12:00:00Z HEAD",
        "--until 2020-10-10T12:00:00Z HEAD",
        "--since 2020-10-20T00:00:00Z v1..HEAD",
        "HEAD -- a",
        "v1..HEAD -- a b/file",
        "--all -n 9 -- c",
        "--since 2020-10-10T12:00:00Z HEAD -- a",
    ] {
        for (ours, gits) in [("", "--no-merges"), ("--first-parent", "--first-parent")] {
            repo.run(&format!("{ours} {line}"));
            // Git's own `--since` stops at a commit from a wrong clock.
            let gits_line = line.replace("--since ", "--since-as-filter=");
            let expected = repo.git(&format!("rev-list {gits} {gits_line}"));
            assert_eq!(
                repo.column("commit", &format!("{ours} {line}")),
                expected.lines().collect::<Vec<_>>(),
                "{ours} {line}"
            );
        }
    }
    for line in [
        "--author 'Author 1'",
        "--author '2@ex.*com'",
        "-i --author AUTHOR.2 -n 9",
    ] {
        assert_selects_like_git(&repo, line, "--no-merges HEAD");
    }
    let others = repo.column("commit", "--exclude-author 'Author 1'");
    assert_eq!(others, repo.column("commit", "--author 'Author 2'"));
}

#[track_caller]
fn assert_selects_like_git(repo: &Repo, line: &str, only_for_git: &str) {
    repo.run(line);
    let expected = repo.git(&format!("rev-list {only_for_git} {line}"));
    let expected: Vec<&str> = expected.lines().collect();
    assert_eq!(repo.column("commit", line), expected, "{line}");
}

#[test]
fn grep_matches_as_in_git() {
    let messages = [
        "chore(release): 1.2.0",
        "Bump version to 1.3",
        "Fix a+b [skip ci]\n\nbump later\nSigned-off-by: A",
        "Add *stars*, $5 and a^b",
        "Fix\nthe release",
        "--force is gone\\",
    ];
    let repo = Repo::new(&messages.map(Change::new));
    let patterns = r"^bump|chore(release)|a+b|o\+re|[0-9]\{1,\}\.3$|\[skip ci\]|*stars|$5|a^b|Fix.the|\<to\>|[[:digit:]]\.|[]\]|^\(Add\|Bump\)|--force|Signed|";
    for pattern in patterns.replace(r"\|", "\0").split('|') {
        let pattern = pattern.replace('\0', r"\|");
        assert_selects_like_git(&repo, &format!("--grep '{pattern}'"), "HEAD");
    }
    for line in [
        "-i --grep ^bump",
        "-E --grep '^(chore|Bump)|a\\+b'",
        "-F --grep '[skip ci]'",
        "--grep Fix --grep release",
        "--grep Fix --grep release --all-match",
        "--grep Fix --grep release --invert-grep",
        "--grep Fix --grep release --invert-grep --all-match",
        "--grep Fix --invert-grep --author Author -n 2",
        "--invert-grep",
    ] {
        assert_selects_like_git(&repo, line, "HEAD");
    }
    assert_has(
        &repo.attempt("--grep '['").exits(2).stderr,
        "the pattern '['",
    );
}

#[test]
fn listed_commits_are_selected_exactly() {
    let repo = tangle();
    let merge = repo.git("rev-list --merges -n 1 main");
    for line in [&format!("v1 {merge} side v1"), "", "main~3 main -- a"] {
        let default = if line.is_empty() { "HEAD" } else { "" };
        assert_selects_like_git(&repo, &format!("--no-walk {line}"), default);
    }
    assert_selects_like_git(&repo, "--no-walk v1..main", "--no-merges");

    let listed = repo.git("rev-list --all --abbrev-commit");
    let piped = |line: &str, input: &str| {
        repo.try_git(
            &format!("label-commits --json --stdin {line}"),
            input.as_bytes(),
        )
    };
    let count = |line: &str, input: &str| piped(line, input).exits(0).json()["commits"].clone();
    let many_times = format!("{listed}\r\n").repeat(20);
    assert_eq!(count("--no-walk", &many_times), listed.lines().count());
    assert_eq!(count("--no-walk", ""), 0);
    assert_eq!(count("", "main\n^v1\n"), repo.rows("v1..main").len());
    assert_has(
        &piped("", "main\nnonsense\n").exits(1).stderr,
        "unknown revision 'nonsense'",
    );
}

#[test]
fn a_merges_text_does_not_depend_on_what_else_is_selected() {
    let repo = tangle();
    let server = Server::new(|request| request.answer_all(NEW));
    repo.ask(&server, "--first-parent --all --agreement 1");
    let together: HashSet<String> = server.asked().into_iter().collect();
    repo.forget();
    for merge in repo.git("rev-list --first-parent --merges --all").lines() {
        repo.ask(&server, &format!("--no-walk {merge} --agreement 1"));
        let alone = server.asked().pop().unwrap();
        assert!(alone.contains("\n* Change") || !alone.contains('\n'));
        assert!(together.contains(&alone), "{alone}");
    }
}

#[test]
fn trailers_are_read_as_git_shortlog_reads_them() {
    for message in [
        "X\n\nKey: a\nkey : b\nKey: a\nOther: c",
        "X\n\nKey: folded\n  over lines",
        "X\n\nKey: not last\n\nProse.",
        "X\n\nProse.\nKey: among prose",
        "X\n\nProse.\nKey: beside a sign-off\nSigned-off-by: A",
        "X\n\n1\n2\n3\n4\n5\n6\n7\nKey: too few\nSigned-off-by: A",
        "X\n\nKey: picked\n(cherry picked from commit 12)",
        "X\n\nKey: before a comment\n\n# Comment",
        "X\n\nKey: before conflicts\n\nConflicts:\n\tfile",
        "X\r\n\r\nKey: with returns\r\nKey-2: other",
        "X\n\nKey: above a rule\n\n---\n\nKey: below a rule",
        "Key: subject\nKey: first paragraph",
    ] {
        let repo = Repo::new(&[Change::new(message)]);
        let groups = repo.git("shortlog -se --group=trailer:key HEAD");
        let expected: Vec<&str> = groups
            .lines()
            .flat_map(|line| line.split('\t').nth(1))
            .collect();
        let mut values = trailers::values(message, "KEY");
        values.sort();
        assert_eq!(values, expected, "{message}");
    }
}

#[test]
fn a_branch_is_not_taken_for_a_repository_of_that_name() {
    let sandbox = Sandbox::new();
    sandbox.repo("app", &history(2, 1));
    sandbox.repo("main", &history(5, 2));
    sandbox.repo("web", &history(9, 3));
    let top = sandbox.folder(".");
    let commits = |line: &str| top.run(&format!("--json {line}")).json()["commits"].clone();
    assert_eq!(commits("--repo app main"), 2);
    assert_eq!(commits("--repo app web main"), 11);
    assert_eq!(commits("--repo app --repo main"), 7);
    // This is what a shell makes of `--repo *`.
    assert_eq!(commits("--repo app main web"), 16);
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
    let small: HashSet<_> = repo.column("commit", "--sample 50").into_iter().collect();
    let large: HashSet<_> = repo.column("commit", "--sample 500").into_iter().collect();
    assert!(small.len() == 50 && large.len() == 500 && small.is_subset(&large));
}

#[test]
fn a_merge_is_known_by_its_parents_and_stands_for_its_branch() {
    let repo = Repo::new(&[Change::new("Merge the two lists")]);
    let server = Server::new(|request| request.answer_all(NEW));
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
    let repo = Repo::new(&history(1, 1));
    let server = Server::new(|request| request.answer_all(NEW));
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
