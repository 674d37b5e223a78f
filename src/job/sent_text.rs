//! The text that an LLM is sent about a commit. Its answer is stored under a digest of that text.

use anyhow::Result;
use rayon::prelude::*;

use crate::changes::{Reader, Target};
use crate::history::Commit;
use crate::history::message::LONGEST_TEXT;
use crate::llm::Disclosure;
use crate::redaction::{Redacted, Redactor};

/// A commit's message, cut short and without its secrets.
pub fn message(redactor: &Redactor, commit: &Commit) -> Redacted {
    from_text(redactor, &commit.uncut_text())
}

/// The same, for a message that has lost its trailers already.
pub fn from_text(redactor: &Redactor, text: &str) -> Redacted {
    redactor.redact(text, LONGEST_TEXT)
}

/// Each commit's message, followed by as much about its changes as the user has allowed.
pub fn disclosed(
    redactor: &Redactor,
    disclosure: Disclosure,
    reader: &Reader,
    commits: &[&Commit],
) -> Result<Vec<Redacted>> {
    let messages = commits.par_iter().map(|commit| message(redactor, commit));
    let mut texts: Vec<Redacted> = messages.collect();
    if disclosure == Disclosure::Message {
        return Ok(texts);
    }
    let targets: Vec<Target> = commits.iter().map(|commit| Target::of(commit)).collect();
    let descriptions = reader.describe(&targets, disclosure == Disclosure::Patch)?;
    for (sent, description) in texts.iter_mut().zip(descriptions) {
        let Some(description) = description.filter(|text| !text.is_empty()) else {
            continue;
        };
        let description = redactor.redact(&description, usize::MAX);
        sent.text.push_str("\n\n");
        sent.text.push_str(&description.text);
        sent.replaced += description.replaced;
    }
    Ok(texts)
}
