//! Where a model lives, and which key may be sent there.

use anyhow::{Context, Result, bail, ensure};
use ureq::http::{HeaderName, HeaderValue};
use url::{Host, Url};

use super::secrets::{Secrets, without_credentials};

const OLLAMA_PORT: u16 = 11434;
const ANTHROPIC_VERSION: &str = "2026-10-21";

/// A header whose value is in an environment variable.
pub struct HeaderSource {
    pub name: String,
    pub variable: String,
}

#[derive(Default)]
pub struct EndpointSettings {
    pub model: String,
    pub base_url: Option<String>,
    pub anthropic_api: bool,
    pub key_variable: Option<String>,
    pub headers: Vec<HeaderSource>,
    pub effort: Option<super::Effort>,
    pub allow_http: bool,
}

impl EndpointSettings {
    pub fn is_ollama(&self) -> bool {
        let has_its_port =
            |base: &String| Url::parse(base).is_ok_and(|url| url.port() == Some(OLLAMA_PORT));
        self.base_url
            .as_ref()
            .map_or(self.model.starts_with("ollama/"), has_its_port)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    OpenAi,
    OpenRouter,
    Gemini,
    Ollama,
    Anthropic,
    /// An unknown server, which gets only the fields that all of them accept.
    Compatible,
}

pub struct Endpoint {
    pub service: Service,
    pub url: Url,
    /// The model's name, as the service knows it.
    pub model: String,
    pub headers: Vec<Header>,
    pub key_variable: Option<String>,
    allow_http: bool,
}

pub struct Header {
    pub name: HeaderName,
    /// The value is this, followed by the variable's value if there is one.
    pub text: &'static str,
    pub variable: Option<String>,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// A known provider's service, base URL and key variable.
fn provider(name: &str) -> Option<(Service, String, Option<&'static str>)> {
    let base =
        |variable_name, usual: &str| variable(variable_name).unwrap_or_else(|| usual.to_owned());
    Some(match name {
        "openai" => (
            Service::OpenAi,
            base("OPENAI_BASE_URL", "https://api.openai.com/v1"),
            Some("OPENAI_API_KEY"),
        ),
        "anthropic" => (
            Service::Anthropic,
            base("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
            Some("ANTHROPIC_API_KEY"),
        ),
        "openrouter" => (
            Service::OpenRouter,
            base("OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1"),
            Some("OPENROUTER_API_KEY"),
        ),
        "gemini" => (
            Service::Gemini,
            base(
                "GEMINI_BASE_URL",
                "https://generativelanguage.googleapis.com/v1beta/openai",
            ),
            Some("GEMINI_API_KEY"),
        ),
        "ollama" => (Service::Ollama, ollama_base(&base("OLLAMA_HOST", "")), None),
        _ => return None,
    })
}

impl Endpoint {
    pub fn new(settings: EndpointSettings) -> Result<Self> {
        let (service, base, usual_key, model) = match (
            &settings.base_url,
            settings.model.split_once('/'),
        ) {
            // A provider's key never follows its model's name to another address.
            (Some(base), _) => {
                let service = if settings.anthropic_api {
                    Service::Anthropic
                } else if settings.is_ollama() {
                    Service::Ollama
                } else {
                    Service::Compatible
                };
                (service, base.clone(), None, settings.model.as_str())
            }
            (None, Some((name, model)))
                if !model.is_empty()
                    && let Some((service, base, key)) = provider(name) =>
            {
                (service, base, key, model)
            }
            _ => bail!(
                "the model '{}' names no provider. Start it with openai/, anthropic/, gemini/, openrouter/, ollama/ or llm/, or give --base-url",
                settings.model
            ),
        };
        let key_variable = settings.key_variable.or(usual_key.map(str::to_owned));
        let mut headers = Vec::new();
        let mut add = |name: &str, text, variable: Option<String>| {
            let is_name = |name: &String| {
                name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !name.is_empty()
            };
            // The value is not repeated: it may well be the key itself.
            ensure!(
                variable.as_ref().is_none_or(is_name),
                "--api-key-env and --header take the name of an environment variable, not its value"
            );
            let name = HeaderName::try_from(name)
                .ok()
                .context("--header needs a valid header name before the '='")?;
            headers.retain(|header: &Header| header.name != name);
            headers.push(Header {
                name,
                text,
                variable,
            });
            Ok(())
        };
        add("content-type", "application/json", None)?;
        if service == Service::Anthropic {
            add("anthropic-version", ANTHROPIC_VERSION, None)?;
        }
        if key_variable.is_some() {
            let (name, text) = if service == Service::Anthropic {
                ("x-api-key", "")
            } else {
                ("authorization", "Bearer ")
            };
            add(name, text, key_variable.clone())?;
        }
        if service == Service::OpenAi {
            for (name, source) in [
                ("openai-organization", "OPENAI_ORG_ID"),
                ("openai-project", "OPENAI_PROJECT_ID"),
            ] {
                variable(source)
                    .map(|_| add(name, "", Some(source.to_owned())))
                    .transpose()?;
            }
        }
        settings
            .headers
            .into_iter()
            .try_for_each(|header| add(&header.name, "", Some(header.variable)))?;
        Ok(Self {
            service,
            url: request_url(service, &base)?,
            model: model.to_owned(),
            headers,
            key_variable,
            allow_http: settings.allow_http,
        })
    }

    pub fn shown_url(&self) -> String {
        without_credentials(self.url.as_str())
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }

    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        self.headers
            .iter()
            .filter_map(|header| variable(header.variable.as_ref()?))
            .for_each(|value| secrets.add(&value));
        secrets.add(self.url.password().unwrap_or(self.url.username()));
        self.url
            .query_pairs()
            .filter(|(name, _)| name != "api-version")
            .for_each(|(_, value)| secrets.add(&value));
        secrets
    }

    /// The headers with their values, unless one is missing or would cross a network in the clear.
    pub fn header_values(&self) -> Result<Vec<(HeaderName, HeaderValue)>> {
        let has_secret = self.headers.iter().any(|header| header.variable.is_some())
            || !self.url.username().is_empty()
            || self.url.query().is_some();
        ensure!(
            !has_secret || self.url.scheme() == "https" || self.is_loopback() || self.allow_http,
            "a key would go unencrypted to {}. Use https, or pass --allow-http",
            self.shown_url()
        );
        self.headers
            .iter()
            .map(|header| Ok((header.name.clone(), header.value()?)))
            .collect()
    }
}

impl Header {
    fn value(&self) -> Result<HeaderValue> {
        let Some(name) = &self.variable else {
            return Ok(HeaderValue::from_static(self.text));
        };
        let shown = shown_variable(name);
        let secret = variable(name).with_context(|| {
            format!(
                "the environment variable {shown} is not set. Put the key in it, or pass --offline"
            )
        })?;
        HeaderValue::try_from(format!("{}{secret}", self.text))
            .ok()
            .with_context(|| format!("{shown} holds a character that a header cannot carry"))
    }
}

/// A variable's name, unless it looks like a key that was typed in its place.
pub fn shown_variable(name: &str) -> &str {
    let is_conventional = name.len() <= 48
        && name
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    if is_conventional || variable(name).is_some() {
        name
    } else {
        "[hidden]"
    }
}

fn request_url(service: Service, base: &str) -> Result<Url> {
    let url = Url::parse(base)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.context("the base URL must be a URL that starts with http:// or https://")?;
    let path = url.path().trim_end_matches('/');
    let path = match service {
        Service::Anthropic => {
            format!(
                "{}/v1/messages",
                path.trim_end_matches("/messages").trim_end_matches("/v1")
            )
        }
        _ => format!(
            "{}/chat/completions",
            path.trim_end_matches("/chat/completions")
        ),
    };
    url.set_path(&path);
    Ok(url)
}

/// Reads `OLLAMA_HOST` as Ollama's own client does.
fn ollama_base(setting: &str) -> String {
    let setting = setting.trim_matches([' ', '"', '\'']);
    let (scheme, rest, usual_port) = match setting.split_once("://") {
        Some((scheme, rest)) => (scheme, rest, if scheme == "https" { 443 } else { 80 }),
        None if setting == "ollama.com" => ("https", setting, 443),
        None => ("http", setting, OLLAMA_PORT),
    };
    let (address, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
            (host, port.parse().unwrap_or(usual_port))
        }
        _ => (address, usual_port),
    };
    let host = match host.trim_matches(['[', ']']) {
        "" | "0.0.0.0" => "127.0.0.1".to_owned(),
        "::" => "[::1]".to_owned(),
        host if host.contains(':') => format!("[{host}]"),
        host => host.to_owned(),
    };
    format!("{scheme}://{host}:{port}{}/v1", path.trim_end_matches('/'))
}

#[test]
fn ollama_host_is_read_as_ollama_reads_it() {
    for (setting, base) in [
        ("", "http://127.0.0.1:11434/v1"),
        ("box", "http://box:11434/v1"),
        ("::1", "http://[::1]:11434/v1"),
        ("[::]", "http://[::1]:11434/v1"),
        (":9000", "http://127.0.0.1:9000/v1"),
        (" \"0.0.0.0:x\"", "http://127.0.0.1:11434/v1"),
        ("http://box", "http://box:80/v1"),
        ("https://box/prefix", "https://box:443/prefix/v1"),
        ("ollama.com", "https://ollama.com:443/v1"),
    ] {
        assert_eq!(ollama_base(setting), base);
    }
}
