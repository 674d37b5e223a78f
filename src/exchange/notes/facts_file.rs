//! The file beside the notes that holds the facts of one task under one definition. It has no
//! commit's text, since notes get published.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::digest::digest;
use crate::index::LabelIndex;
use crate::store::{
    Answer, AnswerKey, AssignedLabel, CommitId, CommitKey, Correction, Decision, Facts, ModelTurn,
    Probabilities, Run, Source,
};
use crate::task::Task;

pub const FOLDER: &str = "facts";
/// The number is the store's format. A change to `Encoded` needs a new one.
const HEADER: &[u8] = b"git label-commits facts 2\n";
const DAMAGED: &str = "the file is damaged";

#[derive(Default)]
pub struct FactsFile {
    pub definition: String,
    /// Where the task's file was in each clone that wrote this.
    pub origins: BTreeSet<String>,
    /// The blobs of the files that a merge of notes dropped, and that have been taken in since.
    pub merged_blobs: BTreeSet<String>,
    /// The lines that were written from these facts, and so say nothing more; see `line::mark`.
    pub lines: Vec<u64>,
    pub facts: Facts,
}

/// The file after its header, in postcard.
#[derive(Serialize, Deserialize)]
struct Encoded<'a> {
    definition: String,
    origins: BTreeSet<String>,
    merged_blobs: BTreeSet<String>,
    lines: Vec<[u8; 8]>,
    models: Vec<(u32, String)>,
    /// As JSON.
    runs: Vec<String>,
    answers: Vec<([u8; 32], LabelIndex, bool)>,
    #[serde(borrow)]
    decisions: Vec<EncodedDecision<'a>>,
    corrections: Vec<EncodedCorrection<'a>>,
}

#[derive(Serialize, Deserialize)]
struct EncodedDecision<'a> {
    change: [u8; 8],
    commit: &'a [u8],
    run: usize,
    source: Source,
    label: LabelIndex,
    probabilities: smallvec::SmallVec<[u8; 16]>,
    familiarity: Option<u8>,
    /// A place in `answers`.
    answer: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct EncodedCorrection<'a> {
    change: [u8; 8],
    commit: &'a [u8],
    twins: u32,
    time: i64,
    label: Option<&'a str>,
}

/// What the paths of all the files for tasks with this name start with.
pub fn path_prefix(task: &Task) -> String {
    format!("{FOLDER}/{}-", &digest([&task.name]).to_hex()[..16])
}

pub fn path(task: &Task) -> String {
    path_prefix(task) + &task.digest
}

impl FactsFile {
    pub fn append(&mut self, mut other: Self) {
        self.origins.append(&mut other.origins);
        self.merged_blobs.append(&mut other.merged_blobs);
        self.lines.append(&mut other.lines);
        self.facts.append(other.facts);
    }

    /// The same facts give the same bytes, in whatever order they were gathered.
    pub fn encode(mut self) -> Result<Vec<u8>> {
        self.lines.sort_unstable();
        self.lines.dedup();
        self.facts.keep_one_of_each();
        let facts = &self.facts;

        let mut runs: IndexMap<*const Run, usize> = IndexMap::new();
        let mut records = indexmap::IndexSet::new();
        let mut decisions = Vec::with_capacity(facts.decisions.len());
        for decision in &facts.decisions {
            let assigned = &decision.assigned;
            let run = runs.entry(Arc::as_ptr(&assigned.run));
            let run = *run.or_insert_with(|| records.insert_full(assigned.run.to_json()).0);
            let place_of = |key| {
                facts
                    .answers
                    .binary_search_by_key(&key, |answer| answer.key)
                    .ok()
            };
            decisions.push(EncodedDecision {
                change: decision.commit.change.to_be_bytes(),
                commit: decision.commit.id.as_bytes(),
                run,
                source: assigned.source,
                label: assigned.label,
                probabilities: assigned.probabilities.to_bytes(),
                familiarity: assigned.familiarity,
                answer: decision.answer.and_then(place_of),
            });
        }
        let corrections = facts
            .corrections
            .iter()
            .map(|correction| EncodedCorrection {
                change: correction.commit.change.to_be_bytes(),
                commit: correction.commit.id.as_bytes(),
                twins: correction.twins,
                time: correction.time,
                label: correction.label.as_deref(),
            });
        let encoded = Encoded {
            definition: self.definition,
            origins: self.origins,
            merged_blobs: self.merged_blobs,
            lines: self.lines.iter().map(|mark| mark.to_be_bytes()).collect(),
            models: facts
                .models
                .iter()
                .map(|model| (model.turn, model.name.clone()))
                .collect(),
            runs: records.into_iter().collect(),
            answers: facts
                .answers
                .iter()
                .map(|answer| (answer.key.0, answer.label, answer.is_pending))
                .collect(),
            decisions,
            corrections: corrections.collect(),
        };
        Ok(postcard::to_extend(&encoded, HEADER.to_vec())?)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let body = bytes
            .strip_prefix(HEADER)
            .context("a newer git label-commits wrote it, or it is damaged; upgrade to use it")?;
        let encoded: Encoded = postcard::from_bytes(body).ok().context(DAMAGED)?;
        let mut facts = Facts::default();
        for (turn, name) in encoded.models {
            facts.models.push(ModelTurn { turn, name });
        }
        for (key, label, is_pending) in encoded.answers {
            let key = AnswerKey(key);
            facts.answers.push(Answer {
                key,
                label,
                is_pending,
            });
        }
        let runs = encoded
            .runs
            .iter()
            .map(|record| serde_json::from_str(record).map(Arc::new));
        let runs: Vec<Arc<Run>> = runs.collect::<Result<_, _>>().context(DAMAGED)?;
        for decision in encoded.decisions {
            ensure!(decision.source <= Source::Llm, DAMAGED);
            let answer = decision.answer.and_then(|place| facts.answers.get(place));
            facts.decisions.push(Decision {
                commit: commit_key(decision.change, decision.commit),
                assigned: AssignedLabel {
                    label: decision.label,
                    source: decision.source,
                    probabilities: Probabilities::from_bytes(&decision.probabilities),
                    familiarity: decision.familiarity,
                    run: runs.get(decision.run).context(DAMAGED)?.clone(),
                },
                answer: answer.map(|answer| answer.key),
            });
        }
        for correction in encoded.corrections {
            facts.corrections.push(Correction {
                commit: commit_key(correction.change, correction.commit),
                twins: correction.twins,
                time: correction.time,
                label: correction.label.map(str::to_owned),
            });
        }
        Ok(Self {
            definition: encoded.definition,
            origins: encoded.origins,
            merged_blobs: encoded.merged_blobs,
            lines: encoded.lines.into_iter().map(u64::from_be_bytes).collect(),
            facts,
        })
    }

    /// Fails unless its labels are among the task's. Anyone who can push can write the file.
    pub fn check_fits(&self, task: &Task) -> Result<()> {
        let label_count = task.labels.len();
        let mut answers = self.facts.answers.iter();
        let mut decisions = self.facts.decisions.iter();
        ensure!(
            answers.all(|answer| answer.label.get() < label_count),
            DAMAGED
        );
        ensure!(
            decisions.all(|decision| decision.assigned.fits(label_count)),
            DAMAGED
        );
        Ok(())
    }
}

fn commit_key(change: [u8; 8], id: &[u8]) -> CommitKey {
    CommitKey {
        change: i64::from_be_bytes(change),
        id: CommitId::new(id),
    }
}
