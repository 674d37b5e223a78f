//! What a run did. `--json` prints it, and stores keep the last one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cascade::Promise;
use crate::llm::Disclosure;
use crate::shares::Estimate;
use crate::store::{AssignedLabel, Source};
use crate::usage::Usage;

/// One of the few commits that a summary lists.
pub struct ShownCommit {
    pub short_id: String,
    pub subject: String,
    pub assigned: Option<AssignedLabel>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub task: String,
    pub model: Option<String>,
    /// The selected commits: those that this run `labelled`, those that `kept` their label, and
    /// those that are still `unlabelled`.
    pub commits: usize,
    pub labelled: usize,
    pub kept: usize,
    pub unlabelled: usize,
    pub sources: BTreeMap<Source, usize>,
    /// The commits that the LLM and the classifier were to settle. A promise is about these.
    pub open: usize,
    /// Distinct messages that were sent, and those whose answer was already stored.
    pub asked: usize,
    pub reclaimed: usize,
    /// What the LLM was shown of each commit.
    pub send: Option<Disclosure>,
    /// Secrets and e-mail addresses that were replaced in what was sent.
    pub redacted: usize,
    /// The share of messages that say too little, if that is high and only messages were sent.
    pub vague: Option<f64>,
    #[serde(flatten)]
    pub usage: Usage,
    pub promise: Option<Promise>,
    /// Open commits that are still not settled, and those among them that got no answer.
    pub unsettled: usize,
    pub unanswered: usize,
    /// The first few of the latter.
    pub unanswered_commits: Vec<String>,
    pub problem: Option<String>,
    pub capped: bool,
    pub shallow: bool,
    pub bots_left_out: usize,
    pub copies_left_out: usize,
    pub overall: Estimate,
    pub repositories: Vec<Estimate>,
    #[serde(skip)]
    pub newest: Vec<ShownCommit>,
}
