//! Every kind of repository that git reads, and commits that only git is lenient with.

use crate::support::*;

/// Labels the repository, and checks its commits against `git log`.
#[track_caller]
fn assert_reads_like_git(repo: &Repo) {
    repo.run("");
    let text = |row: &serde_json::Value| {
        ["commit", "author", "subject"]
            .map(|name| row[name].as_str().unwrap().to_owned())
            .join("|")
    };
    let ours: Vec<String> = repo.rows("").iter().map(text).collect();
    // Git leaves the placeholder in where it cannot parse an author.
    let expected = repo
        .git("--no-replace-objects log --no-merges --format=%H|%aN|%s")
        .replace("%aN", "");
    assert_eq!(
        ours,
        expected.lines().collect::<Vec<_>>(),
        "{}",
        repo.path.display()
    );
}

fn with_files() -> Repo {
    let repo = Repo::new(&[]);
    for number in 1..=4 {
        repo.commit(&format!("Change {number}"), &["src/file"]);
    }
    repo.git("config uploadpack.allowFilter true");
    repo
}

#[test]
fn clones_of_every_kind() {
    let origin = with_files();
    for (name, flags) in [
        ("bare.git", "--bare"),
        ("blobless", "--filter=blob:none"),
        ("treeless", "--filter=tree:0"),
        ("apart", "--separate-git-dir ../apart.git"),
    ] {
        assert_reads_like_git(&origin.clone_as(name, flags));
    }
    assert_has(
        &origin
            .sandbox
            .folder("blobless")
            .run("report --by dir")
            .stdout,
        "src/",
    );
    assert_has(
        &origin.sandbox.folder("treeless").error("report --by dir"),
        "a treeless clone needs",
    );
    origin.git("clone -q --shared . ../borrower");
    assert_reads_like_git(&origin.sandbox.folder("borrower"));
}

#[test]
fn newer_formats() {
    let sandbox = Sandbox::new();
    for (name, flag) in [
        ("sha256", "--object-format=sha256"),
        ("reftable", "--ref-format=reftable"),
    ] {
        let repo = sandbox.folder(name);
        repo.git(&format!("init -q -b main {flag}"));
        repo.add(&history(3, 1));
        assert_reads_like_git(&repo);
        repo.run("set HEAD new");
        repo.run("notes");
        repo.forget();
        assert_has(&repo.run("import --notes").stdout, "Imported 3 labels");
    }
    for extension in [
        "worktreeConfig true",
        "partialClone origin",
        "compatObjectFormat sha256",
    ] {
        let repo = with_files();
        repo.git("config core.repositoryFormatVersion 1");
        repo.git(&format!("config extensions.{extension}"));
        assert_reads_like_git(&repo);
    }
}

#[test]
fn worktrees_share_a_store_and_submodules_have_their_own() {
    let repo = with_files();
    repo.git("worktree add -q ../linked");
    assert_reads_like_git(&repo.sandbox.folder("linked"));
    assert_eq!(repo.rows("").len(), 4);
    let outer = repo.sandbox.repo("outer", &history(1, 1));
    outer.git("-c protocol.file.allow=always submodule add -q ../project inner");
    assert_reads_like_git(&repo.sandbox.folder("outer/inner"));
    assert!(
        outer.path.join(".git/modules/inner/label-commits").is_dir() && !outer.store().exists()
    );
}

#[test]
fn a_shallow_clone_says_so_and_gets_no_report_across_its_boundary() {
    let shallow = with_files().clone_as("shallow", "--depth 2");
    assert_has(&shallow.run("").stdout, "its history is cut");
    assert_has(&shallow.run("export").stderr, "its history is cut");
    assert_has(&shallow.error("report"), "git fetch --unshallow");
    shallow.run("report HEAD~1..");
    shallow.git("worktree add -q ../linked");
    assert_reads_like_git(&shallow.sandbox.folder("linked"));
}

#[test]
fn replacements_are_ignored_and_grafts_are_not() {
    let repo = with_files();
    repo.git("replace --graft HEAD~1");
    assert_reads_like_git(&repo);
    assert_eq!(repo.rows("").len(), 4);
    repo.write(".git/info/grafts", repo.git("rev-parse HEAD~1") + "\n");
    assert_reads_like_git(&repo);
}

#[test]
fn git_dir_and_includes_are_honoured() {
    let repo = Repo::new(&history(2, 1));
    let other = repo.sandbox.repo("other", &history(5, 2));
    repo.git("--git-dir=../other/.git --work-tree=../other label-commits");
    assert!(other.store().exists() && !repo.store().exists());
    let redirected = repo.with("GIT_DIR", "../other/.git");
    assert_eq!(redirected.rows("").len(), 5);
    assert_eq!(redirected.run("--json --repo .").json()["commits"], 2);

    repo.git("remote add origin https://git.invalid/team/project");
    let included = repo.write("included", "[label-commits]\ntask = kind\n");
    repo.git(&format!(
        "config --global includeIf.hasconfig:remote.*.url:https://git.invalid/**.path {}",
        included.display()
    ));
    assert_eq!(repo.run("--json").json()["task"], "kind");
}

#[test]
fn another_owners_repository_needs_safe_directory() {
    let repo = Repo::new(&history(2, 1)).with("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert_has(&repo.error(""), "safe.directory");
    assert_has(&repo.git("-c safe.directory=* label-commits"), "2 commits");
}

#[test]
fn malformed_commits_and_declared_encodings_read_as_in_git_log() {
    let repo = Repo::new(&history(1, 1));
    let normal =
        "author A <a@example.com> 1700000000 +0100\ncommitter A <a@example.com> 1700000000 +0100\n";
    let cases: [(&str, &[u8]); 11] = [
        (normal, b"encoding ISO-8859-1\n\ncaf\xe9\n"),
        (normal, b"encoding Shift_JIS\n\n\x93\xfa\x96\x7b\n"),
        (normal, b"encoding 'utf8'\n\ncaf\xc3\xa9\n"),
        (normal, b"\nno header, caf\xe9\n"),
        (normal, b"\n"),
        (normal, b"\nTwo\r\nlines\r\n\r\nBody\r\n"),
        (normal, b"\nBefore\0after\n"),
        (
            "author A <> 1 +0000\ncommitter A <> -5 +9999\n",
            b"\nEmpty address\n",
        ),
        (
            "author nobody 1 +0000\ncommitter nobody 1 +0000\n",
            b"\nNo brackets\n",
        ),
        ("committer A <a@example.com> 1 +0000\n", b"\nNo author\n"),
        (
            "author A <a@example.com> 99999999999999999999999 +0000\ncommitter A <a@example.com> 99999999999999 +0000\n",
            b"\nFar future\n",
        ),
    ];
    for (signatures, rest) in cases {
        let head = format!(
            "tree {}\nparent {}\n{signatures}",
            repo.git("rev-parse HEAD^{tree}"),
            repo.git("rev-parse HEAD")
        );
        let id = repo
            .try_git(
                "hash-object -t commit -w --literally --stdin",
                &[head.as_bytes(), rest].concat(),
            )
            .exits(0)
            .stdout;
        repo.git(&format!("update-ref HEAD {id}"));
    }
    assert_reads_like_git(&repo);
    for command in [
        "report",
        "report --by author",
        "report --html page.html --with-commits",
        "log",
        "explain",
        "notes",
    ] {
        repo.run(command);
    }
}

#[test]
fn the_mailmap_joins_one_persons_addresses() {
    let by = |author: &str| Change {
        author: author.to_owned(),
        ..Change::new(author)
    };
    let repo = Repo::new(&[by("Author 1 <one@example.com>"), by("a1 <OLD@Example.com>")]);
    repo.write(".mailmap", "Author 1 <one@example.com> <old@example.com>\n");
    assert_reads_like_git(&repo);
    let groups = &repo.run("report --by author --format json").json()["groups"];
    assert!(groups[0]["name"] == "Author 1" && groups[0]["commits"] == 2.0);
}

#[test]
fn a_damaged_repository_is_not_taken_for_an_empty_one() {
    let repo = with_files();
    let parent = repo.git("rev-parse HEAD~");
    repo.git("branch old HEAD~");
    let object = repo
        .path
        .join(".git/objects")
        .join(&parent[..2])
        .join(&parent[2..]);
    std::fs::remove_file(&object).unwrap();
    repo.write(".git/refs/heads/broken", "nonsense\n");
    for line in ["", "old", "HEAD~2", "broken", "--all"] {
        let error = repo.error(line);
        assert_lacks(&error, "unknown revision");
        assert_lacks(&error, "no commits");
    }
    repo.write(".git/refs/heads/main", "nonsense\n");
    assert_lacks(&repo.error(""), "no commits");
}
