//! The services that are known by name: where each is, and which variables hold its keys.

use super::headers::variable;

pub const OLLAMA_PORT: u16 = 11434;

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

pub struct Provider {
    /// What a model's name starts with, before the slash.
    name: &'static str,
    pub service: Service,
    usual_base_url: &'static str,
    base_url_variable: &'static str,
    pub key_variable: Option<&'static str>,
}

const PROVIDERS: [Provider; 5] = [
    Provider {
        name: "openai",
        service: Service::OpenAi,
        usual_base_url: "https://api.openai.com/v1",
        base_url_variable: "OPENAI_BASE_URL",
        key_variable: Some("OPENAI_API_KEY"),
    },
    Provider {
        name: "anthropic",
        service: Service::Anthropic,
        usual_base_url: "https://api.anthropic.com",
        base_url_variable: "ANTHROPIC_BASE_URL",
        key_variable: Some("ANTHROPIC_API_KEY"),
    },
    Provider {
        name: "openrouter",
        service: Service::OpenRouter,
        usual_base_url: "https://openrouter.ai/api/v1",
        base_url_variable: "OPENROUTER_BASE_URL",
        key_variable: Some("OPENROUTER_API_KEY"),
    },
    Provider {
        name: "gemini",
        service: Service::Gemini,
        usual_base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
        base_url_variable: "GEMINI_BASE_URL",
        key_variable: Some("GEMINI_API_KEY"),
    },
    Provider {
        name: "ollama",
        service: Service::Ollama,
        usual_base_url: "http://127.0.0.1:11434/v1",
        base_url_variable: "OLLAMA_HOST",
        key_variable: None,
    },
];

impl Provider {
    pub fn named(name: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.name == name)
    }

    pub fn base_url(&self) -> String {
        match variable(self.base_url_variable) {
            Some(host) if self.service == Service::Ollama => ollama_base(&host),
            Some(url) => url,
            None => self.usual_base_url.to_owned(),
        }
    }
}

/// Reads `OLLAMA_HOST` as Ollama's own client does.
fn ollama_base(setting: &str) -> String {
    let setting = setting.trim_matches([' ', '"', '\'']);
    let (scheme, rest, usual_port) = match setting.split_once("://") {
        Some(("https", rest)) => ("https", rest, 443),
        Some((scheme, rest)) => (scheme, rest, 80),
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
    // A server listens on the unspecified address, but a client has to name loopback.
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
