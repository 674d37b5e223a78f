//! Reads the JSON that a service returns, in Chat Completions' shape or in Anthropic's.

use serde_json::Value;

use super::failure::{Failure, Obstacle};
use super::reply;
use super::request::Effort;
use crate::usage::Usage;

const INPUT_COUNTS: &[&str] = &[
    "prompt_tokens",
    "input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
];
const OUTPUT_COUNTS: &[&str] = &["completion_tokens", "output_tokens"];

/// The tokens and the cost. The caller counts the request itself.
pub fn usage(body: &Value) -> Usage {
    let usage = &body["usage"];
    let input_tokens = sum(usage, INPUT_COUNTS);
    // Gemini bills thinking as output, but counts it only in the total.
    let rest_of_total = sum(usage, &["total_tokens"]).saturating_sub(input_tokens);
    Usage {
        requests: 0,
        input_tokens,
        output_tokens: sum(usage, OUTPUT_COUNTS).max(rest_of_total),
        cost: usage["cost"].as_f64(),
    }
}

fn sum(usage: &Value, names: &[&str]) -> usize {
    let counts = names.iter().filter_map(|name| usage[name].as_u64());
    // An absurd count must not overflow the run's totals.
    counts
        .map(|count| count.min(u32::MAX.into()) as usize)
        .sum()
}

/// The error in a body, wherever its service puts it, and whatever the HTTP status was.
pub fn error(body: &Value) -> Option<&Value> {
    let places = [
        &body["error"],
        &body[0]["error"],
        &body["choices"][0]["error"],
    ];
    places.into_iter().find(|error| !error.is_null())
}

/// The text of a finished answer. Fields and blocks that hold reasoning are never read.
pub fn answer(body: &Value, effort: Effort) -> Result<String, Failure> {
    let choice = &body["choices"][0];
    let message = if choice.is_null() {
        body
    } else {
        &choice["message"]
    };
    if !message["refusal"].as_str().unwrap_or_default().is_empty() {
        return Err(Failure::Split("the model refused".into()));
    }
    let text = text_of(&message["content"]);
    let ending = choice["finish_reason"]
        .as_str()
        .or(body["stop_reason"].as_str());
    match ending.unwrap_or_default() {
        // A model that cannot stop reasoning has used up a cap that left no room for it. A smaller
        // batch would not help, and a blank reply makes the next request allow reasoning.
        "length" | "max_tokens"
            if effort == Effort::Off && text.as_deref().is_none_or(reply::is_blank) =>
        {
            Ok(String::new())
        }
        "length" | "max_tokens" | "model_context_window_exceeded" => {
            Err(Failure::Split("the reply was cut off".into()))
        }
        ending if ending == "refusal" || ending.starts_with("content_filter") => {
            Err(Failure::Split("the service refused or filtered it".into()))
        }
        "error" => Err(Failure::retry(
            Obstacle::ServerError,
            "the model failed while it answered",
        )),
        "schema_enforcement_failed" => Ok(String::new()),
        _ if text.is_none() && choice.is_null() => Err(Failure::retry(
            Obstacle::ServerError,
            "the reply is not a model's answer; check the base URL and --api",
        )),
        _ => Ok(text.unwrap_or_default()),
    }
}

/// A message's content is a string, or a list of blocks of which only some are its text.
fn text_of(content: &Value) -> Option<String> {
    if let Some(text) = content.as_str() {
        return Some(text.to_owned());
    }
    let mut text = String::new();
    for block in content.as_array()? {
        if block["type"] == "text" && block["thought"] != true {
            text += block["text"].as_str().unwrap_or_default();
        }
    }
    Some(text)
}
