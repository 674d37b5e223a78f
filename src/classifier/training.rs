//! Fits a [`Network`] to labelled messages. The same examples always give the same bytes.

use anyhow::Result;
use foldhash::HashMap;

use super::features::{self, Feature, mix};
use super::network::{HIDDEN, Head, Network, Sums, add_scaled};
use super::softmax;
use super::vocabulary::{self, Example};
use crate::draw::{Draws, digest};
use crate::task::LabelledText;

const EPOCHS: usize = 4;
/// The model is the mean of this many fits from one start, which evens out the luck of their order.
const FITS: u8 = 3;
const ROW_RATE: f32 = 0.3;
const OUTPUT_RATE: f32 = 0.02;
const BIAS_RATE: f32 = 0.05;
/// Where AdaGrad's sums start. Starting high keeps rare features' weights small.
const DAMPING: f32 = 3.0;
const DROPOUT: f32 = 0.35;

/// A fixed sequence of numbers in [0, 1), for starting weights and dropout.
#[derive(Clone)]
struct Noise(u64);

impl Noise {
    fn next(&mut self) -> f32 {
        self.0 += 1;
        (mix(mix(0, self.0), 0) >> 40) as f32 / (1 << 24) as f32
    }

    fn around_zero(&mut self, spread: f32) -> f32 {
        (2.0 * self.next() - 1.0) * spread
    }
}

/// Returns the model's file. With `start`, it keeps what that model knows about commits.
pub fn train(
    labels: &[String],
    lessons: &[&LabelledText],
    start: Option<&Network>,
) -> Result<Vec<u8>> {
    let mut lessons = lessons.to_vec();
    lessons.sort_by_cached_key(|lesson| (*digest([&lesson.text]).as_bytes(), lesson.label));
    let mut examples: Vec<Example> = lessons
        .iter()
        .map(|lesson| Example {
            features: features::extract(&lesson.text).to_vec(),
            label: lesson.label.get(),
        })
        .collect();
    let keys = vocabulary::keys(&examples, start);
    let mut untaught = match start {
        Some(network) => Trainer::adapted(network, &keys, labels.len(), &examples),
        None => Trainer::untrained(keys.len(), labels.len()),
    };
    let rows: HashMap<u32, u32> = keys.iter().copied().zip(0..).collect();
    for example in &mut examples {
        example.features.retain_mut(|feature| {
            rows.get(&feature.key)
                .map(|row| feature.key = *row)
                .is_some()
        });
    }
    // The features are emphasised while learning, and the emphasis is then moved into the weights.
    let (emphases, width) = (
        vocabulary::emphases(&examples, keys.len(), labels.len()),
        HIDDEN + labels.len(),
    );
    for feature in examples
        .iter_mut()
        .flat_map(|example| &mut example.features)
    {
        feature.value *= emphases[feature.key as usize];
    }
    if start.is_some() {
        untaught
            .rows
            .iter_mut()
            .enumerate()
            .for_each(|(i, weight)| *weight /= emphases[i / width]);
    }
    let zeros = |like: &[f32]| vec![0.0; like.len()];
    let mut head = Head {
        bias: zeros(&untaught.head.bias),
        output: zeros(&untaught.head.output),
    };
    let mut rows = zeros(&untaught.rows);
    for fit in (0..FITS).map(|fit| untaught.clone().fitted(&examples, fit)) {
        for (mean, part) in [
            (&mut rows, fit.rows),
            (&mut head.bias, fit.head.bias),
            (&mut head.output, fit.head.output),
        ] {
            add_scaled(mean, 1.0 / f32::from(FITS), &part);
        }
    }
    rows.iter_mut()
        .enumerate()
        .for_each(|(i, weight)| *weight *= emphases[i / width]);
    Network::encode(labels, head, &keys, &rows)
}

#[derive(Clone)]
struct Trainer {
    head: Head,
    rows: Vec<f32>,
    row_squares: Vec<f32>,
    output_squares: [f32; HIDDEN],
    bias_squares: f32,
    noise: Noise,
}

impl Trainer {
    fn new(head: Head, rows: Vec<f32>, noise: Noise) -> Self {
        let row_squares = vec![DAMPING; rows.len() / head.bias.len()];
        Self {
            head,
            rows,
            row_squares,
            output_squares: [1.0; HIDDEN],
            bias_squares: 1.0,
            noise,
        }
    }

    fn untrained(features: usize, labels: usize) -> Self {
        let (width, mut noise) = (HIDDEN + labels, Noise(0));
        let rows = (0..features * width)
            .map(|i| {
                if i % width < HIDDEN {
                    noise.around_zero(0.02)
                } else {
                    0.0
                }
            })
            .collect();
        let output = (0..HIDDEN * labels)
            .map(|_| noise.around_zero(0.25))
            .collect();
        Self::new(
            Head {
                bias: vec![0.0; width],
                output,
            },
            rows,
            noise,
        )
    }

    /// Keeps `network`'s hidden layer, and starts each new label as a blend of the old labels
    /// that its examples get.
    fn adapted(network: &Network, keys: &[u32], labels: usize, examples: &[Example]) -> Self {
        let old_labels = network.labels().len();
        let mut blends = vec![vec![f32::EPSILON; old_labels]; labels];
        for example in examples {
            add_scaled(
                &mut blends[example.label],
                1.0,
                &softmax(&network.run(&example.features)[HIDDEN..]),
            );
        }
        for blend in &mut blends {
            let total: f32 = blend.iter().map(|share| share * share).sum();
            blend.iter_mut().for_each(|share| *share *= *share / total);
        }
        let relabel = |old: &[f32]| -> Vec<f32> {
            blends
                .iter()
                .map(|blend| {
                    blend
                        .iter()
                        .zip(old)
                        .map(|(share, weight)| share * weight)
                        .sum()
                })
                .collect()
        };
        let convert = |row: &[f32]| [&row[..HIDDEN], &relabel(&row[HIDDEN..])].concat();
        let rows = keys.iter().flat_map(|&key| {
            let mut row = vec![0.0; HIDDEN + old_labels];
            network.add_row(Feature { key, value: 1.0 }, &mut row);
            convert(&row)
        });
        let output = network
            .head()
            .output
            .chunks(old_labels)
            .flat_map(relabel)
            .collect();
        Self::new(
            Head {
                bias: convert(&network.head().bias),
                output,
            },
            rows.collect(),
            Noise(0),
        )
    }

    fn fitted(mut self, examples: &[Example], fit: u8) -> Self {
        self.noise = Noise(u64::from(fit + 1) << 40);
        let mut order: Vec<usize> = (0..examples.len()).collect();
        for epoch in 0..EPOCHS {
            let draws = Draws::new("train").keyed(&[fit, epoch as u8]);
            order.sort_by_cached_key(|&i| draws.bits(&(i as u64).to_le_bytes()));
            for (step, &i) in order.iter().enumerate() {
                let progress = (epoch as f32 + step as f32 / order.len() as f32) / EPOCHS as f32;
                self.learn(&examples[i], (2.0 - 2.0 * progress).min(1.0));
            }
        }
        self
    }

    /// One step of AdaGrad on the cross-entropy, at `pace` times the usual rates.
    fn learn(&mut self, example: &Example, pace: f32) {
        let width = self.head.bias.len();
        let row_of =
            |feature: &Feature| feature.key as usize * width..(feature.key as usize + 1) * width;
        let mut sums = Sums::from_slice(&self.head.bias);
        for feature in &example.features {
            add_scaled(&mut sums, feature.value, &self.rows[row_of(feature)]);
        }
        for unit in &mut sums[..HIDDEN] {
            *unit = if self.noise.next() < DROPOUT {
                0.0
            } else {
                *unit / (1.0 - DROPOUT)
            };
        }
        self.head.finish(&mut sums);
        let mut errors = softmax(&sums[HIDDEN..]);
        errors[example.label] -= 1.0;

        let mut gradient = Sums::from_elem(0.0, HIDDEN);
        gradient.extend_from_slice(&errors);
        let outputs = self.head.output.chunks_exact_mut(errors.len());
        for (j, weights) in outputs.enumerate().filter(|&(j, _)| sums[j] > 0.0) {
            gradient[j] = errors
                .iter()
                .zip(&*weights)
                .map(|(error, weight)| error * weight)
                .sum::<f32>()
                / (1.0 - DROPOUT);
            self.output_squares[j] += sums[j] * sums[j] * size(&errors);
            add_scaled(
                weights,
                -pace * OUTPUT_RATE * sums[j] / self.output_squares[j].sqrt(),
                &errors,
            );
        }
        let size = size(&gradient);
        self.bias_squares += size;
        add_scaled(
            &mut self.head.bias,
            -pace * BIAS_RATE / self.bias_squares.sqrt(),
            &gradient,
        );
        for feature in &example.features {
            let squares = &mut self.row_squares[feature.key as usize];
            *squares += size * feature.value * feature.value;
            add_scaled(
                &mut self.rows[row_of(feature)],
                -pace * ROW_RATE * feature.value / squares.sqrt(),
                &gradient,
            );
        }
    }
}

/// A gradient's squared length, on the scale that the rates were chosen for.
fn size(gradient: &[f32]) -> f32 {
    gradient.iter().map(|part| part * part).sum::<f32>() / 8.0
}
