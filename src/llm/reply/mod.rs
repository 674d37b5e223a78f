//! Reads labels out of a reply. It forgives form, but never guesses at meaning.

mod json;
mod reasoning;
mod terminal_codes;
mod wording;

use std::sync::LazyLock;

use regex::Regex;

use crate::index::LabelIndex;
use crate::task::Task;

static NUMBERED_LINE: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?m)^[ \t*"{-]*(?<number>[0-9]+)[*"]*[ \t]*[:.)=-](?<answer>.+)$"#));
static START_OF_JSON_ANSWER: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"\{\s*"(?:[0-9]+|[a-z_]+)"\s*:"#));

/// What a reply says about the commit with one number.
struct Statement {
    /// As the model wrote it. The prompt numbers commits from 1.
    number: usize,
    answer: String,
}

/// The label for each of `texts`, where the reply's final answer gives exactly one of the task's.
pub fn parse(task: &Task, reply: &str, texts: &[&str]) -> Vec<Option<LabelIndex>> {
    let statements = statements(&final_answer(reply), texts.len());
    // If the model numbered from 0, each label would land on its neighbour.
    let mentions = |number| {
        statements
            .iter()
            .any(|statement| statement.number == number)
    };
    if mentions(0) && !mentions(texts.len()) {
        return vec![None; texts.len()];
    }
    let mut labels = Vec::new();
    for (number, text) in (1..).zip(texts) {
        let about_it = statements
            .iter()
            .filter(|statement| statement.number == number);
        labels.push(agreed_label(task, text, about_it));
    }
    labels
}

/// Whether the reply has nothing but reasoning and white space.
pub fn is_blank(reply: &str) -> bool {
    final_answer(reply).trim().is_empty()
}

fn final_answer(reply: &str) -> String {
    let reply = terminal_codes::remove(reply);
    // A reply that is all JSON has no marks around it, and its strings may quote some.
    if json::is_whole_reply(&reply) {
        return reply;
    }
    reasoning::remove(&reply)
}

fn statements(answer: &str, commit_count: usize) -> Vec<Statement> {
    let mut statements = json::statements(answer);
    if !statements.is_empty() || json::has_reasoning_field(answer) {
        return statements;
    }
    // If the model went on to write JSON, even broken JSON, then a list before it was a draft.
    let start = START_OF_JSON_ANSWER
        .find(answer)
        .map_or(0, |json| json.start());
    for line in NUMBERED_LINE.captures_iter(&answer[start..]) {
        if let Ok(number) = line["number"].parse() {
            let answer = line["answer"].to_owned();
            statements.push(Statement { number, answer });
        }
    }
    if statements.is_empty() && commit_count == 1 && !answer.contains('{') {
        let answer = answer.to_owned();
        statements.push(Statement { number: 1, answer });
    }
    statements
}

/// The label that `statements` give the commit with this `text`, unless they contradict each other.
fn agreed_label<'a>(
    task: &Task,
    text: &str,
    statements: impl Iterator<Item = &'a Statement>,
) -> Option<LabelIndex> {
    let mut agreed = None;
    for Statement { answer, .. } in statements {
        // A program that echoes its input has not answered, even if a message names a label.
        if answer == text && task.label_named(answer).is_none() {
            continue;
        }
        let Some(label) = wording::label_in(task, answer) else {
            continue;
        };
        if agreed.is_some_and(|earlier| earlier != label) {
            return None;
        }
        agreed = Some(label);
    }
    agreed
}

/// Compiles one of this module's own patterns.
fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
