//! Adds up comparisons into everything that `evaluate` reports. `docs/evaluating.md` has the JSON.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Agreement, ConfusionMatrix, LabelScores};
use crate::index::LabelIndex;
use crate::store::Source;
use crate::task::Task;

/// The commit or message that two labels are about.
#[derive(Clone, Default, Serialize)]
pub struct Item {
    /// Its line in the file of reference labels.
    pub line: Option<usize>,
    pub repo: Option<String>,
    pub commit: Option<String>,
    pub subject: String,
}

/// A label that is to be scored, and who gave it.
#[derive(Clone, Copy)]
pub struct Prediction {
    pub label: LabelIndex,
    pub source: Source,
}

#[derive(Serialize)]
pub struct Disagreement {
    #[serde(flatten)]
    pub item: Item,
    pub reference: String,
    pub predicted: String,
    pub source: Source,
}

/// How many rows of a file were not scored, for each reason.
#[derive(Default, Serialize)]
pub struct Skipped {
    /// The row has no label.
    pub blank: usize,
    /// An earlier row gave the same commit the same label.
    pub repeated: usize,
    /// The commit is not in the repository, and the row has no message to guess from.
    pub foreign: usize,
    /// There is no label to compare the row's with.
    pub unlabelled: usize,
}

pub struct Scoreboard<'a> {
    labels: &'a [String],
    overall: ConfusionMatrix,
    by_source: BTreeMap<Source, ConfusionMatrix>,
    disagreements: Vec<Disagreement>,
    pub skipped: Skipped,
    /// How many rows were labelled from their own message, for want of a commit.
    pub from_messages: usize,
}

#[derive(Serialize)]
pub struct Evaluation {
    #[serde(flatten)]
    pub overall: Figures,
    pub labels: Vec<LabelFigures>,
    pub confusion: ConfusionMatrix,
    /// From the strongest source to the weakest.
    pub sources: Vec<SourceFigures>,
    pub from_messages: usize,
    pub skipped: Skipped,
    pub disagreements: Vec<Disagreement>,
}

#[derive(Serialize)]
pub struct Figures {
    pub compared: usize,
    pub agreed: usize,
    pub agreement: f64,
    pub low: f64,
    pub high: f64,
    pub kappa: Option<f64>,
}

#[derive(Serialize)]
pub struct LabelFigures {
    pub label: String,
    #[serde(flatten)]
    pub scores: LabelScores,
}

#[derive(Serialize)]
pub struct SourceFigures {
    pub source: Source,
    #[serde(flatten)]
    pub figures: Figures,
}

impl<'a> Scoreboard<'a> {
    pub fn new(task: &'a Task, skipped: Skipped) -> Self {
        Self {
            labels: &task.labels,
            overall: ConfusionMatrix::new(task.labels.len()),
            by_source: BTreeMap::new(),
            disagreements: Vec::new(),
            skipped,
            from_messages: 0,
        }
    }

    pub fn add(&mut self, item: Item, reference: LabelIndex, prediction: Prediction) {
        self.overall.add(reference, prediction.label);
        self.by_source
            .entry(prediction.source)
            .or_insert_with(|| ConfusionMatrix::new(self.labels.len()))
            .add(reference, prediction.label);
        if reference != prediction.label {
            self.disagreements.push(Disagreement {
                item,
                reference: self.labels[reference].clone(),
                predicted: self.labels[prediction.label].clone(),
                source: prediction.source,
            });
        }
    }

    pub fn finish(mut self) -> Evaluation {
        let label_figures = |(label, name): (LabelIndex, &String)| LabelFigures {
            label: name.clone(),
            scores: self.overall.scores(label),
        };
        let labels = LabelIndex::enumerate(self.labels).map(label_figures);
        let source_figures = |(&source, matrix)| SourceFigures {
            source,
            figures: Figures::of(matrix),
        };
        let sources = self.by_source.iter().rev().map(source_figures);
        self.disagreements.sort_by_key(|found| found.item.line);
        Evaluation {
            overall: Figures::of(&self.overall),
            labels: labels.collect(),
            sources: sources.collect(),
            confusion: self.overall,
            from_messages: self.from_messages,
            skipped: self.skipped,
            disagreements: self.disagreements,
        }
    }
}

impl Figures {
    pub fn agreement(&self) -> Agreement {
        Agreement {
            agreed: self.agreed,
            total: self.compared,
        }
    }

    fn of(matrix: &ConfusionMatrix) -> Self {
        let agreement = matrix.agreement();
        let (low, high) = agreement.interval();
        Self {
            compared: agreement.total,
            agreed: agreement.agreed,
            agreement: agreement.rate(),
            low,
            high,
            kappa: matrix.kappa(),
        }
    }
}
