//! What an audited run promises about its labels, and how that is put in words.

use serde::{Deserialize, Serialize};

use crate::fraction::Fraction;
use crate::index::LabelIndex;
use crate::text::{counted, number};

/// With this confidence, at least this share of a run's labels are the LLM's, and they find at
/// least this share of one label's commits. It is both what a run aims for and what it earns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Promise {
    pub agreement: Fraction,
    pub confidence: Fraction,
    /// Absent from the promises of version 0.1, which had no such setting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recall: Option<Fraction>,
    /// The label that the recall is for. It is known only once the run has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recall_label: Option<LabelIndex>,
    /// How many commits outside the run the recall counts too, because the LLM gave them its
    /// label earlier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found_earlier: Option<usize>,
    /// Whether the user named the recall that a run aims for, rather than taking the default.
    #[serde(skip)]
    pub is_recall_chosen: bool,
}

impl Promise {
    /// A promise that says nothing of recall.
    pub fn new(agreement: Fraction, confidence: Fraction) -> Self {
        Self {
            agreement,
            confidence,
            recall: None,
            recall_label: None,
            found_earlier: None,
            is_recall_chosen: false,
        }
    }

    /// Whether labels that were decided under this promise will do for a run that aims for
    /// `wanted`. Labels from before there was a recall will, unless the user asks for one, so
    /// that an upgrade costs no questions.
    pub fn covers(self, wanted: Self) -> bool {
        let is_excused = self.recall.is_none() && !wanted.is_recall_chosen;
        let covers_recall = is_excused || self.least_recall() >= wanted.least_recall();
        self.agreement >= wanted.agreement && self.confidence >= wanted.confidence && covers_recall
    }

    /// The recall, which is zero if none is promised.
    pub fn least_recall(self) -> Fraction {
        self.recall.unwrap_or(Fraction::ZERO)
    }

    /// One or two sentences, for a run that decided `commits` commits of a task with `labels`.
    pub fn in_words(self, labels: &[String], commits: usize) -> String {
        let agreement = format!(
            "With {} confidence, at least {} of the {} that this run settled have the label that the LLM would give.",
            self.confidence,
            self.agreement,
            counted(commits, "commit")
        );
        match self.recall_in_words(labels) {
            Some(recall) => format!("{agreement} {recall}"),
            None => agreement,
        }
    }

    /// The sentence about the recall, if one is promised. It follows one about the agreement.
    pub fn recall_in_words(self, labels: &[String]) -> Option<String> {
        // An imported promise can name a label that the task does not have.
        let label = labels.get(self.recall_label?.get())?;
        let earlier = match self.found_earlier {
            Some(count) => format!(", counting {} that it labelled earlier", number(count)),
            None => String::new(),
        };
        Some(format!(
            "So do at least {} of those that it would label '{label}'{earlier}.",
            self.recall?
        ))
    }
}

#[test]
fn a_released_promise_is_reopened_only_for_a_recall_that_the_user_chose() {
    let parse = |json: &str| serde_json::from_str::<Promise>(json).unwrap();
    let released = parse(r#"{"agreement":0.97,"confidence":0.95}"#);
    let with_none = parse(r#"{"agreement":0.97,"confidence":0.95,"recall":0}"#);
    let by_default = parse(r#"{"agreement":0.97,"confidence":0.95,"recall":0.8}"#);
    let chosen = |promise| Promise {
        is_recall_chosen: true,
        ..promise
    };
    assert!(released.covers(by_default));
    assert!(released.covers(chosen(with_none)));
    assert!(!released.covers(chosen(by_default)));
    assert!(!with_none.covers(by_default));
    assert!(by_default.covers(chosen(by_default)));
}
