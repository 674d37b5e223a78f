//! Asking an LLM for labels: the prompt, the reply, the ways to reach one, and retries.

mod backend;
mod batches;
pub mod command;
mod dispatch;
pub mod endpoint;
mod failure;
mod headers;
mod http;
mod limiter;
mod process;
mod prompt;
mod providers;
mod proxy;
pub mod reply;
mod request;
mod response;
mod retries;
mod secrets;
mod service_error;

use std::time::Duration;

use anyhow::Result;

pub use dispatch::{Llm, Receipt};
pub use prompt::Disclosure;
pub use request::Effort;
pub use secrets::{Secrets, without_credentials};

use backend::Backend;
use command::Program;
use endpoint::{Endpoint, EndpointSettings};

/// Why locking one of this module's mutexes cannot fail.
const UNPOISONED: &str = "no thread panics while it holds the lock";

/// How the user chose to reach an LLM.
pub enum Route {
    Http(EndpointSettings),
    /// `name` is what its answers are stored under, if the user gave one.
    Command {
        line: String,
        name: Option<String>,
    },
    /// A model of Simon Willison's `llm` program.
    LlmProgram {
        model: String,
    },
}

/// How many questions go in a request, how many requests at once, and how long each may take.
#[derive(Clone, Copy)]
pub struct Pace {
    pub batch_size: usize,
    pub jobs: usize,
    pub timeout: Duration,
}

impl Route {
    /// The name that answers are stored under.
    fn model(&self) -> String {
        match self {
            Self::Http(settings) => settings.model.clone(),
            Self::Command {
                name: Some(name), ..
            } => name.clone(),
            Self::Command { line, name: None } => {
                // A command line may hold a secret, so only its digest is stored.
                let digest = blake3::hash(line.as_bytes()).to_hex();
                format!("command/{}", &digest[..12])
            }
            Self::LlmProgram { model } => format!("llm/{model}"),
        }
    }

    fn backend(self, timeout: Duration) -> Result<Box<dyn Backend>> {
        Ok(match self {
            Self::Http(settings) => {
                let endpoint = Endpoint::new(settings)?;
                Box::new(http::Client::new(endpoint, timeout)?)
            }
            Self::Command { line, .. } => Box::new(Program::shell(line, timeout)),
            Self::LlmProgram { model } => Box::new(Program::llm(model, timeout)),
        })
    }
}
