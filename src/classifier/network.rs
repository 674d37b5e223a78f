//! A trained model, as shipped and as `train` saves it.
//!
//! Each known feature has a row: weights into a small hidden layer, then weights straight to the
//! labels. Rows are bytes that are read in place, so the built-in model costs no time to load.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Scores, features, features::Feature};

pub const HIDDEN: usize = 24;
const MAGIC: &[u8] = b"git label-commits classifier\n";
const BUCKET_BITS: u32 = 17;

/// A hidden layer's sums, followed by the labels' scores.
pub type Sums = SmallVec<[f32; HIDDEN + 8]>;

/// The part of a model that does not depend on the features.
#[derive(Clone, Serialize, Deserialize)]
pub struct Head {
    pub bias: Vec<f32>,
    /// For each hidden unit, its weight to each label.
    pub output: Vec<f32>,
}

impl Head {
    /// Rectifies the hidden part of `sums`, and adds its output to the scores.
    pub fn finish(&self, sums: &mut [f32]) {
        let (hidden, scores) = sums.split_at_mut(HIDDEN);
        for (unit, weights) in hidden
            .iter_mut()
            .zip(self.output.chunks_exact(scores.len()))
        {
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
    /// What one step of a row's signed bytes is worth.
    step: f32,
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
        let Contents {
            labels,
            head,
            keys,
            rows,
            ..
        } = &network.contents;
        let whole = blake3::hash(&postcard::to_stdvec(&network.contents)?) == *network.checksum
            && labels.len() >= 2
            && head.bias.len() == network.width()
            && head.output.len() == HIDDEN * labels.len()
            && rows.len() == keys.len() / 4 * network.width();
        ensure!(whole, "the file is damaged");
        Ok(network)
    }

    fn parse(bytes: &'static [u8]) -> Result<Self> {
        let bytes = bytes
            .strip_prefix(MAGIC)
            .context("it was not made by `git label-commits train`")?;
        let (version, _) = postcard::take_from_bytes::<u32>(bytes)
            .ok()
            .context("the file is damaged")?;
        ensure!(
            version == features::VERSION,
            "another version of git label-commits made it; train it again"
        );
        let (contents, checksum): (Contents, _) = postcard::take_from_bytes(bytes)
            .ok()
            .context("the file is damaged")?;
        let mut buckets = vec![0; (1 << BUCKET_BITS) + 1];
        for key in contents.keys.as_chunks().0 {
            buckets[bucket(u32::from_le_bytes(*key)) + 1] += 1;
        }
        for i in 1..buckets.len() {
            buckets[i] += buckets[i - 1];
        }
        Ok(Self {
            contents,
            buckets,
            checksum,
        })
    }

    /// The file for these weights. `keys` ascend, and `rows` has a row for each.
    pub fn encode(labels: &[String], head: Head, keys: &[u32], rows: &[f32]) -> Result<Vec<u8>> {
        let step = rows
            .iter()
            .fold(f32::EPSILON, |largest, weight| largest.max(weight.abs()))
            / 127.0;
        let rows: Vec<u8> = rows
            .iter()
            .map(|weight| (weight / step).round() as i8 as u8)
            .collect();
        let keys: Vec<u8> = keys.iter().flat_map(|key| key.to_le_bytes()).collect();
        let (features_version, labels) = (features::VERSION, labels.to_vec());
        let body = postcard::to_stdvec(&Contents {
            features_version,
            labels,
            head,
            step,
            keys: &keys,
            rows: &rows,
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
        self.contents
            .keys
            .as_chunks()
            .0
            .iter()
            .map(|key| u32::from_le_bytes(*key))
    }

    fn width(&self) -> usize {
        HIDDEN + self.labels().len()
    }

    pub fn knows(&self, key: u32) -> bool {
        let keys = self.contents.keys.as_chunks().0;
        keys.binary_search_by_key(&key, |known| u32::from_le_bytes(*known))
            .is_ok()
    }

    /// Adds `feature`'s row to `sums`, if the model knows it.
    #[inline]
    pub fn add_row(&self, feature: Feature, sums: &mut [f32]) {
        let (keys, wanted) = (self.contents.keys.as_chunks().0, feature.key.to_le_bytes());
        let bucket = bucket(feature.key);
        let mut candidates = self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize;
        if let Some(i) = candidates.find(|&i| keys[i] == wanted) {
            let factor = feature.value * self.contents.step;
            let row = &self.contents.rows[i * sums.len()..][..sums.len()];
            for (sum, &weight) in sums.iter_mut().zip(row) {
                *sum += factor * f32::from(weight as i8);
            }
        }
    }

    /// The hidden layer's activations, followed by each label's score.
    pub fn run(&self, features: &[Feature]) -> Sums {
        let mut sums = Sums::from_slice(&self.head().bias);
        let slice = sums.as_mut_slice();
        features
            .iter()
            .for_each(|&feature| self.add_row(feature, slice));
        self.head().finish(slice);
        sums
    }

    pub fn probabilities(&self, text: &str) -> Scores {
        super::softmax(&self.run(&features::extract(text))[HIDDEN..])
    }
}

fn bucket(key: u32) -> usize {
    (key >> (32 - BUCKET_BITS)) as usize
}
