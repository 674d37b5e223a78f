//! A trained model, as shipped and as `train` saves it.
//!
//! Each known feature has a row: weights into a small hidden layer, then weights straight to the
//! labels. Rows are bytes that are read in place, so the built-in model costs no time to load.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::features::{self, Feature, Features};
use super::rows::{self, Layout, Row};
use super::{Scores, softmax};
use crate::changes::Changes;

const MAGIC: &[u8] = b"git label-commits classifier\n";
const DAMAGED: &str = "the file is damaged";
const BUCKET_BITS: u32 = 17;

/// A hidden layer's sums, followed by the labels' scores.
pub type Sums = SmallVec<[f32; 64]>;

/// The part of a model that does not depend on the features.
#[derive(Clone, Serialize, Deserialize)]
pub struct Head {
    /// For each hidden unit, then for each label.
    pub bias: Vec<f32>,
    /// For each hidden unit, its weight to each label.
    pub output: Vec<f32>,
}

impl Head {
    /// Rectifies the hidden layer's sums, and adds its output to the scores.
    pub fn finish(&self, hidden: &mut [f32], scores: &mut [f32]) {
        let outputs = self.output.chunks_exact(scores.len());
        for (unit, weights) in hidden.iter_mut().zip(outputs) {
            *unit = unit.max(0.0);
            add_scaled(scores, *unit, weights);
        }
    }
}

pub fn add_scaled(sums: &mut [f32], factor: f32, weights: &[f32]) {
    for (sum, weight) in sums.iter_mut().zip(weights) {
        *sum += factor * weight;
    }
}

#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    features_version: u32,
    labels: Vec<String>,
    head: Head,
    /// What the number 1 in a row is worth.
    unit: f32,
    /// Ascending, four bytes each, little-endian.
    keys: &'a [u8],
    rows: &'a [u8],
}

pub struct Network {
    contents: Contents<'static>,
    /// Where the keys with each value of their top bits start.
    buckets: Vec<u32>,
    pub checksum: &'static [u8],
}

impl Network {
    pub fn builtin() -> Result<Self> {
        Self::parse(include_bytes!("builtin.model"))
    }

    pub fn from_file_contents(bytes: Vec<u8>) -> Result<Self> {
        let network = Self::parse(bytes.leak())?;
        let contents = &network.contents;
        let checksum = blake3::hash(&postcard::to_stdvec(contents)?);
        let label_count = contents.labels.len();
        let is_whole = checksum == *network.checksum
            && (2..=network.width()).contains(&label_count)
            && contents.head.output.len() == network.hidden_count() * label_count
            && contents.rows.len() == network.keys().count() * network.row_bytes();
        ensure!(is_whole, DAMAGED);
        Ok(network)
    }

    fn parse(bytes: &'static [u8]) -> Result<Self> {
        let bytes = bytes
            .strip_prefix(MAGIC)
            .context("it was not made by `git label-commits train`")?;
        let (version, _) = postcard::take_from_bytes(bytes).ok().context(DAMAGED)?;
        ensure!(
            matches!(version, features::MESSAGE_ONLY_VERSION | features::VERSION),
            "another version of git label-commits made it; train it again"
        );
        let (contents, checksum) = postcard::take_from_bytes(bytes).ok().context(DAMAGED)?;
        let mut network = Self {
            contents,
            buckets: Vec::new(),
            checksum,
        };
        network.buckets = bucket_starts(network.keys());
        Ok(network)
    }

    /// The file for these weights. `keys` ascend, and `rows` has a row for each.
    pub fn encode(labels: &[String], head: Head, keys: &[u32], rows: &[f32]) -> Result<Vec<u8>> {
        let rows = rows::encode(rows, head.bias.len());
        let keys: Vec<u8> = keys.iter().flat_map(|key| key.to_le_bytes()).collect();
        let body = postcard::to_stdvec(&Contents {
            features_version: features::VERSION,
            labels: labels.to_vec(),
            head,
            unit: rows.unit,
            keys: &keys,
            rows: &rows.bytes,
        })?;
        Ok([MAGIC, &body, blake3::hash(&body).as_bytes()].concat())
    }

    pub fn labels(&self) -> &[String] {
        &self.contents.labels
    }

    pub fn head(&self) -> &Head {
        &self.contents.head
    }

    pub fn keys(&self) -> impl Iterator<Item = u32> {
        let (keys, _) = self.contents.keys.as_chunks();
        keys.iter().map(|key| u32::from_le_bytes(*key))
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        self.head().bias.len()
    }

    pub fn hidden_count(&self) -> usize {
        self.width() - self.labels().len()
    }

    fn layout(&self) -> Layout {
        match self.contents.features_version {
            features::MESSAGE_ONLY_VERSION => Layout::Bytes,
            _ => Layout::HalfBytes,
        }
    }

    fn row_bytes(&self) -> usize {
        self.layout().row_bytes(self.width())
    }

    /// A commit's features, of the version that this model was trained on.
    pub fn features(&self, text: &str, changes: Option<&Changes>) -> Features {
        match self.contents.features_version {
            features::MESSAGE_ONLY_VERSION => Features::of_message_only(text),
            _ => Features::of(text, changes),
        }
    }

    /// The positions at which `key` may be.
    #[inline]
    fn candidates(&self, key: u32) -> Range<usize> {
        let start = self.buckets[bucket(key)];
        let end = self.buckets[bucket(key) + 1];
        start as usize..end as usize
    }

    #[inline]
    fn position_among(&self, mut candidates: Range<usize>, key: u32) -> Option<usize> {
        let (keys, _) = self.contents.keys.as_chunks();
        candidates.find(|&position| keys[position] == key.to_le_bytes())
    }

    pub fn knows(&self, key: u32) -> bool {
        self.position_among(self.candidates(key), key).is_some()
    }

    /// Adds the rows of those of `features` that the model knows to `sums`.
    pub fn add_rows(&self, features: &[Feature], sums: &mut [f32]) {
        // Most of the time goes in waiting for memory. Taking each step for all the features
        // before the next lets the processor wait for many at once.
        let candidates_of = |feature: &Feature| self.candidates(feature.key);
        let candidates: Vec<Range<usize>> = features.iter().map(candidates_of).collect();

        let mut known = Vec::with_capacity(features.len());
        for (feature, candidates) in features.iter().zip(candidates) {
            if let Some(position) = self.position_among(candidates, feature.key) {
                known.push((position, feature.value));
            }
        }

        let layout = self.layout();
        let row_bytes = self.row_bytes();
        let row_at = |&(position, value): &(usize, f32)| {
            let bytes = &self.contents.rows[position * row_bytes..][..row_bytes];
            layout.row(bytes, value * self.contents.unit)
        };
        let rows: Vec<Row> = known.iter().map(row_at).collect();
        for row in &rows {
            layout.add(row, sums);
        }
    }

    /// The probability of each of the model's labels.
    pub fn probabilities(&self, features: &[Feature]) -> Scores {
        let mut sums = Sums::from_slice(&self.head().bias);
        self.add_rows(features, &mut sums);
        let (hidden, scores) = sums.split_at_mut(self.hidden_count());
        self.head().finish(hidden, scores);
        softmax(scores)
    }
}

fn bucket(key: u32) -> usize {
    (key >> (32 - BUCKET_BITS)) as usize
}

fn bucket_starts(keys: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut starts = vec![0; (1 << BUCKET_BITS) + 1];
    for key in keys {
        starts[bucket(key) + 1] += 1;
    }
    for position in 1..starts.len() {
        starts[position] += starts[position - 1];
    }
    starts
}
