//! The JSON that each service takes and returns.

use serde_json::{Value, json};

use super::endpoint::{Endpoint, Service};
use super::{Failure, Prompt, Usage};

/// Hidden reasoning counts against the cap on output, so it needs room of its own.
const REASONING_TOKENS: usize = 8192;

/// The optional parts of a request, which are given up one by one if a model refuses them.
#[derive(Clone, Copy, PartialEq)]
pub struct Extras {
    schema: bool,
    effort: Option<&'static str>,
}

impl Extras {
    pub fn of(service: Service) -> Self {
        let effort = match service {
            Service::OpenAi | Service::OpenRouter | Service::Ollama => Some("none"),
            Service::Gemini | Service::Anthropic => Some("low"),
            Service::Compatible => None,
        };
        Self {
            schema: true,
            effort,
        }
    }

    /// What to send instead, if `complaint` is about something that can be left out.
    pub fn after(self, complaint: &str) -> Option<Self> {
        let complaint = complaint.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        if self.effort.is_some() && mentions(&["reasoning", "effort", "thinking"]) {
            Some(Self {
                effort: self
                    .effort
                    .filter(|&effort| effort == "none")
                    .and(Some("low")),
                ..self
            })
        } else if self.schema
            && mentions(&[
                "schema",
                "response_format",
                "output_config",
                "grammar",
                "structured output",
                "$ref",
                "$defs",
            ])
        {
            Some(Self {
                schema: false,
                ..self
            })
        } else {
            None
        }
    }
}

pub fn request(endpoint: &Endpoint, prompt: &Prompt, extras: Extras) -> Value {
    let cap = 512
        + 32 * prompt.count
        + if extras.effort == Some("none") {
            0
        } else {
            REASONING_TOKENS
        };
    let question = json!({"role": "user", "content": prompt.commits});
    if endpoint.service == Service::Anthropic {
        let mut body = json!({"model": endpoint.model, "max_tokens": cap, "system": prompt.instructions, "messages": [question]});
        if extras.schema {
            body["output_config"]["format"] =
                json!({"type": "json_schema", "schema": prompt.schema});
        }
        if let Some(effort) = extras.effort {
            body["output_config"]["effort"] = json!(effort);
        }
        return body;
    }
    let mut body = json!({"model": endpoint.model, "messages": [{"role": "system", "content": prompt.instructions}, question]});
    if extras.schema {
        body["response_format"] = json!({"type": "json_schema", "json_schema": {"name": "labels", "strict": true, "schema": prompt.schema}});
    }
    match (endpoint.service, extras.effort) {
        (Service::OpenRouter, Some(effort)) => body["reasoning"] = json!({"effort": effort}),
        (_, Some(effort)) => body["reasoning_effort"] = json!(effort),
        (_, None) => {}
    }
    match endpoint.service {
        Service::OpenAi => {
            body["max_completion_tokens"] = json!(cap);
            body["store"] = json!(false);
        }
        Service::OpenRouter => {
            body["max_tokens"] = json!(cap);
            // Otherwise the middle of a long prompt is cut out without a word.
            body["plugins"] = json!([{"id": "context-compression", "enabled": false}]);
        }
        Service::Ollama => {
            body["max_tokens"] = json!(cap);
            body["temperature"] = json!(0);
        }
        Service::Gemini | Service::Anthropic | Service::Compatible => {}
    }
    body
}

pub fn usage(body: &Value) -> Usage {
    let usage = &body["usage"];
    let sum = |names: &[&str]| {
        names
            .iter()
            .filter_map(|name| usage[name].as_u64())
            .map(|count| count.min(u32::MAX.into()) as usize)
            .sum()
    };
    Usage {
        requests: 0,
        input_tokens: sum(&[
            "prompt_tokens",
            "input_tokens",
            "cache_read_input_tokens",
            "cache_creation_input_tokens",
        ]),
        output_tokens: sum(&["completion_tokens", "output_tokens"]),
        cost: usage["cost"].as_f64(),
    }
}

/// The error in a body, wherever its service puts it, and whatever the HTTP status was.
pub fn error(body: &Value) -> Option<&Value> {
    [
        &body["error"],
        &body[0]["error"],
        &body["choices"][0]["error"],
    ]
    .into_iter()
    .find(|error| !error.is_null())
}

/// The text of a finished answer.
pub fn answer(body: &Value) -> Result<String, Failure> {
    let choice = &body["choices"][0];
    if choice["message"]["refusal"]
        .as_str()
        .is_some_and(|refusal| !refusal.is_empty())
    {
        return Err(Failure::Split("the model refused".into()));
    }
    match choice["finish_reason"]
        .as_str()
        .or(body["stop_reason"].as_str())
        .unwrap_or_default()
    {
        "length" | "max_tokens" | "model_context_window_exceeded" => {
            return Err(Failure::Split("the reply was cut off".into()));
        }
        reason if reason == "refusal" || reason.starts_with("content_filter") => {
            return Err(Failure::Split("the service refused or filtered it".into()));
        }
        "error" => return Err(Failure::transient("the model failed while it answered")),
        "schema_enforcement_failed" => return Ok(String::new()),
        _ => {}
    }
    match if choice.is_null() {
        &body["content"]
    } else {
        &choice["message"]["content"]
    } {
        Value::String(text) => Ok(text.clone()),
        Value::Array(blocks) => Ok(blocks
            .iter()
            .filter(|block| block["type"] == "text")
            .filter_map(|block| block["text"].as_str())
            .collect()),
        _ if choice.is_null() => Err(Failure::transient(
            "the reply is not a model's answer; check the base URL and --api",
        )),
        _ => Ok(String::new()),
    }
}
