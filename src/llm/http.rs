//! Sends a prompt to a Chat Completions or Anthropic Messages server.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use ureq::http::Response;

use super::endpoint::{Endpoint, Service, shown_variable};
use super::failure::{Complaint, Failure};
use super::wire::{self, Extras};
use super::{Backend, Exchange, LARGEST_REPLY, Prompt, Secrets, Usage, transport};

/// About 2,500 tokens, which leaves room for the reply in Ollama's smallest default context.
const OLLAMA_PROMPT_BYTES: usize = 7500;
/// No tokenizer fits this many bytes of a whole prompt into each token.
const IMPLAUSIBLE_BYTES_PER_TOKEN: usize = 6;

pub struct Client {
    endpoint: Endpoint,
    agent: ureq::Agent,
    secrets: Secrets,
    extras: Mutex<Extras>,
}

impl Client {
    pub fn new(endpoint: Endpoint, timeout: Duration) -> Result<Self> {
        let (agent, secrets) = (transport::agent(&endpoint, timeout)?, endpoint.secrets());
        Ok(Self {
            extras: Mutex::new(Extras::of(endpoint.service)),
            endpoint,
            agent,
            secrets,
        })
    }

    fn extras(&self) -> std::sync::MutexGuard<'_, Extras> {
        self.extras
            .lock()
            .expect("no thread panics while it holds the lock")
    }

    fn post(&self, body: &Value) -> Result<Response<Vec<u8>>, Failure> {
        let mut request = self.agent.post(self.endpoint.url.as_str());
        for (name, value) in self
            .endpoint
            .header_values()
            .map_err(|error| Failure::Stop(error.to_string()))?
        {
            request = request.header(name, value);
        }
        let attempt = || {
            let (head, mut body) = request.send(body.to_string())?.into_parts();
            Ok(Response::from_parts(
                head,
                body.with_config().limit(LARGEST_REPLY).read_to_vec()?,
            ))
        };
        attempt().map_err(|error| self.transport_failure(error))
    }

    fn transport_failure(&self, error: ureq::Error) -> Failure {
        use std::io::ErrorKind::{
            BrokenPipe, ConnectionAborted, ConnectionReset, InvalidData, UnexpectedEof,
        };
        let (url, cause) = (
            self.endpoint.shown_url(),
            self.secrets.quote(&error.to_string()),
        );
        match error {
            ureq::Error::BodyExceedsLimit(_) => Failure::Stop(format!(
                "{url} sent a reply over the limit of 1 MiB\nCheck that it is a model's API"
            )),
            ureq::Error::Timeout(ureq::Timeout::Global) => Failure::Unreachable(format!(
                "{url} did not answer in time; --timeout allows longer"
            )),
            ureq::Error::Io(error) if error.kind() == InvalidData => Failure::Stop(format!(
                "cannot make a secure connection to {url}: {cause}\nA private certificate authority must be in the system's store, or in SSL_CERT_FILE"
            )),
            ureq::Error::Io(error)
                if matches!(
                    error.kind(),
                    BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
                ) =>
            {
                Failure::transient(format!("{url} dropped the connection"))
            }
            _ => Failure::Unreachable(format!(
                "cannot reach {url}: {cause}; check the address, and that the server is running"
            )),
        }
    }

    /// The answer, or `None` if the request should be sent again with fewer extras.
    fn attempt(&self, prompt: &Prompt, usage: &mut Usage) -> Result<Option<String>, Failure> {
        let extras = *self.extras();
        usage.requests += 1;
        let response = self.post(&wire::request(&self.endpoint, prompt, extras))?;
        let text = String::from_utf8_lossy(response.body());
        let body: Value = serde_json::from_str(&text).unwrap_or_default();
        let billed = wire::usage(&body);
        usage.add(billed);
        let error = wire::error(&body);
        if error.is_none() && response.status().is_success() {
            self.check_read_whole(prompt, billed)?;
            return wire::answer(&body).map(Some);
        }
        let error = error.unwrap_or(&body);
        let status = match response.status() {
            status if status.is_success() => error["code"]
                .as_u64()
                .filter(|code| (400..600).contains(code))
                .unwrap_or(500) as u16,
            status => status.as_u16(),
        };
        let words = error["message"]
            .as_str()
            .or(error.as_str())
            .unwrap_or(&text);
        let reason = format!(
            "{} said (HTTP {status}): {}",
            self.endpoint.shown_url(),
            self.secrets.quote(words)
        );
        let key_variable = self.endpoint.key_variable.as_deref();
        let failure = Complaint {
            status,
            headers: response.headers(),
            error,
            reason,
            key_variable,
        }
        .verdict();
        match extras.after(&text) {
            Some(fewer) if matches!(status, 400 | 422) => {
                let mut current = self.extras();
                // Another request may have got further already.
                if *current == extras {
                    *current = fewer;
                }
                Ok(None)
            }
            _ => Err(failure),
        }
    }

    /// Ollama drops the start of a prompt that is too long, and still labels every commit.
    fn check_read_whole(&self, prompt: &Prompt, billed: Usage) -> Result<(), Failure> {
        let too_few = 1..prompt.bytes() / IMPLAUSIBLE_BYTES_PER_TOKEN;
        if self.endpoint.service == Service::Ollama && too_few.contains(&billed.input_tokens) {
            return Err(Failure::Split(
                "Ollama shortened the prompt; raise OLLAMA_CONTEXT_LENGTH on its server".into(),
            ));
        }
        Ok(())
    }
}

impl Backend for Client {
    fn send(&self, prompt: &Prompt) -> Exchange {
        let mut usage = Usage::default();
        loop {
            if let Some(reply) = self.attempt(prompt, &mut usage).transpose() {
                return Exchange { reply, usage };
            }
        }
    }

    fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn show(&self, prompt: &Prompt) -> String {
        let mut shown = format!("POST {}\n", self.endpoint.shown_url());
        for header in &self.endpoint.headers {
            let variable = header
                .variable
                .as_ref()
                .map(|name| format!("${}", shown_variable(name)))
                .unwrap_or_default();
            shown += &format!("{}: {}{variable}\n", header.name, header.text);
        }
        format!(
            "{shown}\n{}",
            wire::request(&self.endpoint, prompt, *self.extras())
        )
    }

    fn check_ready(&self) -> Result<()> {
        self.endpoint.header_values().map(drop)
    }

    fn prompt_bytes(&self) -> usize {
        if self.endpoint.service == Service::Ollama {
            OLLAMA_PROMPT_BYTES
        } else {
            usize::MAX
        }
    }
}
