//! The user's own tasks, and classifiers trained for them.

use crate::support::*;

fn bugfix(change: &Change) -> &str {
    if change.kind == "fix" {
        "bugfix"
    } else {
        "not a bugfix"
    }
}

fn answering(label: &'static str) -> Server {
    Server::new(move |request| request.answer_all(label))
}

#[test]
fn a_task_is_found_by_path_in_the_repository_or_among_the_users() {
    let repo = Repo::new(&[]).with("XDG_CONFIG_HOME", "");
    let server = answering("bugfix");
    repo.write(".label-commits/shared.toml", BUGFIX_TASK);
    repo.git("add .");
    repo.commit("Start", &[]);
    repo.write("../elsewhere.toml", BUGFIX_TASK);
    let missing = repo.error("--task own");
    repo.write(missing.trim().rsplit(" or ").next().unwrap(), BUGFIX_TASK);
    for (name, task) in [
        ("shared", "shared"),
        ("../elsewhere.toml", "elsewhere"),
        ("own", "own"),
    ] {
        assert_eq!(repo.ask(&server, &format!("--task {name}"))["task"], task);
    }
    assert_eq!(server.request_count(), 1);
    assert_eq!(
        repo.clone_as("bare.git", "--bare")
            .ask(&server, "--task shared")["commits"],
        1
    );
    assert_has(
        &repo.run("status").stdout,
        "Other tasks here: shared, elsewhere, own",
    );
}

#[test]
fn editing_a_definition_serves_no_old_answer_and_loses_none() {
    let repo = Repo::new(&history(3, 1));
    repo.write("task.toml", BUGFIX_TASK);
    repo.ask(&answering("bugfix"), "--task task.toml");
    repo.run("set HEAD bug --task task.toml");
    repo.write(
        "task.toml",
        format!("instructions = 'Our own words.'\n{BUGFIX_TASK}"),
    );
    assert_eq!(repo.column("source", "--task task.toml"), ["person"]);
    let server = answering("not a bugfix");
    assert_eq!(repo.ask(&server, "--task task.toml")["asked"], 2);
    assert!(
        server.requests()[0].body["messages"][0]["content"]
            .as_str()
            .unwrap()
            .starts_with("Our own words.\n")
    );
    // The first definition again, as a Windows editor saves it.
    let saved: Vec<u8> = format!("\u{feff}{}", BUGFIX_TASK.replace('\n', " \r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    repo.write("task.toml", saved);
    assert_eq!(repo.ask(&server, "--task task.toml")["asked"], 0);
    assert_eq!(repo.column("label", "--task task.toml"), ["bugfix"; 3]);
}

#[test]
fn rules_need_no_question_and_follow_edits() {
    let by_bot = Change {
        author: "helper[bot] <bot@example.com>".to_owned(),
        ..Change::new("Bump x")
    };
    let repo = Repo::new(&[Change::new("fix: x"), by_bot, Change::new("Hmm")]);
    let server = answering("not a bugfix");
    let rules = "[[rules]]\nsubject = '^fix:'\nlabel = 'bugfix'\n[[rules]]\nauthor = '\\[bot\\]'\nlabel = 'Not a bugfix'\n";
    repo.write("task.toml", format!("{BUGFIX_TASK}{rules}"));
    repo.ask(&server, "--task task.toml");
    assert_eq!(
        (repo.column("source", "--task task.toml"), server.asked()),
        (
            ["llm", "rule", "rule"].map(String::from).into(),
            vec!["Hmm".to_owned()]
        )
    );
    repo.write("task.toml", BUGFIX_TASK);
    assert_eq!(repo.ask(&server, "--task task.toml")["asked"], 2);
}

#[test]
fn a_bad_task_file_is_explained_and_cannot_reach_out() {
    let repo = Repo::new(&history(1, 1));
    for (text, cause) in [
        (
            format!("command = 'touch pwned'\n{BUGFIX_TASK}"),
            "unknown field `command`",
        ),
        (
            format!("base-url = 'http://127.0.0.1:1'\n{BUGFIX_TASK}"),
            "unknown field `base-url`",
        ),
        ("[labels]\na = 'One.'".to_owned(), "2 to 32 labels"),
        (format!("{BUGFIX_TASK}Bugfix = 'Again.'"), "too alike"),
        (format!("{BUGFIX_TASK}third = ''"), "needs a definition"),
        (
            format!("{BUGFIX_TASK}'=A1' = 'A formula.'"),
            "must start with a letter",
        ),
        (format!("{BUGFIX_TASK}third = unquoted"), "line 4"),
        (
            format!("{BUGFIX_TASK}[[rules]]\nlabel = 'other'\nsubject = 'x'"),
            "rule 1: 'other' is not in [labels]",
        ),
        (
            format!("{BUGFIX_TASK}[[rules]]\nlabel = 'bugfix'\npaths = 'docs/**'"),
            "rule 1: `paths`: 'docs/**' looks like a glob",
        ),
        (
            format!("{BUGFIX_TASK}[kinds]\nbugfix = ['bug']"),
            "'bug' is not a kind. They are: feature, fix,",
        ),
        (
            format!("{BUGFIX_TASK}[kinds]\nbugfix = 'fix'\n'not a bugfix' = 'fix'"),
            "both 'bugfix' and 'not a bugfix' cover 'fix'",
        ),
        (
            format!("{BUGFIX_TASK}[kinds]\nbugfix = 'fix'\n'not a bugfix' = 'feature'"),
            "no label covers 'performance'",
        ),
        (
            format!("{BUGFIX_TASK}[kinds]\nbugfix = []"),
            "'not a bugfix' covers every kind",
        ),
    ] {
        repo.write(".label-commits/bad.toml", text);
        assert_has(&repo.error("--task bad"), cause);
    }
}

/// The flag that chooses one of the tasks in `docs/tasks`.
fn example(name: &str) -> String {
    let project = env!("CARGO_MANIFEST_DIR");
    format!("--task {project}/docs/tasks/{name}.toml")
}

#[test]
fn the_documented_examples_work() {
    let repo = Repo::new(&["feat(x)!: add y", "Something"].map(Change::new));
    repo.ask(&answering("chore"), &example("conventional"));
    assert_eq!(
        repo.column("label", &example("conventional")),
        ["chore", "feat"]
    );
    repo.ask(&answering("security fix"), &example("security"));
    assert_eq!(repo.column("source", &example("security")), ["llm"; 2]);
}

#[test]
fn a_trained_classifier_labels_another_repository_for_free() {
    let paid = history(1200, 1);
    let free = history(300, 2);
    let teacher = Repo::new(&paid);
    let pupil = teacher.sandbox.repo("pupil", &free);
    teacher.write("../bugfix.toml", BUGFIX_TASK);
    let task = "--task ../bugfix.toml";
    assert_has(
        &pupil.error(task),
        "no classifier has been trained for the task 'bugfix'",
    );
    assert_has(
        &teacher.error(&format!("train fixes {task}")),
        "training needs 50",
    );
    teacher.ask(&Server::knowing(&paid, bugfix), task);
    assert_has(
        &teacher.run(&format!("train fixes {task}")).stdout,
        "held out",
    );

    pupil.run(&format!("{task} --classifier fixes"));
    let labels = pupil.labels(task);
    assert!(
        free.iter()
            .filter(|change| labels[&change.message].0 == bugfix(change))
            .count()
            >= 290
    );
    assert_has(&pupil.error("--classifier fixes"), "knows other labels");
    assert_has(
        &pupil.error("--classifier unknown"),
        "there is no classifier",
    );

    // The same labels give the same bytes, whether they come from the store or from an export.
    teacher.run(&format!("export -o ../labels.jsonl {task}"));
    teacher.run(&format!("train x -o ../stored.model {task}"));
    let outside = teacher.sandbox.folder("outside");
    outside.run(&format!(
        "train x ../labels.jsonl -o ../exported.model {task}"
    ));
    let mut model = std::fs::read(outside.path.join("../exported.model")).unwrap();
    assert!(model == std::fs::read(outside.path.join("../stored.model")).unwrap());
    model[100_000] ^= 1;
    pupil.write("damaged.model", model);
    assert_has(
        &pupil.error(&format!("{task} --classifier damaged.model")),
        "the file is damaged",
    );
}

const WORK_TASK: &str = include_str!("../../src/task/work.toml");

#[test]
fn a_copy_of_work_with_a_rule_guesses_offline_with_or_without_its_kinds() {
    let changes = history(50, 1);
    let repo = Repo::new(&changes);
    repo.commit("Add a --special option", &[]);
    repo.run("--offline");
    let builtin = repo.column("label", "");
    let (without_kinds, _) = WORK_TASK.split_once("[kinds]").unwrap();
    for copy in [WORK_TASK, without_kinds] {
        repo.forget();
        let rule = "[[rules]]\nlabel = 'maintenance'\nsubject = 'special'";
        repo.write("copy.toml", format!("{copy}\n{rule}"));
        repo.run("--offline --task copy.toml");
        let labels = repo.column("label", "--task copy.toml");
        assert_eq!(labels[0], MAINTENANCE);
        assert_eq!(labels[1..], builtin[1..]);
    }
}

#[test]
fn the_examples_with_kinds_guess_offline() {
    let messages = ["Add a --json option", "Fix a crash on empty input"];
    let repo = Repo::new(&messages.map(Change::new));
    repo.commit("Tweak", &[".github/workflows/test.yml"]);
    repo.run(&example("maintenance"));
    let labels = repo.column("label", &example("maintenance"));
    assert_eq!(labels[1..], ["corrective", "adaptive"]);
    repo.run(&example("conventional"));
    let labels = repo.column("label", &example("conventional"));
    assert_eq!(labels, ["ci", "fix", "feat"]);
}

#[test]
fn editing_the_kinds_changes_the_guesses() {
    let repo = Repo::new(&[Change::new("Fix a crash on empty input")]);
    for (kind, label) in [("fix", "bugfix"), ("docs", "not a bugfix")] {
        repo.write(
            "task.toml",
            format!("{BUGFIX_TASK}[kinds]\nbugfix = '{kind}'"),
        );
        repo.run("--task task.toml");
        assert_eq!(repo.column("label", "--task task.toml"), [label]);
    }
}

#[test]
fn rules_match_the_whole_message_and_the_paths_where_nothing_else_can_label() {
    let repo = Repo::new(&[]);
    repo.commit("Only docs", &["docs/a.txt", "README.md"]);
    repo.commit("Docs and code", &["docs/a.txt", "main.rs"]);
    repo.commit("A migration and code", &["db/1.sql", "main.rs"]);
    repo.commit("Empty", &[]);
    repo.commit("A trailer\n\nFixes: abc", &[]);
    let rules = r"
        [[rules]]
        label = 'not a bugfix'
        only-paths = ['^docs/', '\.md$']
        [[rules]]
        label = 'bugfix'
        paths = '^db/'
        [[rules]]
        label = 'bugfix'
        message = '(?m)^Fixes:'";
    repo.write("task.toml", format!("{BUGFIX_TASK}{rules}"));
    repo.attempt("--task task.toml");
    assert_eq!(
        repo.column("subject", "--task task.toml"),
        ["A trailer", "A migration and code", "Only docs"]
    );
    assert_eq!(
        repo.column("label", "--task task.toml"),
        ["bugfix", "bugfix", "not a bugfix"]
    );
}

#[test]
fn a_correction_follows_its_task_by_name_or_path_and_no_namesake() {
    let repo = Repo::new(&history(1, 1));
    repo.write(".label-commits/bugs.toml", BUGFIX_TASK);
    repo.write("../bugs.toml", BUGFIX_TASK.replace("defect", "crash"));
    repo.run("set HEAD bugfix --task bugs");
    let by_path = repo.column("source", "--task ./.label-commits/bugs.toml");
    assert_eq!(by_path, ["person"]);
    assert!(repo.rows("--task ../bugs.toml").is_empty());
}
