//! Which words of a message, or of a history's subjects, move the classifier.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use regex::Regex;

use super::log_odds;
use crate::changes::Changes;
use crate::classifier::features::undressing::undress;
use crate::classifier::features::words;
use crate::classifier::network::add_scaled;
use crate::classifier::{Classifier, Scores};
use crate::index::LabelIndex;

/// Stands in for a hidden word, so that the others keep their places. No model knows it.
const UNKNOWN_WORD: &str = "qzx";
/// The classifier reads no further into a message than this.
const MOST_WORDS: usize = 100;
const MOST_WORDS_OF_A_SUBJECT: usize = 16;

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    // These scripts have no spaces. A change of script is the best sign that a word has ended.
    let ideographs = r"\p{Han}{1,2}|\p{Katakana}[\p{Katakana}ー]+|\p{Hiragana}{2,}";
    let flag = r"--[a-zA-Z][a-zA-Z0-9-]*";
    let letters = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Hangul}]{2,}";
    Regex::new(&format!("{ideographs}|{flag}|{letters}")).expect("the pattern is valid")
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

/// Each distinct word among the first `most` of `text`, with its push towards every label.
fn pushes(
    classifier: &Classifier,
    text: &str,
    changes: Option<&Changes>,
    most: usize,
) -> IndexMap<String, Scores> {
    // Hiding a word of the dressing would make the rest of it count.
    let undressed = undress(text);
    let text = format!("{}\n{}", undressed.subject, undressed.body);
    let mut places: IndexMap<String, Vec<Range<usize>>> = IndexMap::new();
    for found in WORD.find_iter(&text).take(most) {
        let word = found.as_str().to_lowercase();
        places.entry(word).or_default().push(found.range());
    }

    let with_all = log_odds(classifier, &text, changes);
    let mut pushes = IndexMap::new();
    for (word, ranges) in places {
        let mut hidden = text.clone();
        for range in ranges.into_iter().rev() {
            hidden.replace_range(range, UNKNOWN_WORD);
        }
        let mut push = with_all.clone();
        add_scaled(&mut push, -1.0, &log_odds(classifier, &hidden, changes));
        pushes.insert(word, push);
    }
    pushes
}

/// The words of one commit's message, each with its push towards `label`.
pub fn weigh_words(
    classifier: &Classifier,
    text: &str,
    changes: Option<&Changes>,
    label: LabelIndex,
) -> Vec<Weight> {
    let mut weights = Vec::new();
    for (word, pushes) in pushes(classifier, text, changes, MOST_WORDS) {
        let push = pushes[label];
        weights.push(Weight { word, push });
    }
    weights
}

/// A word's pushes, summed over the subjects that use it.
#[derive(Default)]
struct WordTotal {
    uses: f32,
    pushes: Scores,
}

impl WordTotal {
    fn add(&mut self, pushes: &[f32]) {
        self.uses += 1.0;
        self.pushes.resize(pushes.len(), 0.0);
        add_scaled(&mut self.pushes, 1.0, pushes);
    }

    fn mean_push(&self, label: LabelIndex) -> f32 {
        self.pushes[label] / self.uses
    }

    fn strength(&self, label: LabelIndex) -> f32 {
        self.mean_push(label) * self.uses.ln_1p()
    }
}

/// For each label, the `count` words of `subjects` that push towards it hardest and most often.
pub fn telling_words(
    classifier: &Classifier,
    subjects: &[String],
    count: usize,
    hidden: &HashSet<String>,
) -> Vec<Vec<Weight>> {
    let mut totals: HashMap<String, WordTotal> = HashMap::default();
    for subject in subjects {
        for (word, pushes) in pushes(classifier, subject, None, MOST_WORDS_OF_A_SUBJECT) {
            totals.entry(word).or_default().add(&pushes);
        }
    }
    totals.retain(|word, _| !FILLER.contains(&word.as_str()) && !hidden.contains(word));
    let labels = LabelIndex::all(classifier.label_count());
    labels
        .map(|label| strongest(&totals, label, count))
        .collect()
}

fn strongest(totals: &HashMap<String, WordTotal>, label: LabelIndex, count: usize) -> Vec<Weight> {
    let strength = |word: &String| totals[word].strength(label);
    let mut ranked: Vec<&String> = totals.keys().filter(|word| strength(word) > 0.0).collect();
    ranked.sort_by(|a, b| strength(b).total_cmp(&strength(a)).then(a.cmp(b)));

    // One spelling of a word is enough: "fix" stands for "fixed" and "fixes".
    let mut stems_taken = HashSet::default();
    ranked.retain(|word| stems_taken.insert(stems(word)));
    let weight = |word: &String| Weight {
        word: word.clone(),
        push: totals[word].mean_push(label),
    };
    ranked.into_iter().take(count).map(weight).collect()
}

fn stems(word: &str) -> Vec<u64> {
    words::split(word).iter().map(|word| word.stem).collect()
}
