//! Huge inputs, under caps on memory and CPU time.

use crate::support::*;

fn capped(repo: &Repo, line: &str) -> Outcome {
    let script = format!("ulimit -d 400000; ulimit -t 60; exec git-label-commits {line}");
    repo.command("sh")
        .args(["-c", &script])
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_message_of_fifty_megabytes_is_cut() {
    let repo = Repo::new(&[
        Change::new(&"word ".repeat(10 << 20)),
        Change::new(&"<!-- a: b\n".repeat(5 << 20)),
    ]);
    let server = Server::new(|request| request.answer_all(NEW));
    for line in [
        "",
        &server.flags(),
        "export --format json",
        "log",
        "explain HEAD",
        "report --html page.html --with-commits",
    ] {
        assert!(capped(&repo, line).exits(0).stdout.len() < 3 << 20);
    }
    assert!(
        server.asked().len() == 2 && server.asked().iter().all(|message| message.len() <= 1000)
    );
}

#[test]
fn a_million_rows_are_imported_and_a_larger_file_is_refused() {
    let repo = Repo::new(&history(1, 1));
    let foreign: String = (0..1_000_000)
        .map(|number| format!("f{number:039x},maintenance\n"))
        .collect();
    repo.write(
        "many.csv",
        foreign + &repo.git("rev-parse HEAD") + ",maintenance\n",
    );
    assert_has(
        &capped(&repo, "import many.csv --source llm")
            .exits(0)
            .stdout,
        "Imported 1 label for the task 'work'. Skipped 1,000,000 rows",
    );
    std::fs::File::create(repo.path.join("huge.csv"))
        .unwrap()
        .set_len(600 << 20)
        .unwrap();
    assert_has(
        &capped(&repo, "import huge.csv").exits(1).stderr,
        "over the limit of 512",
    );
}

#[test]
fn a_huge_task_or_pattern_is_refused() {
    let repo = Repo::new(&history(1, 1));
    let rule = |pattern: &str| format!("[[rules]]\nlabel = 'bugfix'\nsubject = '{pattern}'\n");
    for (rest, limit) in [
        (rule(&"a".repeat(3000)), "over the limit of 2000 bytes"),
        (rule("((a{1000}){1000}){1000}"), "exceeds size limit"),
        (rule("a").repeat(101), "at most 100 rules"),
        ("#".repeat(1 << 20), "over the limit of 256"),
    ] {
        repo.write("task.toml", format!("{BUGFIX_TASK}{rest}"));
        assert_has(&capped(&repo, "--task task.toml").exits(1).stderr, limit);
    }
}
