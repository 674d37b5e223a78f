//! Divides questions into requests.
//!
//! The division does not depend on `--jobs`, since a model's answer can depend on its batch.

use std::ops::Range;

/// Batches are planned for this many requests at once, which is what most runs use.
const USUAL_JOBS: usize = 8;
/// Every request repeats the instructions, so smaller batches would cost too many tokens.
const SMALLEST_SPREAD_BATCH: usize = 10;

/// Batches within both limits, as even as they can be, because a round waits for its slowest.
pub fn divide(texts: &[&str], most_texts: usize, most_bytes: usize) -> Vec<Range<usize>> {
    let count = batch_count(texts.len(), most_texts);
    let size = texts.len().div_ceil(count);
    let mut batches: Vec<Range<usize>> = Vec::new();
    let mut bytes = 0;
    for (place, text) in texts.iter().enumerate() {
        bytes += text.len();
        match batches.last_mut() {
            Some(batch) if batch.len() < size && bytes <= most_bytes => batch.end += 1,
            _ => {
                batches.push(place..place + 1);
                bytes = text.len();
            }
        }
    }
    batches
}

/// A reply's time grows with its length. So once several requests are needed, the questions are
/// spread over those that would otherwise be idle.
fn batch_count(texts: usize, most_texts: usize) -> usize {
    let fewest = texts.div_ceil(most_texts);
    if fewest <= 1 {
        return 1;
    }
    let with_none_idle = fewest.next_multiple_of(USUAL_JOBS);
    let worth_their_tokens = texts / SMALLEST_SPREAD_BATCH;
    with_none_idle.min(worth_their_tokens).max(fewest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_is_spread_over_idle_requests_unless_one_holds_it() {
        for (texts, batches) in [(0, 0), (40, 1), (60, 6), (100, 8), (320, 8), (400, 16)] {
            assert_eq!(divide(&vec!["x"; texts], 40, usize::MAX).len(), batches);
        }
    }
}
