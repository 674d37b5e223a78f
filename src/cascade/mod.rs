//! The policies that decide which commits go to the LLM. They are handed commits and something
//! to ask, and do no I/O themselves.

mod adjustment;
mod audit;
pub mod plan;
mod promise;
mod session;
mod threshold;

use anyhow::Result;
use smallvec::SmallVec;

pub use adjustment::Adjustment;
pub use promise::Promise;

use crate::classifier::{Classifier, Evidence, Scores};
use crate::fraction::Fraction;
use crate::index::{CommitIndex, LabelIndex, QuestionIndex};
use session::Session;

/// Keeps eight requests of forty commits busy. It must not depend on `--jobs`, or labels would.
pub const ROUND: usize = 320;

/// What a policy needs from a classifier.
pub trait Learner {
    type Evidence;
    fn predict(&self, evidence: &Self::Evidence) -> Scores;
    fn learn(&mut self, lessons: &[(&Self::Evidence, LabelIndex)]);
    /// How many more answers it needs before its probabilities mean anything.
    fn warm_up_left(&self) -> usize;
}

impl Learner for Classifier {
    type Evidence = Evidence;

    fn predict(&self, evidence: &Evidence) -> Scores {
        self.predict(evidence)
    }

    fn learn(&mut self, lessons: &[(&Evidence, LabelIndex)]) {
        self.learn(lessons);
    }

    fn warm_up_left(&self) -> usize {
        self.warm_up_left()
    }
}

pub trait Oracle {
    /// The label for each of these questions, or `None` where there is no answer to be had.
    /// About `more` questions are expected after them.
    fn ask(&mut self, questions: &[QuestionIndex], more: usize) -> Result<Vec<Option<LabelIndex>>>;
}

/// One distinct message.
pub struct Question<E> {
    pub evidence: E,
    /// The answer that an earlier run got, and that the classifier has already learnt.
    pub known: Option<LabelIndex>,
}

pub struct Entry {
    pub id: SmallVec<[u8; 32]>,
    pub question: QuestionIndex,
    pub is_bot: bool,
}

/// The commits that a run is to settle.
pub struct Pool<E> {
    pub commits: Vec<Entry>,
    pub questions: Vec<Question<E>>,
}

impl<E> Default for Pool<E> {
    fn default() -> Self {
        Self {
            commits: Vec::new(),
            questions: Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Threshold {
    pub probability: Fraction,
    pub explore: Fraction,
}

#[derive(Clone, Copy)]
pub enum Policy {
    Audit(Promise),
    Threshold(Threshold),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    Answered(LabelIndex),
    /// The policy trusts the classifier, which gave these probabilities.
    Trusted(Scores),
    /// The commit is not settled; this is only what the classifier thinks.
    Guessed(Scores),
}

pub struct Outcome {
    /// One for each commit of the pool.
    pub decisions: Vec<Decision>,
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
    /// Questions like those that it will ask, in the order of asking.
    pub likely: Vec<QuestionIndex>,
}

impl Policy {
    pub fn run<L: Learner>(
        self,
        pool: &Pool<L::Evidence>,
        learner: &mut L,
        oracle: &mut dyn Oracle,
        max_asks: Option<usize>,
    ) -> Result<Outcome> {
        let session = Session::new(pool, learner, oracle, max_asks.unwrap_or(usize::MAX));
        match self {
            Self::Audit(promise) => audit::run(session, promise),
            Self::Threshold(threshold) => threshold::run(session, threshold),
        }
    }

    pub fn forecast<L: Learner>(self, pool: &Pool<L::Evidence>, learner: &L) -> Forecast {
        match self {
            Self::Audit(promise) => audit::forecast(pool, learner, promise),
            Self::Threshold(threshold) => threshold::forecast(pool, learner, threshold),
        }
    }
}
