//! Corrections: which commits and tasks they hold for, and which sheets make them.

use super::two_models;
use crate::support::*;

fn people(repo: &Repo, line: &str) -> usize {
    let rows = repo.rows(line);
    rows.iter().filter(|row| row["source"] == "person").count()
}

/// The export's first two columns.
fn bare_sheet(repo: &Repo, line: &str) -> String {
    in_columns_of("commit,label", &repo.run(&format!("export {line}")).stdout)
}

#[test]
fn a_correction_survives_any_change_to_the_trailers() {
    let repo = Repo::new(&[]);
    repo.commit("Start", &["a"]);
    repo.git("branch old");
    repo.commit("Fix the parser\n\nIt crashed.", &["b"]);
    repo.run("set HEAD new");
    for rewrite in [
        "rebase -q --signoff old",
        "commit -q --amend --no-edit --trailer Change-Id:I12",
        "commit -q --amend -m 'Fix the parser' -m 'It crashed.'",
        "switch -q old",
        "cherry-pick -x -s main",
    ] {
        repo.git(rewrite);
        assert_eq!(people(&repo, "main"), 1, "{rewrite}");
    }
    assert_eq!(people(&repo, "old"), 1);
    repo.git("commit -q --amend -m 'Fix the lexer'");
    assert_eq!(people(&repo, "old"), 0);
}

#[test]
fn tasks_with_one_file_name_share_no_correction_by_any_route() {
    let repo = Repo::new(&history(2, 1));
    repo.write(
        "../speed/task.toml",
        "[labels]\nyes = 'Faster.'\nno = 'Anything else.'",
    );
    repo.write(
        "../security/task.toml",
        "[labels]\nyes = 'Safer.'\nno = 'Anything else.'",
    );
    let speed = "--task ../speed/task.toml";
    let security = "--task ../security/task.toml";
    repo.run(&format!("set HEAD yes {speed}"));
    repo.run(&format!("notes {speed}"));
    repo.run(&format!("export -o speed.json {speed}"));

    repo.run(&format!("import --notes {security}"));
    assert_has(
        &repo.error(&format!("import speed.json {security}")),
        "another task that is also called",
    );
    assert_eq!(people(&repo, security), 0);

    repo.write(
        "../speed/task.toml",
        "[labels]\nyes = 'Quicker.'\nno = 'Anything else.'",
    );
    assert_eq!(people(&repo, speed), 1);
    repo.forget();
    repo.run(&format!("import --notes {speed}"));
    assert_eq!(people(&repo, speed), 1);
}

#[test]
fn a_sheet_that_nobody_edited_corrects_nothing() {
    let changes = history(500, 1);
    let repo = Repo::new(&changes);
    let server = two_models(&changes);
    let mut sheets = Vec::new();
    let contrary = format!("{} --model contrary -n 60", server.flags());
    for step in [
        "",
        "set HEAD~1 new",
        "set HEAD~2 new",
        "",
        &contrary,
        &server.flags(),
        "unset HEAD~1",
        "set HEAD~2 main",
    ] {
        repo.run(step);
        let before = repo.labels("");
        sheets.extend([bare_sheet(&repo, ""), repo.run("export").stdout]);
        for sheet in &sheets {
            repo.try_git("label-commits import - --corrections", sheet.as_bytes());
        }
        assert!(repo.labels("") == before, "after {step}");
    }
}

#[test]
fn a_sheet_made_under_a_rule_that_is_gone_corrects_nothing() {
    let repo = Repo::new(&history(5, 1));
    let task = "--task task.toml";
    repo.write("task.toml", BUGFIX_TASK);
    repo.ask(
        &Server::new(|request| request.answer_all("not a bugfix")),
        task,
    );
    repo.write(
        "task.toml",
        format!("{BUGFIX_TASK}[[rules]]\nlabel = 'bugfix'\nsubject = '.'\n"),
    );
    repo.run(task);
    repo.write("sheet.csv", bare_sheet(&repo, task));
    repo.write("task.toml", BUGFIX_TASK);
    assert_has(
        &repo.error(&format!("import sheet.csv --corrections {task}")),
        "the store has changed",
    );
}

#[test]
fn an_edit_back_to_the_guess_counts_in_a_sheet_that_is_otherwise_fresh() {
    let repo = Repo::new(&["Fix one", "Fix two", "Fix three"].map(Change::new));
    repo.run("");
    repo.ask(&Server::new(|request| request.answer_all(NEW)), "");
    repo.write(
        "sheet.csv",
        bare_sheet(&repo, "").replacen(NEW, MAINTENANCE, 1),
    );
    repo.run("import sheet.csv --corrections");
    assert_eq!(repo.column("source", ""), ["person", "llm", "llm"]);
}

#[test]
fn another_clones_unedited_sheet_does_not_undo_a_later_correction() {
    let repo = Repo::new(&history(3, 1));
    let clone = repo.clone_as("clone", "");
    repo.run("set HEAD new");
    clone.write("theirs.csv", repo.run("export").stdout);
    clone.run("set HEAD maintenance");
    assert_has(
        &clone.error("import theirs.csv --corrections"),
        "the store has changed",
    );
    assert_eq!(clone.column("label", ""), [MAINTENANCE]);
}

#[test]
fn a_task_that_began_as_a_copy_does_not_get_the_originals_later_corrections() {
    let repo = Repo::new(&history(2, 1));
    let faster = "[labels]\nyes = 'Faster.'\nno = 'Anything else.'";
    repo.write("../speed/task.toml", faster);
    repo.write("../copy/task.toml", faster);
    repo.run("set HEAD~ yes --task ../copy/task.toml");
    repo.write("../copy/task.toml", faster.replace("Faster", "Safer"));
    repo.run("set HEAD yes --task ../speed/task.toml");
    assert_eq!(people(&repo, "--task ../copy/task.toml"), 1);
}

#[test]
fn corrections_follow_a_task_that_is_moved_and_used_and_then_edited() {
    let repo = Repo::new(&history(2, 1));
    let faster = "[labels]\nyes = 'Faster.'\nno = 'Anything else.'";
    repo.write("../old/task.toml", faster);
    repo.run("set HEAD yes --task ../old/task.toml");
    repo.write("../new/task.toml", faster);
    repo.run("set HEAD~ yes --task ../new/task.toml");
    repo.write("../new/task.toml", faster.replace("Faster", "Quicker"));
    assert_eq!(people(&repo, "--task ../new/task.toml"), 2);
}
