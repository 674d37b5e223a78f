//! Softmax regression, learnt one answer at a time with AdaGrad and weight decay.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{features::Feature, network::add_scaled};

/// Each update also pulls the weights that it touches this far towards zero.
const DECAY: f32 = 0.002;
/// Where AdaGrad's sums start.
const DAMPING: f32 = 1.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Regression {
    /// Where each feature's row starts.
    offsets: HashMap<u32, u32>,
    /// A row is the feature's sum of squared gradients, then its weight for each label.
    rows: Vec<f32>,
}

impl Regression {
    pub fn add_scores(&self, features: &[Feature], scores: &mut [f32]) {
        if self.rows.is_empty() {
            return;
        }
        for feature in features {
            if let Some(&offset) = self.offsets.get(&feature.key) {
                add_scaled(scores, feature.value, &self.rows[offset as usize + 1..]);
            }
        }
    }

    /// `errors` holds each label's probability, less one for the right label.
    pub fn learn(&mut self, features: &[Feature], errors: &[f32], rate: f32) {
        let size: f32 = errors.iter().map(|error| error * error).sum();
        for feature in features {
            let offset = *self.offsets.entry(feature.key).or_insert_with(|| {
                let offset = self.rows.len();
                self.rows.push(DAMPING);
                self.rows.resize(offset + 1 + errors.len(), 0.0);
                offset as u32
            }) as usize;
            self.rows[offset] += size * feature.value * feature.value;
            let step = rate / self.rows[offset].sqrt();
            for (weight, error) in self.rows[offset + 1..].iter_mut().zip(errors) {
                *weight -= step * (feature.value * error + DECAY * *weight);
            }
        }
    }
}
