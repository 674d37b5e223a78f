//! The words that tell a history's labels apart.

use foldhash::HashSet;

use crate::classifier::Classifier;
use crate::classifier::explanation::{Weight, telling_words};
use crate::draw::Lowest;
use crate::job::SelectedCommit;

const SUBJECTS_READ: usize = 3000;
const WORDS_PER_LABEL: usize = 12;

/// A sample of a history's subjects, from which its telling words are read.
pub struct Subjects {
    sample: Lowest<String>,
}

impl Subjects {
    pub fn new() -> Self {
        Self {
            sample: Lowest::new("explain", SUBJECTS_READ),
        }
    }

    pub fn offer(&mut self, selected: &SelectedCommit) {
        let commit = selected.commit;
        let subject = || commit.subject().into_owned();
        self.sample.offer(commit.id.as_bytes(), subject);
    }

    /// Leaves out the words of `names`.
    pub fn telling_words(self, classifier: &Classifier, names: &[String]) -> Vec<Vec<Weight>> {
        let mut hidden = HashSet::default();
        for name in names {
            let words = name.split(|letter: char| !letter.is_alphabetic());
            hidden.extend(words.map(str::to_lowercase));
        }
        let subjects = self.sample.into_items();
        telling_words(classifier, &subjects, WORDS_PER_LABEL, &hidden)
    }
}
