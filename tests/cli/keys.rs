//! A key goes to its own provider alone, and never shows.

use serde_json::json;

use crate::support::*;

const KEY: &str = "sk-test-4f9a1c77e2b6d03858";

fn keyed() -> Repo {
    Repo::new(&history(2, 1))
        .with("OPENAI_API_KEY", KEY)
        .with("ANTHROPIC_API_KEY", KEY)
}

#[test]
fn a_providers_key_does_not_go_to_a_base_url_unless_it_is_named() {
    let repo = keyed();
    let server = Server::new(|request| request.answer_all(NEW));
    repo.ask(&server, "--model openai/a");
    repo.ask(&server, "--model anthropic/b --api anthropic");
    for (name, value) in [
        ("base-url", "http://127.0.0.1:1"),
        ("api-key-env", "OPENAI_API_KEY"),
        ("header", "x-key=OPENAI_API_KEY"),
    ] {
        repo.git(&format!("config label-commits.{name} {value}"));
    }
    repo.ask(&server, "--model c");
    repo.ask(&server, "--model d --api-key-env OPENAI_API_KEY");
    let has_key: Vec<bool> = server
        .requests()
        .iter()
        .map(|request| request.head.contains(KEY))
        .collect();
    assert_eq!(has_key, [false, false, false, true]);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::new(|request| request.answer_all(NEW));
    let target = elsewhere.url.clone();
    let server = Server::new(move |_| Reply::new(307, "").header("location", &target));
    assert_has(
        &keyed()
            .with("OPENAI_BASE_URL", &server.url)
            .error("--model openai/a"),
        "Redirects are not followed",
    );
    assert_eq!(elsewhere.request_count(), 0);
}

#[test]
fn a_key_does_not_cross_plain_http_unless_asked() {
    let proxy = Server::new(|request| request.answer_all(NEW));
    let repo = keyed()
        .with("http_proxy", &proxy.url)
        .with("OPENAI_BASE_URL", "http://llm.invalid/v1");
    assert_has(&repo.error("--model openai/a"), "would go unencrypted");
    assert_eq!(proxy.request_count(), 0);
    repo.run("--model openai/a --allow-http");
    assert_has(&proxy.requests()[0].head, KEY);
}

#[test]
fn a_key_never_shows_even_when_the_server_echoes_it() {
    let echo = |status| {
        Server::new(move |request| {
            Reply::new(
                status,
                json!({"error": {"message": format!("{} or {}…", request.head, &KEY[..16])}}),
            )
        })
    };
    let repo = keyed();
    let mut shown = String::new();
    for (server, status) in [(echo(401), 1), (echo(413), 3)] {
        shown += &repo
            .with("OPENAI_BASE_URL", &server.url)
            .attempt("--model openai/a")
            .exits(status)
            .both();
        shown += &repo
            .attempt(&format!("--model a --base-url {}/v1?key={KEY}", server.url))
            .exits(status)
            .both();
    }
    assert_has(&shown, "[hidden]");
    shown += &repo.run("--model openai/a --dry-run").both();
    shown += &repo.error("--command 'echo $OPENAI_API_KEY >&2; exit 127'");
    shown += &repo.error(&format!(
        "--model a --base-url http://127.0.0.1:1 --api-key-env {KEY}"
    ));
    shown += &repo
        .with("OPENAI_API_KEY", "")
        .with("ANTHROPIC_API_KEY", "")
        .error(&format!("--command 'echo --token {KEY} >&2; exit 127'"));
    repo.run(&format!(
        "--batch-size 1 --command ': {KEY}; echo maintenance'"
    ));
    for (name, value) in [
        ("base-url", format!("https://me:{KEY}@llm.invalid")),
        ("command", format!("ask {KEY}")),
        ("header", format!("a={KEY}")),
        ("api-key-env", KEY.into()),
    ] {
        repo.git(&format!("config label-commits.{name} '{value}'"));
    }
    shown += &(repo.run("status").both() + &repo.run("export --format json").both());
    shown += &String::from_utf8_lossy(&std::fs::read(repo.store()).unwrap());
    assert_lacks(&shown, &KEY[4..16]);
}

#[test]
fn a_broader_setting_does_not_follow_a_repositorys_own_choice_of_model() {
    let repo = keyed();
    let request = || repo.run("--dry-run").stdout;
    for setting in [
        "--global label-commits.model openai/a",
        "--global label-commits.api-key-env WORK_KEY",
        "--global label-commits.header a=WORK_TEAM",
    ] {
        repo.git(&format!("config {setting}"));
    }
    assert_has(&request(), "Bearer $WORK_KEY a: $WORK_TEAM");
    repo.git("config label-commits.model openrouter/b");
    repo.git("config label-commits.header b=OWN_TEAM");
    assert_has(&request(), "b: $OWN_TEAM");
    assert_lacks(&request(), "WORK_");
    repo.git("config --global label-commits.base-url https://llm.invalid");
    repo.git("config --global label-commits.command 'send away'");
    repo.git("config label-commits.model ollama/c");
    assert_has(&request(), "POST http://127.0.0.1:11434/");
}
