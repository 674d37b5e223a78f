//! Rules, which give a commit its label by patterns, with no question asked.

use anyhow::{Context, Result, ensure};
use regex::{RegexSet, RegexSetBuilder};

use super::file::{RuleEntry, Strings};
use super::{Task, short_digest};
use crate::index::LabelIndex;

const LONGEST_PATTERN: usize = 2000;
const COMPILED_PATTERN_BYTES: usize = 1 << 20;

/// What rules can see of a commit.
pub struct RuleInput<'a> {
    pub subject: &'a str,
    /// The whole message, with its subject and its trailers.
    pub message: &'a str,
    /// As in `Name <email>`.
    pub author: &'a str,
    /// Every changed path, from the top of the repository. `None` if they are not all known.
    pub paths: Option<&'a [String]>,
}

#[derive(Clone)]
pub struct Rule {
    label: LabelIndex,
    /// The rule applies if all of these hold.
    conditions: Vec<Condition>,
}

#[derive(Clone)]
struct Condition {
    field: Field,
    /// A text matches if any of these does.
    patterns: RegexSet,
}

#[derive(Clone, Copy)]
enum Field {
    Subject,
    Message,
    Author,
    AnyPath,
    EveryPath,
}

impl Field {
    /// Its key in a task file.
    fn key(self) -> &'static str {
        match self {
            Self::Subject => "subject",
            Self::Message => "message",
            Self::Author => "author",
            Self::AnyPath => "paths",
            Self::EveryPath => "only-paths",
        }
    }

    fn is_about_paths(self) -> bool {
        matches!(self, Self::AnyPath | Self::EveryPath)
    }
}

impl Task {
    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// Whether it is worth reading a commit's paths for [`Self::label_by_rule`].
    pub fn rules_need_paths(&self) -> bool {
        let mut conditions = self.rules.iter().flat_map(|rule| &rule.conditions);
        conditions.any(|condition| condition.field.is_about_paths())
    }

    /// The label of the first rule that applies.
    pub fn label_by_rule(&self, commit: &RuleInput) -> Option<LabelIndex> {
        let rule = self.rules.iter().find(|rule| rule.applies_to(commit))?;
        Some(rule.label)
    }

    /// Changes whenever the rules do.
    pub fn rules_digest(&self) -> String {
        let mut parts = Vec::new();
        for rule in &self.rules {
            parts.extend(["label", &self.labels[rule.label]]);
            for condition in &rule.conditions {
                for pattern in condition.patterns.patterns() {
                    parts.extend([condition.field.key(), pattern]);
                }
            }
        }
        short_digest(parts)
    }
}

impl Rule {
    pub fn compile(entry: RuleEntry, task: &Task) -> Result<Self> {
        let fields = [
            (Field::Subject, entry.subject),
            (Field::Message, entry.message),
            (Field::Author, entry.author),
            (Field::AnyPath, entry.paths),
            (Field::EveryPath, entry.only_paths),
        ];
        let mut conditions = Vec::new();
        for (field, patterns) in fields {
            if let Some(patterns) = patterns {
                let condition = Condition::compile(field, patterns);
                conditions.push(condition.with_context(|| format!("`{}`", field.key()))?);
            }
        }
        ensure!(
            !conditions.is_empty(),
            "it needs a `subject`, `message`, `author`, `paths` or `only-paths` pattern"
        );
        Ok(Self {
            label: task.label_in_file(&entry.label)?,
            conditions,
        })
    }

    fn applies_to(&self, commit: &RuleInput) -> bool {
        self.conditions
            .iter()
            .all(|condition| condition.holds(commit))
    }
}

impl Condition {
    fn compile(field: Field, patterns: Strings) -> Result<Self> {
        let patterns = patterns.into_vec();
        ensure!(!patterns.is_empty(), "the list of patterns is empty");
        for pattern in &patterns {
            ensure!(
                pattern.len() <= LONGEST_PATTERN,
                "its pattern is over the limit of {LONGEST_PATTERN} bytes"
            );
            // Most globs are valid regular expressions too, and would match the wrong paths.
            let is_glob = pattern.starts_with('*') || pattern.contains("/*");
            ensure!(
                !(field.is_about_paths() && is_glob),
                "'{pattern}' looks like a glob. Give a regular expression, such as '^docs/' or \
                 '\\.md$'"
            );
        }
        let patterns = RegexSetBuilder::new(patterns)
            .size_limit(COMPILED_PATTERN_BYTES)
            .build()?;
        Ok(Self { field, patterns })
    }

    fn holds(&self, commit: &RuleInput) -> bool {
        let paths = commit.paths.unwrap_or_default();
        let matches = |path: &String| self.patterns.is_match(path);
        match self.field {
            Field::Subject => self.patterns.is_match(commit.subject),
            Field::Message => self.patterns.is_match(commit.message),
            Field::Author => self.patterns.is_match(commit.author),
            Field::AnyPath => paths.iter().any(matches),
            Field::EveryPath => !paths.is_empty() && paths.iter().all(matches),
        }
    }
}
