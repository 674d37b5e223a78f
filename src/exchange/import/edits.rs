//! Tells the rows that a person edited from those that are merely old, for `import --corrections`.
//!
//! A row that differs from the store may have been right when it was exported. A row with a
//! `source` shows that by itself. One without shows it only together with the rest of the sheet:
//! where the store's labels have moved, an old sheet has the earlier ones, and a fresh sheet has
//! mostly the later.

use std::sync::Arc;

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::Importer;
use crate::exchange::records::Record;
use crate::history::Commit;
use crate::index::{LabelIndex, RepositoryIndex};
use crate::job::{Grounds, Labeller};
use crate::store::{AssignedLabel, Correction, Run, Source};

/// A spreadsheet may round a confidence to two places.
const CONFIDENCE_ROUNDING: f64 = 0.0051;
const STALE: &str = "the store has changed since this row was exported, so it is unclear whether a person edited it.\n\
                     Export again, or keep only the edited rows and import them with --source person";

/// What gave a label: a source, and the run as JSON without what differs between its parts.
type Giver = (Source, String);

/// Labels that one giver gave, and that another has since replaced.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Replacement {
    earlier: Giver,
    later: Option<Giver>,
}

/// How many of the sheet's rows have each side of a replacement.
#[derive(Default)]
struct Sides {
    earlier: usize,
    later: usize,
}

struct PossibleEdit {
    project: RepositoryIndex,
    line: usize,
    correction: Correction,
    /// The replacements that would explain the row without any edit.
    explanations: Vec<Replacement>,
}

#[derive(Default)]
pub struct Edits {
    possible: Vec<PossibleEdit>,
    sides: HashMap<Replacement, Sides>,
}

impl Edits {
    /// The corrections, unless a row may merely be old.
    pub fn resolve(self) -> Result<Vec<(RepositoryIndex, Correction)>> {
        let mut corrections = Vec::new();
        for edit in self.possible {
            for replacement in &edit.explanations {
                let sides = &self.sides[replacement];
                if sides.earlier >= sides.later {
                    bail!("line {}: {STALE}", edit.line);
                }
            }
            corrections.push((edit.project, edit.correction));
        }
        Ok(corrections)
    }
}

impl Importer<'_> {
    pub(super) fn add_possible_edit(
        &mut self,
        project: RepositoryIndex,
        commit: &Commit,
        label: LabelIndex,
        line: usize,
        record: &Record,
    ) -> Result<()> {
        let labeller = &mut self.intakes[project].labeller;
        let grounds = labeller.grounds_of(commit)?;
        let current = labeller.label_from(&grounds);
        let uncorrected = labeller.uncorrected_from(&grounds);
        let is_current = current
            .as_ref()
            .is_some_and(|current| current.label == label);
        let written_source = record.written_source().ok().flatten();

        let mut explanations = Vec::new();
        for earlier in earlier_labels(labeller, commit, &grounds)? {
            let was_replaced = current
                .as_ref()
                .is_none_or(|current| current.label != earlier.label);
            if !was_replaced || !could_have_been_exported(&earlier, record, written_source) {
                continue;
            }
            let replacement = Replacement {
                earlier: giver(&earlier),
                later: current.as_ref().map(giver),
            };
            let sides = self.edits.sides.entry(replacement.clone()).or_default();
            if earlier.label == label {
                sides.earlier += 1;
                explanations.push(replacement);
            } else if is_current && !is_by_person(&replacement) {
                sides.later += 1;
            }
        }

        let mut is_unedited = is_current;
        if !is_current && written_source.is_some_and(|source| source != Source::Person) {
            let exported = uncorrected
                .filter(|stored| could_have_been_exported(stored, record, written_source));
            let Some(exported) = exported else {
                bail!(STALE);
            };
            is_unedited = exported.label == label;
        }
        if is_unedited {
            self.imported.unchanged += 1;
            return Ok(());
        }
        let name = &self.job.task.labels[label];
        let correction = match time_of_foreign_correction(labeller, commit, &grounds, record)? {
            None => labeller.corrections.new_one(commit, Some(name))?,
            Some(time)
                if grounds
                    .correction
                    .as_ref()
                    .is_some_and(|ours| ours.time >= time) =>
            {
                bail!(STALE)
            }
            Some(time) => labeller.corrections.dated(commit, Some(name), time)?,
        };
        self.edits.possible.push(PossibleEdit {
            project,
            line,
            correction,
            explanations,
        });
        Ok(())
    }
}

/// When a row's label was given, if a person gave it in another clone. Such a row differs from
/// the store without anyone having edited it, so it must not be dated now.
fn time_of_foreign_correction(
    labeller: &mut Labeller,
    commit: &Commit,
    grounds: &Grounds,
    record: &Record,
) -> Result<Option<i64>> {
    let source = record.written_source().ok().flatten();
    if source.is_some_and(|source| source != Source::Person) {
        return Ok(None);
    }
    let history = labeller.corrections.history(commit, &grounds.commit)?;
    let is_foreign = |time: &i64| history.iter().all(|known| known.time != *time);
    Ok(record.correction_time().filter(is_foreign))
}

/// Every label that the commit is known to have had.
fn earlier_labels(
    labeller: &mut Labeller,
    commit: &Commit,
    grounds: &Grounds,
) -> Result<Vec<AssignedLabel>> {
    let mut labels: Vec<AssignedLabel> = labeller.uncorrected_from(grounds).into_iter().collect();
    labels.extend(
        grounds
            .decisions
            .iter()
            .map(|decision| decision.assigned.clone()),
    );
    labels.extend(labeller.text_answers(commit)?);
    labels.extend(
        labeller
            .lookup
            .guess(&grounds.commit)?
            .map(|guess| guess.assigned),
    );
    for past in labeller.lookup.past_labels(grounds.commit.change)? {
        labels.push(AssignedLabel::certain(past.label, past.source(), &past.run));
    }
    let no_run = Arc::default();
    for correction in labeller.corrections.history(commit, &grounds.commit)? {
        let label = labeller.label_in(Some(&correction));
        labels.extend(label.map(|label| AssignedLabel::certain(label, Source::Person, &no_run)));
    }
    labels.dedup();
    Ok(labels)
}

/// Whether the row's other columns, as far as it has them, are those of this label's.
fn could_have_been_exported(
    assigned: &AssignedLabel,
    record: &Record,
    source: Option<Source>,
) -> bool {
    let is_same_confidence = match (record.confidence, assigned.confidence()) {
        (Some(written), Some(stored)) => (written - stored).abs() <= CONFIDENCE_ROUNDING,
        _ => true,
    };
    let is_same_model = record.model.is_none() || record.model == assigned.run.model;
    source.is_none_or(|source| source == assigned.source) && is_same_confidence && is_same_model
}

fn giver(assigned: &AssignedLabel) -> Giver {
    let run = Run {
        adjustment: None,
        ..Run::clone(&assigned.run)
    };
    (assigned.source, run.to_json())
}

/// Each correction has a time of its own, so one row says nothing about the age of another.
fn is_by_person(replacement: &Replacement) -> bool {
    let mut givers = replacement.later.iter().chain([&replacement.earlier]);
    givers.any(|(source, _)| *source == Source::Person)
}
