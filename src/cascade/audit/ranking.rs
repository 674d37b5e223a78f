//! The commits that have not been asked about, in the order in which the classifier trusts itself.

use rayon::prelude::*;

use super::budget::{FIRST_LABEL, LabelCounts, Mistake};
use crate::cascade::run_state::Status;
use crate::cascade::{Learner, Pool, Promise};
use crate::classifier::likeliest;
use crate::draw::Draws;
use crate::index::{CommitIndex, LabelIndex};

/// A commit as the classifier sees it now. There is one for every commit of a history, so it
/// keeps only the two probabilities that planning needs.
pub struct RankedCommit {
    pub commit: CommitIndex,
    pub label: LabelIndex,
    /// The probability that `label` is wrong.
    doubt: f32,
    /// The probability of the task's first label.
    first_label_chance: f32,
    /// Its share of a question, which is under one if other commits have the same text.
    pub cost: f32,
    /// How much an answer would help to keep the promise.
    need: f32,
    tie_breaker: u32,
}

impl RankedCommit {
    pub fn chance_of(&self, mistake: Mistake) -> f64 {
        match mistake {
            Mistake::Wrong => self.doubt.into(),
            Mistake::Missed if self.label == FIRST_LABEL => 0.0,
            Mistake::Missed => self.first_label_chance.into(),
        }
    }
}

pub struct Ranking {
    /// From the commit that least needs an answer to the one that needs it most.
    pub commits: Vec<RankedCommit>,
    /// The answers so far, and the trusted labels that are probably right. A run seldom ends with
    /// fewer of a label than this, so a budget that is based on it seldom falls short.
    pub cautious_counts: LabelCounts,
    /// The same, with the commits that the classifier probably misses.
    pub expected_counts: LabelCounts,
}

/// Ranks a pool, as often as the classifier changes.
pub struct Ranker<'a, E> {
    pool: &'a Pool<E>,
    promise: Promise,
    /// For each question, how many commits have its text.
    copies: Vec<u32>,
    /// One for each commit.
    tie_breakers: Vec<u32>,
}

impl<'a, E: Sync> Ranker<'a, E> {
    pub fn new(pool: &'a Pool<E>, promise: Promise) -> Self {
        let draws = Draws::new("order");
        let mut copies = vec![0; pool.questions.len()];
        let mut tie_breakers = Vec::with_capacity(pool.commits.len());
        for commit in &pool.commits {
            copies[commit.question] += 1;
            tie_breakers.push(draws.bits(commit.id.as_bytes()) as u32);
        }
        Self {
            pool,
            promise,
            copies,
            tie_breakers,
        }
    }

    pub fn rank(&self, learner: &impl Learner<Evidence = E>, statuses: &[Status]) -> Ranking {
        let unasked: Vec<CommitIndex> = CommitIndex::all(self.pool.commits.len())
            .filter(|&commit| statuses[self.pool.commits[commit].question] == Status::Unasked)
            .collect();
        let mut commits: Vec<RankedCommit> = unasked
            .into_par_iter()
            .map(|commit| self.score(learner, commit))
            .collect();

        let label_count = learner.label_count();
        let mut cautious_counts = LabelCounts::of_answers(self.pool, statuses, label_count);
        let mut expected_counts = cautious_counts.clone();
        for ranked in &commits {
            cautious_counts.trusted[ranked.label] += f64::from(1.0 - ranked.doubt);
            // Only the first label and the second of two can be the recall's, so all the other
            // labels may as well be counted as the second.
            let first = f64::from(ranked.first_label_chance);
            expected_counts.trusted[FIRST_LABEL] += first;
            expected_counts.trusted[LabelIndex::new(1)] += 1.0 - first;
        }
        if label_count > 2 {
            let weight = self.weight_of_first_label(&expected_counts);
            for ranked in &mut commits {
                ranked.need += weight * ranked.first_label_chance;
            }
        }
        // The bits of a number that is not negative are in the same order as the number.
        commits.par_sort_unstable_by_key(|ranked| {
            (ranked.need.to_bits(), ranked.tie_breaker, ranked.commit)
        });
        Ranking {
            commits,
            cautious_counts,
            expected_counts,
        }
    }

    fn score(&self, learner: &impl Learner<Evidence = E>, commit: CommitIndex) -> RankedCommit {
        let probabilities = learner.predict(self.pool.evidence_of(commit));
        let (label, confidence) = likeliest(&probabilities);
        let question = self.pool.commits[commit].question;
        RankedCommit {
            commit,
            label,
            doubt: 1.0 - confidence,
            first_label_chance: probabilities[FIRST_LABEL],
            cost: 1.0 / self.copies[question] as f32,
            need: 1.0 - confidence,
            tie_breaker: self.tie_breakers[commit],
        }
    }

    /// How much more a commit of the first label matters than any other mistake. It is zero unless
    /// the label is so rare that the recall leaves less room for mistakes than the agreement.
    fn weight_of_first_label(&self, counts: &LabelCounts) -> f32 {
        let for_agreement = self.promise.agreement.remainder_of(self.pool.commits.len());
        let for_recall = counts.most_wrong(self.promise);
        for_agreement.saturating_sub(for_recall) as f32 / for_recall.max(1) as f32
    }
}

impl Ranking {
    /// The commits, starting with those where one question helps the most.
    pub fn most_useful(&self) -> Vec<CommitIndex> {
        let usefulness = |ranked: &RankedCommit| ranked.need / ranked.cost;
        let mut order: Vec<&RankedCommit> = self.commits.iter().rev().collect();
        order.sort_by(|a, b| usefulness(b).total_cmp(&usefulness(a)));
        order.iter().map(|ranked| ranked.commit).collect()
    }

    /// How many questions it would take to ask about every commit.
    pub fn question_count(&self) -> usize {
        let costs = self.commits.iter().map(|ranked| f64::from(ranked.cost));
        costs.sum::<f64>().round() as usize
    }

    /// The places of a uniform sample, ascending. The draw is keyed by the whole ranking, because
    /// otherwise a later run would audit the very commits that this one learns from.
    pub fn sample<E>(&self, pool: &Pool<E>, size: usize) -> Vec<usize> {
        let mut digest = blake3::Hasher::new();
        for ranked in &self.commits {
            digest.update(pool.commits[ranked.commit].id.as_bytes());
            digest.update(&[ranked.label.get() as u8]);
            digest.update(&ranked.doubt.to_le_bytes());
        }
        let draws = Draws::new("audit").keyed(digest.finalize().as_bytes());
        let mut places: Vec<usize> = (0..self.commits.len()).collect();
        // Places are drawn rather than ids, because forks in one job share their ids.
        places.sort_by_cached_key(|&place| draws.bits(&(place as u64).to_le_bytes()));
        let mut sample = places[..size].to_vec();
        sample.sort_unstable();
        sample
    }
}
