//! Stores that are old, damaged, newer, unwritable or out of room.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;

use crate::support::{sandbox::BINARY, *};

#[test]
fn the_sample_of_each_store_version_opens_whole() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/stores");
    let read = |name: &str| std::fs::read(fixtures.join(name)).unwrap();
    let versions = (1..).take_while(|version| fixtures.join(format!("{version}.sqlite")).exists());
    for version in 1..=versions.last().unwrap() {
        let repo = Repo::new(&[]);
        repo.try_git("fast-import --quiet", &read("history.fast-import"))
            .exits(0);
        repo.write(
            ".git/label-commits/store.sqlite",
            read(&format!("{version}.sqlite")),
        );
        let expected = String::from_utf8(read(&format!("{version}.csv"))).unwrap();
        assert_eq!(
            in_columns_of(&expected, &repo.run("export").stdout),
            expected
        );
        assert_has(
            &repo.run("status").stdout,
            "With 95% confidence, at least 70% of",
        );
        assert_eq!(
            repo.run("report --format json HEAD~3").json()["overall"]["checked"],
            true
        );
        // Another model's run reopens the labels; the first model's answers must still be there.
        let (server, answered) = (
            Server::new(|request| request.answer_all(NEW)),
            repo.column("source", "")
                .iter()
                .filter(|source| *source == "llm")
                .count(),
        );
        repo.ask(&server, "--model other --agreement 1");
        assert!(repo.ask(&server, "--agreement 1")["reclaimed"].as_u64() >= Some(answered as u64));
    }
}

#[test]
fn a_damaged_or_newer_store_is_explained_and_left_alone() {
    let repo = Repo::new(&history(500, 1));
    repo.run("");
    let good = std::fs::read(repo.store()).unwrap();
    let (mut newer, mut scribbled) = (good.clone(), good.clone());
    // SQLite's header holds `user_version` at bytes 60 to 63.
    newer[63] = 99;
    scribbled[4096..].fill(0xa5);
    for (bytes, cause) in [
        (newer, "a newer git label-commits wrote it"),
        (scribbled, "move it aside"),
        (good[..good.len() / 2].to_vec(), "move it aside"),
        (
            b"this is not a database, and never was".repeat(99),
            "move it aside",
        ),
        (Vec::new(), "move it aside"),
    ] {
        std::fs::write(repo.store(), &bytes).unwrap();
        for command in ["", "export", "status", "set HEAD new"] {
            assert_has(&repo.error(command), cause);
        }
        assert!(std::fs::read(repo.store()).unwrap() == bytes);
    }
}

/// A limit on the size of files fails a write as a full disk does.
fn with_little_room(repo: &Repo, line: &str) -> String {
    let script = format!("trap '' XFSZ; ulimit -f 100; exec git label-commits {line}");
    Outcome::from(repo.command("sh").args(["-c", &script]).output().unwrap())
        .exits(1)
        .stderr
}

#[test]
fn a_full_disk_loses_nothing_and_leaves_no_half_file() {
    let repo = Repo::new(&history(6000, 1));
    repo.run("-n 10");
    assert_has(&with_little_room(&repo, ""), "The disk may be full");
    assert_eq!(repo.rows("").len(), 10);
    repo.run("");
    repo.write("labels.csv", "the old export");
    assert_has(
        &with_little_room(&repo, "export -o labels.csv"),
        "cannot write labels.csv",
    );
    repo.error("export -o labels.csv no-such-branch");
    assert_eq!(repo.read("labels.csv"), "the old export");
    assert_eq!(std::fs::read_dir(&repo.path).unwrap().count(), 2);
}

/// Permissions do not bind root, so root runs the binary as another user.
fn unprivileged(repo: &Repo, line: &str) -> Outcome {
    let copy = repo.sandbox.path().join("git-label-commits");
    // A copy made by this process could still be open for writing in another test's fork.
    assert!(
        repo.command("cp")
            .arg(BINARY)
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    assert!(
        repo.command("chmod")
            .args(["a+rx", ".."])
            .status()
            .unwrap()
            .success()
    );
    let mut command = repo.command(copy.to_str().unwrap());
    if repo.path.metadata().unwrap().uid() == 0 {
        command.uid(65534).gid(65534);
    }
    command
        .args(line.split_whitespace())
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_read_only_git_directory_can_be_read_and_is_explained_before_any_question() {
    let (repo, server) = (
        Repo::new(&history(5, 1)),
        Server::new(|request| request.answer_all(NEW)),
    );
    repo.git("config --global safe.directory *");
    let chmod = |mode| {
        assert!(
            repo.command("chmod")
                .args(["-R", mode, ".git"])
                .status()
                .unwrap()
                .success()
        )
    };
    for labelled in [0, 5] {
        chmod("a+rX,a-w");
        assert_has(
            &unprivileged(&repo, &server.flags()).exits(1).stderr,
            "must be writable",
        );
        assert_eq!(
            unprivileged(&repo, "log").exits(0).stdout.lines().count(),
            labelled
        );
        chmod("u+w");
        repo.run("");
    }
    assert_eq!(server.request_count(), 0);
}
