//! Softmax regression, learnt one answer at a time with AdaGrad and weight decay.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::features::Feature;
use super::network::add_scaled;

/// These were chosen on repositories held out of the training set.
const LEARNING_RATE: f32 = 0.3;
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
    pub fn add_scores(&self, features: impl Iterator<Item = Feature>, scores: &mut [f32]) {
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
    pub fn learn(&mut self, features: impl Iterator<Item = Feature>, errors: &[f32]) {
        let squared_error: f32 = errors.iter().map(|error| error * error).sum();
        for feature in features {
            let offset = self.offset_of(feature.key, errors.len());
            self.rows[offset] += squared_error * feature.value * feature.value;
            let step = LEARNING_RATE / self.rows[offset].sqrt();
            for (weight, error) in self.rows[offset + 1..].iter_mut().zip(errors) {
                *weight -= step * (feature.value * error + DECAY * *weight);
            }
        }
    }

    /// Where the row of `key` starts. A new key gets a new row.
    fn offset_of(&mut self, key: u32, label_count: usize) -> usize {
        let end = self.rows.len();
        let offset = *self.offsets.entry(key).or_insert(end as u32) as usize;
        if offset == end {
            self.rows.push(DAMPING);
            self.rows.resize(end + 1 + label_count, 0.0);
        }
        offset
    }
}
