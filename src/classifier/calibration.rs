//! How well the classifier's probabilities matched the answers that it had not yet seen.

use super::scaler::{Scaler, Trial};
use super::{Classifier, Scores, likeliest, softmax};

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

impl Calibration {
    pub fn of(classifier: &Classifier) -> Option<Self> {
        let trials = classifier.state.scaler.trials();
        let bets = |probabilities: fn(&Trial) -> Scores| -> Vec<(f32, bool)> {
            let bet = |trial| {
                let (label, confidence) = likeliest(&probabilities(trial));
                (confidence, label.get() == trial.label)
            };
            trials.iter().map(bet).collect()
        };
        let (before, after) = (
            bets(|trial| softmax(&trial.scores)),
            bets(|trial| trial.calibrated.clone()),
        );
        (!trials.is_empty()).then(|| Self {
            answers: trials.len(),
            bands: BAND_EDGES
                .windows(2)
                .filter_map(|edges| band(&after, edges[0]..edges[1]))
                .collect(),
            before_scaling: line(&before),
            after_scaling: line(&after),
        })
    }
}

fn band(bets: &[(f32, bool)], range: std::ops::Range<f32>) -> Option<Band> {
    let within: Vec<_> = bets
        .iter()
        .filter(|(confidence, _)| range.contains(confidence))
        .collect();
    (!within.is_empty()).then(|| Band {
        answers: within.len(),
        predicted: within.iter().map(|bet| f64::from(bet.0)).sum::<f64>() / within.len() as f64,
        observed: within.iter().filter(|bet| bet.1).count() as f64 / within.len() as f64,
    })
}

fn line(bets: &[(f32, bool)]) -> Line {
    let mut scaler = Scaler::new(2);
    for &(confidence, right) in bets {
        let p = confidence.clamp(1e-4, 1.0 - 1e-4);
        scaler.record(
            Scores::from_slice(&[0.0, (p / (1.0 - p)).ln()]),
            usize::from(right),
        );
    }
    // The slope and the bias are correlated here, so the steps converge slowly.
    (0..4).for_each(|_| scaler.fit());
    Line {
        bias: scaler.biases[1] - scaler.biases[0],
        slope: scaler.slope,
    }
}
