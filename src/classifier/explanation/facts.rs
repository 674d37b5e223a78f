//! Which facts about a commit's changes move the classifier.

use super::log_odds;
use crate::changes::roles::{Role, role};
use crate::changes::{Changes, FileChange, Status};
use crate::classifier::Classifier;
use crate::index::LabelIndex;

/// Something that is true of a commit's files of one role.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    /// The commit touches so many of them, and perhaps nothing else.
    Touches { count: usize, is_all: bool },
    /// So many were added, deleted or moved.
    HasStatus { count: usize, status: Status },
    /// Together they grew by so many bytes, or shrank if it is negative.
    Grows { bytes: i64 },
}

pub struct FactWeight {
    pub role: Role,
    pub fact: Fact,
    /// How much the fact adds to a label's log-odds.
    pub push: f32,
}

/// The facts about `changes`, each with its push towards `label`.
pub fn weigh_facts(
    classifier: &Classifier,
    text: &str,
    changes: &Changes,
    label: LabelIndex,
) -> Vec<FactWeight> {
    let score = |changes: &Changes| log_odds(classifier, text, Some(changes))[label];
    let mut weights = Vec::new();
    for wanted in Role::ALL {
        // Each fact is taken from what the last one left, so that nothing is counted twice.
        let mut remaining = changes.clone();
        for fact in facts_of(changes, wanted) {
            let with_fact = score(&remaining);
            take_away(&mut remaining, wanted, fact);
            weights.push(FactWeight {
                role: wanted,
                fact,
                push: with_fact - score(&remaining),
            });
        }
    }
    weights
}

/// From the most particular fact to the most general.
fn facts_of(changes: &Changes, wanted: Role) -> Vec<Fact> {
    let has_role = |file: &&FileChange| role(&file.path) == wanted;
    let files: Vec<&FileChange> = changes.files.iter().filter(has_role).collect();
    let mut facts = Vec::new();
    if files.is_empty() {
        return facts;
    }
    let growth: Option<i64> = files.iter().map(|file| file.growth).sum();
    if let Some(bytes) = growth {
        facts.push(Fact::Grows { bytes });
    }
    for status in [Status::Added, Status::Deleted, Status::Moved] {
        let count = files.iter().filter(|file| file.status == status).count();
        if count > 0 {
            facts.push(Fact::HasStatus { count, status });
        }
    }
    facts.push(Fact::Touches {
        count: files.len(),
        is_all: files.len() == changes.files.len(),
    });
    facts
}

fn take_away(changes: &mut Changes, wanted: Role, fact: Fact) {
    let has_role = |file: &FileChange| role(&file.path) == wanted;
    let is_only_role = changes.files.iter().all(has_role);
    let files = changes.files.iter_mut().filter(|file| has_role(file));
    match fact {
        Fact::Grows { .. } => {
            // Unknown growth is the fairest comparison, but it would hide other roles' growth too.
            let growth = if is_only_role { None } else { Some(0) };
            for file in files {
                file.growth = growth;
            }
        }
        Fact::HasStatus { status, .. } => {
            for file in files.filter(|file| file.status == status) {
                file.status = Status::Modified;
            }
        }
        Fact::Touches { .. } => changes.files.retain(|file| !has_role(file)),
    }
}
