//! Turns a commit's message and changes into hashed features.
//!
//! The features and their values were chosen on repositories held out of the training set.

mod bag;
mod files;
mod growth;
mod letters;
mod message;
mod paths;
mod sentences;
pub mod undressing;
pub mod words;

use bag::Bag;
pub use bag::mix;
use message::Message;

use crate::changes::Changes;

/// Raise this with any change to the features: it retires the state that stores have cached.
pub const VERSION: u32 = 2;
/// Models of this version read a message as it is dressed, and no changes.
pub const MESSAGE_ONLY_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    pub key: u32,
    pub value: f32,
}

/// A commit's features: those of its message's letters and words, then of its paths, then of its
/// files' growth. So what a clone without blobs or without trees would read is a prefix of the list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Features {
    pub list: Vec<Feature>,
    pub letters_end: usize,
    pub message_end: usize,
    pub paths_end: usize,
    /// A key for each word of the message, by which to tell whether a model knows the word.
    pub word_keys: Vec<u32>,
}

impl Features {
    pub fn of(text: &str, changes: Option<&Changes>) -> Self {
        let undressed = undressing::undress(text);
        let message = Message::new(&undressed.subject, &undressed.body);
        let files = files::largest_first(changes);
        let mut bag = Bag::new();

        letters::add(&mut bag, &message);
        let letters_end = bag.len();
        sentences::add(&mut bag, &message);
        sentences::add_whole_subject(&mut bag, &message);
        let message_end = bag.len();
        paths::add(&mut bag, &files, &message);
        let paths_end = bag.len();
        growth::add(&mut bag, &files, &message);

        Self {
            list: bag.into_list(),
            letters_end,
            message_end,
            paths_end,
            word_keys: sentences::word_keys(&message),
        }
    }

    /// The features that a model of [`MESSAGE_ONLY_VERSION`] was trained on.
    pub fn of_message_only(text: &str) -> Self {
        let (subject, body) = undressing::subject_and_body(text);
        let message = Message::new(subject, body);
        let mut bag = Bag::new();

        letters::add_word_parts(&mut bag, &message);
        let letters_end = bag.len();
        sentences::add(&mut bag, &message);
        sentences::add_verb_with_each_word(&mut bag, &message);
        let message_end = bag.len();

        Self {
            list: bag.into_list(),
            letters_end,
            message_end,
            paths_end: message_end,
            word_keys: sentences::word_keys(&message),
        }
    }
}
