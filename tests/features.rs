//! Seeded properties of the classifier's features, and what it takes off a message.

use std::collections::HashSet;

use fastrand::Rng;
use git_label_commits::changes::{Changes, FileChange, Status};
use git_label_commits::classifier::features::Features;
use git_label_commits::classifier::features::undressing::undress;
use git_label_commits::history::message::text_to_label;

const MESSAGE_PIECES: &str = "{|\"|:|,|1|99999999999999999999|\n| |\\|[|]|-|.|é|İ|日本|：|\0|(|)|<!--|-->|\
    --flag|camelCase|Signed-off-by: |a@b.c|\r|🎉|:tada:|fix|Added|feat(x): | for |word |fixup! |AB-1|\
    #1|Merge branch |Squashed commit of the following:\n|commit |\n    ";
const PATH_PIECES: &str = "/|.|src|tests|docs|vendor|locale|de|.rs|.md|.min|Test|é|日本|-|_| ";

fn jumble(random: &mut Rng, pieces: &str, most: usize) -> String {
    let pieces: Vec<&str> = pieces.split('|').collect();
    let count = random.usize(..most);
    (0..count)
        .map(|_| pieces[random.usize(..pieces.len())])
        .collect()
}

fn any_text(random: &mut Rng, seed: u64) -> String {
    let most = if seed.is_multiple_of(50) { 3000 } else { 40 };
    text_to_label(&jumble(random, MESSAGE_PIECES, most), &[])
}

fn any_changes(random: &mut Rng) -> Changes {
    let statuses = [
        Status::Added,
        Status::Modified,
        Status::Deleted,
        Status::Moved,
    ];
    let growths = [0, 1, -40, 5000, i64::MIN, i64::MAX];
    let mut changes = Changes::default();
    for number in 0..random.usize(..80) {
        changes.files.push(FileChange {
            status: statuses[random.usize(..statuses.len())],
            path: format!("{number}{}", jumble(random, PATH_PIECES, 40)),
            growth: Some(growths[random.usize(..growths.len())]),
        });
    }
    changes
}

#[track_caller]
fn assert_distinct_and_bounded(features: &Features, most_squared_length: f32) {
    let keys: HashSet<u32> = features.list.iter().map(|feature| feature.key).collect();
    assert_eq!(keys.len(), features.list.len());
    let squares = features.list.iter().map(|feature| feature.value.powi(2));
    let squared_length: f32 = squares.sum();
    assert!(squared_length < most_squared_length, "{features:?}");
}

/// A long message must not outweigh a short one, or it would wreck the weights.
#[test]
fn features_are_distinct_finite_and_bounded_for_any_text() {
    for seed in 0..3000 {
        let text = any_text(&mut Rng::with_seed(seed), seed);
        assert!(text.chars().count() <= 1000);
        let features = Features::of(&text, None);
        assert_distinct_and_bounded(&features, 8.0);
        assert_distinct_and_bounded(&Features::of_message_only(&text), 8.0);
        let from_windows = Features::of(&text.replace('\n', "\r\n"), None);
        assert_eq!(from_windows.list.first(), features.list.first(), "{text:?}");
    }
}

#[test]
fn features_of_changes_are_bounded_and_do_not_depend_on_the_order_of_files() {
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let text = any_text(&mut random, seed);
        let mut changes = any_changes(&mut random);
        let features = Features::of(&text, Some(&changes));
        assert_distinct_and_bounded(&features, 12.0);
        random.shuffle(&mut changes.files);
        assert_eq!(Features::of(&text, Some(&changes)), features);
    }
}

#[test]
fn what_a_clone_lacks_only_takes_features_away() {
    let mut changes = Changes::default();
    let of_message = Features::of("Add export", None);
    assert_eq!(Features::of("Add export", Some(&changes)), of_message);

    changes.files.push(FileChange {
        status: Status::Added,
        path: "src/export.rs".to_owned(),
        growth: Some(900),
    });
    let whole = Features::of("Add export", Some(&changes));
    changes.files[0].growth = None;
    let of_paths = Features::of("Add export", Some(&changes));
    assert_eq!(whole.list[..whole.message_end], of_message.list);
    assert_eq!(whole.list[..whole.paths_end], of_paths.list);
    assert!(whole.message_end < whole.paths_end && whole.paths_end < whole.list.len());
}

/// `@` stands for the subject.
const DRESSES: &[&str] = &[
    "Merged PR 4821: @",
    "Merged PR 4821: @\n\n@\n\nRelated work items: #12",
    "Merged in feature/x (pull request #1)\n\n@\n\nApproved-by: Ann",
    "Pull request #7: @\n\nMerge in APP/web from x to master",
    "Merge pull request #12 from ann/topic\n\n@",
    "Merge pull request #12 from ann/topic\n\n@\n\n* @",
    "Merge pull request '@' (#3) from topic into main",
    "Merge branch 'topic' into 'main'\n\n@\n\nSee merge request team/app!4",
    "Merge branch 'topic'\n\n* @",
    "Merge \"@\" into main",
    "Merge team/app#123: @",
    "Auto merge of #9 - ann:topic, r=bob\n\n@",
    "!221 @",
    "@ (#123)",
    "@(#123)",
    "@ (#123) (#130)",
    "@ (GH-123)",
    "@ (backport #12) (#13)",
    "@ APP-12",
    "[APP-12] @",
    "APP-12: @",
    "APP-12 - @",
    "APP-12, APP-13 @",
    "#12 @",
    "Bug 1234 - @",
    "[3.12] gh-123: @",
    "[release/8.0] @",
    "release-23.1: @",
    "[Backport 2.x] @",
    "Backport #12 to 1.4: @",
    "UPSTREAM: @",
    "[PATCH v2 1/3] @",
    "Draft: @",
    "[skip ci] @",
    "@ [ci skip]",
    "@\n\n[skip ci]",
    "fixup! @",
    "squash! fixup! @",
    "amend! an older subject\n\n@",
    "✨ @",
    "♻️@",
    "@ 🎉",
    ":sparkles: @",
    "✨ :+1::tada: @",
    "@ :tada:",
    "Merged PR 1: [APP-2] :bug: @ (#3)",
    "Squashed commit of the following:\n\ncommit 12ab\nAuthor: Ann <ann@example.com>\n\
     Date:   Tue Jan 2 12:00:00 2024 +0000\n\n    @\n    \n    Change-Id: I12",
];

#[test]
fn a_dressed_message_has_the_features_of_the_bare_one() {
    for subject in [
        "feat: add CSV export",
        "Fix a crash",
        "--json flag",
        "新增导出功能",
    ] {
        let bare = Features::of(subject, None);
        for dress in DRESSES {
            let message = dress
                .replace("ann@", "ann\0")
                .replace('@', subject)
                .replace('\0', "@");
            let text = text_to_label(&message, &[]);
            assert!(
                Features::of(&text, None) == bare,
                "{message:?} read as {:?}",
                undress(&text)
            );
        }
    }
}

#[test]
fn dressing_within_a_subject_comes_off_too() {
    for subject in [
        "feat: ✨ add x",
        "feat: :tada: add x",
        "feat(APP-1): add x",
        "feat: APP-1 add x",
    ] {
        assert_eq!(undress(subject).subject, "feat: add x");
    }
}

#[test]
fn words_that_only_look_like_dressing_stay() {
    for subject in [
        "UTF-8 support",
        "Fix CVE-2024-1234",
        "[parser] Allow std::io::Error",
        "Merge the two parsers",
        "Merge branch 'feature/export'",
        "Backport the installer: it is needed",
        "Revert \"Add export\"",
    ] {
        assert_eq!(undress(subject).subject, subject);
    }
}
