//! What the classifier keeps of a commit. A run keeps this for a whole history, so it is packed.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::Scores;
use super::features::{Feature, Features};

/// Only the strongest features are kept. The rest are the late words of a long body.
const MOST_FEATURES: usize = 80;
/// A packed feature has 20 bits of its key, and 4 for which of these values is nearest to its own.
const VALUES: [f32; 16] = [
    0.03, 0.045, 0.06, 0.08, 0.1, 0.125, 0.16, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.75, 0.95,
];
const VALUE_MASK: u32 = 0xf;
/// The numbers of the summary get keys that no packed feature has.
const FIRST_SUMMARY_KEY: u32 = 1 << 20;
/// The summary's numbers lie between -1 and 1, and are kept in steps of this size.
const SUMMARY_STEP: f32 = 1.0 / 127.0;

/// What the classifier reads from one commit. Learning does not change it.
pub struct Evidence {
    /// Each label's score before anything is learnt from answers.
    pub(super) prior: Scores,
    /// The trained model's view of the commit.
    summary: SmallVec<[i8; 16]>,
    features: Box<[PackedFeature]>,
    familiarity: u8,
}

impl Evidence {
    pub(super) fn new(features: Features, prior: Scores, summary: &[f32], familiarity: u8) -> Self {
        let in_steps = |number: &f32| (number / SUMMARY_STEP).round() as i8;
        Self {
            prior,
            summary: summary.iter().map(in_steps).collect(),
            features: pack(features),
            familiarity,
        }
    }

    /// The percentage of the message's words that the trained model knows.
    pub fn familiarity(&self) -> u8 {
        self.familiarity
    }

    /// What the regression learns from.
    pub(super) fn features(&self) -> impl Iterator<Item = Feature> {
        let bias = Feature {
            key: FIRST_SUMMARY_KEY,
            value: 0.3,
        };
        let keys = FIRST_SUMMARY_KEY + 1..;
        let summary = keys.zip(&self.summary).map(|(key, &steps)| Feature {
            key,
            value: f32::from(steps) * SUMMARY_STEP,
        });
        let features = self.features.iter().map(PackedFeature::unpack);
        features.chain(summary).chain([bias])
    }
}

fn pack(mut features: Features) -> Box<[PackedFeature]> {
    // Runs of letters help with words never seen, but a repository's answers show its own words.
    let mut kept = &mut features.list[features.letters_end..];
    if kept.len() > MOST_FEATURES {
        // The bits of positive numbers sort as the numbers do. The key settles ties.
        let rank = |feature: &Feature| (Reverse(feature.value.to_bits()), feature.key);
        kept.select_nth_unstable_by_key(MOST_FEATURES, rank);
        kept = &mut kept[..MOST_FEATURES];
    }
    kept.iter().map(PackedFeature::new).collect()
}

struct PackedFeature {
    bytes: [u8; 3],
}

impl PackedFeature {
    fn new(feature: &Feature) -> Self {
        let is_passed = |pair: &&[f32]| 2.0 * feature.value > pair[0] + pair[1];
        let nearest = VALUES.windows(2).filter(is_passed).count() as u32;
        let [bytes @ .., _] = (feature.key & !VALUE_MASK | nearest).to_le_bytes();
        Self { bytes }
    }

    fn unpack(&self) -> Feature {
        let [low, middle, high] = self.bytes;
        let bits = u32::from_le_bytes([low, middle, high, 0]);
        Feature {
            key: bits >> VALUE_MASK.count_ones(),
            value: VALUES[(bits & VALUE_MASK) as usize],
        }
    }
}
