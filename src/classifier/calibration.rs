//! How well the classifier's probabilities matched the answers that it had not yet seen.

use std::ops::Range;

use super::scaler::Scaler;
use super::{Classifier, Scores, likeliest, softmax};
use crate::index::LabelIndex;

const BAND_EDGES: [f32; 6] = [0.0, 0.6, 0.75, 0.9, 0.97, 1.01];

/// The line from predicted to observed log-odds of being right. Perfect is bias 0, slope 1.
pub struct Line {
    pub bias: f32,
    pub slope: f32,
}

/// Predictions of about the same confidence.
pub struct Band {
    pub answers: usize,
    pub predicted: f64,
    pub observed: f64,
}

pub struct Calibration {
    pub answers: usize,
    pub bands: Vec<Band>,
    pub before_scaling: Line,
    pub after_scaling: Line,
}

/// How sure the classifier was of its likeliest label, and whether that was the answer.
struct Prediction {
    confidence: f32,
    is_right: bool,
}

impl Prediction {
    fn new(probabilities: &[f32], answer: LabelIndex) -> Self {
        let (label, confidence) = likeliest(probabilities);
        Self {
            confidence,
            is_right: label == answer,
        }
    }
}

impl Calibration {
    pub fn of(classifier: &Classifier) -> Option<Self> {
        let trials = classifier.state.scaler.trials();
        if trials.is_empty() {
            return None;
        }
        let mut before = Vec::new();
        let mut after = Vec::new();
        for trial in trials {
            before.push(Prediction::new(&softmax(&trial.scores), trial.label));
            after.push(Prediction::new(&trial.calibrated, trial.label));
        }
        let band_between = |edges: &[f32]| band(&after, edges[0]..edges[1]);
        Some(Self {
            answers: trials.len(),
            bands: BAND_EDGES.windows(2).filter_map(band_between).collect(),
            before_scaling: line(&before),
            after_scaling: line(&after),
        })
    }
}

fn band(predictions: &[Prediction], confidences: Range<f32>) -> Option<Band> {
    let mut answers = 0;
    let mut expected_right = 0.0;
    let mut right = 0.0;
    for prediction in predictions {
        if confidences.contains(&prediction.confidence) {
            answers += 1;
            expected_right += f64::from(prediction.confidence);
            right += f64::from(prediction.is_right);
        }
    }
    (answers > 0).then(|| Band {
        answers,
        predicted: expected_right / answers as f64,
        observed: right / answers as f64,
    })
}

/// Fits a scaler whose two labels are "wrong" and "right".
fn line(predictions: &[Prediction]) -> Line {
    let mut scaler = Scaler::new(2);
    for prediction in predictions {
        let confidence = prediction.confidence.clamp(1e-4, 1.0 - 1e-4);
        let log_odds = (confidence / (1.0 - confidence)).ln();
        let outcome = LabelIndex::new(usize::from(prediction.is_right));
        scaler.record(Scores::from_slice(&[0.0, log_odds]), outcome);
    }
    // The slope and the bias are correlated here, so the steps converge slowly.
    for _ in 0..4 {
        scaler.fit();
    }
    Line {
        bias: scaler.biases[1] - scaler.biases[0],
        slope: scaler.slope,
    }
}
