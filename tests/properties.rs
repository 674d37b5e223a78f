//! Properties of the reply parser and of redaction, on seeded or systematic input.

use fastrand::Rng;
use git_label_commits::index::LabelIndex;
use git_label_commits::llm::reply::parse;
use git_label_commits::redaction::Redactor;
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
    "<think>",
    "\x1b[9D\x1b[K\n",
    "</think>",
    "Final answer:",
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
        let reply = jumble(&mut random, &pieces, 12);
        let count = random.usize(1..4);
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
fn a_reply_numbered_from_zero_gives_no_label() {
    let reply = r#"{"0": "maintenance", "1": "new development"}"#;
    assert_eq!(
        parse(&Task::builtin("work").unwrap(), reply, &["one", "two"]),
        [None, None]
    );
}

/// Ways to mark reasoning, as what comes before it and what comes between it and the answer.
const MARKINGS: &[(&str, &str)] = &[
    ("<think>", "</think>"),
    ("<Thinking>\n", "\n</THINKING>\n"),
    ("<reasoning effort=\"low\">", "</reasoning>"),
    ("<analysis>", "</analysis><answer>"),
    ("<think>It mentions </think> tags. ", "</think>"),
    ("<think><draft>Hmm</draft>", "</think>"),
    ("<thought>", "</thought>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<seed:think>", "</seed:think>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    (
        "<|begin_of_thought|>",
        "<|end_of_thought|><|begin_of_solution|>",
    ),
    ("<|channel>thought\n", "<channel|>"),
    (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>",
    ),
    ("analysisWe need labels.\n", "assistantfinal"),
    ("Thinking...\n", "\n...done thinking.\n\n"),
    (
        "\x1b[90mThinking…\x1b[0m\n",
        "\n\x1b[90m…done thinking.\x1b[0m\n",
    ),
    ("<details type=\"reasoning\">\n", "\n</details>\n"),
    ("```thinking\n", "\n```\n"),
    ("**Reasoning:**\n", "\n**Final answer:**\n"),
    ("## Thinking\n\n", "\n## Answer\n"),
];
const DRAFTS: &[&str] = &[
    r#"{"1": "docs", "2": "docs"}"#,
    "\n1: docs\n2: docs\n",
    r#"[{"id": 1, "label": "docs"}]"#,
];
const ANSWERS: &[&str] = &[
    r#"{"1": "fix", "2": "test"}"#,
    "```json\n{\"1\": \"fix\", \"2\": \"test\"}\n```",
    "1. fix\n2. test",
];

/// The labels that `reply` gives two commits, with `-` for none.
fn two_labels(reply: &str) -> String {
    let task = Task::builtin("kind").unwrap();
    let mut names = Vec::new();
    for label in parse(&task, reply, &["one", "two"]) {
        names.push(label.map_or("-", |label| &task.labels[label]));
    }
    names.join(" ")
}

#[test]
fn only_the_final_answer_counts_however_reasoning_is_marked() {
    for (start, end) in MARKINGS {
        for draft in DRAFTS {
            for answer in ANSWERS {
                let reply = format!("{start}{draft}{end}{answer}");
                assert_eq!(two_labels(&reply), "fix test", "{reply}");
                // The start may have been part of the prompt, but a bare fence marks nothing.
                if !start.starts_with("```") {
                    let reply = format!("{draft}{end}{answer}");
                    assert_eq!(two_labels(&reply), "fix test", "{reply}");
                }
            }
            for ending in ["I cannot tell.", "{\"1\": \"fi", ""] {
                let reply = format!("{start}{draft}{end}{ending}");
                assert_eq!(two_labels(&reply), "- -", "{reply}");
            }
            // Reasoning that quotes its own end and is then cut off cannot be told from an answer.
            if !start.contains("</think>") {
                let reply = format!("{start}{draft}");
                assert_eq!(two_labels(&reply), "- -", "{reply}");
            }
        }
    }
}

#[test]
fn other_clear_forms_are_read_without_their_reasoning() {
    for reply in [
        r#"[{"id": 2, "label": "test"}, {"id": "1", "label": "fix"}]"#,
        r#"{"commits": [{"number": 1, "category": "fix"}, {"number": 2, "category": "test"}]}"#,
        "{\"commit\": 1, \"label\": \"fix\"}\n{\"commit\": 2, \"label\": \"test\"}",
        r#"[{"1": "fix"}, {"2": {"label": "test", "reason": "drops </think>"}}]"#,
        r#"[[1, "fix"], [2, "test"]]"#,
        r#"{"draft": {"1": "docs"}, "final": {"1": "fix", "2": "test"}}"#,
        r#"[{"type": "thinking", "content": {"1": "docs"}}, {"1": "fix", "2": "test"}]"#,
        "{\"1\": \"fix\", \"2\": \"test\"}\n<think>Or 1: docs?</think>",
        "Reasoning:\n1: docs\n\n{\"1\": \"fix\", \"2\": \"test\"}",
        "1. fix\n   Reason: a crash\n2. test\n   Reason: a benchmark",
        "{\n\"1\": \"fix\",\n\"2\": \"test\",\n}",
        "{\"1\": \"fix\", \"2\": \"te\x1b[3D\x1b[K\n\"test\"}",
    ] {
        assert_eq!(two_labels(reply), "fix test", "{reply}");
    }
}

#[test]
fn a_draft_does_not_stand_in_for_a_broken_answer() {
    for reply in [
        r#"{"reasoning": {"1": "docs", "2": "docs"}, "labels": {"1": "fi"#,
        "{\"thoughts\": {\n\"1\": \"docs\",\n\"2\": \"docs\"\n}}",
        "1: docs\n2: docs\nNo, wait.\n{\"1\": \"fi",
        r#"[{"index": 0, "label": "fix"}, {"index": 1, "label": "test"}]"#,
    ] {
        assert_eq!(two_labels(reply), "- -", "{reply}");
    }
}

#[test]
fn redaction_never_panics_and_changes_only_what_it_counts() {
    let secrets = [
        "password",
        "пароль",
        "=",
        "@",
        "a.org",
        "://",
        "ghp_",
        "0a1B2c3D4e5F",
        "'",
        "Bearer ",
    ];
    let pieces = [DEBRIS, &secrets, &secrets].concat();
    let redactor = Redactor::new(&[]);
    let mut replaced = 0;
    for seed in 0..20_000 {
        let mut random = Rng::with_seed(seed);
        let text = jumble(&mut random, &pieces, 20);
        let keep_chars = random.usize(..80);
        let redacted = redactor.redact(&text, keep_chars);
        let start: String = text.chars().take(keep_chars).collect();
        assert_eq!(redacted.text == start, redacted.replaced == 0, "{text:?}");
        replaced += redacted.replaced;
    }
    assert!(replaced > 100);
}
