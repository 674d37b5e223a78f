//! What the classifier reads of a commit, what `explain` says of that, and what `train` learns from.

use serde_json::Value;

use crate::support::{Change, MAINTENANCE, NEW, Repo, assert_has, assert_lacks, history};

/// Commits files of these sizes in bytes.
fn commit_sized(repo: &Repo, message: &str, files: &[(&str, usize)]) {
    for &(path, size) in files {
        repo.write(path, "x".repeat(size));
    }
    repo.git("add --all");
    repo.commit(message, &[]);
}

/// The first label's probability for each commit, oldest first.
fn probabilities(repo: &Repo, flags: &str) -> Vec<f64> {
    let first_probability = |row: &Value| row["probabilities"][0].as_f64().unwrap();
    repo.rows(flags)
        .iter()
        .rev()
        .map(first_probability)
        .collect()
}

/// Three commits with one vague message: to the docs, to much new source, and to a little less.
fn vague_history() -> Repo {
    let repo = Repo::new(&[Change::new("Start")]);
    commit_sized(&repo, "export", &[("docs/export.md", 3000)]);
    let sources = [("src/export.py", 6000), ("src/views/export.py", 2500)];
    commit_sized(&repo, "export", &sources);
    commit_sized(&repo, "export", &[("src/export.py", 5900)]);
    repo
}

#[test]
fn the_changes_decide_the_guess_for_a_vague_message() {
    let repo = vague_history();
    repo.run("--offline");
    assert_eq!(
        repo.column("label", "-n 3"),
        [MAINTENANCE, NEW, MAINTENANCE]
    );
    repo.run("--offline --task kind");
    assert_eq!(
        repo.column("label", "--task kind")[1..3],
        ["feature", "docs"]
    );
}

#[test]
fn a_clone_without_blobs_or_trees_guesses_from_what_it_has() {
    let repo = vague_history();
    repo.git("config uploadpack.allowFilter true");
    let without_blobs = repo.clone_as("paths", "--no-checkout --filter=blob:none");
    without_blobs.run("--offline");
    let from_paths = probabilities(&without_blobs, "-n 3");
    assert!(from_paths[0] < 0.5 && from_paths[1] > 0.5, "{from_paths:?}");

    let without_trees = repo.clone_as("messages", "--no-checkout --filter=tree:0");
    without_trees.run("--offline");
    let from_message = probabilities(&without_trees, "-n 3");
    assert_eq!(from_message, [from_message[0]; 3]);
    assert_has(
        &without_trees.run("explain HEAD").stdout,
        "only the message was read",
    );
}

#[test]
fn features_are_found_in_other_languages() {
    let messages = [
        ("新增导出功能", "修复导出时的崩溃"),
        ("エクスポート機能を追加", "エクスポート時のエラーを修正"),
        ("내보내기 기능 추가", "내보내기 오류 수정"),
        (
            "Добавлена возможность экспорта",
            "Исправлена ошибка экспорта",
        ),
        ("Adiciona opção de exportar", "Corrige erro ao exportar"),
    ];
    let repo = Repo::new(&[]);
    for (feature, fix) in messages {
        repo.add(&[Change::new(feature), Change::new(fix)]);
    }
    repo.run("--offline --task kind");
    assert_eq!(
        repo.column("label", "--task kind"),
        ["fix", "feature"].repeat(5)
    );
}

#[test]
fn a_hosts_prefix_and_an_emoji_do_not_change_the_guess() {
    let repo = Repo::new(&[]);
    for dress in ["", "Merged PR 4821: ", "✨ ", ":sparkles: ", "[APP-12] "] {
        repo.commit(&format!("{dress}feat: user avatars"), &[]);
    }
    repo.run("--offline");
    let guesses = probabilities(&repo, "");
    assert!(guesses[0] > 0.5);
    assert_eq!(guesses, [guesses[0]; 5]);
}

#[test]
fn gits_own_squash_and_fixup_messages_read_as_what_they_stand_for() {
    let repo = Repo::new(&[Change::new("Start")]);
    repo.git("switch -q -c topic");
    commit_sized(&repo, "feat: user avatars", &[("avatars.py", 900)]);
    repo.git("switch -q main");
    repo.git("merge -q --squash topic");
    repo.git("commit -q --no-edit");
    repo.git("switch -q -c fixup main~");
    repo.git("checkout topic -- avatars.py");
    repo.git("commit -q --fixup topic");

    repo.run("--offline --all");
    let bare = probabilities(&repo, "topic -n 1");
    assert_eq!(probabilities(&repo, "main -n 1"), bare);
    assert_eq!(probabilities(&repo, "fixup -n 1"), bare);
}

#[test]
fn explain_names_the_facts_about_the_change() {
    let repo = vague_history();
    let feature = repo.run("explain HEAD~").stdout;
    let (in_favour, _) = feature.split_once("Against").unwrap();
    assert_has(in_favour, "for new development");
    assert_has(in_favour, "its source files grow by 8.50 kB (+");
    assert_has(in_favour, "it adds 2 source files (+");
    let docs = repo.run("explain HEAD~2").stdout;
    assert_has(&docs, "it touches only 1 documentation file (+");
}

#[test]
fn explain_takes_a_revision_with_a_filter_for_a_selection() {
    let repo = Repo::new(&history(30, 1));
    assert_has(&repo.run("explain HEAD").stdout, "Probability");
    let filtered = repo.run("explain HEAD --since 1990-01-01").stdout;
    assert_has(&filtered, "The words of these commits' subjects");
    assert_lacks(&filtered, "Probability");
    assert_has(
        &repo.error("explain HEAD --since 2090-01-01"),
        "no commits are selected",
    );
}

/// The figures are what version 0.1.0 gave with this model, which it trained.
#[test]
fn a_model_of_the_first_version_gives_what_it_gave() {
    let repo = Repo::new(&[]);
    repo.commit("Add support for printing (#7)", &["src/print.rs"]);
    repo.commit("Merged PR 9: introduce printing", &["README.md"]);
    repo.commit("fixup! Fix reports\n\nUsers asked for it.", &[]);
    repo.write(
        "1.model",
        include_bytes!("../../fixtures/classifiers/1.model"),
    );
    repo.run("--offline --classifier 1.model");
    assert_eq!(probabilities(&repo, ""), [0.9605, 0.1945, 0.7875]);

    repo.write("labels.csv", sheet_of_messages());
    repo.run("train x labels.csv --classifier 1.model -o 2.model");
    repo.run("--offline --classifier 2.model");
    assert!(probabilities(&repo, "")[0] > 0.5);
}

fn sheet_of_messages() -> String {
    let mut sheet = "message,label\n".to_owned();
    for change in history(80, 1) {
        sheet += &format!("\"{}\",{}\n", change.message, change.work());
    }
    sheet
}

#[test]
fn train_reads_a_sheet_of_messages_and_whole_labels() {
    let repo = Repo::new(&[]);
    repo.write("labels.csv", sheet_of_messages());
    let train = "train x labels.csv --classifier none -o x.model";
    assert_has(&repo.run(train).stdout, "Trained on 80 labels");

    repo.write("labels.csv", sheet_of_messages() + "Add export,n\n");
    assert_has(&repo.error(train), "'n' is not a label");
    let row = r#"{"message": "x", "label": "maintenance", "training_weight": -1}"#;
    repo.write("labels.jsonl", row);
    assert_has(
        &repo.error("train x labels.jsonl"),
        "training_weight must be over 0",
    );
}

#[test]
fn train_learns_from_changes_in_repositories_and_in_exports() {
    // The labels go against the built-in model, and only the paths tell them apart.
    let teacher = Repo::new(&[]);
    let mut sheet = "commit,label\n".to_owned();
    let kinds = [("docs/page.md", NEW), ("src/code.rs", MAINTENANCE)];
    for (number, (file, label)) in kinds.repeat(30).into_iter().enumerate() {
        // The classifier reads every number alike.
        let id = teacher.commit(&format!("step {number}"), &[file]);
        sheet += &format!("{id},{label}\n");
    }
    teacher.write("../labels.csv", sheet);
    teacher.run("import ../labels.csv --source llm");
    teacher.run("train x --classifier none -o ../stored.model");
    teacher.run("export -o ../labels.jsonl");
    teacher.run("train x ../labels.jsonl --classifier none -o ../exported.model");
    let model = |name: &str| std::fs::read(teacher.sandbox.path().join(name)).unwrap();
    assert!(model("stored.model") == model("exported.model"));

    let pupil = teacher.sandbox.repo("pupil", &[]);
    pupil.commit("step", &["docs/other.md"]);
    pupil.commit("step", &["src/other.rs"]);
    pupil.run("--offline --classifier ../stored.model");
    assert_eq!(pupil.column("label", ""), [MAINTENANCE, NEW]);
}

#[test]
fn train_learns_from_labelled_merges() {
    let repo = Repo::new(&[Change::new("Start")]);
    repo.git("switch -q -c topic");
    repo.commit("Add export", &["export.rs"]);
    repo.git("switch -q main");
    repo.git("merge -q --no-ff --no-edit topic");
    repo.run("set HEAD new");
    repo.run("set topic new");
    repo.run("set HEAD~ maintenance");
    assert_has(&repo.error("train x"), "found 3 labels");
}
