//! What moves the classifier, found by hiding each word or fact in turn and scoring again.

mod facts;
mod words;

pub use facts::{Fact, FactWeight, weigh_facts};
pub use words::{Weight, telling_words, weigh_words};

use super::{Classifier, Scores};
use crate::changes::Changes;

/// Each label's log-odds. The difference that hiding something makes to them is its push.
fn log_odds(classifier: &Classifier, text: &str, changes: Option<&Changes>) -> Scores {
    let mut odds = classifier.predict(&classifier.observe(text, changes));
    for value in &mut odds {
        let probability = value.clamp(1e-6, 1.0 - 1e-6);
        *value = (probability / (1.0 - probability)).ln();
    }
    odds
}
