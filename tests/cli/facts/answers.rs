//! Answers and decisions, within one clone.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;

use super::{overall, two_models};
use crate::support::*;

#[test]
fn going_back_to_an_earlier_model_costs_nothing() {
    let changes = history(1200, 1);
    let repo = Repo::new(&changes);
    let server = two_models(&changes);
    repo.ask(&server, "");
    let first = repo.labels("");
    repo.ask(&server, "--model contrary");
    assert_ne!(repo.labels(""), first);
    assert_eq!(repo.labels("--model test"), first);
    assert_has(
        &repo.error("export --model tset"),
        "these have: contrary, test",
    );

    let requests = server.request_count();
    repo.ask(&server, "");
    assert_eq!(server.request_count(), requests);
    assert_eq!(repo.labels(""), first);
}

#[test]
fn trying_one_model_does_not_make_the_next_dearer() {
    let changes = history(1200, 1);
    let repo = Repo::new(&changes);
    let server = two_models(&changes);
    let alone = repo.ask(&server, "")["asked"].clone();
    repo.forget();
    repo.ask(&server, "--model contrary -n 300");
    assert_eq!(repo.ask(&server, "")["asked"], alone);
}

#[test]
fn adding_a_rule_and_removing_it_costs_nothing() {
    let changes = history(600, 1);
    let repo = Repo::new(&changes);
    let server = Server::knowing(&changes, |change| match change.kind.as_str() {
        "fix" => "bugfix",
        _ => "not a bugfix",
    });
    let task = "--task task.toml";
    repo.write("task.toml", BUGFIX_TASK);
    repo.ask(&server, task);
    let paid_for = repo.labels(task);

    repo.write(
        "task.toml",
        format!("{BUGFIX_TASK}[[rules]]\nlabel = 'bugfix'\nsubject = '.'\n"),
    );
    // A rule needs no run to show.
    assert_eq!(repo.column("source", task), ["rule"; 600]);
    repo.run(task);
    repo.write("task.toml", BUGFIX_TASK);
    repo.run(task);
    assert_eq!(repo.ask(&server, task)["open"], 0);
    assert_eq!(repo.labels(task), paid_for);
}

#[test]
fn the_summary_status_report_and_export_agree_after_a_rebase() {
    let changes = history(500, 1);
    let repo = Repo::new(&changes);
    let server = two_models(&changes);
    repo.ask(&server, "HEAD~10");
    repo.run("");
    repo.run("set HEAD~12 new");
    repo.git("rebase -q --force-rebase --signoff HEAD~30");
    repo.git("reset -q --hard HEAD~2");
    for summary in [None, Some(repo.run("--json").json())] {
        let rows = repo.rows("");
        let count = |label: &str, source: &str| {
            rows.iter()
                .filter(|row| row["label"] == label && row["source"] == source)
                .count()
        };
        for label in [NEW, MAINTENANCE] {
            let counts = ["person", "rule", "llm", "classifier", "guess"]
                .map(|source| count(label, source).to_string());
            assert_has(
                &repo.run("status").stdout,
                &format!("{label} {}", counts.join(" ")),
            );
        }
        assert_eq!(rows.len(), 498);
        if let Some(summary) = summary {
            assert_eq!(summary["overall"], overall(&repo));
            assert_eq!(
                summary["sources"]["llm"],
                count(NEW, "llm") + count(MAINTENANCE, "llm")
            );
        }
    }
    assert_has(&repo.run("status").stdout, "That is what this clone spent");
}

#[test]
fn a_run_that_waits_for_the_lock_labels_the_commit_that_it_was_started_for() {
    let repo = Repo::new(&history(1, 1));
    repo.run("");
    let lock = std::fs::File::open(repo.store().with_file_name("run.lock")).unwrap();
    lock.lock().unwrap();
    let mut hooks = Vec::new();
    for number in 1..=3 {
        repo.commit(&format!("Change {number}"), &[]);
        let mut hook = repo.start("-n 1 --offline");
        let said = BufReader::new(hook.stderr.as_mut().unwrap()).lines().next();
        assert_has(&said.unwrap().unwrap(), "Waiting for another run");
        hooks.push(hook);
    }
    drop(lock);
    for hook in hooks {
        Outcome::from(hook.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(repo.rows("").len(), 4);
}

#[test]
fn the_documented_hook_labels_every_commit() {
    let recipes = include_str!("../../../docs/recipes.md");
    let (_, from_script) = recipes.split_once("```sh\n").unwrap();
    let (script, _) = from_script.split_once("```").unwrap();
    let repo = Repo::new(&[]);
    let hook = repo.write(".git/hooks/post-commit", script);
    std::fs::set_permissions(hook, PermissionsExt::from_mode(0o755)).unwrap();
    for number in 1..=6 {
        repo.commit(&format!("Change {number}"), &[]);
    }
    wait_until(|| repo.rows("").len() == 6);
}

#[test]
fn the_store_honours_a_shared_repository() {
    let repo = Repo::new(&history(100, 1));
    repo.git("config core.sharedRepository group");
    let run = repo
        .command("sh")
        .args(["-c", "umask 077; git label-commits"])
        .output();
    Outcome::from(run.unwrap()).exits(0);
    let folder = repo.store().parent().unwrap().to_owned();
    assert_eq!(
        folder.metadata().unwrap().permissions().mode() & 0o2070,
        0o2070
    );
    for file in folder.read_dir().unwrap().flatten() {
        assert_eq!(
            file.metadata().unwrap().permissions().mode() & 0o777,
            0o660,
            "{file:?}"
        );
    }
}

#[test]
fn more_repositories_than_open_files_work_as_one_job_or_fail_loudly() {
    let sandbox = Sandbox::new();
    for seed in 0..40 {
        sandbox.repo(&format!("study/r{seed}"), &history(120, seed));
    }
    let top = sandbox.folder(".");
    let limited = |limit: &str, line: &str| {
        let script = format!("ulimit {limit}; git label-commits {line} --repo study/*");
        Outcome::from(top.command("sh").args(["-c", &script]).output().unwrap())
    };
    limited("-Sn 32", "").exits(0);
    limited("-Sn 32", "export -o sheet.csv").exits(0);
    // A hard limit cannot be raised, and must not pass for commits that are missing.
    let refused = limited("-n 64", "import sheet.csv --source person").exits(1);
    assert_lacks(&refused.both(), "Imported");
    let imported = limited("-Sn 32", "import sheet.csv --source person").exits(0);
    assert_has(&imported.stdout, "Imported 4,800 labels");
}

#[test]
fn a_count_is_of_the_commits_that_have_the_label() {
    let repo = Repo::new(&history(3000, 1));
    repo.run("");
    let all = repo.column("commit", "--label new");
    assert_eq!(repo.column("commit", "--label new -n 5"), all[..5]);
    assert_eq!(repo.column("commit", "--label new -n 400"), all[..400]);
    assert_eq!(repo.run("log --label new -n 5").stdout.lines().count(), 5);
}

#[test]
fn the_llm_sees_changes_only_when_told_to_and_a_vague_history_says_so() {
    let repo = Repo::new(&[]);
    for number in 0..24 {
        repo.commit("wip", &[&format!("src/part{number}.rs")]);
    }
    let server = Server::new(|request| request.answer_all(NEW));
    assert_has(&repo.run(&server.flags()).stdout, "--send files");
    assert_eq!(server.asked(), ["wip"]);

    let said = repo.run(&format!("{} --send files", server.flags())).stdout;
    assert_lacks(&said, "vague");
    assert_eq!(server.asked().len(), 1 + 24);
    assert!(
        server.asked()[1..]
            .iter()
            .all(|text| text.starts_with("wip\n\n") && text.contains("src/part"))
    );
    // Labels from more evidence will do for a run that would send less.
    assert_eq!(repo.ask(&server, "")["open"], 0);
    assert_eq!(repo.ask(&server, "--send files")["open"], 0);
}

#[test]
fn twins_keep_the_different_labels_that_a_sheet_gives_them() {
    let repo = Repo::new(&["wip", "wip"].map(Change::new));
    let [newer, older] = ["HEAD", "HEAD~1"].map(|name| repo.git(&format!("rev-parse {name}")));
    repo.write(
        "sheet.csv",
        format!("{newer},{MAINTENANCE}\n{older},{NEW}\n"),
    );
    for flags in ["", "--model test"] {
        repo.run(&format!("import sheet.csv --source llm {flags}"));
        assert_eq!(repo.column("label", ""), [MAINTENANCE, NEW]);
        repo.forget();
    }
}

#[test]
fn an_answer_is_found_again_under_another_key() {
    let repo = Repo::new(&[Change::new("Add the production config")]);
    let server = Server::new(|request| request.answer_all(NEW));
    repo.with("TOKEN", "production")
        .ask(&server, "--header X-Api-Key=TOKEN");
    assert_lacks(&server.asked()[0], "production");
    repo.add(&[Change {
        seconds: 1_700_000_000,
        ..Change::new("Add the production config")
    }]);
    assert_eq!(repo.ask(&server, "")["asked"], 0);
}
