//! The TOML form of a task. It may come from a stranger, so it holds only words and patterns.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::kinds::KindsOfLabel;
use super::{Rule, Task, canonical, on_one_line};
use crate::index::LabelIndex;

const FEWEST_LABELS: usize = 2;
const MOST_LABELS: usize = 32;
const LONGEST_LABEL: usize = 60;
const MOST_RULES: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(alias = "Instructions", alias = "INSTRUCTIONS")]
    instructions: Option<String>,
    #[serde(alias = "Labels", alias = "LABELS")]
    labels: toml::Table,
    #[serde(alias = "Kinds", alias = "KINDS")]
    kinds: Option<toml::Table>,
    #[serde(default, alias = "rule", alias = "Rules", alias = "RULES")]
    rules: Vec<RuleEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleEntry {
    pub label: String,
    pub subject: Option<Strings>,
    pub message: Option<Strings>,
    pub author: Option<Strings>,
    #[serde(alias = "path")]
    pub paths: Option<Strings>,
    #[serde(alias = "only_paths")]
    pub only_paths: Option<Strings>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string in quotes, or a list of them")]
pub enum Strings {
    One(String),
    Several(Vec<String>),
}

impl Strings {
    pub fn into_vec(self) -> Vec<String> {
        match self {
            Self::One(string) => vec![string],
            Self::Several(strings) => strings,
        }
    }
}

impl Task {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let file: File = toml::from_str(text)?;
        let count = file.labels.len();
        ensure!(
            (FEWEST_LABELS..=MOST_LABELS).contains(&count),
            "a task needs {FEWEST_LABELS} to {MOST_LABELS} labels, and [labels] has {count}"
        );
        let mut labels = Vec::new();
        let mut definitions = Vec::new();
        for (label, definition) in &file.labels {
            let label = on_one_line(label);
            check_label(&label, &labels)?;
            let definition = on_one_line(definition.as_str().unwrap_or_default());
            ensure!(
                !definition.is_empty(),
                "the label '{label}' needs a definition, in quotes"
            );
            labels.push(label);
            definitions.push(definition);
        }
        let instructions = file.instructions.as_deref().and_then(tidy_instructions);
        let mut task = Self::new(name, labels, definitions, instructions);

        match file.kinds {
            Some(table) => task
                .set_kinds(&kinds_of_labels(table)?)
                .context("[kinds]")?,
            None => task.inherit_kinds(),
        }
        ensure!(
            file.rules.len() <= MOST_RULES,
            "a task may have at most {MOST_RULES} rules"
        );
        for (number, entry) in (1..).zip(file.rules) {
            let rule = Rule::compile(entry, &task).with_context(|| format!("rule {number}"))?;
            task.rules.push(rule);
        }
        Ok(task)
    }

    /// The label that another part of the task's file refers to.
    pub(super) fn label_in_file(&self, name: &str) -> Result<LabelIndex> {
        self.label_named(name)
            .with_context(|| format!("'{name}' is not in [labels]"))
    }
}

/// Line ends and trailing spaces differ between editors, and must not make a new task.
fn tidy_instructions(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.trim().lines().map(str::trim_end).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn check_label(label: &str, earlier: &[String]) -> Result<()> {
    ensure!(
        label.starts_with(char::is_alphanumeric)
            && !label.contains(char::is_control)
            && label.chars().count() <= LONGEST_LABEL,
        "the label {label:?} must start with a letter or digit, and have at most {LONGEST_LABEL} \
         printable characters"
    );
    for other in earlier {
        if canonical(other) == canonical(label) {
            bail!("the labels '{other}' and '{label}' are too alike to tell apart");
        }
    }
    // In TOML, a key typed below [labels] belongs to that table.
    ensure!(
        label != "instructions",
        "`instructions` must come before [labels]"
    );
    Ok(())
}

fn kinds_of_labels(table: toml::Table) -> Result<Vec<KindsOfLabel>> {
    let mut kinds_of_labels = Vec::new();
    for (label, kinds) in table {
        let Ok(kinds) = kinds.try_into::<Strings>() else {
            bail!("[kinds]: '{label}' needs a list of kinds, as in [\"fix\", \"test\"]");
        };
        let kinds = kinds.into_vec();
        kinds_of_labels.push(KindsOfLabel { label, kinds });
    }
    Ok(kinds_of_labels)
}
