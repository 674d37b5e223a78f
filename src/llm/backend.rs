//! What every way of reaching an LLM has to offer.

use anyhow::Result;

use super::failure::Failure;
use super::prompt::Prompt;
use super::secrets::Secrets;
use crate::usage::Usage;

/// The most bytes that are read of any reply.
pub const LARGEST_REPLY: u64 = 1 << 20;

/// One request's result. Even a failed one may have been billed.
pub struct Exchange {
    pub reply: Result<String, Failure>,
    pub usage: Usage,
}

pub trait Backend: Sync {
    /// Sends one request. `blank_replies` counts the earlier replies to this batch that had no
    /// final answer, so that a backend can leave out whatever may have caused them.
    fn send(&self, prompt: &Prompt, blank_replies: usize) -> Exchange;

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
