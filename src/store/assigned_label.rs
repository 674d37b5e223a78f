//! A commit's label, with who decided it and on what grounds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::cascade::{Adjustment, Promise};
use crate::classifier::likeliest;
use crate::index::LabelIndex;

/// From the weakest to the strongest. Stores hold these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
        ["guess", "classifier", "llm", "rule", "person"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|source| source.name().eq_ignore_ascii_case(name))
    }

    pub fn is_classifier(self) -> bool {
        self <= Self::Classifier
    }
}

/// What stands behind a label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub promise: Option<Promise>,
    #[serde(
        rename = "correction",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    pub adjustment: Option<Adjustment>,
    /// The fingerprint of the classifier that guessed; a guess is redone once that changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classifier: Option<String>,
}

/// Each label's probability, in ten-thousandths so that an export holds them exactly.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probabilities(pub(super) SmallVec<[u16; 8]>);

impl Probabilities {
    pub fn new(values: &[f32]) -> Self {
        Self(
            values
                .iter()
                .map(|p| (p.clamp(0.0, 1.0) * 1e4).round() as u16)
                .collect(),
        )
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = f64> {
        self.0.iter().map(|&p| f64::from(p) / 1e4)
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
        Self {
            probabilities: Probabilities::new(probabilities),
            ..Self::certain(likeliest(probabilities).0, source, run)
        }
    }

    /// The classifier's probability for its label.
    pub fn confidence(&self) -> Option<f64> {
        self.probabilities.values().nth(self.label.get())
    }
}
