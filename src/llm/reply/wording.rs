//! Finds the label in what a model says about one commit.

use crate::index::LabelIndex;
use crate::task::Task;

const LONGEST_ANSWER: usize = 2000;
const CLAUSE_ENDS: [char; 10] = ['.', ',', ':', ';', '(', ')', '!', '\n', '–', '—'];

/// Words that can surround a label without changing it.
const FILLER: &[&str] = &[
    "a",
    "an",
    "the",
    "this",
    "that",
    "it",
    "its",
    "s",
    "is",
    "as",
    "be",
    "would",
    "i",
    "my",
    "say",
    "label",
    "labelled",
    "labeled",
    "answer",
    "commit",
    "category",
    "classify",
    "classified",
    "clearly",
    "looks",
    "like",
    "sure",
    "json",
    "text",
];

/// The label that `answer` gives: one clause must be that label and filler, and no other label
/// may be mentioned. So "Maintenance (a typo)" counts, and "not maintenance" does not.
pub fn label_in(task: &Task, answer: &str) -> Option<LabelIndex> {
    if answer.len() > LONGEST_ANSWER {
        return None;
    }
    let is_decoration =
        |character: char| character.is_whitespace() || "\"'`*.,".contains(character);
    if let Some(label) = task.label_named(answer.trim_matches(is_decoration)) {
        return Some(label);
    }

    let names: Vec<Vec<String>> = task.labels.iter().map(|label| words(label)).collect();
    let clauses = clauses(answer);
    let label = LabelIndex::all(names.len()).find(|&label| is_stated(&names[label], &clauses))?;
    let name = &names[label];
    let all_words = words(answer);
    for (other, other_name) in LabelIndex::enumerate(&names) {
        // "not a bugfix" mentions "bugfix" without meaning it.
        let within_label = mentions(&all_words, name) * mentions(name, other_name);
        let is_also_meant = other_name == name || mentions(&all_words, other_name) > within_label;
        if other != label && is_also_meant {
            return None;
        }
    }
    Some(label)
}

fn words(text: &str) -> Vec<String> {
    let parts = text.split(|character: char| !character.is_alphanumeric());
    let parts = parts.filter(|part| !part.is_empty());
    parts.map(str::to_lowercase).collect()
}

/// The words of each clause.
fn clauses(answer: &str) -> Vec<Vec<String>> {
    let answer = answer.replace(" - ", ".");
    answer.split(CLAUSE_ENDS).map(words).collect()
}

/// Whether some clause is `name` with nothing but filler around it.
fn is_stated(name: &[String], clauses: &[Vec<String>]) -> bool {
    for clause in clauses {
        for (start, found) in clause.windows(name.len()).enumerate() {
            let mut others = clause[..start].iter().chain(&clause[start + name.len()..]);
            if found == name && others.all(|word| FILLER.contains(&word.as_str())) {
                return true;
            }
        }
    }
    false
}

fn mentions(text: &[String], name: &[String]) -> usize {
    let candidates = text.windows(name.len());
    candidates.filter(|&candidate| candidate == name).count()
}
