//! The commits that a policy is to decide, and the distinct texts that it can ask about.

use crate::digest;
use crate::index::{CommitIndex, LabelIndex, QuestionIndex};

/// One distinct text.
pub struct Question<E> {
    pub evidence: E,
    /// The answer that an earlier run got, and that the classifier has already learnt.
    pub known: Option<LabelIndex>,
}

/// A short digest of a commit's id. A policy needs ids only to draw lots, and a history's whole
/// ids would take five times the memory.
#[derive(Clone, Copy)]
pub struct IdDigest {
    bytes: [u8; 8],
}

impl IdDigest {
    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl From<&[u8]> for IdDigest {
    fn from(id: &[u8]) -> Self {
        let bytes = digest::short(blake3::hash(id)).to_le_bytes();
        Self { bytes }
    }
}

pub struct PoolCommit {
    pub id: IdDigest,
    pub question: QuestionIndex,
    pub is_bot: bool,
}

pub struct Pool<E> {
    pub commits: Vec<PoolCommit>,
    pub questions: Vec<Question<E>>,
    /// For each label, how many selected commits are left out of the pool because the LLM has
    /// already given them that label. They count towards the recall, so the list must be left
    /// empty if an earlier run's promise still rests on them.
    pub earlier_answers: Vec<usize>,
}

impl<E> Default for Pool<E> {
    fn default() -> Self {
        Self {
            commits: Vec::new(),
            questions: Vec::new(),
            earlier_answers: Vec::new(),
        }
    }
}

impl<E> Pool<E> {
    pub(super) fn earlier_answers_of(&self, label: LabelIndex) -> usize {
        self.earlier_answers.get(label.get()).copied().unwrap_or(0)
    }

    pub(super) fn evidence_of(&self, commit: CommitIndex) -> &E {
        let question = self.commits[commit].question;
        &self.questions[question].evidence
    }

    /// The questions of these commits, in their order, and each only once.
    pub(super) fn questions_of(&self, commits: &[CommitIndex]) -> Vec<QuestionIndex> {
        let mut is_listed = vec![false; self.questions.len()];
        let mut questions = Vec::new();
        for &commit in commits {
            let question = self.commits[commit].question;
            if !is_listed[question] {
                is_listed[question] = true;
                questions.push(question);
            }
        }
        questions
    }
}
