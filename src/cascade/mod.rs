//! The policies that decide which commits go to the LLM. They are handed commits and something
//! to ask, and do no I/O themselves.

mod adjustment;
mod audit;
mod pool;
mod promise;
mod run_state;
mod threshold;

use anyhow::Result;

pub use adjustment::Adjustment;
pub(crate) use adjustment::Audited;
pub use pool::{IdDigest, Pool, PoolCommit, Question};
pub use promise::Promise;
pub use threshold::Threshold;

use crate::classifier::{Classifier, Evidence, Scores};
use crate::index::{CommitIndex, LabelIndex, QuestionIndex};
use run_state::RunState;

/// How many questions are asked at a time. It keeps eight requests of forty commits busy. It must
/// not depend on `--jobs`, or the labels would.
pub const ROUND: usize = 320;

/// What a policy needs from a classifier.
pub trait Learner: Sync {
    type Evidence: Sync;

    /// Each label's probability.
    fn predict(&self, evidence: &Self::Evidence) -> Scores;

    fn learn(&mut self, examples: &[(&Self::Evidence, LabelIndex)]);

    /// How many more answers it needs before its probabilities mean anything.
    fn warm_up_left(&self) -> usize;

    fn label_count(&self) -> usize;
}

impl Learner for Classifier {
    type Evidence = Evidence;

    fn predict(&self, evidence: &Evidence) -> Scores {
        self.predict(evidence)
    }

    fn learn(&mut self, examples: &[(&Evidence, LabelIndex)]) {
        self.learn(examples);
    }

    fn warm_up_left(&self) -> usize {
        self.warm_up_left()
    }

    fn label_count(&self) -> usize {
        self.label_count()
    }
}

/// Where a policy gets the LLM's answers.
pub trait AnswerSource {
    /// The label for each of these questions, or `None` where there is no answer to be had.
    /// About `more` questions are expected after them.
    fn ask(&mut self, questions: &[QuestionIndex], more: usize) -> Result<Vec<Option<LabelIndex>>>;
}

#[derive(Clone, Copy)]
pub enum Policy {
    Audit(Promise),
    Threshold(Threshold),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Settlement {
    Answered(LabelIndex),
    /// The policy trusts the classifier, which gave these probabilities.
    Trusted(Scores),
    /// The policy could not decide the commit, so this is only what the classifier thinks.
    Guessed(Scores),
}

pub struct Outcome {
    /// One for each commit of the pool.
    pub decisions: Vec<Settlement>,
    /// Present only if the run earned it.
    pub promise: Option<Promise>,
    /// For people's commits, then for bots'. Shares leave the bots out, and their easy commits
    /// would dilute what the audit says about the rest.
    pub adjustments: [Option<Adjustment>; 2],
    /// Commits that were asked about and got no answer.
    pub unanswered: Vec<CommitIndex>,
    /// Whether `max_asks` kept a question from being asked.
    pub capped: bool,
}

/// How many questions a run will probably ask.
pub struct Forecast {
    pub fewest: usize,
    pub most: usize,
    /// The fewest and the most with no recall to promise, if those would be lower.
    pub without_recall: Option<[usize; 2]>,
    /// Questions like those that it will ask, in the order of asking.
    pub likely: Vec<QuestionIndex>,
}

impl Policy {
    pub fn run<L: Learner>(
        self,
        pool: &Pool<L::Evidence>,
        learner: &mut L,
        source: &mut dyn AnswerSource,
        max_asks: Option<usize>,
    ) -> Result<Outcome> {
        let state = RunState::new(pool, learner, source, max_asks.unwrap_or(usize::MAX));
        match self {
            Self::Audit(promise) => audit::run(state, promise),
            Self::Threshold(threshold) => threshold.run(state),
        }
    }

    pub fn forecast<L: Learner>(self, pool: &Pool<L::Evidence>, learner: &L) -> Forecast {
        match self {
            Self::Audit(promise) => audit::forecast(pool, learner, promise),
            Self::Threshold(threshold) => threshold.forecast(pool, learner),
        }
    }
}
