//! The TOML form of a task. It may come from a stranger, so it holds only words and patterns.

use anyhow::{Context, Result, bail, ensure};
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::{Rule, Task, canonical};

const LABEL_COUNTS: std::ops::RangeInclusive<usize> = 2..=32;
const LONGEST_LABEL: usize = 60;
const MOST_RULES: usize = 100;
const LONGEST_PATTERN: usize = 2000;
const COMPILED_PATTERN_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(alias = "Instructions", alias = "INSTRUCTIONS")]
    instructions: Option<String>,
    #[serde(alias = "Labels", alias = "LABELS")]
    labels: toml::Table,
    #[serde(default, alias = "rule", alias = "Rules", alias = "RULES")]
    rules: Vec<RuleEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    label: String,
    subject: Option<String>,
    author: Option<String>,
}

impl Task {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let file: File = toml::from_str(text)?;
        let count = file.labels.len();
        ensure!(
            LABEL_COUNTS.contains(&count),
            "a task needs 2 to 32 labels, and [labels] has {count}"
        );
        let (mut labels, mut definitions) = (Vec::<String>::new(), Vec::new());
        for (label, definition) in &file.labels {
            let label = on_one_line(label);
            check_label(&label, &labels)?;
            let definition = definition
                .as_str()
                .map(on_one_line)
                .filter(|text| !text.is_empty());
            definitions.push(
                definition.with_context(|| {
                    format!("the label '{label}' needs a definition, in quotes")
                })?,
            );
            labels.push(label);
        }
        // Line ends and trailing spaces differ between editors, and must not make a new task.
        let instructions = file.instructions.map(|text| {
            text.trim()
                .lines()
                .map(str::trim_end)
                .collect::<Vec<_>>()
                .join("\n")
        });
        let mut task = Self::new(
            name,
            labels,
            definitions,
            instructions.filter(|text| !text.is_empty()),
        );
        ensure!(
            file.rules.len() <= MOST_RULES,
            "a task may have at most {MOST_RULES} rules"
        );
        for (number, entry) in (1..).zip(file.rules) {
            let rule = entry
                .compile(&task)
                .with_context(|| format!("rule {number}"))?;
            task.rules.push(rule);
        }
        Ok(task)
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn check_label(label: &str, earlier: &[String]) -> Result<()> {
    ensure!(
        label.starts_with(char::is_alphanumeric)
            && !label.contains(char::is_control)
            && label.chars().count() <= LONGEST_LABEL,
        "the label {label:?} must start with a letter or digit, and have at most {LONGEST_LABEL} printable characters"
    );
    if let Some(twin) = earlier
        .iter()
        .find(|other| canonical(other) == canonical(label))
    {
        bail!("the labels '{twin}' and '{label}' are too alike to tell apart");
    }
    // In TOML, a key typed below [labels] belongs to that table.
    ensure!(
        label != "instructions",
        "`instructions` must come before [labels]"
    );
    Ok(())
}

impl RuleEntry {
    fn compile(self, task: &Task) -> Result<Rule> {
        ensure!(
            self.subject.is_some() || self.author.is_some(),
            "it needs a `subject` or an `author` pattern"
        );
        Ok(Rule {
            label: task
                .label_named(&self.label)
                .with_context(|| format!("'{}' is not in [labels]", self.label))?,
            subject: self.subject.as_deref().map(pattern).transpose()?,
            author: self.author.as_deref().map(pattern).transpose()?,
        })
    }
}

fn pattern(text: &str) -> Result<Regex> {
    ensure!(
        text.len() <= LONGEST_PATTERN,
        "its pattern is over the limit of {LONGEST_PATTERN} bytes"
    );
    Ok(RegexBuilder::new(text)
        .size_limit(COMPILED_PATTERN_BYTES)
        .build()?)
}
