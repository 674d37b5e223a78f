//! Which lines count towards a commit's weight.

use super::*;

/// The files that count in the newest commit, with their parts of its weight.
fn parts(repo: &Repo) -> Vec<(String, f64)> {
    let opened = Opened::new(repo);
    let weights = opened.reader().weights(&opened.line_counts()).unwrap();
    let files = weights.files(0).unwrap().iter();
    files
        .map(|file| (weights.path(file.path).to_owned(), file.lines))
        .collect()
}

fn counted_paths(repo: &Repo) -> Vec<String> {
    parts(repo).into_iter().map(|(path, _)| path).collect()
}

#[test]
fn the_limit_is_shared_between_the_files_that_count() {
    let repo = Repo::new(&[]);
    repo.write("a.c", lines("a", 3_000));
    repo.write("b.c", lines("b", 1_000));
    repo.write("Cargo.lock", lines("lock", 4_000));
    commit_all(&repo);
    assert_eq!(parts(&repo), [("a.c".into(), 750.0), ("b.c".into(), 250.0)]);
}

#[test]
fn attributes_override_names_in_bare_repositories_too() {
    let repo = Repo::new(&[]);
    repo.write(
        ".gitattributes",
        "[attr]made linguist-generated\n*.out.c made\ncopied/** linguist-vendored=true\n\
         vendor/ours/** -linguist-vendored\nyarn.lock linguist-generated=false\n*.dat binary\n",
    );
    repo.write(
        "app/.gitattributes",
        "kept.out.c -linguist-generated\n/top.c made\n",
    );
    repo.write("copied/lib/.gitattributes", "patch.c !linguist-vendored\n");
    commit_all(&repo);
    let counted = [
        "app/kept.out.c",
        "app/sub/top.c",
        "copied/lib/patch.c",
        "top.c",
        "vendor/ours/a.c",
        "yarn.lock",
    ];
    let left_out = [
        "kept.out.c",
        "app/other.out.c",
        "app/top.c",
        "copied/lib/a.c",
        "vendor/theirs/a.c",
        "package-lock.json",
        "po/de.po",
        "table.dat",
    ];
    for path in counted.iter().chain(&left_out) {
        repo.write(path, lines(path, 2));
    }
    commit_all(&repo);
    assert_eq!(counted_paths(&repo), counted);
    assert_eq!(counted_paths(&repo.clone_as("bare.git", "--bare")), counted);
}

#[test]
fn attributes_that_are_not_committed_apply_to_lines_already_counted() {
    let repo = Repo::new(&[]);
    repo.commit("Add", &["a.c", "b.c", "c.c"]);
    assert_eq!(counted_paths(&repo), ["a.c", "b.c", "c.c"]);
    repo.write(".gitattributes", "[ab].c linguist-generated\n");
    repo.write(".git/info/attributes", "b.c -linguist-generated\n");
    assert_eq!(counted_paths(&repo), ["b.c", "c.c"]);
}
