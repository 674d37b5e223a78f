//! How far a share that rests on unchecked guesses may be from the true one.
//!
//! Guesses go wrong in two ways. Each can be wrong by chance, which evens out in a large group.
//! And the classifier can lean one way on a whole repository, which does not even out. A lean moves
//! only the commits that it is in doubt about, and is a little greater where it knows few of the words.

use smallvec::SmallVec;

use crate::index::LabelIndex;

/// The constants of the range. `benches/guesses.rs` checks them on repositories held out of training.
#[derive(Clone, Copy, Debug)]
pub struct RangeSettings {
    /// How far a share may lean, for a given doubt, on a repository whose words are all known.
    pub lean: f64,
    /// By what part of that it may lean further where none of the words is known.
    pub unfamiliar_lean: f64,
    /// How many standard deviations of chance the range allows for.
    pub deviations: f64,
}

pub const CALIBRATED: RangeSettings = RangeSettings {
    lean: 0.4,
    unfamiliar_lean: 0.25,
    deviations: 1.645,
};

/// A share leans less than in proportion to the mean doubt, since even sure guesses can be wrong.
const DOUBT_EXPONENT: f64 = 0.75;

/// Weighted sums over a group's guesses. A weight may be in commits, days or lines.
#[derive(Clone, Debug, Default)]
pub struct GuessSums {
    weight: f64,
    squared_weights: f64,
    unfamiliar_weight: f64,
    labels: SmallVec<[LabelSums; 2]>,
}

#[derive(Clone, Copy, Debug, Default)]
struct LabelSums {
    /// The sum of `weight · p · (1 − p)`: how far the amount moves as the log-odds move by one.
    doubt: f64,
    /// The sum of `weight² · p · (1 − p)`: the variance of the amount, if the guesses do not lean.
    variance: f64,
}

impl GuessSums {
    /// Adds a guess, with each label's probability and its [`super::Evidence::familiarity`].
    pub fn add(
        &mut self,
        probabilities: impl IntoIterator<Item = f64>,
        familiarity: u8,
        weight: f64,
    ) {
        self.weight += weight;
        self.squared_weights += weight * weight;
        self.unfamiliar_weight += weight * (1.0 - f64::from(familiarity.min(100)) / 100.0);
        for (position, probability) in probabilities.into_iter().enumerate() {
            let doubt = probability * (1.0 - probability);
            let sums = self.label_sums(position);
            sums.doubt += weight * doubt;
            sums.variance += weight * weight * doubt;
        }
    }

    /// Adds the guesses of `other`, with every weight multiplied by `scale`.
    pub fn add_scaled(&mut self, other: &Self, scale: f64) {
        self.weight += scale * other.weight;
        self.squared_weights += scale * scale * other.squared_weights;
        self.unfamiliar_weight += scale * other.unfamiliar_weight;
        for (position, added) in other.labels.iter().enumerate() {
            let sums = self.label_sums(position);
            sums.doubt += scale * added.doubt;
            sums.variance += scale * scale * added.variance;
        }
    }

    fn label_sums(&mut self, position: usize) -> &mut LabelSums {
        if self.labels.len() <= position {
            self.labels.resize(position + 1, LabelSums::default());
        }
        &mut self.labels[position]
    }

    /// How far the label's true amount may be from the sum of its weighted probabilities, to either
    /// side. It is in the unit of the weights: divide it by the group's total to get a share's.
    pub fn margin(&self, label: LabelIndex) -> f64 {
        self.margin_under(CALIBRATED, label)
    }

    pub fn margin_under(&self, settings: RangeSettings, label: LabelIndex) -> f64 {
        let Some(sums) = self.labels.get(label.get()).filter(|_| self.weight > 0.0) else {
            return 0.0;
        };
        let unfamiliar_share = self.unfamiliar_weight / self.weight;
        let lean = settings.lean * (1.0 + settings.unfamiliar_lean * unfamiliar_share);
        let mean_doubt = sums.doubt / self.weight;
        let from_leaning = lean * libm::pow(mean_doubt, DOUBT_EXPONENT) * self.weight;
        let from_chance = settings.deviations * sums.variance.sqrt();
        // Commits come whole, which matters in a small group.
        let half_a_commit = 0.5 * self.squared_weights / self.weight;
        libm::hypot(from_leaning, from_chance + half_a_commit)
    }
}
