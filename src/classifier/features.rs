//! Turns a commit message into hashed features.
//!
//! The weights were chosen by cross-validation over the training set's repositories.

use foldhash::{HashSet, HashSetExt};

use super::words::{self, Word, hash};

/// Raise this with any change to the features: it retires stored state and model files.
pub const VERSION: u32 = 1;

const SUBJECT_BYTES: usize = 200;
const BODY_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    pub key: u32,
    pub value: f32,
}

/// Keeps the same word apart when it plays different parts.
#[derive(Clone, Copy)]
enum Role {
    Anywhere = 1,
    FirstPrefix,
    Prefix,
    PrefixAndVerb,
    Verb,
    FirstTwo,
    Last,
    Pair,
    VerbAndWord,
    Object,
    VerbAndObject,
    VerbAndPreposition,
    LaterVerb,
    Start,
    Ending,
    Shape,
    Body,
    BodyVerb,
    SubjectLength,
    BodyLength,
}

/// Words that end the verb's object, as stems.
const PREPOSITIONS: [u64; 20] = {
    let names = [
        "for", "to", "in", "on", "of", "with", "when", "from", "if", "by", "and", "as", "at",
        "that", "so", "via", "into", "about", "instead", "after",
    ];
    let (mut stems, mut i) = ([0; 20], 0);
    while i < names.len() {
        stems[i] = hash(names[i].as_bytes());
        i += 1;
    }
    stems
};

/// Each feature counts once, and less in a longer text: with raw counts, a few long
/// messages wreck the weights.
struct Bag {
    features: Vec<Feature>,
    seen: HashSet<u32>,
}

impl Bag {
    #[inline]
    fn add<const N: usize>(&mut self, role: Role, parts: [u64; N], value: f32) {
        let key = (parts.into_iter().fold(role as u64, mix) >> 32) as u32;
        if self.seen.insert(key) {
            self.features.push(Feature { key, value });
        }
    }
}

pub fn mix(state: u64, part: u64) -> u64 {
    let x = (state.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

pub fn extract(text: &str) -> Vec<Feature> {
    let (subject, body) = text.split_once('\n').unwrap_or((text, ""));
    let (subject, body) = (
        head(subject.trim(), SUBJECT_BYTES),
        head(body.trim(), BODY_BYTES),
    );
    let room = subject.len() + body.len() / 2 + 48;
    let mut bag = Bag {
        features: Vec::with_capacity(room),
        seen: HashSet::with_capacity(room),
    };
    let mut scratch = Vec::with_capacity(96);
    add_subject(&mut bag, subject, &mut scratch);
    add_body(&mut bag, body, &mut scratch);
    bag.features
}

/// The percentage of the words of `text` whose features are known.
pub fn familiarity(text: &str, is_known: impl Fn(u32) -> bool) -> u8 {
    let mut words = Vec::new();
    words::split(head(text, SUBJECT_BYTES), &mut words);
    let key = |word: &Word| (mix(Role::Anywhere as u64, word.stem) >> 32) as u32;
    let known = words.iter().filter(|word| is_known(key(word))).count();
    (100 * known / words.len().max(1)) as u8
}

fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Later words say less about a commit than earlier ones.
fn fading(weight: f32, position: usize) -> f32 {
    weight / (1.0 + 0.03 * position as f32)
}

fn add_subject(bag: &mut Bag, subject: &str, scratch: &mut Vec<Word>) {
    let sentence = without_prefixes(subject);
    words::split(&subject[..subject.len() - sentence.len()], scratch);
    let prefix_length = scratch.len();
    words::split(sentence, scratch);
    let weight = 1.55 * libm::powf(scratch.len() as f32 + 1.0, -0.7);
    let (prefix, words) = scratch.split_at(prefix_length);

    for (i, word) in prefix.iter().enumerate() {
        match i {
            0 => bag.add(Role::FirstPrefix, [word.stem], 0.4),
            _ => bag.add(Role::Prefix, [word.stem], weight),
        }
        bag.add(Role::Anywhere, [word.stem], weight);
    }
    bag.add(Role::SubjectLength, [words.len().min(12) as u64], 0.3);
    let Some(verb) = words.first().map(|word| word.stem) else {
        return;
    };
    if let Some(first) = prefix.first() {
        bag.add(Role::PrefixAndVerb, [first.stem, verb], 0.2);
    }
    add_grammar(bag, words);
    for (i, word) in words.iter().enumerate() {
        let weight = fading(weight, i);
        bag.add(Role::Anywhere, [word.stem], weight);
        bag.add(Role::Start, [word.start], 0.7 * weight);
        if let Some(ending) = word.ending {
            bag.add(Role::Ending, [ending], 0.5 * weight);
        }
        if i > 0 {
            bag.add(Role::Pair, [words[i - 1].stem, word.stem], weight);
        }
        if i > 1 {
            bag.add(Role::VerbAndWord, [verb, word.stem], 0.4 * weight);
        }
    }
    for shape in sentence.split_ascii_whitespace().filter_map(shape) {
        bag.add(Role::Shape, [shape], 0.2);
        bag.add(Role::Shape, [verb, shape], 0.6 * weight);
    }
    add_later_verbs(bag, sentence, scratch);
}

/// The verb and what it acts on: "add *tests* for export" is not "add *export*".
fn add_grammar(bag: &mut Bag, words: &[Word]) {
    let verb = words[0].stem;
    bag.add(Role::Verb, [verb], 0.4);
    bag.add(Role::Last, [words[words.len() - 1].stem], 0.28);
    let Some(second) = words.get(1) else { return };
    bag.add(Role::FirstTwo, [verb, second.stem], 0.28);
    let preposition = (2..words.len()).find(|&i| PREPOSITIONS.contains(&words[i].stem));
    let object = words[preposition.unwrap_or(words.len()) - 1].stem;
    bag.add(Role::Object, [object], 0.2);
    bag.add(Role::VerbAndObject, [verb, object], 0.2);
    if let Some(i) = preposition {
        bag.add(Role::VerbAndPreposition, [verb, words[i].stem], 0.14);
    }
}

/// The word that opens each further clause, as in "clean up, *add* export".
fn add_later_verbs(bag: &mut Bag, sentence: &str, scratch: &mut Vec<Word>) {
    let chunks = sentence.split_ascii_whitespace();
    for (before, chunk) in chunks.clone().zip(chunks.skip(1)) {
        if before.ends_with([',', ';', '.', ':']) || matches!(before, "and" | "-" | "+" | "&") {
            scratch.clear();
            words::split(chunk, scratch);
            if let Some(word) = scratch.first() {
                bag.add(Role::LaterVerb, [word.stem], 0.3);
            }
        }
    }
}

fn add_body(bag: &mut Bag, body: &str, words: &mut Vec<Word>) {
    words.clear();
    words::split(body, words);
    bag.add(
        Role::BodyLength,
        [u64::from((body.len() + 1).ilog2() / 2)],
        0.2,
    );
    if let Some(first) = words.first() {
        bag.add(Role::BodyVerb, [first.stem], 0.2);
    }
    let weight = 0.7 / (words.len() as f32 + 4.0).sqrt();
    for (i, word) in words.iter().enumerate() {
        bag.add(Role::Body, [word.stem], fading(weight, i));
        bag.add(Role::Anywhere, [word.stem], fading(weight, i));
    }
}

/// What is left of a subject after `feat(x):`, `[area]`, `ABC-12` or an emoji.
fn without_prefixes(mut subject: &str) -> &str {
    for _ in 0..3 {
        let bracketed = || {
            subject
                .strip_prefix('[')?
                .split_once(']')
                .map(|(_, rest)| rest)
        };
        let scoped = || {
            let (scope, rest) = subject.split_once([':', '：'])?;
            let short = scope.len() < 40 && scope.split_ascii_whitespace().count() <= 2;
            (short && !rest.starts_with(':')).then_some(rest)
        };
        let marked = || {
            let (mark, rest) = subject.split_once(' ')?;
            let ticket =
                mark.contains(|c: char| c.is_ascii_digit()) && !mark.contains(char::is_lowercase);
            (ticket || !mark.contains(char::is_alphanumeric)).then_some(rest)
        };
        match bracketed()
            .or_else(scoped)
            .or_else(marked)
            .map(str::trim_start)
        {
            Some(rest) if !rest.is_empty() => subject = rest,
            _ => break,
        }
    }
    subject
}

/// What kind of name a chunk is, for names that no training set holds.
fn shape(chunk: &str) -> Option<u64> {
    let chunk = chunk.trim_end_matches(['.', ',']);
    if chunk.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let shapes = [
        words::is_flag(chunk),
        chunk.contains("()"),
        chunk.starts_with(['`', '\'', '"']),
        chunk.contains('#'),
        chunk.contains('_'),
        chunk.bytes().all(|byte| byte.is_ascii_uppercase()),
        chunk.contains(['.', '/']),
        chunk.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()),
    ];
    shapes
        .iter()
        .position(|&fits| fits)
        .map(|shape| shape as u64)
}
