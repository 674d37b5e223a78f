//! Fits a [`Network`] to labelled commits. The same examples always give the same bytes.

mod descent;
mod noise;
mod vocabulary;
mod weights;

use anyhow::Result;
use rayon::prelude::*;

use super::features::{Feature, Features};
use super::network::Network;
use crate::changes::Changes;
use crate::digest::{digest, short};
use crate::index::LabelIndex;
use vocabulary::Vocabulary;
use weights::Weights;

/// The model is the mean of this many fits from one start, which evens out the luck of their order.
const FITS: u8 = 4;
/// A model is a little too sure on repositories that it has not seen, so its scores are scaled by this.
const CAUTION: f32 = 0.93;

/// A commit and its right label, to learn from.
pub struct Example {
    pub text: String,
    pub changes: Option<Changes>,
    pub label: LabelIndex,
    /// How much it counts, where 1 is usual.
    pub weight: f32,
}

/// An example as the trainer reads it.
struct Sample {
    features: Vec<Feature>,
    /// How many of the features come from the message, and how many from that and the paths.
    message_end: usize,
    paths_end: usize,
    label: LabelIndex,
    weight: f32,
}

impl Sample {
    fn new(example: &Example) -> Self {
        let features = Features::of(&example.text, example.changes.as_ref());
        Self {
            features: features.list.to_vec(),
            message_end: features.message_end,
            paths_end: features.paths_end,
            label: example.label,
            weight: example.weight,
        }
    }

    /// Sorting by this makes the order in which the examples came of no account.
    fn fingerprint(&self) -> u64 {
        let mut numbers = vec![self.label.get() as u32, self.weight.to_bits()];
        for feature in &self.features {
            numbers.extend([feature.key, feature.value.to_bits()]);
        }
        let bytes: Vec<u8> = numbers.into_iter().flat_map(u32::to_le_bytes).collect();
        short(digest([bytes]))
    }
}

/// Returns the model's file. With `start`, it keeps what that model knows about commits.
pub fn train(labels: &[String], examples: &[&Example], start: Option<&Network>) -> Result<Vec<u8>> {
    let mut samples: Vec<Sample> = examples.par_iter().copied().map(Sample::new).collect();
    samples.par_sort_by_cached_key(Sample::fingerprint);

    let vocabulary = Vocabulary::new(&samples, start, labels.len());
    let first_weights = match start {
        Some(network) => {
            let mut weights = Weights::adapted(network, &vocabulary.keys, labels.len(), &samples);
            weights.scale_rows(vocabulary.emphases.iter().map(|emphasis| emphasis.recip()));
            weights
        }
        None => Weights::untrained(vocabulary.keys.len(), labels.len()),
    };
    // The features are emphasised while learning, and the emphasis is then moved into the weights.
    for sample in &mut samples {
        vocabulary.translate(sample);
    }
    let fit = |number| descent::fit(first_weights.clone(), &samples, number);
    let fits: Vec<Weights> = (0..FITS).into_par_iter().map(fit).collect();
    let mut weights = Weights::mean(&fits);
    weights.scale_rows(vocabulary.emphases.iter().copied());
    // A model to start from has been scaled already.
    if start.is_none() {
        weights.scale_scores(CAUTION);
    }
    Network::encode(labels, weights.head, &vocabulary.keys, &weights.rows)
}
