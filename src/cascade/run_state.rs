//! What both policies keep track of: the answers so far, and how many more may be asked for.

use anyhow::Result;

use super::{AnswerSource, Learner, Outcome, Pool, Settlement};
use crate::classifier::Scores;
use crate::draw::Draws;
use crate::index::{CommitIndex, LabelIndex, QuestionIndex};

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Unasked,
    Answered(LabelIndex),
    /// It was asked, and no answer came.
    Unanswered,
}

/// The status of each of the pool's questions before anything is asked.
pub fn initial_statuses<E>(pool: &Pool<E>) -> Vec<Status> {
    pool.questions
        .iter()
        .map(|question| question.known.map_or(Status::Unasked, Status::Answered))
        .collect()
}

pub struct RunState<'a, L: Learner> {
    pub pool: &'a Pool<L::Evidence>,
    pub learner: &'a mut L,
    source: &'a mut dyn AnswerSource,
    /// One for each question.
    pub statuses: Vec<Status>,
    pub asked: usize,
    pub asks_left: usize,
    /// Whether a question went unasked because none were left.
    pub is_capped: bool,
    /// The answers that the classifier has not been shown yet.
    unlearnt: Vec<(QuestionIndex, LabelIndex)>,
}

impl<'a, L: Learner> RunState<'a, L> {
    pub fn new(
        pool: &'a Pool<L::Evidence>,
        learner: &'a mut L,
        source: &'a mut dyn AnswerSource,
        asks_left: usize,
    ) -> Self {
        Self {
            pool,
            learner,
            source,
            statuses: initial_statuses(pool),
            asked: 0,
            asks_left,
            is_capped: false,
            unlearnt: Vec::new(),
        }
    }

    pub fn status(&self, commit: CommitIndex) -> Status {
        let question = self.pool.commits[commit].question;
        self.statuses[question]
    }

    pub fn predict(&self, commit: CommitIndex) -> Scores {
        self.learner.predict(self.pool.evidence_of(commit))
    }

    /// Asks about each of `commits` that has not been asked about. About `more` questions are
    /// expected to follow.
    pub fn ask_all(
        &mut self,
        commits: impl IntoIterator<Item = CommitIndex>,
        more: usize,
    ) -> Result<()> {
        self.ask_first(commits, usize::MAX, more)
    }

    /// The same, but stops after `most` questions.
    pub fn ask_first(
        &mut self,
        commits: impl IntoIterator<Item = CommitIndex>,
        most: usize,
        more: usize,
    ) -> Result<()> {
        let questions = self.take_questions(commits, most);
        if questions.is_empty() {
            return Ok(());
        }
        self.asked += questions.len();
        self.asks_left -= questions.len();
        let answers = self.source.ask(&questions, more.min(self.asks_left))?;
        for (question, answer) in questions.into_iter().zip(answers) {
            if let Some(label) = answer {
                self.statuses[question] = Status::Answered(label);
                self.unlearnt.push((question, label));
            }
        }
        Ok(())
    }

    /// Marks each question that it returns as asked, so that a repeated text is taken only once.
    fn take_questions(
        &mut self,
        commits: impl IntoIterator<Item = CommitIndex>,
        most: usize,
    ) -> Vec<QuestionIndex> {
        let mut questions = Vec::new();
        for commit in commits {
            if questions.len() == most {
                break;
            }
            let question = self.pool.commits[commit].question;
            if self.statuses[question] != Status::Unasked {
                continue;
            }
            if questions.len() == self.asks_left {
                self.is_capped = true;
                break;
            }
            self.statuses[question] = Status::Unanswered;
            questions.push(question);
        }
        questions
    }

    /// The answers that have come since the classifier last learnt.
    pub fn unlearnt(&self) -> impl Iterator<Item = (&'a L::Evidence, LabelIndex)> {
        let questions = &self.pool.questions;
        self.unlearnt
            .iter()
            .map(|&(question, label)| (&questions[question].evidence, label))
    }

    /// Teaches the classifier the new answers, in a fixed order that mixes easy with hard.
    pub fn learn(&mut self) {
        if self.unlearnt.is_empty() {
            return;
        }
        let draws = Draws::new("learn");
        self.unlearnt.sort_by_cached_key(|&(question, _)| {
            let position = question.get() as u64;
            draws.bits(&position.to_le_bytes())
        });
        let examples: Vec<_> = self.unlearnt().collect();
        self.learner.learn(&examples);
        self.unlearnt.clear();
    }

    pub fn unanswered(&self) -> Vec<CommitIndex> {
        CommitIndex::all(self.pool.commits.len())
            .filter(|&commit| self.status(commit) == Status::Unanswered)
            .collect()
    }

    /// Learns the last answers, and decides each commit: by its answer, else by its probabilities
    /// in `trusted`, which has a place for every commit. The rest get a guess.
    pub fn finish(mut self, trusted: Vec<Option<Scores>>) -> Outcome {
        self.learn();
        let decide = |(position, trusted)| {
            let commit = CommitIndex::new(position);
            match (self.status(commit), trusted) {
                (Status::Answered(label), _) => Settlement::Answered(label),
                (Status::Unasked, Some(probabilities)) => Settlement::Trusted(probabilities),
                _ => Settlement::Guessed(self.predict(commit)),
            }
        };
        Outcome {
            // Collecting straight from the list lets the decisions reuse its memory.
            decisions: trusted.into_iter().enumerate().map(decide).collect(),
            promise: None,
            adjustments: [None, None],
            unanswered: self.unanswered(),
            capped: self.is_capped,
        }
    }
}
