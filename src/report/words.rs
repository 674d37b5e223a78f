//! The words that tell a history's labels apart.

use foldhash::HashSet;

use crate::classifier::Classifier;
use crate::classifier::explanation::{Weight, telling_words};
use crate::draw::Lowest;
use crate::job::SelectedCommit;

const SUBJECTS_READ: usize = 3000;
const WORDS_PER_LABEL: usize = 12;

/// A sample of a history's subjects, from which its telling words are read.
pub struct Subjects(Lowest<String>);

impl Subjects {
    pub fn new() -> Self {
        Self(Lowest::new("explain", SUBJECTS_READ))
    }

    pub fn offer(&mut self, seen: &SelectedCommit) {
        self.0.offer(seen.commit.id.as_bytes(), || {
            seen.commit.subject().into_owned()
        });
    }

    /// Leaves out the words of `names`.
    pub fn telling_words(self, classifier: &Classifier, names: &[String]) -> Vec<Vec<Weight>> {
        let hidden: HashSet<String> = names
            .iter()
            .flat_map(|name| name.split(|c: char| !c.is_alphabetic()))
            .map(str::to_lowercase)
            .collect();
        telling_words(classifier, &self.0.into_items(), WORDS_PER_LABEL, &hidden)
    }
}
