//! The local classifier: a trained model's score, plus what has been learnt from this
//! repository's answers, scaled into probabilities. It does no I/O.

pub mod calibration;
mod evidence;
pub mod explanation;
pub mod features;
pub mod guess_range;
pub mod network;
mod regression;
mod rows;
mod scaler;
pub mod training;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use evidence::Evidence;
use features::Features;
use network::Network;
use regression::Regression;
use scaler::Scaler;

use crate::changes::Changes;
use crate::index::LabelIndex;
use crate::task::Task;

/// A number for each of a task's labels.
pub type Scores = SmallVec<[f32; 8]>;

/// Answers that an untrained regression needs, then those that the scaler needs on top.
const WARM_UP: usize = 50 + 10;
/// A person corrects few commits, so each correction is learnt this many times over.
const CORRECTION_REPEATS: usize = 3;
/// The probability that a label starts with if the trained model has none like it. It is low enough
/// never to be guessed, and high enough for answers to raise it.
const UNKNOWN_LABEL_PROBABILITY: f32 = 0.01;

pub fn softmax(scores: &[f32]) -> Scores {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    // libm gives the same bits on every platform, and so the same labels.
    let mut shares: Scores = scores
        .iter()
        .map(|score| libm::expf(score - highest))
        .collect();
    let total: f32 = shares.iter().sum();
    for share in &mut shares {
        *share /= total;
    }
    shares
}

/// The first label with the highest probability, and that probability.
pub fn likeliest(probabilities: &[f32]) -> (LabelIndex, f32) {
    let mut best_label = LabelIndex::new(0);
    let mut highest = f32::MIN;
    for (label, &probability) in LabelIndex::enumerate(probabilities) {
        if probability > highest {
            best_label = label;
            highest = probability;
        }
    }
    (best_label, highest)
}

/// Everything learnt from answers.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    regression: Regression,
    scaler: Scaler,
    answers: usize,
}

pub struct Classifier {
    network: Option<Network>,
    /// The task's label for each of the network's, if the network knows this task.
    meanings: Option<Vec<LabelIndex>>,
    /// Whether the network's labels can be taken at their word before any answer is learnt.
    is_trusted: bool,
    pub state: State,
}

impl Classifier {
    pub fn new(task: &Task, network: Option<Network>) -> Self {
        let meanings = network
            .as_ref()
            .and_then(|network| task.meanings_of(network.labels()));
        let state = State {
            regression: Regression::default(),
            scaler: Scaler::new(task.labels.len()),
            answers: 0,
        };
        Self {
            network,
            is_trusted: meanings.is_some(),
            meanings,
            state,
        }
    }

    pub fn label_count(&self) -> usize {
        self.state.scaler.biases.len()
    }

    /// The checksum of the model that it started from.
    pub fn origin(&self) -> &[u8] {
        self.network
            .as_ref()
            .map_or(&[], |network| network.checksum)
    }

    pub fn distrust_until_taught(&mut self) {
        self.is_trusted = false;
    }

    /// How many more answers it needs before its probabilities mean anything.
    pub fn warm_up_left(&self) -> usize {
        if self.is_trusted {
            0
        } else {
            WARM_UP.saturating_sub(self.state.answers)
        }
    }

    pub fn can_guess(&self) -> bool {
        self.warm_up_left() == 0
    }

    /// Reads a commit. `changes` is `None` where the clone does not have them.
    pub fn observe(&self, text: &str, changes: Option<&Changes>) -> Evidence {
        let Some(network) = &self.network else {
            let no_prior = Scores::from_elem(0.0, self.label_count());
            return Evidence::new(Features::of(text, changes), no_prior, &[], 0);
        };
        let features = network.features(text, changes);
        let probabilities = network.probabilities(&features.list);
        let familiarity = familiarity(network, &features.word_keys);
        let prior = self.prior(&probabilities);
        Evidence::new(features, prior, &self.summary(&probabilities), familiarity)
    }

    /// The logarithm of each of the task's labels' probabilities, from those of the network's.
    fn prior(&self, network_probabilities: &[f32]) -> Scores {
        let mut prior = Scores::from_elem(0.0, self.label_count());
        let Some(meanings) = &self.meanings else {
            return prior;
        };
        for (&label, probability) in meanings.iter().zip(network_probabilities) {
            prior[label] += probability;
        }
        for (label, score) in LabelIndex::enumerate(&mut prior) {
            let probability = if meanings.contains(&label) {
                score.max(1e-9)
            } else {
                UNKNOWN_LABEL_PROBABILITY
            };
            *score = libm::logf(probability);
        }
        prior
    }

    /// The network's view of a commit, as numbers between -1 and 1. It lets a few answers teach
    /// about a whole kind of commit, and counts for less where the network already gives the prior.
    fn summary(&self, network_probabilities: &[f32]) -> SmallVec<[f32; 16]> {
        let weight = if self.meanings.is_some() { 0.5 } else { 1.0 };
        let mut summary = SmallVec::new();
        for &probability in network_probabilities {
            let log_odds = libm::logf((probability + 1e-3) / (1.001 - probability));
            let centred_log_odds = log_odds + 3.0;
            summary.push(weight * probability);
            summary.push(weight * 0.1 * centred_log_odds);
        }
        summary
    }

    fn scores(&self, evidence: &Evidence) -> Scores {
        let mut scores = evidence.prior.clone();
        let regression = &self.state.regression;
        regression.add_scores(evidence.features(), &mut scores);
        scores
    }

    /// Each label's calibrated probability.
    pub fn predict(&self, evidence: &Evidence) -> Scores {
        self.state.scaler.probabilities(&self.scores(evidence))
    }

    /// Learns a round of the LLM's answers, and brings the probabilities in line with them.
    pub fn learn(&mut self, answers: &[(&Evidence, LabelIndex)]) {
        for &(evidence, label) in answers {
            // The scaler gets the score from before the answer is learnt, which is an honest one.
            let scores = self.refine(evidence, label);
            self.state.scaler.record(scores, label);
        }
        for &(evidence, label) in answers {
            self.refine(evidence, label);
        }
        self.state.answers += answers.len();
        self.state.scaler.fit();
    }

    /// Learns a person's label. People pick out mistakes, so the scaler does not see these.
    pub fn learn_correction(&mut self, evidence: &Evidence, label: LabelIndex) {
        for _ in 0..CORRECTION_REPEATS {
            self.refine(evidence, label);
        }
        self.state.answers += 1;
    }

    /// One step towards `label`. Returns the scores from before it.
    fn refine(&mut self, evidence: &Evidence, label: LabelIndex) -> Scores {
        let scores = self.scores(evidence);
        let mut errors = softmax(&scores);
        errors[label] -= 1.0;
        self.state.regression.learn(evidence.features(), &errors);
        scores
    }
}

fn familiarity(network: &Network, word_keys: &[u32]) -> u8 {
    let known = word_keys.iter().filter(|&&key| network.knows(key)).count();
    (100 * known / word_keys.len().max(1)) as u8
}
