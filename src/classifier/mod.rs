//! The local classifier: a trained model's score, plus what has been learnt from this
//! repository's answers, scaled into probabilities. It does no I/O.

pub mod calibration;
pub mod explanation;
pub mod features;
pub mod guess_range;
pub mod network;
mod regression;
mod scaler;
pub mod training;
mod vocabulary;
mod words;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use features::Feature;
use network::{HIDDEN, Network};
use regression::Regression;
use scaler::Scaler;

use crate::index::LabelIndex;
use crate::task::Task;

/// A number for each of a task's labels.
pub type Scores = SmallVec<[f32; 8]>;

/// Answers that an untrained regression needs, then those that the scaler needs on top.
const WARM_UP: usize = 50 + 10;
/// A person corrects few commits, so each correction is learnt this many times over.
const CORRECTION_REPEATS: usize = 3;
/// This and the weights below were chosen on repositories held out of the training set.
const LEARNING_RATE: f32 = 0.3;
const BIAS_WEIGHT: f32 = 0.3;
const LOG_ODDS_WEIGHT: f32 = 0.1;

pub fn softmax(scores: &[f32]) -> Scores {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    // libm gives the same bits on every platform, and so the same labels.
    let mut shares: Scores = scores
        .iter()
        .map(|score| libm::expf(score - highest))
        .collect();
    let total: f32 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    shares
}

/// The first label with the highest probability, and that probability.
pub fn likeliest(probabilities: &[f32]) -> (LabelIndex, f32) {
    let labelled = LabelIndex::enumerate(probabilities.iter().copied());
    labelled.fold((LabelIndex::new(0), f32::MIN), |best, next| {
        if next.1 > best.1 { next } else { best }
    })
}

/// What the classifier reads from one message. Learning does not change it.
pub struct Evidence {
    features: Vec<Feature>,
    prior: Scores,
    familiarity: u8,
}

impl Evidence {
    /// The percentage of the message's words that the trained model knows.
    pub fn familiarity(&self) -> u8 {
        self.familiarity
    }

    /// Worth the time when a whole history's evidence is kept.
    pub fn compacted(self) -> Self {
        Self {
            features: self.features.to_vec(),
            ..self
        }
    }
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

    pub fn observe(&self, text: &str, _changes: Option<&crate::changes::Changes>) -> Evidence {
        let mut features = features::extract(text);
        let mut prior = Scores::from_elem(0.0, self.label_count());
        let mut summary: SmallVec<[f32; 17]> = SmallVec::from_slice(&[BIAS_WEIGHT]);
        if let Some(network) = &self.network {
            let probabilities = softmax(&network.run(&features)[HIDDEN..]);
            if let Some(meanings) = &self.meanings {
                meanings
                    .iter()
                    .zip(&probabilities)
                    .for_each(|(&label, p)| prior[label] += p);
                prior.iter_mut().for_each(|p| *p = libm::logf(p.max(1e-9)));
            }
            // The network's view of the commit lets a few answers teach about a whole kind.
            // It counts for less where the network already gives the prior.
            let weight = if self.meanings.is_some() { 0.5 } else { 1.0 };
            let centred_log_odds = |p: f32| libm::logf((p + 1e-3) / (1.001 - p)) + 3.0;
            summary.extend(
                probabilities
                    .iter()
                    .flat_map(|&p| [weight * p, weight * LOG_ODDS_WEIGHT * centred_log_odds(p)]),
            );
        }
        features.extend(
            summary
                .into_iter()
                .zip(0..)
                .map(|(value, key)| Feature { key, value }),
        );
        let known = |network: &Network| features::familiarity(text, |key| network.knows(key));
        Evidence {
            features,
            prior,
            familiarity: self.network.as_ref().map_or(0, known),
        }
    }

    fn scores(&self, evidence: &Evidence) -> Scores {
        let mut scores = evidence.prior.clone();
        self.state
            .regression
            .add_scores(&evidence.features, &mut scores);
        scores
    }

    /// Each label's calibrated probability.
    pub fn predict(&self, evidence: &Evidence) -> Scores {
        self.state.scaler.probabilities(&self.scores(evidence))
    }

    pub fn predict_text(&self, text: &str) -> Scores {
        self.predict(&self.observe(text, None))
    }

    /// Learns a round of the LLM's answers, and brings the probabilities in line with them.
    pub fn learn(&mut self, lessons: &[(&Evidence, LabelIndex)]) {
        for &(evidence, label) in lessons {
            // The scaler gets the score from before the answer is learnt, which is an honest one.
            let scores = self.refine(evidence, label);
            self.state.scaler.record(scores, label.get());
        }
        for &(evidence, label) in lessons {
            self.refine(evidence, label);
        }
        self.state.answers += lessons.len();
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
        self.state
            .regression
            .learn(&evidence.features, &errors, LEARNING_RATE);
        scores
    }
}
