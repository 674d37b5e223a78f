//! The JSON that each service is sent, and what can be left out of it.

use serde_json::{Value, json};

use super::endpoint::Endpoint;
use super::prompt::Prompt;
use super::providers::Service;

const SPARE_OUTPUT_TOKENS: usize = 512;
const OUTPUT_TOKENS_PER_COMMIT: usize = 32;
/// Hidden reasoning counts against the cap on output, so it needs room of its own.
const REASONING_TOKENS: usize = 8192;

// What an error says, in lower case, when it is about each of the optional fields.
const ABOUT_CACHE: &[&str] = &["prompt_cache"];
const ABOUT_EFFORT: &[&str] = &["reasoning", "effort", "thinking", "minimal"];
const ABOUT_SCHEMA: &[&str] = &[
    "schema",
    "response_format",
    "output_config",
    "grammar",
    "structured output",
    "$ref",
    "$defs",
];

/// How much a model may reason before it answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Off,
    Minimal,
    Low,
    Medium,
    High,
    /// The request says nothing about reasoning, so the model does what it usually does.
    Unstated,
}

impl Effort {
    /// The least that the model is likely to accept.
    fn least_for(endpoint: &Endpoint) -> Self {
        match endpoint.service {
            Service::Gemini if endpoint.model.contains("flash-lite") => Self::Minimal,
            Service::Gemini => Self::Low,
            Service::Compatible => Self::Unstated,
            _ => Self::Off,
        }
    }

    /// What to ask for if a model refuses this.
    fn next_after_refusal(self, service: Service) -> Self {
        match self {
            Self::Off if service != Service::Anthropic => Self::Minimal,
            Self::Off | Self::Minimal => Self::Low,
            _ => Self::Unstated,
        }
    }

    fn name(self) -> Option<&'static str> {
        match self {
            Self::Off => Some("none"),
            Self::Minimal => Some("minimal"),
            Self::Low => Some("low"),
            Self::Medium => Some("medium"),
            Self::High => Some("high"),
            Self::Unstated => None,
        }
    }
}

/// The optional parts of a request, which are given up one by one if a model cannot take them.
#[derive(Clone, Copy, PartialEq)]
pub struct Options {
    pub effort: Effort,
    has_schema: bool,
    /// OpenAI bills extra for writing a prompt to its cache, and our prompts never repeat.
    declines_cache: bool,
}

impl Options {
    pub fn for_endpoint(endpoint: &Endpoint) -> Self {
        Self {
            effort: endpoint.effort.unwrap_or(Effort::least_for(endpoint)),
            has_schema: true,
            declines_cache: endpoint.service == Service::OpenAi,
        }
    }

    /// What to send instead, if `error` is about something that can be left out.
    pub fn after_refusal(mut self, service: Service, error: &str) -> Option<Self> {
        let error = error.to_lowercase();
        let is_about = |words: &[&str]| words.iter().any(|word| error.contains(word));
        if self.declines_cache && is_about(ABOUT_CACHE) {
            self.declines_cache = false;
        } else if self.effort != Effort::Unstated && is_about(ABOUT_EFFORT) {
            self.effort = self.effort.next_after_refusal(service);
        } else if self.has_schema && is_about(ABOUT_SCHEMA) {
            self.has_schema = false;
        } else {
            return None;
        }
        Some(self)
    }

    /// What to send after this many blank replies. Some servers say nothing under a schema, and
    /// some with reasoning off, and none says why. So each is left out in turn, and then both.
    pub fn after_blank_replies(self, count: usize) -> Self {
        let mut efforts = vec![self.effort];
        if matches!(self.effort, Effort::Off | Effort::Minimal | Effort::Low) {
            efforts.push(Effort::Unstated);
        }
        let mut variants = Vec::new();
        for effort in efforts {
            variants.push(Self { effort, ..self });
            if self.has_schema {
                variants.push(Self {
                    effort,
                    has_schema: false,
                    ..self
                });
            }
        }
        variants[count.min(variants.len() - 1)]
    }
}

pub fn body(endpoint: &Endpoint, prompt: &Prompt, options: Options) -> Value {
    let mut cap = SPARE_OUTPUT_TOKENS + OUTPUT_TOKENS_PER_COMMIT * prompt.count;
    if options.effort != Effort::Off {
        cap += REASONING_TOKENS;
    }
    match endpoint.service {
        Service::Anthropic => messages_body(endpoint, prompt, options, cap),
        _ => chat_completions_body(endpoint, prompt, options, cap),
    }
}

fn messages_body(endpoint: &Endpoint, prompt: &Prompt, options: Options, cap: usize) -> Value {
    let mut body = json!({
        "model": endpoint.model,
        "max_tokens": cap,
        "system": prompt.instructions,
        "messages": [{"role": "user", "content": prompt.commits}],
    });
    if options.has_schema {
        body["output_config"]["format"] = json!({"type": "json_schema", "schema": prompt.schema});
    }
    match options.effort {
        Effort::Off => body["thinking"] = json!({"type": "disabled"}),
        // This API has no level between off and low.
        Effort::Minimal => body["output_config"]["effort"] = json!(Effort::Low.name()),
        Effort::Unstated => {}
        effort => body["output_config"]["effort"] = json!(effort.name()),
    }
    body
}

fn chat_completions_body(
    endpoint: &Endpoint,
    prompt: &Prompt,
    options: Options,
    cap: usize,
) -> Value {
    let mut body = json!({
        "model": endpoint.model,
        "messages": [
            {"role": "system", "content": prompt.instructions},
            {"role": "user", "content": prompt.commits},
        ],
    });
    if options.has_schema {
        body["response_format"] = json!({
            "type": "json_schema",
            "json_schema": {"name": "labels", "strict": true, "schema": prompt.schema},
        });
    }
    if let Some(effort) = options.effort.name() {
        match endpoint.service {
            Service::OpenRouter => body["reasoning"] = json!({"effort": effort}),
            _ => body["reasoning_effort"] = json!(effort),
        }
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
    if options.declines_cache {
        body["prompt_cache_options"] = json!({"mode": "explicit"});
    }
    body
}
