//! Keeps the run's keys out of everything that is shown or stored, even when a server echoes them.

use url::Url;

use crate::redaction::names_a_secret;

pub const MASK: &str = "[hidden]";
/// A run of this many bytes of a secret is hidden, since servers also echo parts of keys.
const TELLING_LENGTH: usize = 8;
/// A word of a command line that is this long and has a digit is taken for a key.
const KEY_LIKE_LENGTH: usize = 16;
const LONGEST_QUOTE: usize = 600;
/// Enough of a text to fill a quote, even if most of it is white space.
const LONGEST_QUOTED_SOURCE: usize = 8 * LONGEST_QUOTE;

#[derive(Default)]
pub struct Secrets {
    values: Vec<String>,
}

impl Secrets {
    /// The value of every variable that is named like a secret, for a program that may use any.
    pub fn in_environment() -> Self {
        let mut secrets = Self::default();
        for (name, value) in std::env::vars_os() {
            // The shell's `PWD` and `OLDPWD` are folders.
            let is_folder = name == "PWD" || name == "OLDPWD";
            let is_secret = !is_folder && names_a_secret(&name.to_string_lossy());
            if is_secret && value.len() >= TELLING_LENGTH {
                secrets.add(&value.to_string_lossy());
            }
        }
        secrets
    }

    /// Adds the words that could be keys: long ones, and those that follow a flag for a key.
    pub fn add_those_in_command_line(&mut self, line: &str) {
        let separates = |character: char| character.is_whitespace() || "'\"=:;".contains(character);
        let words: Vec<&str> = line
            .split(separates)
            .filter(|word| !word.is_empty())
            .collect();
        for [previous, word] in words.array_windows() {
            if word.len() < TELLING_LENGTH || word.starts_with(['$', '-']) {
                continue;
            }
            let is_key_like = word.len() >= KEY_LIKE_LENGTH
                && word.contains(char::is_numeric)
                && !word.contains('/');
            if is_key_like || names_a_secret(previous) {
                self.add(word);
            }
        }
    }

    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim();
        if !secret.is_empty() {
            self.values.push(secret.to_owned());
        }
    }

    pub fn values(&self) -> &[String] {
        &self.values
    }

    /// Another program's words, made fit for one line of an error message.
    pub fn quote(&self, text: &str) -> String {
        let start = &text[..text.floor_char_boundary(LONGEST_QUOTED_SOURCE)];
        let shown = self.hide(&console::strip_ansi_codes(start));
        let words: Vec<&str> = shown.split_whitespace().collect();
        words.join(" ").chars().take(LONGEST_QUOTE).collect()
    }

    fn hide(&self, text: &str) -> String {
        let mut is_hidden = vec![false; text.len()];
        for secret in &self.values {
            let length = secret.len().min(TELLING_LENGTH);
            for (start, run) in text.as_bytes().windows(length).enumerate() {
                if secret.as_bytes().windows(length).any(|part| part == run) {
                    is_hidden[start..start + length].fill(true);
                }
            }
        }
        let mut shown = String::new();
        for (offset, character) in text.char_indices() {
            if !is_hidden[offset] {
                shown.push(character);
            } else if !shown.ends_with(MASK) {
                shown.push_str(MASK);
            }
        }
        shown
    }
}

/// A URL without the user, password and query, any of which may be a key.
pub fn without_credentials(url: &str) -> String {
    let Some(mut url) = Url::parse(url).ok().filter(Url::has_host) else {
        return MASK.to_owned();
    };
    // These fail only for a URL that cannot have a user in the first place.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    if url.query().is_none() {
        return url.into();
    }
    url.set_query(None);
    format!("{url}?{MASK}")
}
