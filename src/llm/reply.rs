//! Reads labels out of a reply. It forgives form, but never guesses at meaning.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::index::LabelIndex;
use crate::task::Task;

/// Bounds the work on a reply full of stray braces.
const MOST_OBJECTS_TRIED: usize = 1000;
const LONGEST_ANSWER: usize = 2000;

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

static NUMBERED_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t*"-]*([0-9]+)[*"]*[ \t]*[:.)=-](.+)$"#).expect("the pattern is valid")
});

/// The label for each of `texts`, where the reply gives exactly one of the task's.
pub fn parse(task: &Task, reply: &str, texts: &[&str]) -> Vec<Option<LabelIndex>> {
    let reply = reply
        .rsplit("</think>")
        .next()
        .and_then(|said| said.split("<think>").next())
        .unwrap_or(reply);
    let mut claims = json_claims(reply);
    if claims.is_empty() {
        claims.extend(
            NUMBERED_LINE
                .captures_iter(reply)
                .map(|line| (line[1].to_owned(), line[2].to_owned())),
        );
    }
    if claims.is_empty() && texts.len() == 1 && !reply.contains('{') {
        claims.push(("1".to_owned(), reply.to_owned()));
    }
    // Numbered from 0, each label would land on its neighbour.
    let has = |number: usize| {
        claims
            .iter()
            .any(|(key, _)| key.trim().parse() == Ok(number))
    };
    if has(0) && !has(texts.len()) {
        claims.clear();
    }
    let mut labels: Vec<Vec<LabelIndex>> = vec![Vec::new(); texts.len()];
    for (key, value) in &claims {
        let Some(place) = key
            .trim()
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1))
            .filter(|&place| place < texts.len())
        else {
            continue;
        };
        // A program that echoes its input has not answered, even if a message names a label.
        let is_echo = value == texts[place] && task.label_named(value).is_none();
        labels[place].extend(label_in(task, value).filter(|_| !is_echo));
    }
    labels
        .iter()
        .map(|claimed| {
            claimed
                .first()
                .copied()
                .filter(|first| claimed.iter().all(|label| label == first))
        })
        .collect()
}

/// An object's entries, with repeated keys kept so that a contradiction shows.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, Value)>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// The numbered entries of every JSON object in `reply`, wrapped in another or not.
fn json_claims(reply: &str) -> Vec<(String, String)> {
    let mut claims = Vec::new();
    for (start, _) in reply.match_indices('{').take(MOST_OBJECTS_TRIED) {
        // An object quoted inside a string has its quotes escaped, and so does not parse.
        let entries = serde_json::Deserializer::from_str(&reply[start..])
            .deserialize_map(Entries)
            .unwrap_or_default();
        for (key, value) in entries
            .into_iter()
            .filter(|(key, _)| key.trim().parse::<usize>().is_ok())
        {
            let text = value.get("label").unwrap_or(&value).as_str();
            claims.push((key, text.unwrap_or_default().to_owned()));
        }
    }
    claims
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// The label that `answer` gives: one clause must be that label and filler, and no other label
/// may be mentioned. So "Maintenance (a typo)" counts, and "not maintenance" does not.
fn label_in(task: &Task, answer: &str) -> Option<LabelIndex> {
    if answer.len() > LONGEST_ANSWER {
        return None;
    }
    if let Some(label) =
        task.label_named(answer.trim_matches(|c: char| c.is_whitespace() || "\"'`*.,".contains(c)))
    {
        return Some(label);
    }
    let names: Vec<Vec<String>> = task.labels.iter().map(|label| words(label)).collect();
    let states = |clause: &[String], name: &[String]| {
        let is_filler = |words: &[String]| words.iter().all(|word| FILLER.contains(&word.as_str()));
        let mut places = clause.windows(name.len()).enumerate();
        places.any(|(at, found)| {
            found == name && is_filler(&clause[..at]) && is_filler(&clause[at + name.len()..])
        })
    };
    let clauses: Vec<_> = answer
        .split(['.', ',', ':', ';', '(', ')', '!', '\n', '–', '—'])
        .flat_map(|part| part.split(" - "))
        .map(words)
        .collect();
    let label = names
        .iter()
        .position(|name| clauses.iter().any(|clause| states(clause, name)))?;
    let mentions = |text: &[String], name: &[String]| {
        text.windows(name.len())
            .filter(|found| *found == name)
            .count()
    };
    let all = words(answer);
    // "not a bugfix" mentions "bugfix" without meaning it.
    let only_within_label = |name| {
        mentions(&all, name) <= mentions(&all, &names[label]) * mentions(&names[label], name)
    };
    names
        .iter()
        .enumerate()
        .all(|(other, name)| other == label || *name != names[label] && only_within_label(name))
        .then_some(LabelIndex::new(label))
}
