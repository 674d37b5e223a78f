//! Where a model lives, and which keys may be sent there.

use anyhow::{Context, Result, bail, ensure};
use ureq::http::{HeaderName, HeaderValue};
use url::{Host, Url};

pub use super::headers::shown_variable;

use super::headers::{Headers, variable};
use super::providers::{OLLAMA_PORT, Provider, Service};
use super::request::Effort;
use super::secrets::{Secrets, without_credentials};

const ANTHROPIC_VERSION: &str = "2026-10-21";
/// A token for Anthropic's API that goes in `Authorization`, as gateways tend to want.
const ANTHROPIC_TOKEN_VARIABLE: &str = "ANTHROPIC_AUTH_TOKEN";
/// Headers that OpenAI is sent if their variables are set.
const OPENAI_ACCOUNT_HEADERS: [(&str, &str); 2] = [
    ("openai-organization", "OPENAI_ORG_ID"),
    ("openai-project", "OPENAI_PROJECT_ID"),
];

/// What the user chose, by flag or setting.
#[derive(Default)]
pub struct EndpointSettings {
    pub model: String,
    pub base_url: Option<String>,
    pub anthropic_api: bool,
    pub key_variable: Option<String>,
    pub headers: Vec<HeaderSource>,
    pub effort: Option<Effort>,
    pub allow_http: bool,
}

/// A header whose value is in an environment variable.
pub struct HeaderSource {
    pub name: String,
    pub variable: String,
}

impl EndpointSettings {
    pub fn is_ollama(&self) -> bool {
        match &self.base_url {
            Some(base) => Url::parse(base).is_ok_and(|url| url.port() == Some(OLLAMA_PORT)),
            None => self.model.starts_with("ollama/"),
        }
    }

    /// Our best guess at what answers at a base URL.
    fn service_at_base_url(&self) -> Service {
        if self.anthropic_api {
            Service::Anthropic
        } else if self.is_ollama() {
            Service::Ollama
        } else {
            Service::Compatible
        }
    }
}

pub(super) struct Endpoint {
    pub service: Service,
    pub url: Url,
    /// The model's name, as the service knows it.
    pub model: String,
    pub headers: Headers,
    /// The variable to name when the service refuses the key.
    pub key_variable: Option<String>,
    pub effort: Option<Effort>,
    allow_http: bool,
}

impl Endpoint {
    pub fn new(settings: EndpointSettings) -> Result<Self> {
        let mut endpoint = match &settings.base_url {
            // A provider's key never follows its model's name to another address.
            Some(base) => Self::at(settings.service_at_base_url(), base, &settings.model)?,
            None => Self::of_provider(&settings)?,
        };
        if let Some(name) = &settings.key_variable {
            endpoint.use_key(name)?;
        }
        for header in &settings.headers {
            endpoint
                .headers
                .set_from(&header.name, "", &header.variable)?;
        }
        endpoint.effort = settings.effort;
        endpoint.allow_http = settings.allow_http;
        Ok(endpoint)
    }

    fn at(service: Service, base_url: &str, model: &str) -> Result<Self> {
        let mut headers = Headers::default();
        headers.set_text("content-type", "application/json");
        if service == Service::Anthropic {
            headers.set_text("anthropic-version", ANTHROPIC_VERSION);
        }
        Ok(Self {
            service,
            url: request_url(service, base_url)?,
            model: model.to_owned(),
            headers,
            key_variable: None,
            effort: None,
            allow_http: false,
        })
    }

    /// The provider that the model's name starts with, and what the environment holds for it.
    fn of_provider(settings: &EndpointSettings) -> Result<Self> {
        let (name, model) = settings.model.split_once('/').unwrap_or_default();
        let Some(provider) = Provider::named(name).filter(|_| !model.is_empty()) else {
            bail!(
                "the model '{}' names no provider. Start it with openai/, anthropic/, gemini/, \
                 openrouter/, ollama/ or llm/, or give --base-url",
                settings.model
            );
        };
        let mut endpoint = Self::at(provider.service, &provider.base_url(), model)?;
        if settings.key_variable.is_none()
            && let Some(usual_variable) = provider.key_variable
        {
            endpoint.use_usual_key(usual_variable)?;
        }
        for (header, source) in OPENAI_ACCOUNT_HEADERS {
            if provider.service == Service::OpenAi && variable(source).is_some() {
                endpoint.headers.set_from(header, "", source)?;
            }
        }
        Ok(endpoint)
    }

    fn use_usual_key(&mut self, usual_variable: &str) -> Result<()> {
        if self.service == Service::Anthropic && variable(ANTHROPIC_TOKEN_VARIABLE).is_some() {
            self.use_bearer_token(ANTHROPIC_TOKEN_VARIABLE)?;
            if variable(usual_variable).is_none() {
                return Ok(());
            }
        }
        self.use_key(usual_variable)
    }

    fn use_key(&mut self, variable: &str) -> Result<()> {
        if self.service != Service::Anthropic || variable == ANTHROPIC_TOKEN_VARIABLE {
            return self.use_bearer_token(variable);
        }
        self.key_variable = Some(variable.to_owned());
        self.headers.set_from("x-api-key", "", variable)
    }

    fn use_bearer_token(&mut self, variable: &str) -> Result<()> {
        self.key_variable = Some(variable.to_owned());
        self.headers.set_from("authorization", "Bearer ", variable)
    }

    pub fn shown_url(&self) -> String {
        without_credentials(self.url.as_str())
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            Some(Host::Domain(name)) => name == "localhost",
            None => false,
        }
    }

    /// Everything in the headers and the URL that could be a key.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        for value in self.headers.variables().filter_map(variable) {
            secrets.add(&value);
        }
        secrets.add(self.url.password().unwrap_or(self.url.username()));
        for (name, value) in self.url.query_pairs() {
            if name != "api-version" {
                secrets.add(&value);
            }
        }
        secrets
    }

    /// The headers with their values, unless one is missing or would cross a network in the clear.
    pub fn header_values(&self) -> Result<Vec<(HeaderName, HeaderValue)>> {
        let has_secret = self.headers.variables().next().is_some()
            || !self.url.username().is_empty()
            || self.url.query().is_some();
        let is_private = self.url.scheme() == "https" || self.is_loopback();
        ensure!(
            !has_secret || is_private || self.allow_http,
            "a key would go unencrypted to {}. Use https, or pass --allow-http",
            self.shown_url()
        );
        self.headers.values()
    }
}

/// The API's address below `base`. Users give the base with or without its usual last parts.
fn request_url(service: Service, base: &str) -> Result<Url> {
    let parsed = Url::parse(base).ok();
    let mut url = parsed
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .context("the base URL must be a URL that starts with http:// or https://")?;
    let given = url.path().trim_end_matches('/');
    let path = if service == Service::Anthropic {
        let root = given.trim_end_matches("/messages").trim_end_matches("/v1");
        format!("{root}/v1/messages")
    } else {
        let root = given.trim_end_matches("/chat/completions");
        format!("{root}/chat/completions")
    };
    url.set_path(&path);
    Ok(url)
}
