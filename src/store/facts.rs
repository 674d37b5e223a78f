//! The things that a store keeps, and that exports and notes carry between clones.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{AssignedLabel, Source};
use crate::digest::digest;
use crate::index::LabelIndex;

/// The bytes of a commit's id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId(SmallVec<[u8; 32]>);

impl CommitId {
    pub fn new(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

/// Names a commit, and the change that it shares with its rebased and picked copies.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CommitKey {
    pub change: i64,
    pub id: CommitId,
}

/// Stands for one text as it was sent to one model under one definition, without revealing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AnswerKey(#[serde(with = "hex")] pub [u8; 32]);

impl AnswerKey {
    pub fn new(definition: &str, model: &str, text: &str) -> Self {
        Self(digest([definition, model, text]).into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Answer {
    pub key: AnswerKey,
    pub label: LabelIndex,
    /// True until a run that used it has ended. A policy sees a pending answer only by asking for
    /// it, so a run that was killed replays itself from the same start.
    pub is_pending: bool,
}

/// What a policy decided for a commit, or what the classifier guessed.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub commit: CommitKey,
    pub assigned: AssignedLabel,
    /// The answer behind an LLM's label. Format 1 did not record it.
    pub answer: Option<AnswerKey>,
}

impl Decision {
    /// By commit, then by source, with the later run first.
    fn order(&self, other: &Self) -> Ordering {
        let by_commit = self.commit.cmp(&other.commit);
        by_commit
            .then(self.assigned.source.cmp(&other.assigned.source))
            .then_with(|| self.assigned.break_tie(&other.assigned))
            .then(other.answer.cmp(&self.answer))
    }
}

/// A person's label for a change, or its withdrawal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Correction {
    pub commit: CommitKey,
    /// The commit's place among those with the same change key; see `history::Twins`.
    pub twins: u32,
    /// Microseconds since 1970, or a small count where the time is not known.
    pub time: i64,
    /// A label's name, or `None` for a withdrawal.
    pub label: Option<String>,
}

impl Correction {
    pub fn has_real_time(&self) -> bool {
        const ONE_SECOND: i64 = 1_000_000;
        self.time > ONE_SECOND
    }

    /// All of it but the commit's id, which differs between a change's copies.
    fn identity(&self) -> (i64, u32, (i64, Option<&str>)) {
        (self.commit.change, self.twins, self.rank())
    }

    /// The later correction wins. A tie goes by name, so that every clone picks the same.
    pub fn rank(&self) -> (i64, Option<&str>) {
        (self.time, self.label.as_deref())
    }
}

/// When a model was last used, as a count: each change of model takes the next turn.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModelTurn {
    pub turn: u32,
    pub name: String,
}

/// Some facts about one task.
#[derive(Clone, Default)]
pub struct Facts {
    pub models: Vec<ModelTurn>,
    pub answers: Vec<Answer>,
    pub decisions: Vec<Decision>,
    pub corrections: Vec<Correction>,
}

impl Facts {
    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
            && self.answers.is_empty()
            && self.decisions.is_empty()
            && self.corrections.is_empty()
    }

    /// The commit of each decision and correction.
    pub fn commits(&self) -> impl Iterator<Item = &CommitKey> {
        let decided = self.decisions.iter().map(|decision| &decision.commit);
        let corrected = self.corrections.iter().map(|correction| &correction.commit);
        decided.chain(corrected)
    }

    /// How many commits its decisions and corrections are about.
    pub fn commit_count(&self) -> usize {
        let ids: foldhash::HashSet<&CommitId> = self.commits().map(|commit| &commit.id).collect();
        ids.len()
    }

    /// Puts the facts in a fixed order, and drops those that a store would not keep apart.
    pub fn keep_one_of_each(&mut self) {
        self.models.sort();

        self.answers.sort_unstable();
        self.answers.dedup_by(|later, kept| {
            let is_repeat = later.key == kept.key;
            kept.is_pending &= !is_repeat || later.is_pending;
            is_repeat
        });

        self.corrections
            .sort_by(|a, b| a.identity().cmp(&b.identity()).then(a.cmp(b)));
        self.corrections
            .dedup_by(|later, kept| later.identity() == kept.identity());

        self.decisions.sort_unstable_by(Decision::order);
        self.decisions.dedup_by(|later, kept| {
            let are_guesses =
                later.assigned.source == Source::Guess && kept.assigned.source == Source::Guess;
            later.commit == kept.commit && (are_guesses || later.assigned == kept.assigned)
        });
    }

    pub fn append(&mut self, mut other: Self) {
        // Every row of an export names its model.
        for model in other.models {
            if !self.models.contains(&model) {
                self.models.push(model);
            }
        }
        self.answers.append(&mut other.answers);
        self.decisions.append(&mut other.decisions);
        self.corrections.append(&mut other.corrections);
    }
}
