//! Puts what moved the classifier on one commit into plain words.

use indicatif::DecimalBytes;

use crate::changes::roles::Role;
use crate::changes::{Changes, MOST_FILES, Status};
use crate::classifier::Classifier;
use crate::classifier::explanation::{Fact, weigh_facts, weigh_words};
use crate::index::LabelIndex;
use crate::text::counted;

const WORDS_PER_SIDE: usize = 5;
const FACTS_PER_SIDE: usize = 3;
/// What moves the log-odds by less is not worth naming.
const SLIGHTEST_PUSH: f32 = 0.05;

/// The strongest reasons on each side, strongest first, as in `add (+1.2)`.
pub struct Sides {
    pub in_favour: Vec<String>,
    pub against: Vec<String>,
}

struct Reason {
    text: String,
    push: f32,
}

pub fn of_words(
    classifier: &Classifier,
    text: &str,
    changes: Option<&Changes>,
    label: LabelIndex,
) -> Sides {
    let mut reasons = Vec::new();
    for weight in weigh_words(classifier, text, changes, label) {
        reasons.push(Reason {
            text: weight.word,
            push: weight.push,
        });
    }
    sides(reasons, WORDS_PER_SIDE)
}

pub fn of_changes(
    classifier: &Classifier,
    text: &str,
    changes: Option<&Changes>,
    label: LabelIndex,
) -> Sides {
    let mut reasons = Vec::new();
    if let Some(changes) = changes {
        let caveat = match changes.files.len() {
            MOST_FILES => format!(", of its {MOST_FILES} largest changes"),
            _ => String::new(),
        };
        for weight in weigh_facts(classifier, text, changes, label) {
            reasons.push(Reason {
                text: describe(weight.role, weight.fact) + &caveat,
                push: weight.push,
            });
        }
    }
    sides(reasons, FACTS_PER_SIDE)
}

fn sides(mut reasons: Vec<Reason>, most: usize) -> Sides {
    reasons.retain(|reason| reason.push.abs() >= SLIGHTEST_PUSH);
    reasons.sort_by(|a, b| b.push.abs().total_cmp(&a.push.abs()));
    let mut in_favour = Vec::new();
    let mut against = Vec::new();
    for Reason { text, push } in reasons {
        let side = if push > 0.0 {
            &mut in_favour
        } else {
            &mut against
        };
        if side.len() < most {
            side.push(format!("{text} ({push:+.1})"));
        }
    }
    Sides { in_favour, against }
}

fn describe(role: Role, fact: Fact) -> String {
    let noun = file_noun(role);
    match fact {
        Fact::Touches { count, is_all } => {
            let only = if is_all { "only " } else { "" };
            format!("it touches {only}{}", counted(count, noun))
        }
        Fact::HasStatus { count, status } => {
            format!("it {} {}", status_verb(status), counted(count, noun))
        }
        Fact::Grows { bytes } => {
            let size = DecimalBytes(bytes.unsigned_abs());
            match bytes {
                1.. => format!("its {noun}s grow by {size}"),
                0 => format!("its {noun}s keep their size"),
                ..0 => format!("its {noun}s shrink by {size}"),
            }
        }
    }
}

fn file_noun(role: Role) -> &'static str {
    match role {
        Role::Source => "source file",
        Role::Tests => "test file",
        Role::Docs => "documentation file",
        Role::Build => "build file",
        Role::Translations => "translation file",
        Role::Generated => "generated file",
        Role::Vendored => "vendored file",
        Role::Other => "miscellaneous file",
    }
}

fn status_verb(status: Status) -> &'static str {
    match status {
        Status::Added => "adds",
        Status::Modified => "edits",
        Status::Deleted => "deletes",
        Status::Moved => "moves",
    }
}
