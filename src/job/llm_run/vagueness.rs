//! Notices a history whose messages say too little for an LLM to label it from them alone.

use crate::job::SelectedCommit;

/// As in "wip", "Small tweaks" or "Update page.tsx".
const MOST_WORDS: usize = 2;
/// About a quarter of the training set's repositories have more such messages than this.
const HIGH_SHARE: f64 = 0.2;
/// Fewer commits say nothing about a history.
const FEWEST_COMMITS: usize = 20;
/// Scripts from here on write a word in about two characters, with no spaces between words.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

#[derive(Default)]
pub struct VagueMessages {
    commits: usize,
    vague: usize,
}

impl VagueMessages {
    pub fn add(&mut self, selected: &SelectedCommit) {
        if selected.counts {
            self.commits += 1;
            self.vague += usize::from(is_vague(&selected.commit.text()));
        }
    }

    pub fn share_if_high(&self) -> Option<f64> {
        let share = self.vague as f64 / self.commits.max(1) as f64;
        (self.commits >= FEWEST_COMMITS && share >= HIGH_SHARE).then_some(share)
    }
}

fn is_vague(text: &str) -> bool {
    let mut words = 0;
    for chunk in text.split_whitespace() {
        words += words_in(chunk);
        if words > MOST_WORDS {
            return false;
        }
    }
    true
}

/// A number, a version or a file's name does not say what was done, so it is no word.
fn words_in(chunk: &str) -> usize {
    let ideographs = chunk
        .chars()
        .filter(|&character| character >= FIRST_IDEOGRAPH)
        .count();
    if ideographs > 0 {
        return ideographs.div_ceil(2);
    }
    let is_path = chunk.trim_matches(['.', '/']).contains(['.', '/']);
    usize::from(chunk.contains(char::is_alphabetic) && !is_path)
}
