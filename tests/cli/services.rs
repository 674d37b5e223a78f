//! Services that fail: what is retried, what stops the run, and what splits a batch.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::server::recorded;
use crate::support::*;

fn error(details: Value) -> Value {
    let mut error = json!({"message": "the service's own words"});
    error
        .as_object_mut()
        .unwrap()
        .extend(details.as_object().unwrap().clone());
    json!({"error": error})
}

fn gemini_quota(period: &str) -> Value {
    let details = json!([{"violations": [{"quotaId": format!("GenerateRequests{period}PerProject")}]}, {"retryDelay": "0.01s"}]);
    json!([error(
        json!({"code": 429, "status": "RESOURCE_EXHAUSTED", "details": details})
    )])
}

#[test]
fn temporary_failures_are_retried() {
    for (status, body) in [
        (429, error(json!({"code": "rate_limit_exceeded"}))),
        (429, error(json!({"code": "slow_down"}))),
        (429, gemini_quota("PerMinute")),
        (408, error(json!({}))),
        (409, error(json!({}))),
        (500, json!("not an object")),
        (503, error(json!({}))),
        (529, error(json!({"type": "overloaded_error"}))),
        (
            402,
            error(json!({"metadata": {"limit_source": "openrouter_in_flight_budget"}})),
        ),
        (200, error(json!({"code": 502}))),
        (
            200,
            json!({"choices": [{"finish_reason": "error", "error": {"code": 502}, "message": {"content": "{\"1\": \"maintenance\"}"}}]}),
        ),
        (
            200,
            json!({"stop_reason": "schema_enforcement_failed", "content": [{"type": "text", "text": "{\"1\": \"maintenance\"}"}]}),
        ),
        (
            200,
            json!({"choices": [{"finish_reason": "stop", "message": {"content": ""}}]}),
        ),
        (0, Value::Null),
    ] {
        let case = format!("{status} {body}");
        let server = Server::new(move |request| match request.number {
            0 => Reply::new(status, &body).header("retry-after-ms", "1"),
            _ => request.answer_all(NEW),
        });
        let repo = Repo::new(&history(2, 1));
        repo.ask(&server, "");
        assert_eq!(
            (repo.column("label", ""), server.asked().len()),
            (vec![NEW.to_owned(); 2], 4),
            "{case}"
        );
    }
}

#[test]
fn permanent_failures_stop_the_run_at_once() {
    let repo = Repo::new(&history(200, 1));
    for (status, body, advice) in [
        (
            401,
            error(json!({"code": "invalid_api_key"})),
            "wants a key",
        ),
        (403, error(json!({"code": 403})), "wants a key"),
        (
            400,
            json!([error(json!({"details": [{"reason": "API_KEY_INVALID"}]}))]),
            "wants a key",
        ),
        (
            404,
            error(json!({"code": "model_not_found"})),
            "Check the model's name",
        ),
        (
            429,
            error(json!({"type": "insufficient_quota", "code": "project_spend_limit_exceeded"})),
            "out of credit",
        ),
        (
            429,
            error(json!({"code": "billing_not_active"})),
            "out of credit",
        ),
        (
            429,
            error(json!({"details": {"error_code": "enforced_spend_limit_reached"}})),
            "out of credit",
        ),
        (429, gemini_quota("PerDay"), "out of credit"),
        (
            402,
            error(json!({"type": "billing_error"})),
            "out of credit",
        ),
        (
            400,
            error(json!({"reason": "Your credit balance is too low"})),
            "out of credit",
        ),
        (200, error(json!({"code": 402})), "out of credit"),
    ] {
        let server = Server::new(move |_| Reply::new(status, &body));
        let said = repo.error(&format!("{} --jobs 1", server.flags()));
        assert_has(&said, "the service's own words");
        assert_has(&said, advice);
        assert_eq!(server.request_count(), 1, "{said}");
    }
}

#[test]
fn a_batch_is_split_until_the_one_commit_is_found() {
    let finished = |reason: &str| json!({"choices": [{"finish_reason": reason, "message": {"content": "{\"1\": \"maintenance\"}"}}]});
    let stopped = |reason: &str| json!({"stop_reason": reason, "content": []});
    for (status, body) in [
        (
            200,
            json!({"choices": [{"finish_reason": "stop", "message": {"content": null, "refusal": "No."}}]}),
        ),
        (200, finished("content_filter")),
        (200, finished("length")),
        (200, stopped("refusal")),
        (200, stopped("max_tokens")),
        (400, error(json!({"code": "context_length_exceeded"}))),
        (400, error(json!({"code": "content_filter"}))),
        (400, error(json!({"type": "exceed_context_size_error"}))),
        (403, error(json!({"metadata": {"reasons": ["violence"]}}))),
        (
            200,
            error(json!({"code": 502, "metadata": {"error_type": "content_policy_violation"}})),
        ),
        (413, error(json!({}))),
    ] {
        let case = format!("{status} {body}");
        let server = Server::new(move |request| {
            if request.mentions("poison") {
                Reply::new(status, &body)
            } else {
                request.answer_all(NEW)
            }
        });
        let repo = Repo::new(&[history(15, 1), vec![Change::new("poison")]].concat());
        let said = repo.attempt(&server.flags()).exits(3).stdout;
        assert_has(
            &said,
            &format!(
                "Got no answer for 1 commit ({})",
                repo.git("rev-parse --short=10 HEAD")
            ),
        );
        assert_eq!(
            repo.column("source", ""),
            [vec!["guess"], vec!["llm"; 15]].concat(),
            "{case}"
        );
        assert_eq!(server.request_count(), 1 + 2 * 4, "{case}");
    }
}

#[test]
fn the_servers_hints_decide_whether_to_wait() {
    let repo = Repo::new(&history(1, 1));
    let next_year =
        httpdate::fmt_http_date(std::time::SystemTime::now() + Duration::from_secs(365 * 86_400));
    for (name, value) in [
        ("retry-after", "4000.5"),
        ("retry-after-ms", "4000000"),
        ("retry-after", &next_year),
    ] {
        let value = value.to_owned();
        let server = Server::new(move |_| Reply::new(429, error(json!({}))).header(name, &value));
        assert_has(&repo.error(&server.flags()), "asks for a wait of");
    }
    let server =
        Server::new(|_| Reply::new(500, error(json!({}))).header("x-should-retry", "false"));
    repo.error(&server.flags());
    assert_eq!(server.request_count(), 1);
    let retry = || {
        Reply::new(400, "")
            .header("x-should-retry", "true")
            .header("retry-after", "0")
    };
    repo.ask(
        &Server::new(move |request| {
            if request.number == 0 {
                retry()
            } else {
                request.answer_all(NEW)
            }
        }),
        "",
    );
}

#[test]
fn a_rate_limit_lowers_the_requests_at_once() {
    let active = AtomicUsize::new(0);
    let server = Server::new(move |request| {
        let others = active.fetch_add(1, SeqCst);
        std::thread::sleep(Duration::from_millis(5));
        active.fetch_sub(1, SeqCst);
        if others >= 2 {
            Reply::new(429, error(json!({}))).header("retry-after-ms", "1")
        } else {
            request.answer_all(NEW)
        }
    });
    Repo::new(&history(100, 1)).ask(&server, "--agreement 1 --batch-size 1");
    // Eight at once would have three refused for each one answered.
    assert!(server.request_count() < 180, "{}", server.request_count());
}

#[test]
fn faults_do_not_change_the_labels() {
    let changes = history(1500, 7);
    let repo = Repo::new(&changes);
    let label_of = recorded(&changes, Change::work);
    repo.ask(&Server::knowing(&changes, Change::work), "");
    let expected = repo.rows("");
    repo.forget();
    let faulty = Server::new(move |request| match request.number % 12 {
        0 => Reply::hang_up(),
        2 => Reply::new(429, "").header("retry-after", "0"),
        4 => request.say("No idea."),
        6 => request.say(
            &request
                .labels(&label_of)
                .to_string()
                .replace("\"1\":", "\"0\":")
                .to_uppercase(),
        ),
        _ => request.answer(&label_of),
    });
    repo.ask(&faulty, "--jobs 1");
    assert!(repo.rows("") == expected);
}

#[test]
fn a_service_that_goes_down_leaves_guesses_and_no_promise() {
    let server = Server::new(|request| match request.number {
        0 => request.answer_all(NEW),
        _ => Reply::new(503, error(json!({}))).header("retry-after", "0"),
    });
    let summary = Repo::new(&history(2000, 1))
        .attempt(&format!("--json {} --jobs 1", server.flags()))
        .exits(3)
        .json();
    assert!(summary["promise"].is_null() && summary["sources"]["classifier"].is_null());
    assert!(server.request_count() < 30 && summary["sources"]["llm"].as_u64() > Some(0));
}

#[test]
fn a_prompt_that_ollama_shortened_is_not_believed() {
    let server = Server::new(|request| {
        let is_shortened = request.messages.len() > 2;
        let mut body = request.completion(
            &request
                .labels(|_| if is_shortened { MAINTENANCE } else { NEW }.to_owned())
                .to_string(),
        );
        if is_shortened {
            body["usage"]["prompt_tokens"] = json!(50);
        }
        Reply::new(200, body)
    });
    let repo = Repo::new(&history(8, 1)).with("OLLAMA_HOST", &server.url);
    repo.run("--model ollama/small");
    assert_eq!(repo.column("label", ""), [NEW; 8]);
}

#[test]
fn a_reply_has_a_deadline_and_a_size_limit() {
    let repo = Repo::new(&history(1, 1));
    assert_has(
        &repo.error(&Server::new(|request| request.say(&"x".repeat(2 << 20))).flags()),
        "over the limit of 1 MiB",
    );

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = format!(
        "--model test --base-url http://{} --timeout 1",
        listener.local_addr().unwrap()
    );
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
            while stream.write_all(b" ").is_ok() {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
    });
    assert_has(&repo.error(&flags), "did not answer in time");
}

#[test]
fn the_usual_proxy_variables_apply_but_not_to_loopback() {
    let [proxy, direct] = [(); 2].map(|()| Server::new(|request| request.answer_all(NEW)));
    let repo = Repo::new(&history(1, 1)).with("http_proxy", &proxy.url);
    repo.run("--model far --base-url http://llm.invalid/v1");
    repo.ask(&direct, "");
    assert_eq!((proxy.request_count(), direct.request_count()), (1, 1));
}

#[test]
#[cfg(target_os = "linux")]
fn a_certificate_must_be_one_that_the_system_trusts() {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    )
    .with_safe_default_protocol_versions()
    .unwrap()
    .with_no_client_auth();
    let config = Arc::new(
        config
            .with_single_cert(
                vec![identity.cert.der().clone()],
                identity.signing_key.into(),
            )
            .unwrap(),
    );
    let secure = move |stream| {
        Ok(rustls::StreamOwned::new(
            rustls::ServerConnection::new(config.clone()).unwrap(),
            stream,
        ))
    };
    let server = Server::wrapped(|request| request.answer_all(NEW), secure);
    let repo = Repo::new(&history(1, 1));
    let flags = server.flags().replace("http:", "https:");
    assert_has(&repo.error(&flags), "certificate");
    assert_eq!(server.request_count(), 0);
    repo.with(
        "SSL_CERT_FILE",
        repo.write("authority.pem", identity.cert.pem())
            .to_str()
            .unwrap(),
    )
    .run(&flags);
    assert_eq!(server.request_count(), 1);
}

#[test]
fn each_kind_of_failure_has_its_own_attempts() {
    let server = Server::new(|request| match request.number {
        0..7 => Reply::new(429, "").header("retry-after", "0"),
        7 => Reply::new(500, "").header("retry-after", "0"),
        _ => request.answer_all(NEW),
    });
    assert_eq!(Repo::new(&history(1, 1)).ask(&server, "")["requests"], 9);
}

/// Accepts one SOCKS5 client, connects it to `server` whatever it asks for, and returns the host
/// that it asked for.
fn relay_socks(listener: &TcpListener, server: &str) -> std::io::Result<String> {
    let (mut client, _) = listener.accept()?;
    let mut greeting = [0; 2];
    client.read_exact(&mut greeting)?;
    client.read_exact(&mut vec![0; greeting[1].into()])?;
    client.write_all(&[5, 0])?;
    let mut request = [0; 5];
    client.read_exact(&mut request)?;
    let mut host = vec![0; request[4].into()];
    client.read_exact(&mut host)?;
    let mut port = [0; 2];
    client.read_exact(&mut port)?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;

    let mut upstream = TcpStream::connect(server.trim_start_matches("http://"))?;
    let mut from_server = upstream.try_clone()?;
    let mut to_client = client.try_clone()?;
    std::thread::spawn(move || std::io::copy(&mut from_server, &mut to_client));
    std::io::copy(&mut client, &mut upstream)?;
    Ok(String::from_utf8_lossy(&host).into_owned())
}

#[test]
fn a_socks_proxy_is_used() {
    let server = Server::new(|request| request.answer_all(NEW));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("socks5h://{}", listener.local_addr().unwrap());
    let url = server.url.clone();
    let relay = std::thread::spawn(move || relay_socks(&listener, &url));
    let repo = Repo::new(&history(1, 1)).with("all_proxy", &proxy);
    repo.run("--model far --base-url http://llm.invalid/v1");
    assert_eq!(server.request_count(), 1);
    assert_eq!(relay.join().unwrap().unwrap(), "llm.invalid");
}
