//! A server on loopback that answers with a history's own labels.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::time::Duration;

use git_label_commits::history::message::text_to_label;
use git_label_commits::task::Task;

use crate::history::LabelledCommit;
use crate::support::Server;

/// A hosted model's pace.
const SECONDS_PER_REQUEST: f64 = 1.5;
const SECONDS_PER_OUTPUT_TOKEN: f64 = 0.01;
const BYTES_PER_TOKEN: usize = 4;

pub fn server(commits: &[LabelledCommit], task: &Task, is_slow: bool) -> Server {
    let mut labels = BTreeMap::new();
    for commit in commits {
        let text = text_to_label(&commit.message, &[]);
        labels.insert(text, task.labels[commit.label].clone());
    }
    Server::new(move |request| {
        let answer = request.labels(|text| label_of(text, &labels)).to_string();
        if is_slow {
            let tokens = answer.len().div_ceil(BYTES_PER_TOKEN) as f64;
            let seconds = SECONDS_PER_REQUEST + SECONDS_PER_OUTPUT_TOKEN * tokens;
            std::thread::sleep(Duration::from_secs_f64(seconds));
        }
        request.say(&answer)
    })
}

/// A text can arrive with its addresses and secrets replaced, so it is known by how it starts.
/// The texts that start most like it are next to it in the map.
fn label_of(sent: &str, labels: &BTreeMap<String, String>) -> String {
    let mut before = labels.range::<str, _>((Bound::Unbounded, Bound::Included(sent)));
    let mut after = labels.range::<str, _>((Bound::Excluded(sent), Bound::Unbounded));
    let shared_start = |text: &str| {
        let pairs = text.bytes().zip(sent.bytes());
        pairs.take_while(|(a, b)| a == b).count()
    };
    // Of two that are equally alike, the last is taken, and that one may be the text itself.
    let neighbours = after.next().into_iter().chain(before.next_back());
    let nearest = neighbours.max_by_key(|(text, _)| shared_start(text));
    let (_, label) = nearest.unwrap();
    label.clone()
}
