//! The local classifier: a trained model's score, plus what has been learnt from this
//! repository's answers, scaled into probabilities. It does no I/O.

pub mod calibration;
pub mod explanation;
pub mod features;
pub mod network;
mod regression;
mod scaler;
pub mod training;
mod words;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use features::Feature;
use network::{HIDDEN, Network};
use regression::Regression;
use scaler::Scaler;

use crate::task::Task;

pub fn tune(name: &str, default: f32) -> f32 {
    static ALL: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("T_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    ALL.iter().find(|x| x.0 == name).map_or(default, |x| x.1)
}

/// A number for each of a task's labels.
pub type Scores = SmallVec<[f32; 8]>;

/// Answers that an untrained regression needs, then those that the scaler needs on top.
const WARM_UP: usize = 50 + 10;
/// A person corrects few commits, so each correction is learnt this many times over.
const CORRECTION_REPEATS: usize = 3;

pub fn softmax(scores: &[f32]) -> Scores {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    // libm gives the same bits on every platform, and so the same labels.
    let mut shares: Scores = scores.iter().map(|score| libm::expf(score - highest)).collect();
    let total: f32 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    shares
}

/// The first label with the highest probability, and that probability.
pub fn likeliest(probabilities: &[f32]) -> (usize, f32) {
    let labelled = probabilities.iter().copied().enumerate();
    labelled.fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best })
}

/// What the classifier reads from one message. Learning does not change it.
pub struct Evidence {
    features: Vec<Feature>,
    prior: Scores,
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
    meanings: Option<Vec<usize>>,
    /// Whether the network's labels can be taken at their word before any answer is learnt.
    is_trusted: bool,
    pub state: State,
}

impl Classifier {
    pub fn new(task: &Task, network: Option<Network>) -> Self {
        let meanings = network.as_ref().and_then(|network| task.meanings_of(network.labels()));
        let state =
            State { regression: Regression::default(), scaler: Scaler::new(task.labels.len()), answers: 0 };
        Self { network, is_trusted: meanings.is_some(), meanings, state }
    }

    pub fn label_count(&self) -> usize {
        self.state.scaler.biases.len()
    }

    /// The checksum of the model that it started from.
    pub fn origin(&self) -> &[u8] {
        self.network.as_ref().map_or(&[], |network| network.checksum)
    }

    pub fn distrust_until_taught(&mut self) {
        self.is_trusted = false;
    }

    /// How many more answers it needs before its probabilities mean anything.
    pub fn warm_up_left(&self) -> usize {
        if self.is_trusted { 0 } else { WARM_UP.saturating_sub(self.state.answers) }
    }

    pub fn can_guess(&self) -> bool {
        self.warm_up_left() == 0
    }

    pub fn observe(&self, text: &str) -> Evidence {
        let mut features = features::extract(text);
        let mut prior = Scores::from_elem(0.0, self.label_count());
        let mut summary: SmallVec<[f32; 1 + HIDDEN + 8]> = SmallVec::from_slice(&[tune("BIASF", 0.3)]);
        if let Some(network) = &self.network {
            let sums = network.run(&features);
            let probabilities = softmax(&sums[HIDDEN..]);
            if let Some(meanings) = &self.meanings {
                meanings.iter().zip(&probabilities).for_each(|(&label, p)| prior[label] += p);
                prior.iter_mut().for_each(|p| *p = libm::logf(p.max(1e-9)));
            }
            // The network's view of the commit lets a few answers teach about a whole kind.
            let (odds, hid, pw) = if self.meanings.is_some() {
                (tune("ODDS", 0.05), tune("HID", 0.1), tune("PW", 0.5))
            } else {
                (tune("UODDS", 0.2), tune("UHID", 0.1), tune("UPW", 0.5))
            };
            summary.extend(probabilities.iter().map(|p| odds * (libm::logf((p + 1e-3) / (1.001 - p)) + 3.0)));
            if pw > 0.0 {
                summary.extend(probabilities.iter().map(|p| pw * p));
            }
            if hid > 0.0 {
                summary.extend(sums[..HIDDEN].iter().map(|unit| hid * unit));
            }
        }
        features.extend(summary.into_iter().zip(0..).map(|(value, key)| Feature { key, value }));
        Evidence { features, prior }
    }

    fn scores(&self, evidence: &Evidence) -> Scores {
        let mut scores = evidence.prior.clone();
        self.state.regression.add_scores(&evidence.features, &mut scores);
        scores
    }

    /// Each label's calibrated probability.
    pub fn predict(&self, evidence: &Evidence) -> Scores {
        self.state.scaler.probabilities(&self.scores(evidence))
    }

    pub fn predict_text(&self, text: &str) -> Scores {
        self.predict(&self.observe(text))
    }

    /// Learns an LLM's answer. The scaler gets the score from before, which is an honest one.
    pub fn learn(&mut self, evidence: &Evidence, label: usize) {
        let scores = self.scores(evidence);
        self.refine(evidence, &scores, label);
        self.state.scaler.record(scores, label);
        self.state.answers += 1;
    }

    /// Learns a person's label. People pick out mistakes, so the scaler does not see these.
    pub fn learn_correction(&mut self, evidence: &Evidence, label: usize) {
        for _ in 0..CORRECTION_REPEATS {
            self.refine(evidence, &self.scores(evidence), label);
        }
        self.state.answers += 1;
    }

    fn refine(&mut self, evidence: &Evidence, scores: &[f32], label: usize) {
        let mut errors = softmax(scores);
        errors[label] -= 1.0;
        let rate = if self.meanings.is_some() { tune("RATE", 0.3) } else { tune("URATE", 0.5) };
        self.state.regression.learn(&evidence.features, &errors, rate);
    }

    /// Brings the probabilities in line with the answers learnt so far.
    pub fn recalibrate(&mut self) {
        self.state.scaler.fit();
    }
}
