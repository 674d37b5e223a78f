//! A model's weights while it is being trained, and where they start from.

use super::Sample;
use super::noise::Noise;
use crate::classifier::features::Feature;
use crate::classifier::network::{Head, Network, add_scaled};

const HIDDEN_COUNT: usize = 56;
/// How far from zero the weights into and out of the hidden layer start.
const INPUT_SPREAD: f32 = 0.02;
const OUTPUT_SPREAD: f32 = 0.4;

#[derive(Clone)]
pub struct Weights {
    pub head: Head,
    /// A row for each feature, laid out as in a [`Network`].
    pub rows: Vec<f32>,
    pub hidden_count: usize,
}

impl Weights {
    pub fn untrained(row_count: usize, label_count: usize) -> Self {
        let width = HIDDEN_COUNT + label_count;
        let mut noise = Noise::new(0);
        let mut rows = vec![0.0; row_count * width];
        for row in rows.chunks_exact_mut(width) {
            row[..HIDDEN_COUNT].fill_with(|| noise.around_zero(INPUT_SPREAD));
        }
        let mut output = vec![0.0; HIDDEN_COUNT * label_count];
        output.fill_with(|| noise.around_zero(OUTPUT_SPREAD));
        Self {
            head: Head {
                bias: vec![0.0; width],
                output,
            },
            rows,
            hidden_count: HIDDEN_COUNT,
        }
    }

    /// Keeps `network`'s hidden layer, and starts each new label as a blend of the old labels
    /// that its samples get.
    pub fn adapted(
        network: &Network,
        keys: &[u32],
        label_count: usize,
        samples: &[Sample],
    ) -> Self {
        let hidden_count = network.hidden_count();
        let blends = blends(network, label_count, samples);
        let convert = |old_row: &[f32]| {
            let (hidden, old_labels) = old_row.split_at(hidden_count);
            [hidden, &relabel(&blends, old_labels)].concat()
        };
        let mut rows = Vec::new();
        for &key in keys {
            let mut old_row = vec![0.0; network.width()];
            network.add_rows(&[Feature { key, value: 1.0 }], &mut old_row);
            rows.extend(convert(&old_row));
        }
        let old_outputs = network.head().output.chunks(network.labels().len());
        Self {
            head: Head {
                bias: convert(&network.head().bias),
                output: old_outputs.flat_map(|old| relabel(&blends, old)).collect(),
            },
            rows,
            hidden_count,
        }
    }

    pub fn mean(fits: &[Self]) -> Self {
        let mut mean = fits[0].clone();
        mean.rows.fill(0.0);
        mean.head.bias.fill(0.0);
        mean.head.output.fill(0.0);
        let share = 1.0 / fits.len() as f32;
        for fit in fits {
            add_scaled(&mut mean.rows, share, &fit.rows);
            add_scaled(&mut mean.head.bias, share, &fit.head.bias);
            add_scaled(&mut mean.head.output, share, &fit.head.output);
        }
        mean
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        self.head.bias.len()
    }

    /// Multiplies each row by its factor.
    pub fn scale_rows(&mut self, factors: impl Iterator<Item = f32>) {
        let width = self.width();
        for (row, factor) in self.rows.chunks_exact_mut(width).zip(factors) {
            scale(row, factor);
        }
    }

    /// Multiplies every score that the model gives by `factor`. Rectified units scale with their
    /// inputs, so the weights out of them stay as they are.
    pub fn scale_scores(&mut self, factor: f32) {
        scale(&mut self.rows, factor);
        scale(&mut self.head.bias, factor);
    }
}

fn scale(weights: &mut [f32], factor: f32) {
    for weight in weights {
        *weight *= factor;
    }
}

/// For each new label, its share of each of the network's labels.
fn blends(network: &Network, label_count: usize, samples: &[Sample]) -> Vec<Vec<f32>> {
    let mut blends = vec![vec![f32::EPSILON; network.labels().len()]; label_count];
    for sample in samples {
        let probabilities = network.probabilities(&sample.features);
        add_scaled(&mut blends[sample.label], 1.0, &probabilities);
    }
    // Squaring lets the closest old label stand out.
    for blend in &mut blends {
        let total: f32 = blend.iter().map(|amount| amount * amount).sum();
        for amount in blend {
            *amount *= *amount / total;
        }
    }
    blends
}

/// Turns a weight for each old label into one for each new label.
fn relabel(blends: &[Vec<f32>], old_weights: &[f32]) -> Vec<f32> {
    let blended = |blend: &Vec<f32>| super::descent::dot(blend, old_weights);
    blends.iter().map(blended).collect()
}
