//! Which tags are a project's releases.

use crate::dates::{daily, report_rows};
use crate::support::*;

/// One commit for each word. A word is its tags, joined by commas, or `-` for none.
fn tagged(words: &str) -> Repo {
    let words: Vec<&str> = words.split_whitespace().collect();
    let repo = Repo::new(&daily(words.len() as i64));
    let ids = repo.git("rev-list --reverse HEAD");
    let mut commands = String::new();
    for (word, id) in words.iter().zip(ids.lines()) {
        for tag in word.split(',').filter(|&tag| tag != "-") {
            commands += &format!("create refs/tags/{tag} {id}\n");
        }
    }
    repo.try_git("update-ref --stdin", commands.as_bytes())
        .exits(0);
    repo.run("");
    repo
}

#[track_caller]
fn assert_releases(words: &str, expected: &str) {
    assert_eq!(report_rows(&tagged(words), "--by tag"), expected, "{words}");
}

#[test]
fn a_project_that_renames_its_tags_keeps_its_releases() {
    for tags in [
        "v0.5.0 v0.6.0 widget-v0.7.0 widget-v0.8.0 widget-v0.9.0",
        "old-1.0 1.1 v1.2 v1.3 @scope/new@2.0.0",
        "v1.0 v1.1 release-1.2 v1.3",
        "1.0 1.1 gson-1.2 gson-2.0 gson-parent-2.1 gson-parent-2.2",
        "rel-2019.1 rel-2019.2 v1.0.0 v1.1.0 app-0.1.0 app-0.2.0",
    ] {
        let each_once: Vec<String> = tags.split(' ').map(|tag| format!("{tag}=1")).collect();
        assert_releases(tags, &each_once.join(" "));
    }
    assert_releases(
        "v1.0 v1.1,app-1.1 app-1.2 -",
        "v1.0=1 v1.1=1 app-1.2=1 unreleased=1",
    );
}

#[test]
fn a_late_backport_does_not_hide_a_renaming() {
    let repo = tagged("v1.0.0 v2.0.0 app@2.1.0 app@2.2.0");
    repo.git("switch -qd v1.0.0");
    repo.commit("fix: backport", &[]);
    repo.git("tag v1.0.1");
    repo.git("switch -q main");
    assert_eq!(
        report_rows(&repo, "--by tag"),
        "v1.0.0=1 v2.0.0=1 app@2.1.0=1 app@2.2.0=1"
    );
}

#[test]
fn previews_are_not_releases() {
    let previews = "v2.0.0a1 v2.0.0b2 v2.0.0-next.1 v2.0.0-M1 v2.0-m01 v2.0.0.RC1 v2.0.0-0 v2.0.0b \
                    v2.0.0.dev3 v2.0.0-SNAPSHOT v2.0.0-ea+7 v2.0.0-odd.1 rc-2.0.0 nightly-2024-01-09";
    assert_releases(&format!("v1.0.0 {previews} v2.0.0"), "v1.0.0=1 v2.0.0=15");
    assert_releases(
        &format!("v1.0.0 {}", previews.replace("v2.0.0b ", "")),
        "v1.0.0=1 unreleased=13",
    );
}

#[test]
fn suffixes_of_final_releases_are_kept() {
    assert_releases(
        "3.6 3.6a 3.6.post1 3.7.Final 3.8+build.1",
        "3.6=1 3.6a=1 3.6.post1=1 3.7.Final=1 3.8+build.1=1",
    );
    assert_releases("v1.0-jre v1.1-rc1-jre v1.1-jre", "v1.0-jre=1 v1.1-jre=2");
}

#[test]
fn tags_that_move_are_not_releases() {
    assert_releases(
        "v1.1 v1.1.1 v1.2.0,v1.2 v1,latest nightly,v1.x",
        "v1.1=1 v1.1.1=1 v1.2.0=1 unreleased=2",
    );
    assert_releases("bookworm trixie latest", "bookworm=1 trixie=1 unreleased=1");
}

#[test]
fn families_that_run_side_by_side_are_left_out() {
    for [first, second] in [
        ["0.1", "0.2"],
        ["1.0", "2.0"],
        ["1.5", "2.5"],
        ["7.0", "8.0"],
    ] {
        assert_releases(
            &format!("app-1.0 lib-{first} app-2.0 lib-{second}"),
            "app-1.0=1 app-2.0=2 unreleased=1",
        );
    }
    assert_releases(
        "v1.0.0 v1.1.0 backup-2024-01-03",
        "v1.0.0=1 v1.1.0=1 unreleased=1",
    );
    let repo = tagged("v1.0 lib-0.1 v1.1 lib-0.2");
    assert_has(&repo.run("report --by tag").both(), "lib-[0-9]*");
    assert_eq!(
        report_rows(&repo, "--tags lib-[0-9]*"),
        "lib-0.1=2 lib-0.2=2"
    );
}
