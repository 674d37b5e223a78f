//! Which features a model will know, and how much each is worth learning from.

use foldhash::{HashMap, HashMapExt};

use super::features::Feature;
use super::network::Network;

/// With eight labels this keeps a model under 4 MB.
const MOST_FEATURES: usize = 108_000;
const FEWEST_OCCURRENCES: u32 = 2;
/// A feature's labels are smoothed as if it had occurred this many more times, with the usual ones.
const SMOOTHING: f32 = 8.0;
const LEAST_EMPHASIS: f32 = 0.4;
const EMPHASIS_PER_DIVERGENCE: f32 = 1.5;

pub struct Example {
    pub features: Vec<Feature>,
    pub label: usize,
}

/// The keys of the commonest features and of those that `start` knows, ascending.
pub fn keys(examples: &[Example], start: Option<&Network>) -> Vec<u32> {
    let mut counts: HashMap<u32, u32> = HashMap::new();
    for feature in examples.iter().flat_map(|example| &example.features) {
        *counts.entry(feature.key).or_default() += 1;
    }
    let mut common: Vec<_> = counts
        .into_iter()
        .filter(|&(_, count)| count >= FEWEST_OCCURRENCES)
        .collect();
    common.sort_unstable_by_key(|&(key, count)| (std::cmp::Reverse(count), key));
    let common = common.into_iter().take(MOST_FEATURES).map(|(key, _)| key);
    let mut keys: Vec<u32> = common
        .chain(start.into_iter().flat_map(Network::keys))
        .collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// A factor for each of `rows` features, by how far its labels diverge from the usual ones. As with
/// naive Bayes weights, a telling word is then learnt from few examples, and a dull one is held back.
/// The examples' features are keyed by row.
pub fn emphases(examples: &[Example], rows: usize, labels: usize) -> Vec<f32> {
    let (mut counts, mut totals) = (vec![0u32; rows * labels], vec![1u64; labels]);
    for Example { features, label } in examples {
        features
            .iter()
            .for_each(|feature| counts[feature.key as usize * labels + label] += 1);
        totals[*label] += features.len() as u64;
    }
    let usual: Vec<f32> = totals
        .iter()
        .map(|&total| total as f32 / totals.iter().sum::<u64>() as f32)
        .collect();
    let emphasis = |counts: &[u32]| {
        let occurrences = counts.iter().sum::<u32>() as f32;
        let term = |(&count, usual): (&u32, &f32)| {
            let share = (count as f32 + SMOOTHING * usual) / (occurrences + SMOOTHING);
            share * libm::logf(share / usual)
        };
        LEAST_EMPHASIS
            + EMPHASIS_PER_DIVERGENCE
                * counts
                    .iter()
                    .zip(&usual)
                    .map(term)
                    .sum::<f32>()
                    .max(0.0)
                    .sqrt()
    };
    counts.chunks_exact(labels).map(emphasis).collect()
}
