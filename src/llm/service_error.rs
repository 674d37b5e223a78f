//! Decides what to do about an error from a service. The status alone does not say: some 429s
//! are permanent, and one 402 is temporary.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::HeaderMap;

use super::failure::{Failure, Obstacle, Retry};

/// A server that wants a longer wait is taken to have said no.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

// These are looked for, in lower case, anywhere in the error's JSON.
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
/// OpenRouter reports these under the status of a server error, though a retry would not help.
const CAUSED_BY_BATCH_UPSTREAM: &[&str] = &[
    "content_policy_violation",
    "context_length_exceeded",
    "\"refusal\"",
];
/// OpenRouter's 402 for too many requests at once on a small balance.
const TOO_MANY_FOR_BALANCE: &[&str] = &["openrouter_in_flight_budget"];

pub struct ServiceError<'a> {
    pub status: u16,
    pub headers: &'a HeaderMap,
    pub details: &'a Value,
    /// The status and the service's own words, fit to show.
    pub reason: String,
    pub key_variable: Option<&'a str>,
}

impl ServiceError<'_> {
    pub fn to_failure(&self) -> Failure {
        let should_retry = self.header("x-should-retry");
        if self.mentions(TOO_MANY_FOR_BALANCE) {
            return self.retry(Obstacle::RateLimit);
        }
        if self.status == 402 || self.mentions(OUT_OF_CREDIT) {
            return self.stop(
                "The account is out of credit or quota. Add some, or raise its limit, and run \
                 this again",
            );
        }
        if should_retry == Some("true") {
            return self.retry(self.obstacle());
        }
        if self.is_caused_by_batch() {
            return Failure::Split(self.reason.clone());
        }
        if matches!(self.status, 401 | 403) || self.mentions(BAD_KEY) {
            return self.stop(&self.advice_on_key());
        }
        if self.status == 404 || self.mentions(UNKNOWN_MODEL) {
            return self.stop(
                "Check the model's name, and the base URL if you gave one. With Ollama, \
                 `ollama pull` the model first",
            );
        }
        if self.has_temporary_status() && should_retry != Some("false") {
            return self.retry(self.obstacle());
        }
        if (300..400).contains(&self.status) {
            return self.stop(
                "Redirects are not followed, since the key would go along. Give the final address \
                 as the base URL",
            );
        }
        self.stop("Check --model, --base-url and --api; --dry-run shows the request")
    }

    fn has_temporary_status(&self) -> bool {
        matches!(self.status, 408 | 409 | 429 | 500..)
    }

    fn is_caused_by_batch(&self) -> bool {
        match self.status {
            413 => true,
            401 | 404 => false,
            500.. => self.mentions(CAUSED_BY_BATCH_UPSTREAM),
            _ => !self.has_temporary_status() && self.mentions(CAUSED_BY_BATCH),
        }
    }

    fn obstacle(&self) -> Obstacle {
        match self.status {
            429 | 529 => Obstacle::RateLimit,
            _ => Obstacle::ServerError,
        }
    }

    fn advice_on_key(&self) -> String {
        match self.key_variable {
            Some(name) => format!("Check the key in {name}, and that it may use this model"),
            None => "The server wants a key: name its variable with --api-key-env".to_owned(),
        }
    }

    fn stop(&self, advice: &str) -> Failure {
        Failure::Stop(format!("{}\n{advice}", self.reason))
    }

    fn retry(&self, obstacle: Obstacle) -> Failure {
        match self.requested_wait() {
            Some(wait) if wait > LONGEST_WAIT => self.stop(&format!(
                "The service asks for a wait of {} s; run this again after that",
                wait.as_secs()
            )),
            wait => Failure::Retry(Retry {
                obstacle,
                reason: self.reason.clone(),
                wait,
            }),
        }
    }

    fn mentions(&self, words: &[&str]) -> bool {
        let details = self.details.to_string().to_lowercase();
        words.iter().any(|word| details.contains(word))
    }

    fn header(&self, name: &str) -> Option<&str> {
        let value = self.headers.get(name)?.to_str().ok()?;
        Some(value.trim())
    }

    fn requested_wait(&self) -> Option<Duration> {
        if let Some(wait) = self.header("retry-after-ms").and_then(parse_seconds) {
            return Some(wait / 1000);
        }
        if let Some(wait) = self.header("retry-after").and_then(parse_retry_after) {
            return Some(wait);
        }
        // Gemini puts it in the body.
        let details = self.details["details"].as_array()?;
        let delay = details
            .iter()
            .find_map(|detail| detail["retryDelay"].as_str())?;
        parse_seconds(delay.trim_end_matches('s'))
    }
}

fn parse_seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

/// The header holds either a number of seconds or a date.
fn parse_retry_after(text: &str) -> Option<Duration> {
    match httpdate::parse_http_date(text) {
        Ok(date) => date.duration_since(SystemTime::now()).ok(),
        Err(_) => parse_seconds(text),
    }
}
