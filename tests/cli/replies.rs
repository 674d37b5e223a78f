//! Replies that hold reasoning, come in another clear form, or are empty.

use serde_json::{Value, json};

use crate::support::*;

/// The labels that two commits get from a command which always prints `reply`, if it gives any.
fn answered_by_command(reply: &str) -> Vec<String> {
    let repo = Repo::new(&history(2, 1));
    repo.write("reply", reply);
    repo.attempt("--command 'cat reply'");
    let answers = repo.labels("").into_values();
    let answers = answers.filter(|(_, source)| source == "llm");
    answers.map(|(label, _)| label).collect()
}

#[test]
fn an_array_of_numbered_objects_is_an_answer() {
    let reply = json!([{"id": 1, "label": NEW}, {"id": 2, "label": NEW}]);
    assert_eq!(answered_by_command(&reply.to_string()), [NEW; 2]);
}

#[test]
fn a_programs_draft_is_not_its_answer_even_when_that_is_word_wrapped() {
    let draft = "Thinking...\n1: maintenance\n2: maintenance\nNo, options are new.\n";
    let wrapped =
        "{\"1\": \"new deve\x1b[4D\x1b[K\ndevelopment\", \"2\": \"new \x1b[K\ndevelopment\"}";
    let whole = format!("{draft}...done thinking.\n\n{wrapped}");
    assert_eq!(answered_by_command(&whole), [NEW; 2]);
    assert!(answered_by_command(draft).is_empty());
}

/// A server that says only its reasoning, a wrong draft, whenever `is_silent` holds for a request.
fn silent_when(is_silent: fn(&Value) -> bool, ending: &'static str) -> Server {
    Server::new(move |request| {
        if !is_silent(&request.body) {
            return request.answer_all(NEW);
        }
        let draft = request.labels(|_| MAINTENANCE.to_owned()).to_string();
        let message = json!({"content": "", "reasoning_content": draft});
        let choice = json!({"finish_reason": ending, "message": message});
        Reply::new(200, json!({"choices": [choice]}))
    })
}

fn has_schema(body: &Value) -> bool {
    !body["response_format"].is_null()
}

fn has_reasoning_off(body: &Value) -> bool {
    body["reasoning_effort"] == "none"
}

#[test]
fn what_makes_replies_empty_is_left_out_for_the_rest_of_the_run() {
    let has_either = |body: &Value| has_schema(body) || has_reasoning_off(body);
    for (server, wasted_requests) in [
        (silent_when(has_schema, "stop"), 1),
        (silent_when(has_reasoning_off, "stop"), 2),
        (silent_when(has_reasoning_off, "length"), 2),
        (silent_when(has_either, "stop"), 3),
    ] {
        let repo = Repo::new(&history(4, 1));
        repo.ask(&server, "--reasoning off --batch-size 2 --jobs 1");
        assert_eq!(repo.column("label", ""), [NEW; 4]);
        assert_eq!(server.request_count(), 2 + wasted_requests);
    }
}

#[test]
fn one_empty_reply_does_not_cost_a_working_model_its_schema() {
    let server = Server::new(|request| match request.number {
        1 => request.say(""),
        _ => request.answer_all(NEW),
    });
    Repo::new(&history(3, 1)).ask(&server, "--batch-size 1 --jobs 1");
    let requests = server.requests();
    let with_schema: Vec<bool> = requests.iter().map(|sent| has_schema(&sent.body)).collect();
    assert_eq!(with_schema, [true, true, false, true]);
}

#[test]
fn a_model_that_never_ends_its_reasoning_is_reported() {
    let server = Server::new(|request| request.say("<think>1: maintenance"));
    let outcome = Repo::new(&history(1, 1)).attempt(&server.flags()).exits(3);
    assert_has(&outcome.both(), "had reasoning and no final answer");
}
