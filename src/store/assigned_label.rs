//! A commit's label, with who decided it and on what grounds.

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Run;
use crate::classifier::likeliest;
use crate::index::LabelIndex;

/// From the weakest to the strongest. Stores and notes hold these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Guess = 0,
    Classifier = 1,
    Llm = 2,
    Rule = 3,
    Person = 4,
}

impl Source {
    pub const ALL: [Self; 5] = [
        Self::Guess,
        Self::Classifier,
        Self::Llm,
        Self::Rule,
        Self::Person,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Guess => "guess",
            Self::Classifier => "classifier",
            Self::Llm => "llm",
            Self::Rule => "rule",
            Self::Person => "person",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let mut sources = Self::ALL.into_iter();
        sources.find(|source| source.name().eq_ignore_ascii_case(name))
    }

    /// Whether the classifier gave the label, checked or not.
    pub fn is_classifier(self) -> bool {
        self <= Self::Classifier
    }
}

/// Each label's probability, in ten-thousandths so that an export holds them exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probabilities(SmallVec<[u16; 8]>);

impl Probabilities {
    const STEPS: f32 = 1e4;

    pub fn new(values: &[f32]) -> Self {
        let in_steps = |value: &f32| (value.clamp(0.0, 1.0) * Self::STEPS).round() as u16;
        Self(values.iter().map(in_steps).collect())
    }

    /// The inverse of [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let (pairs, _) = bytes.as_chunks();
        Self(pairs.iter().map(|pair| u16::from_le_bytes(*pair)).collect())
    }

    pub fn to_bytes(&self) -> SmallVec<[u8; 16]> {
        let steps = self.0.iter();
        steps.flat_map(|steps| steps.to_le_bytes()).collect()
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = f64> {
        let steps = self.0.iter();
        steps.map(|&steps| f64::from(steps) / f64::from(Self::STEPS))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Probabilities {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.values())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct AssignedLabel {
    pub label: LabelIndex,
    pub source: Source,
    /// Empty unless the classifier decided.
    pub probabilities: Probabilities,
    /// For a guess by the built-in model, the percentage of the words that it knew.
    pub familiarity: Option<u8>,
    pub run: Arc<Run>,
}

impl AssignedLabel {
    pub fn certain(label: LabelIndex, source: Source, run: &Arc<Run>) -> Self {
        Self {
            label,
            source,
            probabilities: Probabilities::default(),
            familiarity: None,
            run: run.clone(),
        }
    }

    pub fn predicted(probabilities: &[f32], source: Source, run: &Arc<Run>) -> Self {
        let (label, _) = likeliest(probabilities);
        Self {
            probabilities: Probabilities::new(probabilities),
            ..Self::certain(label, source, run)
        }
    }

    /// The classifier's probability for its label.
    pub fn confidence(&self) -> Option<f64> {
        self.probabilities.values().nth(self.label.get())
    }

    /// Puts the later run's label first, and any others in a fixed order.
    pub fn break_tie(&self, other: &Self) -> Ordering {
        let by_run = other.run.order(&self.run);
        let by_label = self.label.cmp(&other.label);
        by_run
            .then(by_label)
            .then_with(|| self.probabilities.cmp(&other.probabilities))
    }

    /// Whether its numbers suit a task with this many labels. One from a file may not.
    pub fn fits(&self, label_count: usize) -> bool {
        let expected = if self.source.is_classifier() {
            label_count
        } else {
            0
        };
        let adjustment = self.run.adjustment.as_ref();
        self.label.get() < label_count
            && self.probabilities.values().len() == expected
            && adjustment.is_none_or(|adjustment| adjustment.fits(label_count))
    }
}
