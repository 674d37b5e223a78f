//! The flags that choose an LLM, and how fast to ask it.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::cli::options::settings::{Settings, help_with_default};
use crate::cli::wrong_usage;
use crate::llm::{Disclosure, Effort, Pace, Route};

const MOST_JOBS: usize = 256;
const LARGEST_BATCH: usize = 500;
const LONGEST_TIMEOUT_SECONDS: usize = 24 * 3600;
/// Ollama answers one request at a time by default, and the others use up their time as they wait.
const OLLAMA_JOBS: NonZeroUsize = NonZeroUsize::new(2).unwrap();
const OLLAMA_TIMEOUT_SECONDS: NonZeroUsize = NonZeroUsize::new(600).unwrap();

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Api {
    Openai,
    Anthropic,
}

/// The values of `--send`.
#[derive(Clone, Copy, ValueEnum)]
pub enum DisclosureName {
    Message,
    Files,
    Patch,
}

impl From<DisclosureName> for Disclosure {
    fn from(name: DisclosureName) -> Self {
        match name {
            DisclosureName::Message => Self::Message,
            DisclosureName::Files => Self::Files,
            DisclosureName::Patch => Self::Patch,
        }
    }
}

/// The values of `--reasoning`.
#[derive(Clone, Copy, ValueEnum)]
pub enum EffortName {
    #[value(alias = "none")]
    Off,
    Minimal,
    Low,
    Medium,
    High,
    Default,
}

impl From<EffortName> for Effort {
    fn from(name: EffortName) -> Self {
        match name {
            EffortName::Off => Self::Off,
            EffortName::Minimal => Self::Minimal,
            EffortName::Low => Self::Low,
            EffortName::Medium => Self::Medium,
            EffortName::High => Self::High,
            EffortName::Default => Self::Unstated,
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "LLM")]
pub struct LlmFlags {
    /// PROVIDER/NAME, for openai, anthropic, gemini, openrouter, ollama or llm
    #[arg(long, value_name = "MODEL")]
    pub model: Option<String>,
    /// Ask another server, or a gateway, for --model
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    #[arg(long, hide_short_help = true)]
    #[arg(help = help_with_default("api", "The API that --base-url speaks"))]
    pub api: Option<Api>,
    /// The environment variable that holds the key
    #[arg(long, value_name = "VAR", hide_short_help = true)]
    pub api_key_env: Option<String>,
    /// Send this header, with the value of an environment variable
    #[arg(long, value_name = "NAME=VAR", hide_short_help = true)]
    pub header: Vec<String>,
    /// Let a key go over plain HTTP beyond this machine
    #[arg(long, hide_short_help = true)]
    pub allow_http: bool,
    /// Ask a shell command, which gets the prompt on standard input
    #[arg(long, value_name = "CMD", conflicts_with = "base_url")]
    pub command: Option<String>,
    /// Use no LLM, whatever is configured
    #[arg(long)]
    pub offline: bool,
    #[arg(long, value_name = "WHAT")]
    #[arg(help = help_with_default("send", "What the LLM sees"))]
    pub send: Option<DisclosureName>,
    /// How much the model may reason. Known providers get their least unless this is given
    #[arg(long, value_name = "EFFORT", hide_short_help = true)]
    pub reasoning: Option<EffortName>,
    #[arg(long, value_name = "N", hide_short_help = true)]
    #[arg(help = help_with_default("batch-size", "The most commits in a request"))]
    batch_size: Option<NonZeroUsize>,
    #[arg(long, short, value_name = "N", hide_short_help = true)]
    #[arg(help = help_with_default("jobs", "The most requests at once"))]
    jobs: Option<NonZeroUsize>,
    #[arg(long, value_name = "SECONDS", hide_short_help = true)]
    #[arg(help = help_with_default("timeout", "How long a request may take"))]
    timeout: Option<NonZeroUsize>,
    /// Ask about at most N messages
    #[arg(long, value_name = "N")]
    pub max_asks: Option<usize>,
}

impl LlmFlags {
    pub fn pace(&self, settings: &Settings, route: &Route) -> Result<Pace> {
        let mut jobs = settings.chosen("jobs", self.jobs)?;
        let mut timeout = settings.chosen("timeout", self.timeout)?;
        if matches!(route, Route::Http(endpoint) if endpoint.is_ollama()) {
            jobs.get_or_insert(OLLAMA_JOBS);
            timeout.get_or_insert(OLLAMA_TIMEOUT_SECONDS);
        }
        let seconds = at_most(LONGEST_TIMEOUT_SECONDS, settings, "timeout", timeout)?;
        Ok(Pace {
            batch_size: at_most(LARGEST_BATCH, settings, "batch-size", self.batch_size)?,
            jobs: at_most(MOST_JOBS, settings, "jobs", jobs)?,
            timeout: Duration::from_secs(seconds as u64),
        })
    }
}

/// The value of the setting `name`, which is refused if it is over `limit`.
fn at_most(
    limit: usize,
    settings: &Settings,
    name: &str,
    flag: Option<NonZeroUsize>,
) -> Result<usize> {
    let value = settings.value(name, flag)?.get();
    if value > limit {
        return wrong_usage(format!("--{name} can be at most {limit}"));
    }
    Ok(value)
}
