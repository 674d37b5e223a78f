//! A run from end to end, with and without an LLM.

use crate::support::*;

#[test]
fn without_an_llm_it_guesses_and_says_so() {
    let repo = Repo::new(
        &[
            "Add a dark theme option",
            "Fix a crash on empty input",
            "docs: fix a typo",
        ]
        .map(Change::new),
    );
    let said = repo.run("").stdout;
    assert_has(&said, "Guesses are unchecked");
    assert_has(&said, "git label-commits --model openai/");
    assert_lacks(&said, "confidence");
    assert_eq!(repo.column("label", ""), [MAINTENANCE, MAINTENANCE, NEW]);
    assert_eq!(repo.column("source", ""), ["guess"; 3]);
    repo.run("--task kind");
    assert_eq!(
        repo.column("label", "--task kind"),
        ["docs", "fix", "feature"]
    );
}

#[test]
fn the_hint_keeps_the_selection() {
    let repo = Repo::new(&history(5, 1));
    assert_has(
        &repo.run("-n 2 --offline").stdout,
        "git label-commits -n 2 --model openai/",
    );
}

#[test]
fn a_key_in_the_environment_is_not_consent() {
    let server = Server::new(|request| request.answer_all(NEW));
    let repo = Repo::new(&history(5, 1))
        .with("OPENAI_API_KEY", "sk-lying-around")
        .with("OPENAI_BASE_URL", &server.url);
    repo.run("");
    repo.git("config label-commits.model openai/small");
    repo.run("--offline");
    for command in ["export", "log", "report", "explain", "status", "notes"] {
        repo.run(command);
    }
    assert_eq!(server.request_count(), 0);
    repo.run("");
    assert_eq!(server.asked().len(), 5);
}

#[test]
fn an_llm_settles_the_guesses_and_a_rerun_is_free() {
    let changes = history(2000, 1);
    let (repo, server) = (Repo::new(&changes), Server::knowing(&changes, Change::work));
    repo.run("");
    let said = repo.run(&server.flags()).stdout;
    assert_has(
        &said,
        "With 95% confidence, at least 97% of the 2,000 commits that this run settled have the label that the LLM would give.",
    );
    let (asked, labels) = (server.asked().len(), repo.labels(""));
    assert!((1..1000).contains(&asked), "{asked}");
    assert_has(&said, &format!("about {asked} messages"));
    assert_has(&said, &format!("{} requests", server.request_count()));
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.messages.len() <= 40)
    );
    assert!(
        labels
            .values()
            .all(|(_, source)| source == "llm" || source == "classifier")
    );
    assert!(
        changes
            .iter()
            .filter(|change| labels[&change.message].0 != change.work())
            .count()
            <= 60
    );

    assert_has(&repo.run(&server.flags()).stdout, "All were reclaimed");
    repo.run("--offline");
    assert_eq!((server.asked().len(), repo.labels("")), (asked, labels));
}

#[test]
fn only_new_commits_are_worked_on() {
    let changes = history(1030, 2);
    let (repo, server) = (
        Repo::new(&changes[..1000]),
        Server::knowing(&changes, Change::work),
    );
    repo.ask(&server, "");
    let (before, asked) = (repo.labels(""), server.asked().len());
    repo.add(&changes[1000..]);
    let summary = repo.ask(&server, "");
    assert_eq!(
        (&summary["kept"], &summary["open"]),
        (&1000.into(), &30.into())
    );
    assert_eq!(server.asked().len(), asked + 30);
    assert_eq!(repo.labels("HEAD~30"), before);
}

#[test]
fn a_rebase_costs_nothing() {
    let changes = history(800, 3);
    let (repo, server) = (Repo::new(&changes), Server::knowing(&changes, Change::work));
    repo.ask(&server, "");
    let (before, ids, requests) = (
        repo.labels(""),
        repo.column("commit", ""),
        server.request_count(),
    );
    repo.git("rebase -q --force-rebase HEAD~30");
    assert_ne!(repo.column("commit", ""), ids);
    repo.ask(&server, "");
    assert_eq!(
        (repo.labels(""), server.request_count()),
        (before, requests)
    );
}

#[test]
fn a_repeated_message_is_asked_about_once_and_counted_each_time() {
    let changes: Vec<Change> = (0..20)
        .map(|seconds| Change {
            seconds,
            ..Change::new("wip")
        })
        .collect();
    let (repo, server) = (
        Repo::new(&changes),
        Server::new(|request| request.answer_all(NEW)),
    );
    let summary = repo.ask(&server, "");
    assert_eq!(
        (server.asked(), &summary["sources"]["llm"]),
        (vec!["wip".to_owned()], &20.into())
    );
    repo.add(&[Change::new("wip")]);
    assert_has(
        &repo.run(&server.flags()).stdout,
        "Reclaimed 1 stored answer",
    );
    assert_eq!(server.request_count(), 1);
}

#[test]
fn what_is_learnt_carries_over_to_later_guesses() {
    let changes = history(700, 4);
    let contrary: fn(&Change) -> &str = |change| {
        if change.kind == "docs" {
            NEW
        } else {
            MAINTENANCE
        }
    };
    let repo = Repo::new(&changes[..600]);
    repo.ask(&Server::knowing(&changes, contrary), "");
    repo.add(&changes[600..]);
    repo.run("");
    let labels = repo.labels("HEAD~100..");
    assert!(
        changes[600..]
            .iter()
            .filter(|change| labels[&change.message].0 == contrary(change))
            .count()
            >= 90
    );
}

#[test]
fn only_messages_are_sent_and_without_trailers() {
    let message = format!(
        "Add x <!-- template -->\n\n{}\n\nSigned-off-by: Author 2 <two@example.com>",
        "y".repeat(300)
    );
    let repo = Repo::new(&[Change::new(&message), Change::new(&"z".repeat(5000))]);
    let server = Server::new(|request| request.answer_all(NEW));
    repo.ask(&server, "");
    let mut asked = server.asked();
    asked.sort();
    assert_eq!(
        asked,
        [format!("Add x \n\n{}", "y".repeat(300)), "z".repeat(1000)]
    );
    assert_lacks(&server.requests()[0].body.to_string(), "example.com");
}

#[test]
fn a_range_is_labelled_alone_and_the_rest_is_counted() {
    let repo = Repo::new(&history(10, 1));
    repo.git("tag v1.0 HEAD~3");
    repo.run("v1.0..HEAD");
    let exported = repo.run("export");
    assert_eq!(exported.stdout.lines().count(), 1 + 3);
    assert_has(&exported.stderr, "7 selected commits with no label");
    assert_eq!(repo.run("log").stdout.lines().count(), 3);
}

#[test]
fn errors_name_the_cause_and_the_next_step() {
    let repo = Repo::new(&history(3, 1));
    assert_has(
        &repo.sandbox.folder("plain").error(""),
        "not a git repository; run this inside one",
    );
    assert_has(
        &repo.sandbox.repo("empty", &[]).error(""),
        "has no commits yet",
    );
    assert_has(&repo.error("v9..HEAD"), "unknown revision 'v9..HEAD'");
    assert_has(
        &repo.error("--since nonsense"),
        "cannot read the date 'nonsense'",
    );
    assert_has(&repo.error("--model gpt"), "names no provider");
    assert_has(
        &repo
            .with("OPENAI_BASE_URL", "http://127.0.0.1:1")
            .error("--model openai/small"),
        "OPENAI_API_KEY is not set",
    );
    for (line, cause) in [
        ("exprot", "did you mean `git label-commits export`"),
        ("--task kind export", "the command goes before any flag"),
        ("--agreement 97", "from 0 to 1"),
        ("--threshold 0.9", "need --policy threshold"),
        ("--base-url http://127.0.0.1:1", "needs --model"),
        ("--dry-run", "name one with --model"),
        ("log --label nonsense", "is not a label"),
    ] {
        assert_has(&repo.attempt(line).exits(2).stderr, cause);
    }
}

#[test]
fn a_flag_beats_the_configuration_and_status_says_where_each_came_from() {
    let (repo, server) = (
        Repo::new(&history(12, 1)),
        Server::new(|request| request.answer_all(NEW)),
    );
    repo.git("config --global label-commits.batch-size 6");
    repo.git("config label-commits.batchSize 4");
    repo.git("config label-commits.modle x");
    let status = repo.git("-c label-commits.jobs=3 label-commits status");
    for line in [
        "batch-size 4 git config, local",
        "jobs 3 git config, command",
        "agreement 0.97 default",
        "label-commits.modle is not a setting",
    ] {
        assert_has(&status, line);
    }
    assert_eq!(repo.ask(&server, "")["requests"], 3);
    repo.forget();
    assert_eq!(repo.ask(&server, "--batch-size 1")["requests"], 12);
    repo.git("config label-commits.jobs many");
    assert_has(
        &repo.attempt(&server.flags()).exits(2).stderr,
        "label-commits.jobs is 'many'",
    );
}
