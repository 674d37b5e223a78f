//! The flags that choose an LLM and a policy.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::settings::Settings;
use super::wrong_usage;
use crate::cascade::{Policy, Promise, Threshold};
use crate::fraction::Fraction;
use crate::llm::{Pace, Route, endpoint::EndpointSettings};

const MOST_JOBS: usize = 256;
const LARGEST_BATCH: usize = 500;
const LONGEST_TIMEOUT: usize = 24 * 3600;
/// Ollama answers one request at a time by default, and those behind it wait against their deadlines.
const OLLAMA_JOBS: NonZeroUsize = NonZeroUsize::new(2).unwrap();
const OLLAMA_TIMEOUT: NonZeroUsize = NonZeroUsize::new(600).unwrap();

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Api {
    Openai,
    Anthropic,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PolicyName {
    Audit,
    Threshold,
}

/// A setting that is one of a few names.
fn named<T: ValueEnum>(settings: &Settings, name: &str, flag: Option<T>) -> Result<T> {
    let configured = || {
        let value: String = settings.value(name, None)?;
        T::from_str(&value, true).or_else(|_| {
            wrong_usage(format!("the setting label-commits.{name} cannot be '{value}'; -h lists its values"))
        })
    };
    flag.map_or_else(configured, Ok)
}

#[derive(Args)]
#[command(next_help_heading = "LLM")]
pub struct LlmFlags {
    /// openai/NAME, anthropic/NAME, gemini/NAME, openrouter/NAME, ollama/NAME or llm/NAME
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// Ask another server, or a gateway, for --model
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The API that --base-url speaks [default: openai]
    #[arg(long, hide_short_help = true)]
    api: Option<Api>,
    /// The environment variable that holds the key
    #[arg(long, value_name = "VAR", hide_short_help = true)]
    api_key_env: Option<String>,
    /// Send this header, with the value of an environment variable
    #[arg(long, value_name = "NAME=VAR", hide_short_help = true)]
    header: Vec<String>,
    /// Let a key go over plain HTTP beyond this machine
    #[arg(long, hide_short_help = true)]
    allow_http: bool,
    /// Ask a shell command, which gets the prompt on standard input
    #[arg(long, value_name = "CMD", conflicts_with = "base_url")]
    command: Option<String>,
    /// Use no LLM, whatever is configured
    #[arg(long)]
    offline: bool,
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
    /// `None` unless the user has named a model or a command.
    pub fn route(&self, settings: &Settings) -> Result<Option<Route>> {
        let has_flag = self.model.is_some() || self.command.is_some() || self.base_url.is_some();
        if self.offline || (!has_flag && settings.switch("offline", false)?) {
            return Ok(None);
        }
        let command = if has_flag { self.command.clone() } else { settings.chosen("command", None)? };
        if let Some(line) = command {
            // A configured model only names the answers of a configured command.
            return Ok(Some(Route::Command {
                line,
                name: if has_flag { self.model.clone() } else { settings.chosen("model", None)? },
            }));
        }
        let base_url = settings.chosen("base-url", self.base_url.clone())?.filter(|url| !url.is_empty());
        let Some(model) = settings.chosen::<String>("model", self.model.clone())? else {
            return if base_url.is_some() {
                wrong_usage("a base URL needs --model NAME too")
            } else {
                Ok(None)
            };
        };
        // A model on this machine must not be swapped for a configured gateway.
        let is_local = self.base_url.is_none() && self.model.is_some() && model.starts_with("ollama/");
        match model.strip_prefix("llm/").filter(|_| self.base_url.is_none()) {
            Some(name) => Ok(Some(Route::LlmProgram { model: name.to_owned() })),
            None => Ok(Some(Route::Http(self.endpoint(settings, model, base_url.filter(|_| !is_local))?))),
        }
    }

    fn endpoint(
        &self,
        settings: &Settings,
        model: String,
        base_url: Option<String>,
    ) -> Result<EndpointSettings> {
        // Configured keys belong to the configured address, and do not follow a flag to another.
        let provider = |model: &str| model.split('/').next().map(str::to_owned);
        let same_provider = || {
            anyhow::Ok(
                settings.chosen::<String>("model", None)?.and_then(|configured| provider(&configured))
                    == provider(&model),
            )
        };
        let inherits = settings.chosen::<String>("base-url", None)? == base_url
            && (base_url.is_some() || same_provider()?);
        let headers = if inherits && self.header.is_empty() {
            settings.list("header")?
        } else {
            self.header.iter().map(String::as_str).collect()
        };
        let header = |text: &str| match text.split_once('=') {
            Some((name, variable)) => Ok((name.trim().to_owned(), variable.trim().to_owned())),
            None => wrong_usage(
                "a header is given as NAME=VAR, where VAR is the environment variable that holds its value",
            ),
        };
        if self.api.is_some() && base_url.is_none() {
            return wrong_usage("--api goes with --base-url");
        }
        Ok(EndpointSettings {
            anthropic_api: (if inherits { Some(named(settings, "api", self.api)?) } else { self.api })
                == Some(Api::Anthropic),
            key_variable: if inherits {
                settings.chosen("api-key-env", self.api_key_env.clone())?
            } else {
                self.api_key_env.clone()
            },
            headers: headers.into_iter().map(header).collect::<Result<_>>()?,
            allow_http: self.allow_http || (inherits && settings.switch("allow-http", false)?),
            model,
            base_url,
        })
    }

    pub fn pace(&self, settings: &Settings, route: &Route) -> Result<Pace> {
        let is_ollama = matches!(route, Route::Http(endpoint) if endpoint.model.starts_with("ollama/"));
        let limited = |name, flag, for_ollama: Option<NonZeroUsize>, most| {
            let chosen = settings.chosen(name, flag)?.or(for_ollama.filter(|_| is_ollama));
            let value = settings.value::<NonZeroUsize>(name, chosen)?.get();
            if value <= most { Ok(value) } else { wrong_usage(format!("--{name} can be at most {most}")) }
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

#[derive(Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyFlags {
    /// Promise that this share of the labels are the LLM's [default: 0.97]
    #[arg(long, value_name = "SHARE")]
    agreement: Option<Fraction>,
    /// How sure the promise is [default: 0.95]
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    confidence: Option<Fraction>,
    /// audit earns a promise; threshold is cheaper for a few commits [default: audit]
    #[arg(long, hide_short_help = true)]
    policy: Option<PolicyName>,
    /// With --policy threshold, trust the classifier above this probability [default: 0.92]
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    threshold: Option<Fraction>,
    /// With --policy threshold, ask about this share anyway [default: 0.05]
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    explore: Option<Fraction>,
}

impl PolicyFlags {
    pub fn policy(&self, settings: &Settings) -> Result<Policy> {
        match named(settings, "policy", self.policy)? {
            PolicyName::Audit if self.threshold.is_some() || self.explore.is_some() => {
                wrong_usage("--threshold and --explore need --policy threshold")
            }
            PolicyName::Threshold if self.agreement.is_some() || self.confidence.is_some() => wrong_usage(
                "the threshold policy promises nothing; --agreement and --confidence need --policy audit",
            ),
            PolicyName::Audit => {
                let (agreement, confidence) = (
                    settings.value("agreement", self.agreement)?,
                    settings.value("confidence", self.confidence)?,
                );
                Ok(Policy::Audit(Promise { agreement, confidence }))
            }
            PolicyName::Threshold => {
                let (probability, explore) =
                    (settings.value("threshold", self.threshold)?, settings.value("explore", self.explore)?);
                Ok(Policy::Threshold(Threshold { probability, explore }))
            }
        }
    }
}
