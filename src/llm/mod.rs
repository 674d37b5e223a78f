//! Asking an LLM for labels: the prompt, the reply, the ways to reach one, and retries.

mod batches;
pub mod command;
mod dispatch;
mod effort;
pub mod endpoint;
mod failure;
mod gate;
mod http;
mod prompt;
pub mod reply;
mod secrets;
mod transport;
mod wire;

use anyhow::Result;

pub use dispatch::{Llm, Receipt};
pub use effort::Effort;
pub use prompt::Disclosure;

use crate::usage::Usage;
use command::Program;
use endpoint::{Endpoint, EndpointSettings};
use failure::Failure;
use prompt::Prompt;

/// The most that is read of any reply.
const LARGEST_REPLY: u64 = 1 << 20;

/// One request's result. Even a failed one may have been billed.
struct Exchange {
    reply: Result<String, Failure>,
    usage: Usage,
}

trait Backend: Sync {
    fn send(&self, prompt: &Prompt) -> Exchange;

    fn secrets(&self) -> &Secrets;

    /// The request as it would be sent, without its secrets.
    fn show(&self, prompt: &Prompt) -> String;

    /// Fails if a key is missing, or would be sent in the clear.
    fn check_ready(&self) -> Result<()> {
        Ok(())
    }

    /// The most that one prompt may hold.
    fn prompt_bytes(&self) -> usize {
        usize::MAX
    }
}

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

impl Route {
    /// What answers are stored under. A command line may hold a secret, so only its digest is used.
    fn model(&self) -> String {
        match self {
            Self::Http(settings) => settings.model.clone(),
            Self::Command { line, name } => name.clone().unwrap_or_else(|| {
                format!("command/{}", &blake3::hash(line.as_bytes()).to_hex()[..12])
            }),
            Self::LlmProgram { model } => format!("llm/{model}"),
        }
    }

    fn backend(self, timeout: std::time::Duration) -> Result<Box<dyn Backend>> {
        Ok(match self {
            Self::Http(settings) => Box::new(http::Client::new(Endpoint::new(settings)?, timeout)?),
            Self::Command { line, .. } => Box::new(Program::shell(line, timeout)),
            Self::LlmProgram { model } => Box::new(Program::llm(model, timeout)),
        })
    }
}

/// How many questions go in a request, how many requests at once, and how long each may take.
#[derive(Clone, Copy)]
pub struct Pace {
    pub batch_size: usize,
    pub jobs: usize,
    pub timeout: std::time::Duration,
}

pub use secrets::{Secrets, without_credentials};
