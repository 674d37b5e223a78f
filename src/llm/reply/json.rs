//! Finds numbered answers in the JSON of a reply, whatever it is wrapped in.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Statement, regex};

/// In an object such as `{"id": 1, "label": "fix"}`, the keys that may hold each part, best first.
const NUMBER_KEYS: &[&str] = &[
    "id",
    "number",
    "commit",
    "commit_id",
    "commit_number",
    "index",
    "n",
    "no",
    "num",
    "key",
];
const LABEL_KEYS: &[&str] = &["label", "answer", "category", "classification", "class"];
/// A field holds reasoning if its key contains one of these.
const REASONING_WORDS: &[&str] = &["think", "thought", "reason", "analysis", "draft", "scratch"];

static KEY: LazyLock<Regex> = LazyLock::new(|| regex(r#""(?<key>[A-Za-z_]+)"\s*:"#));

/// A JSON value. Unlike serde_json's own, it keeps repeated keys, so that a contradiction shows.
#[derive(Deserialize)]
#[serde(untagged)]
enum Json {
    Text(String),
    Number(usize),
    List(Vec<Json>),
    Object(#[serde(deserialize_with = "read_fields")] Vec<Field>),
    Other(IgnoredAny),
}

struct Field {
    key: String,
    value: Json,
}

fn read_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Field>, D::Error> {
    struct FieldReader;

    impl<'de> Visitor<'de> for FieldReader {
        type Value = Vec<Field>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut fields = Vec::new();
            while let Some((key, value)) = map.next_entry()? {
                fields.push(Field { key, value });
            }
            Ok(fields)
        }
    }

    deserializer.deserialize_map(FieldReader)
}

pub fn is_whole_reply(reply: &str) -> bool {
    reply.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(reply).is_ok()
}

pub fn has_reasoning_field(text: &str) -> bool {
    KEY.captures_iter(text)
        .any(|field| is_about_reasoning(&field["key"]))
}

/// What every JSON object and array in `reply` says about numbered commits.
pub fn statements(reply: &str) -> Vec<Statement> {
    // A program may have wrapped a line in the middle of a string, which JSON does not allow.
    let one_line = reply.replace(['\n', '\r'], " ");
    let mut statements = Vec::new();
    let mut rest = one_line.as_str();
    while let Some(start) = rest.find(['{', '[']) {
        rest = &rest[start..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Json>();
        let length = match values.next() {
            Some(Ok(value)) => {
                value.collect_statements(&mut statements);
                values.byte_offset()
            }
            // The parts of a broken value are skipped too, since one of them could be a draft.
            Some(Err(error)) => error.column().saturating_sub(1),
            None => rest.len(),
        };
        rest = &rest[rest.ceil_char_boundary(length.max(1))..];
    }
    statements
}

fn is_about_reasoning(name: &str) -> bool {
    let name = name.to_lowercase();
    REASONING_WORDS.iter().any(|word| name.contains(word))
}

impl Json {
    fn collect_statements(&self, statements: &mut Vec<Statement>) {
        if let Some(statement) = self.as_statement() {
            statements.push(statement);
            return;
        }
        match self {
            Self::List(items) => {
                for item in items {
                    item.collect_statements(statements);
                }
            }
            Self::Object(fields) if !self.is_reasoning_block() => {
                for Field { key, value } in fields {
                    if let Ok(number) = key.trim().parse() {
                        let answer = value.label().unwrap_or_default().to_owned();
                        statements.push(Statement { number, answer });
                    } else if !is_about_reasoning(key) {
                        value.collect_statements(statements);
                    }
                }
            }
            _ => {}
        }
    }

    /// Reads `{"id": 1, "label": "fix"}` and `[1, "fix"]`.
    fn as_statement(&self) -> Option<Statement> {
        if let Self::List(items) = self
            && let [number, Self::Text(answer)] = &items[..]
        {
            return Some(Statement {
                number: number.number()?,
                answer: answer.clone(),
            });
        }
        let number = NUMBER_KEYS
            .iter()
            .find_map(|key| self.field(key)?.number())?;
        let answer = self.label()?.to_owned();
        Some(Statement { number, answer })
    }

    /// As in `{"type": "thinking", ...}`.
    fn is_reasoning_block(&self) -> bool {
        let mut kinds = ["type", "channel"]
            .iter()
            .filter_map(|key| self.field(key)?.text());
        kinds.any(is_about_reasoning)
    }

    /// A string itself, or an object's label.
    fn label(&self) -> Option<&str> {
        let in_field = || LABEL_KEYS.iter().find_map(|key| self.field(key)?.text());
        self.text().or_else(in_field)
    }

    fn field(&self, key: &str) -> Option<&Self> {
        let Self::Object(fields) = self else {
            return None;
        };
        let field = fields
            .iter()
            .find(|field| field.key.eq_ignore_ascii_case(key))?;
        Some(&field.value)
    }

    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    fn number(&self) -> Option<usize> {
        match self {
            Self::Number(number) => Some(*number),
            _ => self.text()?.trim().parse().ok(),
        }
    }
}
