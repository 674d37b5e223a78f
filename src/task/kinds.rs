//! Relates a task's labels to the kinds of commit that the built-in model tells apart.

use anyhow::{Context, Result, bail, ensure};

use super::{BUILTIN_TASKS, Task, canonical};
use crate::index::LabelIndex;

/// The labels of the built-in model, and of the task `kind`.
const KINDS: [&str; 8] = [
    "feature",
    "fix",
    "performance",
    "refactor",
    "docs",
    "test",
    "build",
    "other",
];

/// One line of a task file's `[kinds]`.
pub struct KindsOfLabel {
    pub label: String,
    pub kinds: Vec<String>,
}

impl Task {
    /// Whether the built-in model can guess this task's labels before it has learnt any answer.
    pub fn covers_kinds(&self) -> bool {
        self.label_of_kind.is_some()
    }

    /// This task's label for each of a model's labels, if the model is of use for this task.
    ///
    /// A label that covers no kind is missing from the result, and has to be learnt from answers.
    pub fn meanings_of(&self, model_labels: &[String]) -> Option<Vec<LabelIndex>> {
        if model_labels != KINDS {
            return self.same_labels(model_labels);
        }
        if self.covers_kinds() {
            return self.label_of_kind.clone();
        }
        // A task with a built-in one's labels and its own definitions can still start from there.
        builtin_tasks().find_map(|builtin| self.kinds_as_in(&builtin))
    }

    /// Takes the kinds from `[kinds]`. Those that it does not name go to the label that it does
    /// not name, if there is just one.
    pub(super) fn set_kinds(&mut self, kinds_of_labels: &[KindsOfLabel]) -> Result<()> {
        let mut label_of_kind = [None; KINDS.len()];
        let mut unnamed_labels: Vec<LabelIndex> = LabelIndex::all(self.labels.len()).collect();
        for kinds_of_label in kinds_of_labels {
            let label = self.label_in_file(&kinds_of_label.label)?;
            unnamed_labels.retain(|&other| other != label);
            for kind in &kinds_of_label.kinds {
                if let Some(earlier) = label_of_kind[position_of_kind(kind)?].replace(label)
                    && earlier != label
                {
                    let earlier = &self.labels[earlier];
                    bail!(
                        "both '{earlier}' and '{}' cover '{kind}'",
                        kinds_of_label.label
                    );
                }
            }
        }
        let label_for_the_rest = match unnamed_labels[..] {
            [label] => Some(label),
            _ => None,
        };
        let mut labels = Vec::new();
        for (kind, label) in KINDS.iter().zip(label_of_kind) {
            let Some(label) = label.or(label_for_the_rest) else {
                bail!(
                    "no label covers '{kind}'. Add it to one, or leave out exactly one label, \
                     which then covers the rest"
                );
            };
            labels.push(label);
        }
        ensure!(
            labels.iter().any(|&label| label != labels[0]),
            "'{}' covers every kind, so nothing else would ever be guessed",
            self.labels[labels[0]]
        );
        self.label_of_kind = Some(labels);
        Ok(())
    }

    /// Takes the kinds from the built-in task whose labels and definitions this one has copied.
    pub(super) fn inherit_kinds(&mut self) {
        for builtin in builtin_tasks() {
            let mut definitions = builtin.labels.iter().zip(&builtin.definitions);
            if definitions.all(|(label, definition)| self.defines(label, definition)) {
                self.label_of_kind = self.kinds_as_in(&builtin);
            }
        }
    }

    fn defines(&self, name: &str, definition: &str) -> bool {
        let label = self.label_named(name);
        label.is_some_and(|label| self.definitions[label] == definition)
    }

    /// Our label for each kind, if `other` has the same labels.
    fn kinds_as_in(&self, other: &Task) -> Option<Vec<LabelIndex>> {
        let ours = self.same_labels(&other.labels)?;
        let theirs = other.label_of_kind.as_ref()?;
        Some(theirs.iter().map(|&label| ours[label]).collect())
    }

    /// Our label for each of `names`, if those are all of our labels and no others.
    fn same_labels(&self, names: &[String]) -> Option<Vec<LabelIndex>> {
        if names.len() != self.labels.len() {
            return None;
        }
        names.iter().map(|name| self.label_named(name)).collect()
    }
}

fn builtin_tasks() -> impl Iterator<Item = Task> {
    BUILTIN_TASKS
        .iter()
        .filter_map(|(name, _)| Task::builtin(name))
}

fn position_of_kind(name: &str) -> Result<usize> {
    let position = KINDS.iter().position(|&kind| kind == canonical(name));
    position.with_context(|| format!("'{name}' is not a kind. They are: {}", KINDS.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kinds_are_the_labels_of_the_task_kind() {
        assert_eq!(Task::builtin("kind").unwrap().labels, KINDS);
    }

    /// Users' answers are stored under these digests.
    #[test]
    fn the_built_in_tasks_keep_their_digests() {
        assert_eq!(Task::builtin("work").unwrap().digest, "6855caad12a14160");
        assert_eq!(Task::builtin("kind").unwrap().digest, "fb0377a575dd508c");
    }
}
