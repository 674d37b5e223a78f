//! What each service is sent, and how replies in odd forms are read.

use serde_json::{Value, json};

use crate::support::*;

fn sent_to(model: &str, variables: &[(&str, &str)]) -> Request {
    let server = Server::new(|request| request.answer_all(NEW));
    let repo = variables
        .iter()
        .fold(Repo::new(&history(2, 1)), |repo, (name, value)| {
            repo.with(name, &value.replace("URL", &server.url))
        });
    repo.run(&format!("--model {model}"));
    assert_eq!(repo.column("model", ""), [model; 2]);
    server.requests().remove(0)
}

fn fields(request: &Request) -> Vec<&str> {
    request
        .body
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

#[test]
fn openai_gets_a_strict_schema_and_no_reasoning() {
    let sent = sent_to(
        "openai/gpt-6-luna",
        &[("OPENAI_BASE_URL", "URL/v1"), ("OPENAI_API_KEY", "sk-one")],
    );
    assert_has(&sent.head, "post /v1/chat/completions");
    assert_has(&sent.head, "authorization: bearer sk-one");
    assert_eq!(
        fields(&sent),
        [
            "model",
            "messages",
            "response_format",
            "reasoning_effort",
            "max_completion_tokens",
            "store",
            "prompt_cache_options"
        ]
    );
    assert_eq!(
        [&sent.body["model"], &sent.body["reasoning_effort"]],
        ["gpt-6-luna", "none"]
    );
    let format = &sent.body["response_format"]["json_schema"];
    assert_eq!(
        [&format["strict"], &format["schema"]["required"]],
        [&json!(true), &json!(["1", "2"])]
    );
}

#[test]
fn anthropic_gets_its_native_api() {
    let sent = sent_to(
        "anthropic/claude-haiku-5-5",
        &[
            ("ANTHROPIC_BASE_URL", "URL"),
            ("ANTHROPIC_API_KEY", "sk-two"),
        ],
    );
    for part in [
        "post /v1/messages",
        "x-api-key: sk-two",
        "anthropic-version: 2026-10-21",
    ] {
        assert_has(&sent.head, part);
    }
    assert_eq!(
        fields(&sent),
        [
            "model",
            "max_tokens",
            "system",
            "messages",
            "output_config",
            "thinking"
        ]
    );
    assert_eq!(sent.body["thinking"], json!({"type": "disabled"}));
}

#[test]
fn the_other_services_get_only_fields_that_they_take() {
    let sent = sent_to(
        "openrouter/openai/gpt-5.6-luna",
        &[("OPENROUTER_BASE_URL", "URL"), ("OPENROUTER_API_KEY", "k")],
    );
    assert_eq!(
        [&sent.body["model"], &sent.body["reasoning"]["effort"]],
        ["openai/gpt-5.6-luna", "none"]
    );
    assert_eq!(sent.body["plugins"][0]["enabled"], false);
    let sent = sent_to(
        "gemini/flash",
        &[("GEMINI_BASE_URL", "URL"), ("GEMINI_API_KEY", "k")],
    );
    assert_eq!(
        fields(&sent),
        ["model", "messages", "response_format", "reasoning_effort"]
    );
    let sent = sent_to("ollama/small", &[("OLLAMA_HOST", "URL")]);
    assert!(fields(&sent).contains(&"max_tokens") && !sent.head.contains("authorization"));
}

#[test]
fn a_gateway_gets_its_own_key_and_headers() {
    let repo = Repo::new(&history(2, 1));
    let server = Server::new(|request| request.answer_all(NEW));
    repo.with("GATE", "gate-key").with("TEAM", "blue").ask(
        &server,
        "--api anthropic --api-key-env GATE --header X-Team=TEAM",
    );
    for part in ["post /v1/messages", "x-api-key: gate-key", "x-team: blue"] {
        assert_has(&server.requests()[0].head, part);
    }
}

#[test]
fn a_field_that_the_model_refuses_is_dropped() {
    let server = Server::new(|request| {
        match [
            "prompt_cache_options",
            "reasoning_effort",
            "response_format",
        ]
        .iter()
        .find(|field| !request.body[field].is_null())
        {
            Some(field) => Reply::new(
                400,
                json!({"error": {"message": format!("Unsupported parameter: '{field}'")}}),
            ),
            None => request.answer_all(NEW),
        }
    });
    let repo = Repo::new(&history(2, 1))
        .with("OPENAI_BASE_URL", &server.url)
        .with("OPENAI_API_KEY", "sk-one");
    repo.run("--model openai/old");
    assert_eq!(repo.column("source", ""), ["llm"; 2]);
}

#[test]
fn a_reported_cost_is_shown() {
    let server = Server::new(|request| {
        let mut body = request.completion(r#"{"1": "maintenance"}"#);
        body["usage"] = json!({"prompt_tokens": 1000, "completion_tokens": 200, "cost": 0.0125});
        Reply::new(200, body)
    });
    let repo = Repo::new(&history(2, 1));
    assert_has(
        &repo
            .run(&format!("{} --batch-size 1", server.flags()))
            .stdout,
        "2 requests, 2,400 tokens, $0.0250",
    );
    assert_has(
        &repo.run("status").stdout,
        "Spent so far on test: 2 requests, 2,400 tokens, $0.0250",
    );
}

#[test]
fn only_the_missing_commits_are_asked_again() {
    let server = Server::new(|request| {
        match request.number {
        0 => request.say("Sure!\n```json\n{\"1\": \"MAINTENANCE\", \"2\": \"a bit of both\", \"4\": \"New Development.\"}\n```"),
        _ => request.answer_all(NEW),
    }
    });
    let repo = Repo::new(&history(4, 1));
    repo.ask(&server, "");
    let requests = server.requests();
    assert_eq!(
        (requests.len(), &requests[1].messages[..]),
        (2, &requests[0].messages[1..3])
    );
    assert_eq!(repo.labels("")[&requests[0].messages[0]].0, MAINTENANCE);
}

#[test]
fn after_five_bad_replies_no_label_is_made_up() {
    let repo = Repo::new(&history(3, 1));
    let server = Server::new(|request| request.say("They look fine to me."));
    let summary: Value = repo
        .attempt(&format!("--json {}", server.flags()))
        .exits(3)
        .json();
    assert_eq!(
        (
            server.request_count(),
            &summary["unanswered"],
            &summary["promise"]
        ),
        (5, &json!(3), &Value::Null)
    );
    assert_eq!(repo.column("source", ""), ["guess"; 3]);
}

#[test]
fn anthropics_auth_token_goes_as_a_bearer_token() {
    let variables = [
        ("ANTHROPIC_BASE_URL", "URL"),
        ("ANTHROPIC_AUTH_TOKEN", "tok-1"),
    ];
    let sent = sent_to("anthropic/claude-haiku-5-5", &variables);
    assert_has(&sent.head, "authorization: bearer tok-1");
    assert_lacks(&sent.head, "x-api-key");
}

#[test]
fn gemini_gets_its_least_effort_and_its_thinking_is_counted() {
    let server = Server::new(|request| {
        let mut body = request.completion(r#"{"1": "maintenance"}"#);
        body["usage"] = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 700});
        Reply::new(200, body)
    });
    let repo = Repo::new(&history(1, 1))
        .with("GEMINI_BASE_URL", &server.url)
        .with("GEMINI_API_KEY", "k");
    let said = repo.run("--model gemini/gemini-3.5-flash-lite").stdout;
    assert_has(&said, "700 tokens");
    repo.run("--model gemini/gemini-3.8-flash");
    let requests = server.requests();
    assert_eq!(requests[0].body["reasoning_effort"], "minimal");
    assert_eq!(requests[1].body["reasoning_effort"], "low");
}

#[test]
fn a_gateway_is_told_about_reasoning_only_on_request() {
    let server = Server::new(|request| request.answer_all(NEW));
    let repo = Repo::new(&history(1, 1));
    repo.ask(&server, "--model a");
    repo.ask(&server, "--model b --reasoning off");
    repo.git("config label-commits.reasoning low");
    repo.ask(&server, "--model c");
    repo.ask(&server, "--model d --reasoning default");
    let requests = server.requests();
    assert_eq!(
        fields(&requests[0]),
        ["model", "messages", "response_format"]
    );
    assert_eq!(requests[1].body["reasoning_effort"], "none");
    assert_eq!(requests[2].body["reasoning_effort"], "low");
    assert_eq!(fields(&requests[3]), fields(&requests[0]));
}

#[test]
fn a_model_that_must_reason_gets_the_least_that_it_takes() {
    let server = Server::new(|request| match request.body["reasoning_effort"].as_str() {
        Some("none") => Reply::new(400, json!({"error": "bad value for reasoning_effort"})),
        _ => request.answer_all(NEW),
    });
    Repo::new(&history(2, 1)).ask(&server, "--reasoning off --batch-size 1 --jobs 1");
    let requests = server.requests();
    let efforts: Vec<&Value> = requests
        .iter()
        .map(|sent| &sent.body["reasoning_effort"])
        .collect();
    assert_eq!(efforts, ["none", "minimal", "minimal"]);
}
