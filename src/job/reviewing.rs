//! Chooses the commits that `review` shows.

use crate::history::ObjectId;
use crate::index::RepositoryIndex;
use anyhow::Result;

use super::{Job, Verdicts};
use crate::draw::{Draws, Lowest};
use crate::history::Commit;
use crate::store::{AssignedLabel, Corrected, Source};

pub struct Card {
    pub project: RepositoryIndex,
    pub commit: Commit,
    /// What the LLM or the classifier said.
    pub assigned: AssignedLabel,
    pub answer: Option<Corrected>,
}

/// `count` commits to show, in order, among those that a person has already answered. The order
/// is that of the draws, so wherever the user stops, the commits before that are a fair sample.
pub fn deal(job: &Job, count: usize, uncertain: bool) -> Result<Vec<Card>> {
    let draws = Draws::new("review");
    let (mut open, mut answered) = (
        Lowest::<(u64, RepositoryIndex, ObjectId)>::new("review", count),
        Vec::new(),
    );
    job.each_labelled(None, |seen, assigned| {
        let draw = draws.bits(seen.commit.id.as_bytes());
        let rank = if uncertain {
            assigned
                .confidence()
                .map(|confidence| ((confidence * 1e4) as u64) << 48 | draw >> 16)
        } else {
            Some(draw)
        };
        match (rank.filter(|_| seen.counts), assigned.source) {
            (None, _) | (_, Source::Rule) => {}
            (Some(rank), Source::Person) => answered.push((rank, seen.project, seen.commit.id)),
            (Some(rank), _) => open.offer_at(rank, || (rank, seen.project, seen.commit.id)),
        }
        Ok(())
    })?;
    let mut dealt = open.into_items();
    let last = dealt
        .last()
        .filter(|_| dealt.len() == count)
        .map_or(u64::MAX, |last| last.0);
    dealt.extend(answered.into_iter().filter(|earlier| earlier.0 < last));
    dealt.sort_unstable();
    let mut verdicts: Vec<Verdicts> = job
        .projects
        .iter()
        .map(|project| Verdicts::new(project, &job.task))
        .collect::<Result<_>>()?;
    let mut cards = Vec::new();
    for (_, project, id) in dealt {
        let commit = job.projects[project].repository.read_whole(id)?;
        let answer = verdicts[project].correction(&commit, commit.change_key())?;
        let assigned = verdicts[project].uncorrected(&commit, commit.change_key())?;
        cards.extend(assigned.map(|assigned| Card {
            project,
            commit,
            assigned,
            answer,
        }));
    }
    Ok(cards)
}
