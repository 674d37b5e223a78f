//! Divides questions into requests.

use std::ops::Range;

/// The fewest batches within both limits, as even as they can be: a round waits for its slowest.
/// They do not depend on `--jobs`, since a model's answer can depend on its batch.
pub fn divide(texts: &[&str], most_texts: usize, most_bytes: usize) -> Vec<Range<usize>> {
    let size = texts
        .len()
        .div_ceil(texts.len().div_ceil(most_texts).max(1));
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
