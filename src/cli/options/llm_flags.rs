//! The flags that choose an LLM.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::cli::options::settings::Settings;
use crate::cli::wrong_usage;
use crate::llm::{Pace, Route};

const MOST_JOBS: usize = 256;
const LARGEST_BATCH: usize = 500;
const LONGEST_TIMEOUT: usize = 24 * 3600;
/// Ollama answers one request at a time by default, and those behind it wait against their deadlines.
const OLLAMA_JOBS: NonZeroUsize = NonZeroUsize::new(2).unwrap();
const OLLAMA_TIMEOUT: NonZeroUsize = NonZeroUsize::new(600).unwrap();

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Api {
    Openai,
    Anthropic,
}

/// A setting that is one of a few names.
pub fn named<T: ValueEnum>(settings: &Settings, name: &str, flag: Option<T>) -> Result<T> {
    let configured = || {
        let value: String = settings.value(name, None)?;
        T::from_str(&value, true).or_else(|_| {
            wrong_usage(format!(
                "the setting label-commits.{name} cannot be '{value}'; -h lists its values"
            ))
        })
    };
    flag.map_or_else(configured, Ok)
}

#[derive(Args)]
#[command(next_help_heading = "LLM")]
pub struct LlmFlags {
    /// openai/NAME, anthropic/NAME, gemini/NAME, openrouter/NAME, ollama/NAME or llm/NAME
    #[arg(long, value_name = "MODEL")]
    pub model: Option<String>,
    /// Ask another server, or a gateway, for --model
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// The API that --base-url speaks [default: openai]
    #[arg(long, hide_short_help = true)]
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
    /// The most commits in a request [default: 40]
    #[arg(long, value_name = "N", hide_short_help = true)]
    batch_size: Option<NonZeroUsize>,
    /// The most requests at once [default: 8]
    #[arg(long, short, value_name = "N", hide_short_help = true)]
    jobs: Option<NonZeroUsize>,
    /// How long a request may take [default: 120]
    #[arg(long, value_name = "SECONDS", hide_short_help = true)]
    timeout: Option<NonZeroUsize>,
    /// Ask about at most N messages
    #[arg(long, value_name = "N")]
    pub max_asks: Option<usize>,
}

impl LlmFlags {
    pub fn pace(&self, settings: &Settings, route: &Route) -> Result<Pace> {
        let is_ollama = matches!(route, Route::Http(endpoint) if endpoint.is_ollama());
        let limited = |name, flag, for_ollama: Option<NonZeroUsize>, most| {
            let chosen = settings
                .chosen(name, flag)?
                .or(for_ollama.filter(|_| is_ollama));
            let value = settings.value::<NonZeroUsize>(name, chosen)?.get();
            if value <= most {
                Ok(value)
            } else {
                wrong_usage(format!("--{name} can be at most {most}"))
            }
        };
        Ok(Pace {
            batch_size: limited("batch-size", self.batch_size, None, LARGEST_BATCH)?,
            jobs: limited("jobs", self.jobs, Some(OLLAMA_JOBS), MOST_JOBS)?,
            timeout: Duration::from_secs(limited(
                "timeout",
                self.timeout,
                Some(OLLAMA_TIMEOUT),
                LONGEST_TIMEOUT,
            )? as u64),
        })
    }
}
