//! Replaces secrets and e-mail addresses in a text before it is sent to an LLM or stored.
//!
//! Answers are stored under the text that was sent, so a change to these rules makes the texts
//! that it touches be asked about again.

mod addresses;
mod assignments;
mod names;
mod patterns;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

use std::ops::Range;

pub use names::names_a_secret;

const SECRET_MARK: &str = "[secret]";
const ADDRESS_MARK: &str = "[email]";
/// Local servers are often given a word such as `ollama` for a key, and messages may use that word.
const SHORTEST_OWN_SECRET: usize = 8;
const SHORTEST_OWN_SECRET_WITH_DIGIT: usize = 6;

pub struct Redactor {
    own_secrets: Vec<String>,
}

pub struct Redacted {
    pub text: String,
    /// How many secrets and addresses were replaced.
    pub replaced: usize,
}

/// Bytes of a text that are to be replaced.
struct Finding {
    range: Range<usize>,
    mark: &'static str,
}

impl Redactor {
    /// `own_secrets` are replaced wherever they stand, whatever they look like.
    pub fn new(own_secrets: &[String]) -> Self {
        let mut kept = Vec::new();
        for value in own_secrets {
            // A header's value may be `Bearer KEY`, and the key can appear without that word.
            let secret = value.trim().trim_start_matches("Bearer ");
            let shortest = if values::has_digit(secret) {
                SHORTEST_OWN_SECRET_WITH_DIGIT
            } else {
                SHORTEST_OWN_SECRET
            };
            if secret.len() >= shortest {
                kept.push(secret.to_owned());
            }
        }
        Self { own_secrets: kept }
    }

    /// The first `keep_chars` characters of `text`, with the secrets among them replaced.
    ///
    /// The whole text is searched, so a secret that the cut would halve is still recognised.
    pub fn redact(&self, text: &str, keep_chars: usize) -> Redacted {
        let cut = end_of_characters(text, keep_chars);
        let mut redacted = Redacted {
            text: String::with_capacity(cut),
            replaced: 0,
        };
        let mut done = 0;
        for Finding { range, mark } in self.find(text) {
            if range.start >= cut {
                break;
            }
            // Several rules may find one secret, and it counts once.
            if range.start >= done {
                redacted.text.push_str(&text[done..range.start]);
                redacted.text.push_str(mark);
                redacted.replaced += 1;
            }
            done = done.max(range.end);
        }
        if done < cut {
            redacted.text.push_str(&text[done..cut]);
        }
        redacted
    }

    /// Every finding, in the order of the text. They may overlap.
    fn find(&self, text: &str) -> Vec<Finding> {
        let mut secrets = Vec::new();
        for secret in &self.own_secrets {
            if text.contains(secret) {
                let places = text.match_indices(secret);
                secrets.extend(places.map(|(start, _)| start..start + secret.len()));
            }
        }
        tokens::find(text, &mut secrets);
        patterns::find(text, &mut secrets);
        assignments::find(text, &mut secrets);

        let mut findings = Vec::new();
        for range in addresses::find(text) {
            // In `user:password@example.com`, what looks like an address is the password's end.
            let at_sign_ends_secret = secrets
                .iter()
                .any(|secret| range.contains(&secret.end) && text[secret.end..].starts_with('@'));
            if !at_sign_ends_secret {
                let mark = ADDRESS_MARK;
                findings.push(Finding { range, mark });
            }
        }
        for range in secrets {
            let mark = SECRET_MARK;
            findings.push(Finding { range, mark });
        }
        findings.sort_by_key(|finding| finding.range.start);
        findings
    }
}

/// The byte at which the first `count` characters end.
fn end_of_characters(text: &str, count: usize) -> usize {
    if text.len() <= count {
        return text.len();
    }
    match text.char_indices().nth(count) {
        Some((end, _)) => end,
        None => text.len(),
    }
}

/// Compiles one of this module's own patterns.
fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
