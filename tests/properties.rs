//! Seeded properties of the reply parser and the feature extractor.

use std::collections::HashSet;

use fastrand::Rng;
use git_label_commits::classifier::features::extract;
use git_label_commits::history::message::text_to_label;
use git_label_commits::index::LabelIndex;
use git_label_commits::llm::reply::parse;
use git_label_commits::task::Task;

fn jumble(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..most))
        .map(|_| pieces[random.usize(..pieces.len())])
        .collect()
}

const DEBRIS: &[&str] = &[
    "{",
    "}",
    "\"",
    ":",
    ",",
    "1",
    "2",
    "99999999999999999999",
    "\n",
    " ",
    "\\",
    "[",
    "]",
    "```",
    "null",
    "-",
    ".",
    "é",
    "İ",
    "日本",
    "：",
    "\0",
    "(",
    ")",
    "<!--",
    "-->",
    "</think>",
    "--flag",
    "camelCase",
    "Signed-off-by: ",
    "a@b.c",
    "\r",
    "🎉",
];

#[test]
fn a_clear_answer_is_read_however_it_is_dressed() {
    let task = Task::builtin("kind").unwrap();
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let labels: Vec<Option<LabelIndex>> = (0..random.usize(2..12))
            .map(|_| (random.u8(..5) > 0).then(|| LabelIndex::new(random.usize(..8))))
            .collect();
        let mut entries: Vec<String> = (1..)
            .zip(&labels)
            .filter_map(|(key, label)| Some(format!("\"{key}\": \"{}\"", task.labels[(*label)?])))
            .collect();
        random.shuffle(&mut entries);
        let object = format!("{{{}}}", entries.join([",", " ,\r\n "][random.usize(..2)]));
        let object = if random.bool() {
            object.to_uppercase()
        } else {
            object
        };
        let dresses = [
            "@",
            "```json\n@\n```",
            "Here you are: @ Hope that helps!",
            "<think>{\"1\": \"docs\"}?</think>@",
            "{\"labels\": @}",
        ];
        let reply = dresses[random.usize(..dresses.len())].replace('@', &object);
        assert_eq!(
            parse(&task, &reply, &vec!["text"; labels.len()]),
            labels,
            "{reply}"
        );
    }
}

#[test]
fn no_label_is_read_that_the_reply_does_not_name() {
    let task = Task::builtin("work").unwrap();
    let pieces = [DEBRIS, &["maintenance", "{\"1\":\"", "\"}", "new", "not "]].concat();
    let mut found = 0;
    for seed in 0..20_000 {
        let mut random = Rng::with_seed(seed);
        let (reply, count) = (jumble(&mut random, &pieces, 12), random.usize(1..4));
        let labels = parse(&task, &reply, &vec!["text"; count]);
        assert_eq!(labels.len(), count);
        for label in labels.into_iter().flatten() {
            assert!(reply.contains(&task.labels[label]), "{reply:?}");
            found += 1;
        }
    }
    assert!(found > 100);
}

#[test]
fn an_unclear_answer_gives_no_label() {
    let task = Task::parse("bugs", "[labels]\nbugfix = 'Yes.'\n'not a bugfix' = 'No.'").unwrap();
    for (reply, label) in [
        ("Not a bugfix.", Some(1)),
        ("This is a bugfix (it repairs a crash)", Some(0)),
        ("1. **Bugfix**", Some(0)),
        ("hardly a bugfix", None),
        ("bugfix, or not a bugfix", None),
        (r#"{"1": "bugfix", "1": "not a bugfix"}"#, None),
        (r#"{"2": "bugfix"}"#, None),
        (r#"{"1": ["bugfix"]}"#, None),
        (r#"{"1": "bugf"#, None),
        ("<think>1: bugfix", None),
    ] {
        assert_eq!(
            parse(&task, reply, &["text"]),
            [label.map(LabelIndex::new)],
            "{reply}"
        );
    }
}

#[test]
fn features_are_distinct_finite_and_bounded_for_any_text() {
    let pieces = [DEBRIS, &["fix", "Added", "feat(x): ", " for ", "word "]].concat();
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let text = text_to_label(
            &jumble(&mut random, &pieces, if seed % 50 == 0 { 3000 } else { 40 }),
            &[],
        );
        let features = extract(&text);
        assert!(text.chars().count() <= 1000);
        assert_eq!(
            features
                .iter()
                .map(|feature| feature.key)
                .collect::<HashSet<_>>()
                .len(),
            features.len()
        );
        // A long message must not outweigh a short one, or it would wreck the weights.
        assert!(
            features
                .iter()
                .map(|feature| feature.value * feature.value)
                .sum::<f32>()
                < 8.0,
            "{text:?}"
        );
        assert_eq!(
            extract(&text.replace('\n', "\r\n")).first(),
            features.first(),
            "{text:?}"
        );
    }
}

#[test]
fn a_reply_numbered_from_zero_gives_no_label() {
    let reply = r#"{"0": "maintenance", "1": "new development"}"#;
    assert_eq!(
        parse(&Task::builtin("work").unwrap(), reply, &["one", "two"]),
        [None, None]
    );
}
