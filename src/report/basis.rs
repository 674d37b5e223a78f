//! What stands behind a set of labels, and how that is put in words.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::cascade::Promise;
use crate::shares::Estimate;
use crate::store::{AssignedLabel, Source};
use crate::text::{counted, number};

/// Of the promises of many runs, only those that cover the most commits are put in words.
const MOST_PROMISES_SHOWN: usize = 2;

#[derive(Default)]
pub struct Basis {
    /// How many commits each source labelled.
    pub sources: BTreeMap<Source, usize>,
    pub models: BTreeSet<String>,
    pub promises: Vec<Promised>,
}

/// A promise, and how many of the counted commits it covers.
#[derive(Serialize)]
pub struct Promised {
    #[serde(flatten)]
    promise: Promise,
    commits: usize,
}

impl Basis {
    pub fn add(&mut self, assigned: &AssignedLabel) {
        *self.sources.entry(assigned.source).or_default() += 1;
        if let Some(model) = &assigned.run.model
            && !self.models.contains(model)
        {
            self.models.insert(model.clone());
        }
        if let Some(promise) = assigned.run.promise {
            self.add_promised(promise);
        }
    }

    fn add_promised(&mut self, promise: Promise) {
        // Runs that differ only in this count have promised the same.
        let promise = Promise {
            found_earlier: None,
            ..promise
        };
        let mut known = self.promises.iter_mut();
        match known.find(|known| known.promise == promise) {
            Some(known) => known.commits += 1,
            None => self.promises.push(Promised {
                promise,
                commits: 1,
            }),
        }
    }

    fn count(&self, source: Source) -> usize {
        self.sources.get(&source).copied().unwrap_or(0)
    }

    /// Who gave the labels, and what the ranges of `overall` mean.
    pub fn sentence(&self, overall: &Estimate) -> String {
        format!("{}. {}", self.who_labelled(), self.ranges(overall))
    }

    fn who_labelled(&self) -> String {
        let mut parts = Vec::new();
        for (&source, &count) in self.sources.iter().rev() {
            let decider = match source {
                Source::Person => "people",
                Source::Rule => "rules",
                Source::Llm => "the LLM",
                Source::Classifier => "the classifier, which learnt from the LLM",
                Source::Guess => "the classifier's guesses",
            };
            if self.sources.len() == 1 {
                return format!("Every label comes from {decider}");
            }
            parts.push(format!("{} from {decider}", number(count)));
        }
        format!("Labels: {}", parts.join("; "))
    }

    /// What the ranges of `overall` mean, or why there are none.
    fn ranges(&self, overall: &Estimate) -> &'static str {
        if !overall.checked {
            unchecked_ranges(overall)
        } else if !overall.has_intervals() {
            "The shares are exact counts of these labels, so there is no range."
        } else if self.count(Source::Classifier) + self.count(Source::Guess) == 0 {
            "Ranges are 95% intervals for the share among all commits, sampled or not."
        } else {
            "Ranges are 95% intervals for the share that the LLM would give; a single row's \
             assumes that the classifier errs there as it does overall."
        }
    }

    pub fn models_sentence(&self) -> Option<String> {
        let models: Vec<&str> = self.models.iter().map(String::as_str).collect();
        match models[..] {
            [] => None,
            [model] => Some(format!("The LLM was {model}.")),
            _ => Some(format!(
                "The labels mix several LLMs: {}.",
                models.join(", ")
            )),
        }
    }

    /// A promise is about all that its run settled, of which a report may count only a part.
    pub fn promise_sentences(&self, labels: &[String]) -> Vec<String> {
        // Where the LLM gave every label, a promise has nothing to add.
        if self.count(Source::Classifier) == 0 {
            return Vec::new();
        }
        let mut promises: Vec<&Promised> = self.promises.iter().collect();
        promises.sort_by_key(|promised| std::cmp::Reverse(promised.commits));
        let total = counted(self.sources.values().sum(), "commit");
        let mut sentences = Vec::new();
        for Promised { promise, commits } in promises.into_iter().take(MOST_PROMISES_SHOWN) {
            let mut words = format!(
                "A promise covers {} of the {total}: with {} confidence, at least {} of those \
                 that its run settled have the label that the LLM would give.",
                number(*commits),
                promise.confidence,
                promise.agreement,
            );
            if let Some(recall) = promise.recall_in_words(labels) {
                words = format!("{words} {recall}");
            }
            sentences.push(words);
        }
        sentences
    }
}

/// What the ranges of an estimate that is not checked mean, or why there are none.
pub fn unchecked_ranges(estimate: &Estimate) -> &'static str {
    if estimate.has_intervals() {
        "The figures are unchecked: each range is as wide as such guesses needed in nine of ten \
         other repositories."
    } else {
        "The figures are unchecked: no audit stands behind the classifier's labels, so there is \
         no range."
    }
}
