//! Platt scaling: a slope, and a bias for each label, that turn scores into probabilities.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Scores, softmax};

/// Older answers describe a classifier that has since changed.
const REMEMBERED: usize = 2000;
const FITTING_PASSES: usize = 12;
/// Of the priors. Most answers are about doubtful commits, which say little about the slope.
const SLOPE_PRECISION: f32 = 60.0;
const BIAS_PRECISION: f32 = 4.0;

/// An answer, with what the classifier said before it learnt from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    pub scores: Scores,
    pub calibrated: Scores,
    pub label: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scaler {
    pub slope: f32,
    pub biases: Scores,
    trials: VecDeque<Trial>,
}

impl Scaler {
    pub fn new(labels: usize) -> Self {
        Self {
            slope: 1.0,
            biases: Scores::from_elem(0.0, labels),
            trials: VecDeque::new(),
        }
    }

    pub fn probabilities(&self, scores: &[f32]) -> Scores {
        let scaled: Scores = scores
            .iter()
            .zip(&self.biases)
            .map(|(score, bias)| self.slope * score + bias)
            .collect();
        softmax(&scaled)
    }

    pub fn record(&mut self, scores: Scores, label: usize) {
        if self.trials.len() == REMEMBERED {
            self.trials.pop_front();
        }
        self.trials.push_back(Trial {
            calibrated: self.probabilities(&scores),
            scores,
            label,
        });
    }

    pub fn trials(&self) -> &VecDeque<Trial> {
        &self.trials
    }

    /// Fits the recorded trials by damped Newton steps. A normal prior around "no change"
    /// keeps a handful of answers from swinging the result.
    pub fn fit(&mut self) {
        for _ in 0..FITTING_PASSES {
            let mut slope = (SLOPE_PRECISION * (self.slope - 1.0), SLOPE_PRECISION);
            let mut biases: Vec<_> = self
                .biases
                .iter()
                .map(|bias| (BIAS_PRECISION * bias, BIAS_PRECISION))
                .collect();
            for trial in &self.trials {
                let probabilities = self.probabilities(&trial.scores);
                let mean: f32 = probabilities
                    .iter()
                    .zip(&trial.scores)
                    .map(|(p, score)| p * score)
                    .sum();
                slope.0 += mean - trial.scores[trial.label];
                for (label, (gradient, curvature)) in biases.iter_mut().enumerate() {
                    let p = probabilities[label];
                    slope.1 += p * (trial.scores[label] - mean).powi(2);
                    *gradient += p - f32::from(label == trial.label);
                    *curvature += p * (1.0 - p);
                }
            }
            let step =
                |(gradient, curvature): (f32, f32)| (0.5 * gradient / curvature).clamp(-0.3, 0.3);
            self.slope -= step(slope);
            self.biases
                .iter_mut()
                .zip(biases)
                .for_each(|(bias, sums)| *bias -= step(sums));
        }
    }
}
