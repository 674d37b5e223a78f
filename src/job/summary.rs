//! What a run did. `--json` prints it, and stores keep the last one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cascade::Promise;
use crate::index::LabelIndex;
use crate::shares::Estimate;
use crate::store::Source;
use crate::usage::Usage;

pub struct Newest {
    pub short_id: String,
    pub subject: String,
    pub label: Option<(LabelIndex, Source)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub task: String,
    pub model: Option<String>,
    /// The selected commits: those that this run `labelled`, and those that `kept` their label.
    pub commits: usize,
    pub labelled: usize,
    pub kept: usize,
    pub sources: BTreeMap<Source, usize>,
    /// The commits that the LLM and the classifier were to settle. A promise is about these.
    pub open: usize,
    /// Distinct messages that were sent, and those whose answer was already stored.
    pub asked: usize,
    pub reclaimed: usize,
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
    pub overall: Estimate,
    pub repositories: Vec<Estimate>,
    #[serde(skip)]
    pub newest: Vec<Newest>,
}
