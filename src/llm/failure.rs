//! What to do about a failed request. The status alone does not say: some 429s are permanent,
//! and one 402 is temporary.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::HeaderMap;

/// A server that wants a longer wait is taken to have said no.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub enum Failure {
    /// The same request may work later.
    Retry {
        reason: String,
        wait: Option<Duration>,
        is_rate_limit: bool,
    },
    /// Nothing is listening, or the program failed: worth only a few more tries.
    Unreachable(String),
    /// Something in this batch is the cause.
    Split(String),
    /// No request will work until the user acts.
    Stop(String),
}

impl Failure {
    pub fn transient(reason: impl Into<String>) -> Self {
        Self::Retry {
            reason: reason.into(),
            wait: None,
            is_rate_limit: false,
        }
    }
}

const OUT_OF_CREDIT: &[&str] = &[
    "insufficient_quota",
    "billing_not_active",
    "billing_error",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "spend limit",
    "usage_limit",
    "usage limit",
    "perday",
];
const BAD_KEY: &[&str] = &["api_key_invalid", "invalid_api_key", "authentication_error"];
const UNKNOWN_MODEL: &[&str] = &["model_not_found", "not a valid model", "not_found_error"];
const CAUSED_BY_BATCH: &[&str] = &[
    "context_length",
    "context length",
    "context_size",
    "context window",
    "too long",
    "too_large",
    "too large",
    "content_filter",
    "content_policy",
    "responsibleaipolicy",
    "invalid_prompt",
    "\"refusal\"",
    "\"reasons\"",
    "moderation",
    "guardrail",
    "safety",
    "prohibited_content",
];

/// An error from a service.
pub struct Complaint<'a> {
    pub status: u16,
    pub headers: &'a HeaderMap,
    pub error: &'a Value,
    /// The status and the service's own words, fit to show.
    pub reason: String,
    pub key_variable: Option<&'a str>,
}

impl Complaint<'_> {
    pub fn verdict(self) -> Failure {
        let Self { status, reason, .. } = &self;
        let details = self.error.to_string().to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| details.contains(word));
        let stop = |advice: &str| Failure::Stop(format!("{reason}\n{advice}"));
        let wait = self.wait();
        let retry = |is_rate_limit| match wait {
            Some(wait) if wait > LONGEST_WAIT => stop(&format!(
                "The service asks for a wait of {} s; run this again after that",
                wait.as_secs()
            )),
            _ => Failure::Retry {
                reason: reason.clone(),
                wait,
                is_rate_limit,
            },
        };
        let should_retry = self.header("x-should-retry");
        let is_temporary = matches!(status, 408 | 409 | 429 | 500..);
        if mentions(&["openrouter_in_flight_budget"]) {
            retry(true)
        } else if *status == 402 || mentions(OUT_OF_CREDIT) {
            stop(
                "The account is out of credit or quota. Add some, or raise its limit, and run this again",
            )
        } else if should_retry == Some("true") {
            retry(*status == 429)
        } else if *status == 413
            || *status != 401 && *status != 404 && !is_temporary && mentions(CAUSED_BY_BATCH)
            || *status >= 500
                && mentions(&[
                    "content_policy_violation",
                    "context_length_exceeded",
                    "\"refusal\"",
                ])
        {
            Failure::Split(reason.clone())
        } else if matches!(status, 401 | 403) || mentions(BAD_KEY) {
            stop(&self.key_variable.map_or(
                "The server wants a key: name its variable with --api-key-env".to_owned(),
                |name| format!("Check the key in {name}, and that it may use this model"),
            ))
        } else if *status == 404 || mentions(UNKNOWN_MODEL) {
            stop(
                "Check the model's name, and the base URL if you gave one. With Ollama, `ollama pull` the model first",
            )
        } else if is_temporary && should_retry != Some("false") {
            retry(matches!(status, 429 | 529))
        } else if (300..400).contains(status) {
            stop(
                "Redirects are not followed, since the key would go along. Give the final address as the base URL",
            )
        } else {
            stop("Check --model, --base-url and --api; --dry-run shows the request")
        }
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// How long the server asks us to wait.
    fn wait(&self) -> Option<Duration> {
        let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        let milliseconds = || Some(seconds(self.header("retry-after-ms")?)? / 1000);
        let retry_after = || {
            let value = self.header("retry-after")?;
            seconds(value).or_else(|| {
                httpdate::parse_http_date(value)
                    .ok()?
                    .duration_since(SystemTime::now())
                    .ok()
            })
        };
        let gemini = || {
            self.error["details"]
                .as_array()?
                .iter()
                .find_map(|detail| seconds(detail["retryDelay"].as_str()?.trim_end_matches('s')))
        };
        milliseconds().or_else(retry_after).or_else(gemini)
    }
}
