//! The features of the letters within a subject's words. They let the forms of a word meet in any
//! language, and let a misspelt or a compound word be understood.

use super::bag::{Bag, Family, mix};
use super::message::{Message, fading};
use super::words::FIRST_IDEOGRAPH;

/// Words of fewer bytes are known whole.
const SHORTEST_WORD: usize = 3;
/// How many of a sentence's first characters are read together.
const OPENING_LENGTHS: [usize; 3] = [3, 5, 7];

pub fn add(bag: &mut Bag, message: &Message) {
    let sentence = message.sentence.to_lowercase();
    let words = sentence.split(|letter: char| !letter.is_alphabetic() || letter >= FIRST_IDEOGRAPH);
    let long_words = words.filter(|word| word.len() >= SHORTEST_WORD);
    for (position, word) in long_words.enumerate() {
        add_runs_of_four(bag, word, fading(0.35 * message.subject_value, position));
    }
    add_opening(bag, &sentence);
}

/// Every run of four letters, counting a space at each end of the word.
fn add_runs_of_four(bag: &mut Bag, word: &str, value: f32) {
    // A letter takes 16 bits, so shifting one in pushes out the fifth from last.
    let mut run = u64::from(' ');
    for (position, letter) in word.chars().chain([' ']).enumerate() {
        run = run << 16 | u64::from(letter);
        if position >= 2 {
            bag.add(Family::Letters, [run], value);
        }
    }
}

/// Stands in for the verb where it is inflected, or where words have no spaces between them.
fn add_opening(bag: &mut Bag, sentence: &str) {
    let mut opening = 0;
    let mut letters = sentence.chars();
    for length in 1..=OPENING_LENGTHS[OPENING_LENGTHS.len() - 1] {
        let Some(letter) = letters.next() else { return };
        opening = mix(opening, u64::from(letter));
        if OPENING_LENGTHS.contains(&length) {
            bag.add(Family::OpeningLetters, [opening], 0.2);
        }
    }
}

/// What the first version of the model reads in place of runs of letters.
pub fn add_word_parts(bag: &mut Bag, message: &Message) {
    for (position, word) in message.sentence_words.iter().enumerate() {
        let value = fading(message.subject_value, position);
        bag.add(Family::Start, [word.start], 0.7 * value);
        if let Some(ending) = word.ending {
            bag.add(Family::Ending, [ending], 0.5 * value);
        }
    }
}
