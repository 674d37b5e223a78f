//! A task: the labels, what they mean, and rules that label commits without a question.

mod file;
mod kinds;
pub mod lookup;
mod rules;

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

pub use rules::RuleInput;

use crate::digest::digest;
use crate::index::LabelIndex;
use rules::Rule;

const BUILTIN_ORIGIN: &str = "builtin";
/// Each built-in task's name and file.
const BUILTIN_TASKS: [(&str, &str); 2] = [
    ("work", include_str!("work.toml")),
    ("kind", include_str!("kind.toml")),
];

#[derive(Clone)]
pub struct Task {
    pub name: String,
    /// Tells apart tasks whose files have one name, and is the same in every clone where it can
    /// be: `builtin`, a path from the top of the repository, `user:NAME`, or `file:DIGEST`.
    pub origin: String,
    /// Labels are passed around as positions in this list.
    pub labels: Vec<String>,
    pub definitions: Vec<String>,
    /// The user's wording, in place of ours.
    pub instructions: Option<String>,
    /// Of all that the LLM is told: the labels, definitions and instructions. Answers are stored
    /// under it.
    pub digest: String,
    /// The label that covers each of the built-in kinds, in their order, if the task says.
    label_of_kind: Option<Vec<LabelIndex>>,
    rules: Vec<Rule>,
}

impl Task {
    pub fn builtin(name: &str) -> Option<Self> {
        let (_, text) = BUILTIN_TASKS.iter().find(|(known, _)| *known == name)?;
        let mut task = Self::parse(name, text).expect("the built-in tasks are valid");
        task.origin = BUILTIN_ORIGIN.to_owned();
        Some(task)
    }

    fn new(
        name: &str,
        labels: Vec<String>,
        definitions: Vec<String>,
        instructions: Option<String>,
    ) -> Self {
        let digest = short_digest(labels.iter().chain(&definitions).chain(&instructions));
        Self {
            name: name.to_owned(),
            origin: String::new(),
            labels,
            definitions,
            instructions,
            digest,
            label_of_kind: None,
            rules: Vec::new(),
        }
    }

    /// The label with this name, whatever its letter case and separators.
    pub fn label_named(&self, name: &str) -> Option<LabelIndex> {
        // Nearly every name is spelled exactly, and that test needs no allocation.
        if let Some(position) = self.labels.iter().position(|label| label == name) {
            return Some(LabelIndex::new(position));
        }
        let name = canonical(name);
        let position = self
            .labels
            .iter()
            .position(|label| canonical(label) == name)?;
        Some(LabelIndex::new(position))
    }

    /// The label that a user means by its name or by an unambiguous prefix.
    pub fn label_typed(&self, typed: &str) -> Result<LabelIndex> {
        if let Some(label) = self.label_named(typed) {
            return Ok(label);
        }
        let prefix = canonical(typed);
        let mut candidates = Vec::new();
        for (label, name) in LabelIndex::enumerate(&self.labels) {
            if !prefix.is_empty() && canonical(name).starts_with(&prefix) {
                candidates.push(label);
            }
        }
        match candidates[..] {
            [label] => Ok(label),
            [] => bail!(
                "'{typed}' is not a label of the task '{}', which has: {}",
                self.name,
                self.labels.join(", ")
            ),
            [first, second, ..] => bail!(
                "'{typed}' could be '{}' or '{}'",
                self.labels[first],
                self.labels[second]
            ),
        }
    }
}

/// A name in lower case and in one Unicode form, with single spaces where it had spaces, hyphens
/// or underscores.
pub fn canonical(name: &str) -> String {
    let name: String = name.trim_end().trim_end_matches('.').nfkc().collect();
    let spaced = name.replace(['-', '_'], " ");
    on_one_line(&spaced).to_lowercase()
}

fn on_one_line(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ")
}

fn short_digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    digest(parts).to_hex()[..16].to_owned()
}
