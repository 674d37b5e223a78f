//! `export`, and `import` of what it wrote.

use crate::support::*;

#[test]
fn after_an_import_a_fresh_clone_asks_nothing_and_reports_the_same() {
    let changes = history(1500, 1);
    let (repo, server) = (
        Repo::new(&changes),
        Server::knowing(&changes, |change| &change.kind),
    );
    repo.ask(&server, "--task kind");
    repo.run("set HEAD~5 docs --task kind");
    repo.run("export --task kind -o ../labels.json");
    let clone = repo.clone_as("elsewhere/project", "");
    assert_has(
        &clone.run("import ../../labels.json").stdout,
        "Imported 1,500 labels for the task 'kind'",
    );
    assert_eq!(clone.ask(&server, "--task kind")["open"], 0);
    for command in [
        "report --format json --task kind",
        "export --format jsonl --task kind",
    ] {
        assert!(
            clone.run(command).stdout == repo.run(command).stdout,
            "{command}"
        );
    }
    assert_has(
        &clone.run("import ../../labels.json").stdout,
        "Imported 0 labels",
    );
    assert_has(
        &clone.error("import ../../labels.json --task work"),
        "line 2: the row is for the task 'kind'",
    );
}

#[test]
fn any_history_survives_export_and_import_in_every_format() {
    let pieces = [
        "fix",
        "Add",
        ",",
        ";",
        "\t",
        "\"",
        "'",
        "=",
        "\n",
        "\n\n",
        "\r",
        "é",
        "日本",
        "\u{1b}",
        "\\",
        " ",
        "commit,label",
        "{",
        "#",
        "1e5",
    ];
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = |length| {
            (0..length)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect::<String>()
        };
        let change = |seconds| Change {
            author: format!("A{} <a@example.com>", text(3).replace('\n', "")),
            seconds,
            ..Change::new(&text(12))
        };
        let repo = Repo::new(&(0..40).map(change).collect::<Vec<_>>());
        repo.run("");
        repo.ask(
            &Server::new(|request| {
                request.answer(|message| [NEW, MAINTENANCE][message.len() % 2].to_owned())
            }),
            "-n 15",
        );
        repo.run("set HEAD~3 new");
        let expected = repo.run("export").stdout;
        for format in ["csv", "tsv", "json", "jsonl"] {
            let exported = repo.run(&format!("export --format {format}")).stdout;
            repo.forget();
            repo.try_git("label-commits import -", exported.as_bytes())
                .exits(0);
            assert_eq!(repo.run("export").stdout, expected, "seed {seed}, {format}");
        }
    }
}

#[test]
fn an_export_has_the_documented_columns_and_can_be_filtered() {
    let repo = Repo::new(&["Add a dark theme option", "Fix a crash"].map(Change::new));
    assert_eq!(repo.run("export --format json").stdout, "[]\n");
    let head = repo.git("rev-parse HEAD");
    repo.write(
        "old.csv",
        format!("commit,label,source,corrected\n{head},maintenance,person,2024-03-01T12:00:00Z"),
    );
    repo.run("import old.csv");
    repo.run("");
    let header = "commit,label,source,confidence,date,author,bot,subject,repo,task,model,lines,files,corrected";
    let row = format!(
        "{},maintenance,person,,2020-09-13T12:26:40+00:00,Author 1,false,Fix a crash,project,work,,,,2024-03-01T12:00:00Z",
        repo.git("rev-parse HEAD")
    );
    assert_eq!(
        repo.run("export --label main").stdout,
        format!("{header}\n{row}\n")
    );
    repo.run("export --label main -o labels.tsv");
    assert_eq!(
        repo.read("labels.tsv"),
        format!("{header}\n{row}\n").replace(',', "\t")
    );
    assert_has(
        &repo.run("log --label new").stdout,
        "new development guess 2020-09-13 Author 1 +0 -0 Add a dark theme option",
    );
}

#[test]
fn an_import_never_replaces_a_stronger_label() {
    let repo = Repo::new(&history(3, 1));
    repo.run("");
    repo.run("export -o guesses.json");
    repo.ask(&Server::new(|request| request.answer_all(NEW)), "");
    repo.run("set HEAD main");
    let before = repo.labels("");
    repo.run("import guesses.json");
    repo.write(
        "one.csv",
        format!("{},new development", repo.git("rev-parse HEAD")),
    );
    repo.run("import one.csv --source llm");
    assert_eq!(repo.labels(""), before);
}

#[test]
fn only_the_edited_rows_of_a_sheet_become_corrections() {
    let repo = Repo::new(&["Fix one", "Fix two", "Fix three"].map(Change::new));
    let server = Server::new(|request| request.answer_all(MAINTENANCE));
    repo.ask(&server, "");
    repo.write(
        "sheet.csv",
        repo.run("export")
            .stdout
            .replacen(MAINTENANCE, "New development", 1),
    );
    assert_has(
        &repo.run("import sheet.csv --corrections").stdout,
        "Imported 1 correction",
    );
    assert_eq!(repo.column("source", ""), ["person", "llm", "llm"]);
    // A row that nobody edited does not undo a later correction.
    repo.run("set HEAD~1 new");
    assert_has(
        &repo.run("import sheet.csv --corrections").stdout,
        "Imported 0 corrections",
    );
}

#[test]
fn a_stale_sheet_does_not_pass_for_a_persons_judgement() {
    let repo = Repo::new(&["Fix one", "Fix two"].map(Change::new));
    repo.run("");
    repo.run("export -o guessed.csv");
    repo.ask(&Server::new(|request| request.answer_all(NEW)), "");
    repo.run("export -o first-model.csv");
    assert_has(
        &repo.error("import guessed.csv --corrections"),
        "line 2: the store has changed",
    );
    repo.ask(
        &Server::new(|request| request.answer_all(MAINTENANCE)),
        "--model other",
    );
    assert_has(
        &repo.error("import first-model.csv --corrections"),
        "line 2: the store has changed",
    );
    assert_eq!(repo.column("source", ""), ["llm"; 2]);
}

#[test]
fn an_old_sheet_does_not_undo_a_newer_correction() {
    let repo = Repo::new(&history(1, 1));
    repo.run("set HEAD docs --task kind");
    repo.run("export --task kind -o old.csv");
    repo.run("set HEAD test --task kind");
    assert_has(
        &repo.error("import old.csv --corrections"),
        "the store has changed",
    );
    repo.write(
        "edited.csv",
        repo.read("old.csv").replacen(",docs,", ",fix,", 1),
    );
    repo.run("import edited.csv --corrections");
    assert_eq!(repo.column("label", "--task kind"), ["fix"]);
}

#[test]
fn labels_from_another_definition_are_refused() {
    let (repo, server) = (
        Repo::new(&history(2, 1)),
        Server::new(|request| request.answer_all("bugfix")),
    );
    repo.write(".label-commits/bugs.toml", BUGFIX_TASK);
    repo.ask(&server, "--task bugs");
    repo.run("export --task bugs -o old.csv");
    repo.run("export --task bugs -o old.json");
    repo.write(
        ".label-commits/bugs.toml",
        BUGFIX_TASK.replace("a defect", "a crash"),
    );
    assert_has(&repo.error("import old.json"), "another definition");
    assert_has(&repo.error("import old.csv"), "several definitions");
}
