//! Which words move the classifier, found by hiding each in turn and scoring again.

use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt, HashSet};
use regex::Regex;

use super::Classifier;
use crate::index::LabelIndex;

/// Stands in for a hidden word, so that the others keep their places. No model knows it.
const UNKNOWN_WORD: &str = "qzx";
/// The classifier reads no further into a message than this.
const MOST_WORDS: usize = 100;

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|--[a-zA-Z][a-zA-Z0-9-]*|[\p{Latin}\p{Cyrillic}\p{Greek}\p{Hangul}]{2,}")
        .expect("the pattern is valid")
});

/// Common words that can tip a sentence, but tell a reader nothing.
const FILLER: &[&str] = &[
    "the", "to", "for", "of", "in", "on", "and", "or", "with", "is", "be", "by", "as", "at", "an",
    "it", "from", "that", "this", "when", "if", "we", "are", "not", "via", "into", "some",
];

pub struct Weight {
    pub word: String,
    /// How much the word adds to a label's log-odds.
    pub push: f32,
}

/// Each of the first `most` distinct words of `text`, with its push towards every label.
fn pushes(classifier: &Classifier, text: &str, most: usize) -> Vec<(String, Vec<f32>)> {
    let log_odds = |text: &str| -> Vec<f32> {
        let probabilities = classifier.predict_text(text);
        probabilities
            .iter()
            .map(|p| p.clamp(1e-6, 1.0 - 1e-6))
            .map(|p| (p / (1.0 - p)).ln())
            .collect()
    };
    let whole = log_odds(text);
    let found: Vec<_> = WORD
        .find_iter(text)
        .take(most)
        .map(|at| (at.as_str().to_lowercase(), at.range()))
        .collect();
    let mut pushes: Vec<(String, Vec<f32>)> = Vec::new();
    for (word, _) in &found {
        if pushes.iter().all(|(seen, _)| seen != word) {
            let mut hidden = text.to_owned();
            for (_, range) in found.iter().rev().filter(|(other, _)| other == word) {
                hidden.replace_range(range.clone(), UNKNOWN_WORD);
            }
            pushes.push((
                word.clone(),
                whole
                    .iter()
                    .zip(log_odds(&hidden))
                    .map(|(with, without)| with - without)
                    .collect(),
            ));
        }
    }
    pushes
}

/// The words of one message, from most in favour of `label` to most against it.
pub fn weigh_words(classifier: &Classifier, text: &str, label: LabelIndex) -> Vec<Weight> {
    let pushes = pushes(classifier, text, MOST_WORDS).into_iter();
    let mut weights: Vec<_> = pushes
        .map(|(word, pushes)| Weight {
            word,
            push: pushes[label],
        })
        .collect();
    weights.sort_by(|a, b| b.push.total_cmp(&a.push));
    weights
}

/// For each label, the `count` words of `subjects` that push towards it hardest and most often.
pub fn telling_words(
    classifier: &Classifier,
    subjects: &[String],
    count: usize,
    hidden: &HashSet<String>,
) -> Vec<Vec<Weight>> {
    let mut totals: HashMap<String, (f32, Vec<f32>)> = HashMap::new();
    for (word, pushes) in subjects
        .iter()
        .flat_map(|subject| pushes(classifier, subject, 16))
    {
        let (uses, sums) = totals
            .entry(word)
            .or_insert_with(|| (0.0, vec![0.0; pushes.len()]));
        *uses += 1.0;
        super::network::add_scaled(sums, 1.0, &pushes);
    }
    totals.retain(|word, _| !FILLER.contains(&word.as_str()) && !hidden.contains(word));
    let ranked = |label: LabelIndex| {
        let strength = |(uses, sums): &(f32, Vec<f32>)| sums[label] / uses * uses.ln_1p();
        let mut words: Vec<_> = totals
            .iter()
            .filter(|(_, total)| strength(total) > 0.0)
            .collect();
        words.sort_by(|a, b| strength(b.1).total_cmp(&strength(a.1)).then(a.0.cmp(b.0)));
        let mut kept: Vec<Weight> = Vec::new();
        for (word, (uses, sums)) in words {
            // One spelling of a word is enough: "fix" stands for "fixed" and "fixes".
            if kept.len() < count && kept.iter().all(|other| stems(&other.word) != stems(word)) {
                kept.push(Weight {
                    word: word.clone(),
                    push: sums[label] / uses,
                });
            }
        }
        kept
    };
    LabelIndex::all(classifier.label_count())
        .map(ranked)
        .collect()
}

fn stems(word: &str) -> Vec<u64> {
    let mut words = Vec::new();
    super::words::split(word, &mut words);
    words.iter().map(|word| word.stem).collect()
}
