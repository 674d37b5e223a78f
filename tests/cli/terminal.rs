//! `review`, the progress bar and the pager, through a real pseudo-terminal.

use rexpect::session::PtySession;

use crate::support::{sandbox::BINARY, *};

fn on_terminal(repo: &Repo, line: &str) -> PtySession {
    let mut command = repo.command(BINARY);
    command
        .args(line.split_whitespace())
        .envs([("TERM", "xterm"), ("NO_COLOR", "1")]);
    rexpect::session::spawn_command(command, Some(60_000)).unwrap()
}

/// Waits for the card at `position`, presses `key`, and returns the card.
fn press(session: &mut PtySession, position: &str, key: &str) -> String {
    session.exp_string(position).unwrap();
    let card = session.exp_string("[q] quit").unwrap();
    type_key(session, key);
    card
}

fn type_key(session: &mut PtySession, key: &str) {
    session.send(key).unwrap();
    session.flush().unwrap();
}

fn people(repo: &Repo) -> usize {
    repo.column("source", "")
        .iter()
        .filter(|source| *source == "person")
        .count()
}

#[test]
fn review_saves_each_answer_and_reports_the_agreement() {
    let repo = Repo::new(&[]);
    for number in 1..=8 {
        repo.commit(&format!("Change {number}"), &["file.txt"]);
    }
    repo.ask(&Server::new(|request| request.answer_all(MAINTENANCE)), "");
    let mut session = on_terminal(&repo, "review --count 6");
    assert_lacks(&press(&mut session, "[1/6]", "d"), "llm");
    session.exp_string("file.txt | ").unwrap();
    type_key(&mut session, "1");
    press(&mut session, "[2/6]", "u");
    press(&mut session, "[1/6]", "2");
    press(&mut session, "[2/6]", "s");
    let disputed = press(&mut session, "[3/6]", "1");
    session.exp_string("[4/6]").unwrap();
    assert_eq!(people(&repo), 2);
    press(&mut session, "Change", "q");
    let result = session.exp_eof().unwrap();
    assert_has(
        &result,
        "You agreed with the LLM on 1 of 2: 50.0% (95% interval 9.5",
    );
    assert_has(
        &result,
        &format!(
            "Disagreements: {}",
            disputed.split_whitespace().nth(1).unwrap()
        ),
    );

    // A second sitting adds to the first.
    let mut session = on_terminal(&repo, "review --count 2");
    press(&mut session, "[1/2]", "2");
    press(&mut session, "[2/2]", "2");
    assert_has(&session.exp_eof().unwrap(), "on 3 of 4");
    assert_has(&repo.error("review"), "needs a terminal");
}

#[test]
fn an_uncertain_review_starts_with_the_most_doubtful_and_claims_no_rate() {
    let repo = Repo::new(&history(100, 1));
    repo.run("");
    let confidence = |row: &serde_json::Value| row["confidence"].as_f64().unwrap();
    let mut rows = repo.rows("");
    rows.sort_by(|a, b| confidence(a).total_cmp(&confidence(b)));
    let doubtful = &rows[0];
    let mut session = on_terminal(&repo, "review --uncertain --count 1");
    assert_has(
        &press(&mut session, "[1/1]", "1"),
        doubtful["subject"].as_str().unwrap(),
    );
    assert_lacks(&session.exp_eof().unwrap(), "%");
    assert_eq!(people(&repo), 1);
}

#[test]
fn the_progress_bar_and_the_pager_are_for_terminals_only() {
    let repo = Repo::new(&history(3, 1)).with("GIT_PAGER", "sed s/^/paged:/");
    let server = Server::new(|request| {
        std::thread::sleep(std::time::Duration::from_millis(300));
        request.answer_all(NEW)
    });
    assert_has(
        &on_terminal(&repo, &server.flags()).exp_eof().unwrap(),
        "asked of about 3, ETA",
    );
    assert_eq!(
        repo.run(&format!("{} --model other", server.flags()))
            .stderr,
        ""
    );
    assert_eq!(
        on_terminal(&repo, "log")
            .exp_eof()
            .unwrap()
            .matches("paged:")
            .count(),
        3
    );
    assert_lacks(&repo.run("log").stdout, "paged:");
}
