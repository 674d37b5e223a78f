//! The features of a message's words, and of the parts that they play.

use super::bag::{Bag, Family, mix};
use super::message::{Message, fading};
use super::words::{self, Word, hash};

/// Words that end the verb's object, as stems.
const PREPOSITIONS: [u64; 20] = {
    let names = [
        "for", "to", "in", "on", "of", "with", "when", "from", "if", "by", "and", "as", "at",
        "that", "so", "via", "into", "about", "instead", "after",
    ];
    let mut stems = [0; 20];
    let mut position = 0;
    while position < names.len() {
        stems[position] = hash(names[position].as_bytes());
        position += 1;
    }
    stems
};

pub fn add(bag: &mut Bag, message: &Message) {
    add_prefixes(bag, message);
    let length = message.sentence_words.len().min(12);
    bag.add(Family::SubjectLength, [length as u64], 0.3);
    if let Some(verb) = message.sentence_words.first() {
        add_grammar(bag, &message.sentence_words);
        add_sentence_words(bag, message);
        add_shapes(bag, message, verb);
        add_later_verbs(bag, message.sentence);
    }
    add_body(bag, message);
}

/// Stock subjects such as "wip" and "small changes" mean more than their words.
pub fn add_whole_subject(bag: &mut Bag, message: &Message) {
    let stems = message.subject_words().map(|word| word.stem);
    bag.add(Family::WholeSubject, [stems.fold(0, mix)], 0.3);
    let length = (message.sentence.chars().count() / 4).min(20) as u64;
    let has_body = u64::from(!message.body.is_empty());
    bag.add(Family::CharacterCount, [length, has_body], 0.2);
}

/// Only the first version of the model has these features, which are many and say little.
pub fn add_verb_with_each_word(bag: &mut Bag, message: &Message) {
    let words = &message.sentence_words;
    for (position, word) in words.iter().enumerate().skip(2) {
        let value = 0.4 * fading(message.subject_value, position);
        bag.add(Family::VerbAndWord, [words[0].stem, word.stem], value);
    }
}

pub fn word_keys(message: &Message) -> Vec<u32> {
    let words = message.subject_words().chain(&message.body_words);
    words
        .map(|word| Family::Anywhere.key([word.stem]))
        .collect()
}

fn add_prefixes(bag: &mut Bag, message: &Message) {
    for (position, word) in message.prefix_words.iter().enumerate() {
        if position == 0 {
            bag.add(Family::FirstPrefix, [word.stem], 0.4);
        } else {
            bag.add(Family::Prefix, [word.stem], message.subject_value);
        }
        bag.add(Family::Anywhere, [word.stem], message.subject_value);
    }
    if let Some(prefix) = message.prefix_words.first()
        && let Some(verb) = message.sentence_words.first()
    {
        bag.add(Family::PrefixAndVerb, [prefix.stem, verb.stem], 0.2);
    }
}

/// The verb and what it acts on: "add *tests* for export" is not "add *export*".
fn add_grammar(bag: &mut Bag, words: &[Word]) {
    let verb = words[0].stem;
    bag.add(Family::Verb, [verb], 0.4);
    bag.add(Family::Last, [words[words.len() - 1].stem], 0.28);
    let Some(second) = words.get(1) else { return };
    bag.add(Family::FirstTwo, [verb, second.stem], 0.28);

    let is_preposition = |position: &usize| PREPOSITIONS.contains(&words[*position].stem);
    let preposition = (2..words.len()).find(is_preposition);
    let object = words[preposition.unwrap_or(words.len()) - 1].stem;
    bag.add(Family::Object, [object], 0.2);
    bag.add(Family::VerbAndObject, [verb, object], 0.2);
    if let Some(position) = preposition {
        let preposition = words[position].stem;
        bag.add(Family::VerbAndPreposition, [verb, preposition], 0.14);
    }
}

fn add_sentence_words(bag: &mut Bag, message: &Message) {
    let words = &message.sentence_words;
    for (position, word) in words.iter().enumerate() {
        let value = fading(message.subject_value, position);
        bag.add(Family::Anywhere, [word.stem], value);
        if position > 0 {
            bag.add(Family::Pair, [words[position - 1].stem, word.stem], value);
        }
    }
}

fn add_shapes(bag: &mut Bag, message: &Message, verb: &Word) {
    let chunks = message.sentence.split_ascii_whitespace();
    for shape in chunks.filter_map(shape) {
        let value = 0.6 * message.subject_value;
        bag.add(Family::Shape, [shape], 0.2);
        bag.add(Family::Shape, [verb.stem, shape], value);
    }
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
    let position = shapes.iter().position(|&fits| fits)?;
    Some(position as u64)
}

/// The word that opens each further clause, as in "clean up, *add* export".
fn add_later_verbs(bag: &mut Bag, sentence: &str) {
    let mut opens_clause = false;
    for chunk in sentence.split_ascii_whitespace() {
        if opens_clause && let Some(word) = words::split(chunk).first() {
            bag.add(Family::LaterVerb, [word.stem], 0.3);
        }
        opens_clause =
            chunk.ends_with([',', ';', '.', ':']) || matches!(chunk, "and" | "-" | "+" | "&");
    }
}

fn add_body(bag: &mut Bag, message: &Message) {
    let words = &message.body_words;
    let length = (message.body.len() + 1).ilog2() / 2;
    bag.add(Family::BodyLength, [u64::from(length)], 0.2);
    if let Some(first) = words.first() {
        bag.add(Family::BodyVerb, [first.stem], 0.2);
    }
    let body_value = 0.7 / (words.len() as f32 + 4.0).sqrt();
    for (position, word) in words.iter().enumerate() {
        let value = fading(body_value, position);
        bag.add(Family::Body, [word.stem], value);
        bag.add(Family::Anywhere, [word.stem], value);
    }
}
