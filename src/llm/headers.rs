//! A request's headers. A secret one is known by its variable, and is read only when it is sent.

use anyhow::{Context, Result, ensure};
use ureq::http::{HeaderName, HeaderValue};

use super::secrets::MASK;

/// A longer name in capitals is more likely a key than a variable.
const LONGEST_USUAL_VARIABLE: usize = 48;

#[derive(Default)]
pub struct Headers {
    list: Vec<Header>,
}

struct Header {
    name: HeaderName,
    /// The value is this, followed by the variable's value if there is a variable.
    text: &'static str,
    variable: Option<String>,
}

impl Headers {
    pub fn set_text(&mut self, name: &'static str, text: &'static str) {
        self.set(Header {
            name: HeaderName::from_static(name),
            text,
            variable: None,
        });
    }

    /// Sets a header to `prefix` followed by the value of `variable`.
    pub fn set_from(&mut self, name: &str, prefix: &'static str, variable: &str) -> Result<()> {
        let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
        // The message does not repeat what was given, since that may well be the key itself.
        ensure!(
            !variable.is_empty() && variable.chars().all(is_in_name),
            "--api-key-env and --header take the name of an environment variable, not its value"
        );
        let name = HeaderName::try_from(name).ok();
        self.set(Header {
            name: name.context("--header needs a valid header name before the '='")?,
            text: prefix,
            variable: Some(variable.to_owned()),
        });
        Ok(())
    }

    fn set(&mut self, header: Header) {
        self.list.retain(|earlier| earlier.name != header.name);
        self.list.push(header);
    }

    /// The names of the variables that the headers are read from.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.list
            .iter()
            .filter_map(|header| header.variable.as_deref())
    }

    /// The headers as they are sent. Fails if a variable is not set.
    pub fn values(&self) -> Result<Vec<(HeaderName, HeaderValue)>> {
        let mut values = Vec::new();
        for header in &self.list {
            values.push((header.name.clone(), header.value()?));
        }
        Ok(values)
    }

    /// A line for each header, with `$VARIABLE` in place of a secret.
    pub fn shown(&self) -> String {
        let mut lines = String::new();
        for header in &self.list {
            lines += &format!("{}: {}", header.name, header.text);
            if let Some(name) = &header.variable {
                lines += &format!("${}", shown_variable(name));
            }
            lines.push('\n');
        }
        lines
    }
}

impl Header {
    fn value(&self) -> Result<HeaderValue> {
        let Some(name) = &self.variable else {
            return Ok(HeaderValue::from_static(self.text));
        };
        let shown = shown_variable(name);
        let secret = variable(name).with_context(|| {
            format!(
                "the environment variable {shown} is not set. Put the key in it, or pass --offline"
            )
        })?;
        let value = HeaderValue::try_from(format!("{}{secret}", self.text)).ok();
        value.with_context(|| format!("{shown} holds a character that a header cannot carry"))
    }
}

/// An environment variable's value, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    let value = value.trim();
    (!value.is_empty()).then(|| value.to_owned())
}

/// A variable's name, unless it looks like a key that was typed in its place.
pub fn shown_variable(name: &str) -> &str {
    let is_usual = |character: char| matches!(character, 'A'..='Z' | '0'..='9' | '_');
    let looks_like_a_name = name.len() <= LONGEST_USUAL_VARIABLE && name.chars().all(is_usual);
    if looks_like_a_name || variable(name).is_some() {
        name
    } else {
        MASK
    }
}
