//! Platt scaling: a slope, and a bias for each label, that turn scores into probabilities.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Scores, softmax};
use crate::index::LabelIndex;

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
    pub label: LabelIndex,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scaler {
    pub slope: f32,
    pub biases: Scores,
    trials: VecDeque<Trial>,
}

impl Scaler {
    pub fn new(label_count: usize) -> Self {
        Self {
            slope: 1.0,
            biases: Scores::from_elem(0.0, label_count),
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

    pub fn record(&mut self, scores: Scores, label: LabelIndex) {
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
            self.take_step();
        }
    }

    fn take_step(&mut self) {
        let mut slope = Derivatives::of_prior(self.slope - 1.0, SLOPE_PRECISION);
        let of_bias = |&bias: &f32| Derivatives::of_prior(bias, BIAS_PRECISION);
        let mut biases: Vec<Derivatives> = self.biases.iter().map(of_bias).collect();
        for trial in &self.trials {
            let probabilities = self.probabilities(&trial.scores);
            let pairs = probabilities.iter().zip(&trial.scores);
            let mean_score: f32 = pairs.map(|(probability, score)| probability * score).sum();
            slope.gradient += mean_score - trial.scores[trial.label];
            for (label, bias) in LabelIndex::enumerate(&mut biases) {
                let probability = probabilities[label];
                slope.curvature += probability * (trial.scores[label] - mean_score).powi(2);
                bias.gradient += probability - f32::from(label == trial.label);
                bias.curvature += probability * (1.0 - probability);
            }
        }
        self.slope -= slope.step();
        for (bias, derivatives) in self.biases.iter_mut().zip(biases) {
            *bias -= derivatives.step();
        }
    }
}

/// Of the loss, with respect to one number.
struct Derivatives {
    gradient: f32,
    curvature: f32,
}

impl Derivatives {
    fn of_prior(distance: f32, precision: f32) -> Self {
        Self {
            gradient: precision * distance,
            curvature: precision,
        }
    }

    /// Half of Newton's step, and a short one, since all the numbers move at once.
    fn step(&self) -> f32 {
        (0.5 * self.gradient / self.curvature).clamp(-0.3, 0.3)
    }
}
