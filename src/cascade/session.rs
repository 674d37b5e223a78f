//! What both policies keep track of: the answers so far, and how many more may be asked for.

use anyhow::Result;

use super::{Decision, Learner, Oracle, Outcome, Pool};
use crate::classifier::Scores;
use crate::draw::Draws;
use crate::index::{CommitIndex, LabelIndex, QuestionIndex};

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Open,
    Answered(LabelIndex),
    /// Asked, without an answer.
    Failed,
}

pub fn initial_statuses<E>(pool: &Pool<E>) -> Vec<Status> {
    pool.questions
        .iter()
        .map(|question| question.known.map_or(Status::Open, Status::Answered))
        .collect()
}

pub struct Session<'a, L: Learner> {
    pub pool: &'a Pool<L::Evidence>,
    pub learner: &'a mut L,
    oracle: &'a mut dyn Oracle,
    /// One for each question.
    pub statuses: Vec<Status>,
    pub asked: usize,
    pub asks_left: usize,
    pub capped: bool,
    unlearnt: Vec<(QuestionIndex, LabelIndex)>,
}

impl<'a, L: Learner> Session<'a, L> {
    pub fn new(
        pool: &'a Pool<L::Evidence>,
        learner: &'a mut L,
        oracle: &'a mut dyn Oracle,
        asks_left: usize,
    ) -> Self {
        Self {
            pool,
            learner,
            oracle,
            statuses: initial_statuses(pool),
            asked: 0,
            asks_left,
            capped: false,
            unlearnt: Vec::new(),
        }
    }

    pub fn status(&self, commit: CommitIndex) -> Status {
        self.statuses[self.pool.commits[commit].question]
    }

    pub fn predict(&self, commit: CommitIndex) -> Scores {
        self.learner
            .predict(&self.pool.questions[self.pool.commits[commit].question].evidence)
    }

    /// Asks about up to `most` open messages of `commits`, most wanted first, each once.
    pub fn ask(
        &mut self,
        commits: impl IntoIterator<Item = CommitIndex>,
        most: usize,
        more: usize,
    ) -> Result<()> {
        let mut questions = Vec::new();
        for question in commits
            .into_iter()
            .map(|commit| self.pool.commits[commit].question)
        {
            if self.statuses[question] != Status::Open {
                continue;
            }
            self.capped |= questions.len() == self.asks_left && questions.len() < most;
            if questions.len() == most.min(self.asks_left) {
                break;
            }
            self.statuses[question] = Status::Failed;
            questions.push(question);
        }
        if questions.is_empty() {
            return Ok(());
        }
        self.asked += questions.len();
        self.asks_left -= questions.len();
        let answers = self.oracle.ask(&questions, more.min(self.asks_left))?;
        for (question, answer) in questions.into_iter().zip(answers) {
            if let Some(label) = answer {
                self.statuses[question] = Status::Answered(label);
                self.unlearnt.push((question, label));
            }
        }
        Ok(())
    }

    /// Teaches the classifier the new answers, in a fixed order that mixes easy with hard.
    pub fn learn(&mut self) {
        let draws = Draws::new("learn");
        self.unlearnt.sort_by_cached_key(|&(question, _)| {
            draws.bits(&(question.get() as u64).to_le_bytes())
        });
        let lessons: Vec<_> = self
            .unlearnt
            .drain(..)
            .map(|(question, label)| (&self.pool.questions[question].evidence, label))
            .collect();
        if !lessons.is_empty() {
            self.learner.learn(&lessons);
        }
    }

    pub fn unanswered(&self) -> Vec<CommitIndex> {
        CommitIndex::all(self.pool.commits.len())
            .filter(|&commit| self.status(commit) == Status::Failed)
            .collect()
    }

    /// Learns what is left, and gives each commit its answer, else its probabilities in
    /// `trusted` (which has a place for each commit), else a guess.
    pub fn finish(mut self, trusted: Vec<Option<Scores>>) -> Outcome {
        self.learn();
        let decide = |(commit, trusted)| match (self.status(commit), trusted) {
            (Status::Answered(label), _) => Decision::Answered(label),
            (Status::Open, Some(probabilities)) => Decision::Trusted(probabilities),
            _ => Decision::Guessed(self.predict(commit)),
        };
        let decisions = CommitIndex::enumerate(trusted).map(decide).collect();
        Outcome {
            decisions,
            promise: None,
            adjustments: [None, None],
            unanswered: self.unanswered(),
            capped: self.capped,
        }
    }
}
