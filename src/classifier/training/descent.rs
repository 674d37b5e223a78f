//! Gradient descent on the cross-entropy, with AdaGrad's step sizes and dropout.

use std::ops::Range;

use super::Sample;
use super::noise::Noise;
use super::weights::Weights;
use crate::classifier::features::Feature;
use crate::classifier::network::{Sums, add_scaled};
use crate::classifier::softmax;

const EPOCHS: usize = 4;
const ROW_RATE: f32 = 0.3;
const OUTPUT_RATE: f32 = 0.02;
const BIAS_RATE: f32 = 0.05;
/// Where AdaGrad's sums start. Starting high keeps rare features' weights small.
const DAMPING: f32 = 3.0;
const DROPOUT: f32 = 0.5;
/// How often a sample is shown as a clone without trees would see it, and as one without blobs
/// would. One model then serves them all.
const WITHOUT_PATHS: f32 = 0.25;
const WITHOUT_GROWTH: f32 = 0.07;
/// The features of changes overlap, and hiding some keeps the model from leaning on a few.
const CHANGE_DROPOUT: f32 = 0.25;

/// Fits `weights` to `samples`, whose features are keyed by row. Each `number` takes its own order.
pub fn fit(weights: Weights, samples: &[Sample], number: u8) -> Weights {
    let mut descent = Descent {
        row_squares: vec![DAMPING; weights.rows.len() / weights.width()],
        output_squares: vec![1.0; weights.hidden_count],
        bias_squares: 1.0,
        noise: Noise::new(number + 1),
        pace: 1.0,
        weights,
    };
    let mut order: Vec<&Sample> = samples.iter().collect();
    for epoch in 0..EPOCHS {
        descent.noise.shuffle(&mut order);
        for (step, sample) in order.iter().enumerate() {
            let progress = (epoch as f32 + step as f32 / order.len() as f32) / EPOCHS as f32;
            // The steps shrink to nothing over the second half.
            descent.pace = (2.0 - 2.0 * progress).min(1.0);
            descent.learn(sample);
        }
    }
    descent.weights
}

struct Descent {
    weights: Weights,
    /// AdaGrad's sums of squared gradients.
    row_squares: Vec<f32>,
    output_squares: Vec<f32>,
    bias_squares: f32,
    noise: Noise,
    /// A factor on every rate.
    pace: f32,
}

impl Descent {
    fn learn(&mut self, sample: &Sample) {
        let features = self.shown_features(sample);
        let mut sums = self.sums(&features);
        let (hidden, scores) = sums.split_at_mut(self.weights.hidden_count);
        self.drop_out(hidden);
        self.weights.head.finish(hidden, scores);

        let mut errors = softmax(scores);
        errors[sample.label] -= 1.0;
        for error in &mut errors {
            *error *= sample.weight;
        }
        let mut gradient = self.update_outputs(hidden, &errors);
        gradient.extend_from_slice(&errors);
        self.update_inputs(&features, &gradient);
    }

    fn shown_features(&mut self, sample: &Sample) -> Vec<Feature> {
        let draw = self.noise.fraction();
        let end = if draw < WITHOUT_PATHS {
            sample.message_end
        } else if draw < WITHOUT_PATHS + WITHOUT_GROWTH {
            sample.paths_end
        } else {
            sample.features.len()
        };
        let mut shown = Vec::with_capacity(end);
        shown.extend_from_slice(&sample.features[..sample.message_end]);
        for feature in &sample.features[sample.message_end..end] {
            if self.noise.fraction() >= CHANGE_DROPOUT {
                let value = feature.value / (1.0 - CHANGE_DROPOUT);
                shown.push(Feature { value, ..*feature });
            }
        }
        shown
    }

    fn row_range(&self, feature: &Feature) -> Range<usize> {
        let width = self.weights.width();
        let start = feature.key as usize * width;
        start..start + width
    }

    fn sums(&self, features: &[Feature]) -> Sums {
        let mut sums = Sums::from_slice(&self.weights.head.bias);
        for feature in features {
            let row = &self.weights.rows[self.row_range(feature)];
            add_scaled(&mut sums, feature.value, row);
        }
        sums
    }

    fn drop_out(&mut self, hidden: &mut [f32]) {
        for unit in hidden {
            let is_kept = self.noise.fraction() >= DROPOUT;
            *unit *= f32::from(is_kept) / (1.0 - DROPOUT);
        }
    }

    /// Steps the weights out of the hidden layer, and returns the gradient of that layer's sums.
    fn update_outputs(&mut self, hidden: &[f32], errors: &[f32]) -> Sums {
        let mut gradient = Sums::from_elem(0.0, hidden.len());
        let squared_error = squared_length(errors);
        let outputs = self.weights.head.output.chunks_exact_mut(errors.len());
        for (unit, weights) in outputs.enumerate() {
            let activation = hidden[unit];
            if activation > 0.0 {
                gradient[unit] = dot(errors, weights) / (1.0 - DROPOUT);
                self.output_squares[unit] += activation * activation * squared_error;
                let step = self.pace * OUTPUT_RATE / self.output_squares[unit].sqrt();
                add_scaled(weights, -step * activation, errors);
            }
        }
        gradient
    }

    fn update_inputs(&mut self, features: &[Feature], gradient: &[f32]) {
        let squared_gradient = squared_length(gradient);
        self.bias_squares += squared_gradient;
        let step = self.pace * BIAS_RATE / self.bias_squares.sqrt();
        add_scaled(&mut self.weights.head.bias, -step, gradient);
        for feature in features {
            let squares = &mut self.row_squares[feature.key as usize];
            *squares += squared_gradient * feature.value * feature.value;
            let step = self.pace * ROW_RATE / squares.sqrt();
            let row = self.row_range(feature);
            add_scaled(&mut self.weights.rows[row], -step * feature.value, gradient);
        }
    }
}

pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// On the scale that the rates were chosen for.
fn squared_length(gradient: &[f32]) -> f32 {
    dot(gradient, gradient) / 8.0
}
