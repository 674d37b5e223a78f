//! Which features a model will know, and how much each is worth learning from.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Sample;
use crate::classifier::features::Feature;
use crate::classifier::network::Network;

/// With eight labels this keeps a model under 6 MB.
const MOST_FEATURES: usize = 160_000;
const FEWEST_OCCURRENCES: u32 = 2;
/// A feature's labels are smoothed as if it had occurred this many more times, with the usual ones.
const SMOOTHING: f32 = 8.0;
const LEAST_EMPHASIS: f32 = 0.5;
const EMPHASIS_PER_DIVERGENCE: f32 = 2.0;

pub struct Vocabulary {
    /// Ascending. A key's position is that of its row.
    pub keys: Vec<u32>,
    /// A factor for each row, by how far its feature's labels diverge from the usual ones. As with
    /// naive Bayes weights, a telling word is then learnt from few examples, and a dull one is held back.
    pub emphases: Vec<f32>,
    rows: HashMap<u32, u32>,
}

impl Vocabulary {
    /// The commonest features of `samples`, and those that `start` knows.
    pub fn new(samples: &[Sample], start: Option<&Network>, label_count: usize) -> Self {
        let mut keys = commonest_keys(samples);
        keys.extend(start.into_iter().flat_map(Network::keys));
        keys.sort_unstable();
        keys.dedup();
        let rows = keys.iter().copied().zip(0..).collect();
        Self {
            emphases: emphases(samples, &rows, label_count),
            keys,
            rows,
        }
    }

    /// Keys the sample's features by their rows and emphasises them. Unknown ones are dropped.
    pub fn translate(&self, sample: &mut Sample) {
        let all = std::mem::take(&mut sample.features);
        let known = &mut sample.features;
        known.reserve_exact(all.len());
        let mut add_known = |features: &[Feature]| {
            known.extend(features.iter().filter_map(|feature| self.by_row(feature)));
            known.len()
        };
        let message_end = add_known(&all[..sample.message_end]);
        let paths_end = add_known(&all[sample.message_end..sample.paths_end]);
        add_known(&all[sample.paths_end..]);
        sample.message_end = message_end;
        sample.paths_end = paths_end;
    }

    fn by_row(&self, feature: &Feature) -> Option<Feature> {
        let row = *self.rows.get(&feature.key)?;
        Some(Feature {
            key: row,
            value: feature.value * self.emphases[row as usize],
        })
    }
}

fn commonest_keys(samples: &[Sample]) -> Vec<u32> {
    let mut counts: HashMap<u32, u32> = HashMap::default();
    for feature in samples.iter().flat_map(|sample| &sample.features) {
        *counts.entry(feature.key).or_default() += 1;
    }
    counts.retain(|_, count| *count >= FEWEST_OCCURRENCES);
    let mut keys: Vec<u32> = counts.keys().copied().collect();
    keys.sort_by_cached_key(|key| (Reverse(counts[key]), *key));
    keys.truncate(MOST_FEATURES);
    keys
}

fn emphases(samples: &[Sample], rows: &HashMap<u32, u32>, label_count: usize) -> Vec<f32> {
    let mut counts = vec![0; rows.len() * label_count];
    let mut totals = vec![1; label_count];
    for sample in samples {
        for feature in &sample.features {
            if let Some(&row) = rows.get(&feature.key) {
                counts[row as usize * label_count + sample.label.get()] += 1;
                totals[sample.label] += 1;
            }
        }
    }
    let total: u64 = totals.iter().sum();
    let share_of_total = |&count: &u64| count as f32 / total as f32;
    let usual_shares: Vec<f32> = totals.iter().map(share_of_total).collect();
    let of_rows = counts.chunks_exact(label_count);
    of_rows
        .map(|counts| emphasis(counts, &usual_shares))
        .collect()
}

/// `counts` says how often a feature occurred with each label.
fn emphasis(counts: &[u32], usual_shares: &[f32]) -> f32 {
    let occurrences = counts.iter().sum::<u32>() as f32;
    let mut divergence = 0.0;
    for (&count, usual_share) in counts.iter().zip(usual_shares) {
        let share = (count as f32 + SMOOTHING * usual_share) / (occurrences + SMOOTHING);
        divergence += share * libm::logf(share / usual_share);
    }
    LEAST_EMPHASIS + EMPHASIS_PER_DIVERGENCE * f32::max(divergence, 0.0).sqrt()
}
