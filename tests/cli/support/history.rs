//! Made-up histories, from the patterns in `fixtures/history.tsv`.

use super::{MAINTENANCE, NEW};

const THINGS: &str = "timeout header theme locale filter cursor token schema buffer index quota proxy font layout \
                      shortcut playlist banner cookie sidebar gradient";
const PARTS: &str =
    "parser server client editor importer scheduler viewer cache router shell daemon exporter";
const AUTHORS: [&str; 3] = [
    "Author 1 <one@example.com>",
    "Author 2 <two@example.com>",
    "Author 3 <three@example.com>",
];
const START: i64 = 1_600_000_000;

#[derive(Clone)]
pub struct Change {
    pub message: String,
    /// Its label in the task `kind`.
    pub kind: String,
    pub author: String,
    pub seconds: i64,
}

impl Change {
    pub fn new(message: &str) -> Self {
        Self {
            message: message.to_owned(),
            kind: "other".to_owned(),
            author: AUTHORS[0].to_owned(),
            seconds: START,
        }
    }

    pub fn work(&self) -> &'static str {
        if self.kind == "feature" {
            NEW
        } else {
            MAINTENANCE
        }
    }
}

/// `count` distinct messages, oldest first, half a day apart. A pattern with two kinds takes either
/// at random, so some commits cannot be told from their words.
pub fn history(count: usize, seed: u64) -> Vec<Change> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pick = |choices: Vec<&'static str>| choices[random.usize(..choices.len())];
    let change = |number: usize| {
        let (kinds, pattern) = pick(
            include_str!("../../../fixtures/history.tsv")
                .lines()
                .collect(),
        )
        .split_once('\t')
        .unwrap();
        let subject = pattern
            .replace("{thing}", pick(THINGS.split_whitespace().collect()))
            .replace("{part}", pick(PARTS.split(' ').collect()));
        Change {
            message: format!("{subject} (#{seed}{number:06})"),
            kind: pick(kinds.split('|').collect()).to_owned(),
            author: pick(AUTHORS.to_vec()).to_owned(),
            seconds: START + 43_200 * number as i64,
        }
    };
    (0..count).map(change).collect()
}
