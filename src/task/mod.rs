//! A task: the labels, what they mean, and rules that settle commits without a question.

mod file;
pub mod lookup;

use anyhow::{Result, bail};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::draw::digest;
use crate::index::LabelIndex;

const FEATURE: &str = "feature";
const NEW_DEVELOPMENT: &str = "new development";
const MAINTENANCE: &str = "maintenance";

#[derive(Clone)]
pub struct Task {
    pub name: String,
    /// Labels are passed around as positions in this list.
    pub labels: Vec<String>,
    pub definitions: Vec<String>,
    /// The user's wording, in place of ours.
    pub instructions: Option<String>,
    /// Of the labels, definitions and instructions. Answers are stored under it.
    pub digest: String,
    pub is_builtin: bool,
    rules: Vec<Rule>,
}

#[derive(Clone)]
struct Rule {
    label: LabelIndex,
    subject: Option<Regex>,
    author: Option<Regex>,
}

/// A message and its right label, to learn from.
pub struct LabelledText {
    pub text: String,
    pub changes: Option<crate::changes::Changes>,
    pub label: LabelIndex,
}

impl Task {
    pub fn builtin(name: &str) -> Option<Self> {
        let text = match name {
            "work" => include_str!("work.toml"),
            "kind" => include_str!("kind.toml"),
            _ => return None,
        };
        let task = Self::parse(name, text).expect("the built-in tasks are valid");
        Some(Self {
            is_builtin: true,
            ..task
        })
    }

    fn new(
        name: &str,
        labels: Vec<String>,
        definitions: Vec<String>,
        instructions: Option<String>,
    ) -> Self {
        let digest = digest(labels.iter().chain(&definitions).chain(&instructions)).to_hex()[..16]
            .to_owned();
        Self {
            name: name.to_owned(),
            labels,
            definitions,
            instructions,
            digest,
            is_builtin: false,
            rules: Vec::new(),
        }
    }

    /// The label with this name, whatever its letter case and separators.
    pub fn label_named(&self, name: &str) -> Option<LabelIndex> {
        self.labels
            .iter()
            .position(|label| label == name)
            .or_else(|| {
                let name = canonical(name);
                self.labels
                    .iter()
                    .position(|label| canonical(label) == name)
            })
            .map(LabelIndex::new)
    }

    /// The label that a user means by its name or by an unambiguous prefix.
    pub fn label_typed(&self, typed: &str) -> Result<LabelIndex> {
        if let Some(label) = self.label_named(typed) {
            return Ok(label);
        }
        let prefix = canonical(typed);
        let fits = |&label: &LabelIndex| {
            !prefix.is_empty() && canonical(&self.labels[label]).starts_with(&prefix)
        };
        match LabelIndex::all(self.labels.len())
            .filter(fits)
            .collect::<Vec<_>>()[..]
        {
            [label] => Ok(label),
            [] => bail!(
                "'{typed}' is not a label of the task '{}', which has: {}",
                self.name,
                self.labels.join(", ")
            ),
            [first, second, ..] => {
                bail!(
                    "'{typed}' could be '{}' or '{}'",
                    self.labels[first],
                    self.labels[second]
                )
            }
        }
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// The label of the first rule whose patterns all match. `author` is `Name <email>`.
    pub fn rule_for(&self, subject: &str, author: &str) -> Option<LabelIndex> {
        let fits = |pattern: &Option<Regex>, text| {
            pattern
                .as_ref()
                .is_none_or(|pattern| pattern.is_match(text))
        };
        self.rules
            .iter()
            .find(|rule| fits(&rule.subject, subject) && fits(&rule.author, author))
            .map(|rule| rule.label)
    }

    /// This task's label for each of a model's, if the model can tell all of ours apart.
    /// A model of the kinds serves `work` too: a feature is new development.
    pub fn meanings_of(&self, model_labels: &[String]) -> Option<Vec<LabelIndex>> {
        let of_kinds = Self::builtin("kind").is_some_and(|kind| kind.labels == model_labels);
        let meaning = |name: &String| {
            let work = if name == FEATURE {
                NEW_DEVELOPMENT
            } else {
                MAINTENANCE
            };
            self.label_named(name)
                .or_else(|| self.label_named(work).filter(|_| of_kinds))
        };
        let meanings: Vec<LabelIndex> = model_labels.iter().map(meaning).collect::<Option<_>>()?;
        LabelIndex::all(self.labels.len())
            .all(|label| meanings.contains(&label))
            .then_some(meanings)
    }
}

/// A name in lower case and in one Unicode form, with single spaces where it had spaces, hyphens or underscores.
pub fn canonical(name: &str) -> String {
    let name: String = name.trim_end().trim_end_matches('.').nfkc().collect();
    let words = name.split(|c: char| c.is_whitespace() || c == '-' || c == '_');
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}
