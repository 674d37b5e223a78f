//! Divides a message into its subject's prefixes, its subject's sentence and its body.

use super::words::{self, Word};

const SUBJECT_BYTES: usize = 200;
const BODY_BYTES: usize = 400;
const MOST_PREFIXES: usize = 3;

/// As much of a message as the classifier reads.
pub struct Message<'a> {
    /// The subject without its prefixes.
    pub sentence: &'a str,
    pub body: &'a str,
    pub prefix_words: Vec<Word>,
    pub sentence_words: Vec<Word>,
    pub body_words: Vec<Word>,
    /// What a word of the subject is worth: less, the more words there are.
    pub subject_value: f32,
}

impl<'a> Message<'a> {
    pub fn new(subject: &'a str, body: &'a str) -> Self {
        let subject = first_bytes(subject, SUBJECT_BYTES);
        let body = first_bytes(body, BODY_BYTES);
        let sentence = without_prefixes(subject);
        let prefix_words = words::split(&subject[..subject.len() - sentence.len()]);
        let sentence_words = words::split(sentence);
        let word_count = prefix_words.len() + sentence_words.len();
        Self {
            sentence,
            body,
            prefix_words,
            sentence_words,
            body_words: words::split(body),
            subject_value: 1.55 * libm::powf(word_count as f32 + 1.0, -0.7),
        }
    }

    pub fn subject_words(&self) -> impl Iterator<Item = &Word> {
        self.prefix_words.iter().chain(&self.sentence_words)
    }

    /// The stems of the words that tend to say what was done: the prefix's first and the sentence's.
    pub fn leading_stems(&self) -> impl Iterator<Item = u64> {
        let leading = [self.prefix_words.first(), self.sentence_words.first()];
        leading.into_iter().flatten().map(|word| word.stem)
    }
}

/// Later words say less about a commit than earlier ones.
pub fn fading(value: f32, position: usize) -> f32 {
    value / (1.0 + 0.03 * position as f32)
}

fn first_bytes(text: &str, count: usize) -> &str {
    &text[..text.floor_char_boundary(count)]
}

/// What is left of a subject after `feat(x):`, `[area]` or a mark such as `*`.
fn without_prefixes(mut subject: &str) -> &str {
    for _ in 0..MOST_PREFIXES {
        let rest = after_brackets(subject)
            .or_else(|| after_scope(subject))
            .or_else(|| after_mark(subject));
        match rest.map(str::trim_start) {
            Some(rest) if !rest.is_empty() => subject = rest,
            _ => break,
        }
    }
    subject
}

fn after_brackets(subject: &str) -> Option<&str> {
    let (_, rest) = subject.strip_prefix('[')?.split_once(']')?;
    Some(rest)
}

fn after_scope(subject: &str) -> Option<&str> {
    let (scope, rest) = subject.split_once([':', '：'])?;
    let is_short = scope.len() < 40 && scope.split_ascii_whitespace().count() <= 2;
    (is_short && !rest.starts_with(':')).then_some(rest)
}

fn after_mark(subject: &str) -> Option<&str> {
    let (mark, rest) = subject.split_once(' ')?;
    let has_digit = mark.contains(|letter: char| letter.is_ascii_digit());
    let is_ticket = has_digit && !mark.contains(char::is_lowercase);
    let is_symbol = !mark.contains(char::is_alphanumeric);
    (is_ticket || is_symbol).then_some(rest)
}
