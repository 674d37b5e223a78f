//! Keeps keys out of everything that is shown or stored, even when a server echoes them.

use url::Url;

const MASK: &str = "[hidden]";
/// A run of this many characters of a secret is hidden, since servers also echo parts of keys.
const TELLING_LENGTH: usize = 8;
const LONGEST_QUOTE: usize = 600;

fn names_a_secret(name: &str) -> bool {
    ["KEY", "TOKEN", "SECRET", "PASSWORD", "BEARER"]
        .iter()
        .any(|word| name.to_uppercase().ends_with(word))
}

#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// The value of every variable that is named like a secret, for a program that may use any.
    pub fn in_environment() -> Self {
        let mut secrets = Self::default();
        for (name, value) in std::env::vars_os() {
            if names_a_secret(&name.to_string_lossy()) && value.len() >= TELLING_LENGTH {
                secrets.add(&value.to_string_lossy());
            }
        }
        secrets
    }

    /// Adds the words of a command line that could be keys: long ones, and those after a flag for one.
    pub fn and_those_in(mut self, line: &str) -> Self {
        let words: Vec<&str> = line
            .split(|c: char| c.is_whitespace() || "'\"=:;".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        for pair in words
            .windows(2)
            .filter(|pair| pair[1].len() >= TELLING_LENGTH && !pair[1].starts_with(['$', '-']))
        {
            let looks_random = pair[1].len() >= 2 * TELLING_LENGTH
                && pair[1].contains(char::is_numeric)
                && !pair[1].contains('/');
            if looks_random || names_a_secret(pair[0]) {
                self.add(pair[1]);
            }
        }
        self
    }

    pub fn add(&mut self, secret: &str) {
        if !secret.trim().is_empty() {
            self.0.push(secret.trim().to_owned());
        }
    }

    pub fn values(&self) -> &[String] {
        &self.0
    }

    pub fn hide(&self, text: &str) -> String {
        let mut hidden = vec![false; text.len()];
        for secret in &self.0 {
            let length = secret.len().min(TELLING_LENGTH);
            for (at, run) in text.as_bytes().windows(length).enumerate() {
                if secret.as_bytes().windows(length).any(|part| part == run) {
                    hidden[at..at + length].fill(true);
                }
            }
        }
        let mut shown = String::new();
        for (at, character) in text.char_indices() {
            if !hidden[at] {
                shown.push(character);
            } else if !shown.ends_with(MASK) {
                shown.push_str(MASK);
            }
        }
        shown
    }

    /// Another program's words, made fit for one line of an error message.
    pub fn quote(&self, text: &str) -> String {
        let start = self.hide(&text[..text.floor_char_boundary(8 * LONGEST_QUOTE)]);
        start
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(LONGEST_QUOTE)
            .collect()
    }
}

/// A URL without the user, password and query, any of which may be a key.
pub fn without_credentials(url: &str) -> String {
    let Some(mut url) = Url::parse(url).ok().filter(Url::has_host) else {
        return MASK.to_owned();
    };
    let _ = (url.set_username(""), url.set_password(None));
    let query = if url.query().is_some() {
        format!("?{MASK}")
    } else {
        String::new()
    };
    url.set_query(None);
    format!("{url}{query}")
}
