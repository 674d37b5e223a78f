//! Chooses the commits that `review` shows.

use anyhow::Result;

use super::Job;
use crate::draw::{Draws, Lowest};
use crate::history::{Commit, ObjectId};
use crate::index::{LabelIndex, RepositoryIndex};
use crate::store::{AssignedLabel, Source};

/// A confidence is stored in ten-thousandths, which fit in the top 16 bits of a rank.
const CONFIDENCE_STEPS: f64 = 1e4;
const CONFIDENCE_BITS: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum ReviewOrder {
    /// The order of the draws. Wherever the user stops, the commits before that are a fair sample.
    Random,
    /// The classifier's labels, from the least confident up.
    MostDoubtful,
}

pub struct ReviewItem {
    pub project: RepositoryIndex,
    pub commit: Commit,
    /// What the LLM or the classifier said.
    pub assigned: AssignedLabel,
    /// What a person has said, in this sitting or an earlier one.
    pub answer: Option<LabelIndex>,
}

/// A commit that may be shown. It is read again only if it is.
struct Candidate {
    rank: u64,
    project: RepositoryIndex,
    id: ObjectId,
    assigned: AssignedLabel,
    answer: Option<LabelIndex>,
}

/// The first `count` commits that no person has labelled, in order. Those that a person has
/// labelled keep their places among them, so that a second sitting extends the first one's sample.
pub fn choose(job: &Job, count: usize, order: ReviewOrder) -> Result<Vec<ReviewItem>> {
    let draws = Draws::new("review");
    let mut unanswered = Lowest::new("review", count);
    let mut answered = Vec::new();
    job.each_labelled(None, |selected, current| {
        let grounds = &selected.grounds;
        let is_reviewable = selected.counts && grounds.rule.is_none();
        let Some(assigned) = grounds.by_model().filter(|_| is_reviewable) else {
            return Ok(());
        };
        let draw = draws.bits(selected.commit.id.as_bytes());
        let Some(rank) = rank(current, draw, order) else {
            return Ok(());
        };
        let candidate = |answer| Candidate {
            rank,
            project: selected.project,
            id: selected.commit.id,
            assigned: assigned.clone(),
            answer,
        };
        if current.source == Source::Person {
            answered.push(candidate(Some(current.label)));
        } else {
            unanswered.offer_at(rank, || candidate(None));
        }
        Ok(())
    })?;

    let last_rank = unanswered.highest();
    let mut candidates = unanswered.into_items();
    // With fewer commits left than were asked for, the list runs to the end of the order.
    if count > 0 && candidates.len() == count {
        answered.retain(|earlier| earlier.rank < last_rank);
    }
    candidates.append(&mut answered);
    candidates.sort_by_key(|candidate| candidate.rank);

    let mut items = Vec::new();
    for candidate in candidates {
        let repository = &job.projects[candidate.project].repository;
        items.push(ReviewItem {
            project: candidate.project,
            commit: repository.read_whole(candidate.id)?,
            assigned: candidate.assigned,
            answer: candidate.answer,
        });
    }
    Ok(items)
}

/// A commit's place in the order, if it has one.
fn rank(assigned: &AssignedLabel, draw: u64, order: ReviewOrder) -> Option<u64> {
    if order == ReviewOrder::Random {
        return Some(draw);
    }
    let confidence = (assigned.confidence()? * CONFIDENCE_STEPS) as u64;
    let tie_breaker = draw >> CONFIDENCE_BITS;
    Some((confidence << (u64::BITS - CONFIDENCE_BITS)) | tie_breaker)
}
