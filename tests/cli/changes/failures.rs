//! A failure to read a repository is an error, and is never taken for a missing object.

use std::path::PathBuf;

use super::*;

fn pack_file(repo: &Repo, extension: &str) -> PathBuf {
    let listing = repo.path.join(".git/objects/pack").read_dir().unwrap();
    let mut files = listing.map(|file| file.unwrap().path());
    files
        .find(|file| file.extension().unwrap() == extension)
        .unwrap()
}

/// Git's objects are read-only, so they cannot be written over.
fn replace(file: PathBuf, contents: &[u8]) {
    std::fs::remove_file(&file).unwrap();
    std::fs::write(file, contents).unwrap();
}

#[test]
fn a_damaged_loose_object() {
    for revision in ["HEAD:src", "HEAD:src/file.c"] {
        let repo = growing_file(2);
        let id = repo.git(&format!("rev-parse {revision}"));
        let file = repo.path.join(".git/objects").join(&id[..2]).join(&id[2..]);
        replace(file, b"not an object");
        let opened = Opened::new(&repo);
        let error = opened.reader().summaries(&opened.targets).unwrap_err();
        assert_has(&error.to_string(), &id);
        assert!(opened.reader().line_counts(&opened.targets).is_err());
        assert!(opened.repository.file_at_head("src/file.c", 1_000).is_err());
    }
}

#[test]
fn a_damaged_pack_or_index() {
    for extension in ["idx", "pack"] {
        let repo = growing_file(2);
        repo.git("repack -qad");
        let head = parse_id(&repo.git("rev-parse HEAD")).unwrap();
        replace(pack_file(&repo, extension), b"cut short");
        let repository = Repository::open(Git::at(&repo.path)).unwrap();
        assert!(repository.peel_to_commit(head).is_err(), "{extension}");
        let reader = Reader::new(&repository, &Silent);
        assert!(
            reader.paths(&[Target::new(head, None)]).is_err(),
            "{extension}"
        );
    }
}

#[test]
fn a_branch_or_a_list_of_grafts_that_cannot_be_read() {
    for (file, cause) in [
        (".git/refs/heads/main", "current branch"),
        (".git/info/grafts/in-its-place", "grafts"),
    ] {
        let repo = growing_file(1);
        repo.write(file, "nonsense\n");
        assert_has(&repo.error(""), cause);
    }
}

#[test]
fn what_is_absent_is_no_error() {
    let repo = growing_file(1);
    let repository = Opened::new(&repo).repository;
    for id in [
        "1".repeat(40),
        "1".repeat(64),
        repo.git("rev-parse HEAD:src"),
    ] {
        assert_eq!(repository.find_commit(&id).unwrap(), None);
        assert_eq!(
            repository.peel_to_commit(parse_id(&id).unwrap()).unwrap(),
            None
        );
    }
    assert_eq!(repository.find_commit("no-such-branch").unwrap(), None);
    for path in ["src", "src/other.c", "src/file.c/inside"] {
        assert_eq!(repository.file_at_head(path, 1_000).unwrap(), None);
    }
}

#[test]
fn objects_are_still_found_after_a_repack() {
    let repo = growing_file(3);
    let opened = Opened::new(&repo);
    repo.git("repack -qad");
    assert_eq!(
        opened.line_counts().totals(0).map(|totals| totals.added),
        Some(1)
    );
}

#[test]
fn a_repository_without_commits_opens_with_its_work_tree() {
    let repo = Repo::new(&[]);
    let top = repo.path.canonicalize().unwrap();
    repo.write("folder/file", "");
    for (folder, work_tree) in [("", Some(&top)), ("folder", Some(&top)), (".git", None)] {
        let repository = Repository::open(Git::at(&repo.path.join(folder))).unwrap();
        assert_eq!(repository.head, None);
        assert_eq!(repository.work_tree().as_ref(), work_tree);
    }
}
