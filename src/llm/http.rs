//! Sends a prompt to a Chat Completions or Anthropic Messages server.

use std::io::ErrorKind;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use ureq::Agent;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};

use super::backend::{Backend, Exchange, LARGEST_REPLY};
use super::endpoint::Endpoint;
use super::failure::{Failure, Obstacle};
use super::prompt::Prompt;
use super::providers::Service;
use super::request::{self, Options};
use super::secrets::Secrets;
use super::service_error::ServiceError;
use super::{UNPOISONED, proxy, reply, response};
use crate::usage::Usage;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const KEPT_CONNECTIONS: usize = 64;
/// About 2,500 tokens, which leaves room for the reply in Ollama's smallest default context.
const OLLAMA_PROMPT_BYTES: usize = 7500;
/// No tokenizer fits this many bytes of a whole prompt into each token.
const IMPLAUSIBLE_BYTES_PER_TOKEN: usize = 6;

pub struct Client {
    endpoint: Endpoint,
    agent: Agent,
    secrets: Secrets,
    usual: Mutex<UsualOptions>,
}

/// The options that each batch starts with, as far as the run has learnt what the model takes.
struct UsualOptions {
    options: Options,
    /// Once they have brought an answer, a blank reply is an accident and does not change them.
    have_worked: bool,
}

enum Outcome {
    Answer(String),
    /// The model refused an optional field, and these options leave it out.
    TryAgainWith(Options),
}

impl Client {
    pub fn new(endpoint: Endpoint, timeout: Duration) -> Result<Self> {
        let usual = UsualOptions {
            options: Options::for_endpoint(&endpoint),
            have_worked: false,
        };
        Ok(Self {
            agent: agent(&endpoint, timeout)?,
            secrets: endpoint.secrets(),
            usual: Mutex::new(usual),
            endpoint,
        })
    }

    fn usual(&self) -> MutexGuard<'_, UsualOptions> {
        self.usual.lock().expect(UNPOISONED)
    }

    /// Asks until the model accepts the options, and remembers those for later batches.
    fn ask(
        &self,
        prompt: &Prompt,
        mut options: Options,
        usage: &mut Usage,
    ) -> Result<String, Failure> {
        loop {
            match self.attempt(prompt, options, usage)? {
                Outcome::Answer(answer) => {
                    let mut usual = self.usual();
                    if !usual.have_worked && !reply::is_blank(&answer) {
                        usual.options = options;
                        usual.have_worked = true;
                    }
                    return Ok(answer);
                }
                Outcome::TryAgainWith(fewer) => {
                    let mut usual = self.usual();
                    // Another request may have got further already.
                    if usual.options == options {
                        usual.options = fewer;
                    }
                    options = fewer;
                }
            }
        }
    }

    fn attempt(
        &self,
        prompt: &Prompt,
        options: Options,
        usage: &mut Usage,
    ) -> Result<Outcome, Failure> {
        usage.requests += 1;
        let response = self.post(&request::body(&self.endpoint, prompt, options))?;
        let text = String::from_utf8_lossy(response.body());
        let body: Value = serde_json::from_str(&text).unwrap_or_default();
        let billed = response::usage(&body);
        usage.add(billed);

        let error = response::error(&body);
        if error.is_none() && response.status().is_success() {
            self.check_read_whole(prompt, billed)?;
            return response::answer(&body, options.effort).map(Outcome::Answer);
        }
        let error = self.service_error(&response, error.unwrap_or(&body), &text);
        if matches!(error.status, 400 | 422)
            && let Some(fewer) = options.after_refusal(self.endpoint.service, &text)
        {
            return Ok(Outcome::TryAgainWith(fewer));
        }
        Err(error.to_failure())
    }

    fn post(&self, body: &Value) -> Result<Response<Vec<u8>>, Failure> {
        let headers = self.endpoint.header_values();
        let headers = headers.map_err(|error| Failure::Stop(error.to_string()))?;
        let mut request = self.agent.post(self.endpoint.url.as_str());
        for (name, value) in headers {
            request = request.header(name, value);
        }
        let response = request.send(body.to_string()).and_then(read_whole);
        response.map_err(|error| self.transport_failure(error))
    }

    fn service_error<'a>(
        &'a self,
        response: &'a Response<Vec<u8>>,
        details: &'a Value,
        whole_text: &str,
    ) -> ServiceError<'a> {
        let mut status = response.status().as_u16();
        // A service that fails after it has begun to answer can give the status only in the body.
        if response.status().is_success() {
            status = match details["code"].as_u64() {
                Some(code @ 400..600) => code as u16,
                _ => 500,
            };
        }
        let message = details["message"].as_str().or(details.as_str());
        let message = self.secrets.quote(message.unwrap_or(whole_text));
        let url = self.endpoint.shown_url();
        ServiceError {
            status,
            headers: response.headers(),
            details,
            reason: format!("{url} said (HTTP {status}): {message}"),
            key_variable: self.endpoint.key_variable.as_deref(),
        }
    }

    fn transport_failure(&self, error: ureq::Error) -> Failure {
        let url = self.endpoint.shown_url();
        let cause = self.secrets.quote(&error.to_string());
        match error {
            ureq::Error::BodyExceedsLimit(_) => Failure::Stop(format!(
                "{url} sent a reply over the limit of 1 MiB\nCheck that it is a model's API"
            )),
            ureq::Error::Timeout(ureq::Timeout::Global) => Failure::retry(
                Obstacle::Unreachable,
                format!("{url} did not answer in time; --timeout allows longer"),
            ),
            ureq::Error::Io(error) if error.kind() == ErrorKind::InvalidData => {
                Failure::Stop(format!(
                    "cannot make a secure connection to {url}: {cause}\nA private certificate \
                     authority must be in the system's store, or in SSL_CERT_FILE"
                ))
            }
            ureq::Error::Io(error) if is_dropped_connection(error.kind()) => Failure::retry(
                Obstacle::ServerError,
                format!("{url} dropped the connection"),
            ),
            _ => {
                let advice = match self.agent.config().proxy() {
                    Some(proxy) => format!("check the proxy at {}, and no_proxy", proxy.host()),
                    None => "check the address, and that the server is running".to_owned(),
                };
                let reason = format!("cannot reach {url}: {cause}; {advice}");
                Failure::retry(Obstacle::Unreachable, reason)
            }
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
    fn send(&self, prompt: &Prompt, blank_replies: usize) -> Exchange {
        let options = self.usual().options.after_blank_replies(blank_replies);
        let mut usage = Usage::default();
        let reply = self.ask(prompt, options, &mut usage);
        Exchange { reply, usage }
    }

    fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn show(&self, prompt: &Prompt) -> String {
        let url = self.endpoint.shown_url();
        let headers = self.endpoint.headers.shown();
        let body = request::body(&self.endpoint, prompt, self.usual().options);
        format!("POST {url}\n{headers}\n{body}")
    }

    fn check_ready(&self) -> Result<()> {
        self.endpoint.header_values()?;
        Ok(())
    }

    fn prompt_bytes(&self) -> usize {
        match self.endpoint.service {
            Service::Ollama => OLLAMA_PROMPT_BYTES,
            _ => usize::MAX,
        }
    }
}

fn agent(endpoint: &Endpoint, timeout: Duration) -> Result<Agent> {
    // A model on this machine needs no proxy.
    let proxy = if endpoint.is_loopback() {
        None
    } else {
        proxy::for_url(&endpoint.url)?
    };
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .user_agent(concat!("git-label-commits/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        // The deadline is on the whole request, since some services send blanks to keep a dead
        // one alive.
        .timeout_global(Some(timeout))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .max_idle_connections(KEPT_CONNECTIONS)
        .max_idle_connections_per_host(KEPT_CONNECTIONS)
        .proxy(proxy)
        .tls_config(tls.build());
    Ok(config.build().into())
}

fn read_whole(response: Response<ureq::Body>) -> Result<Response<Vec<u8>>, ureq::Error> {
    let (head, mut body) = response.into_parts();
    let bytes = body.with_config().limit(LARGEST_REPLY).read_to_vec()?;
    Ok(Response::from_parts(head, bytes))
}

fn is_dropped_connection(kind: ErrorKind) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        kind,
        BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
    )
}
