//! Counts the lines that were added and deleted between two texts.

use foldhash::HashMap;
use gix_imara_diff::{Algorithm, Diff, InternedInput};
use memchr::{memchr, memchr_iter, memrchr};

use crate::history::repository::{common_prefix, common_suffix};

/// The work of [`count_few_edits`] grows with the square of this.
const FEW_EDITS: usize = 48;
/// From here on the diff takes git's short cuts, which depend on the whole texts.
const MANY_LINES: u32 = 1_000;
/// From here on lines are matched whatever their order, which takes linear time.
const TOO_MANY_LINES_TO_ALIGN: u32 = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LineCount {
    pub added: u32,
    pub deleted: u32,
}

impl LineCount {
    pub fn total(self) -> u32 {
        self.added + self.deleted
    }
}

pub fn count_changed_lines(whole_old: &[u8], whole_new: &[u8]) -> LineCount {
    let (old, new) = without_common_lines(whole_old, whole_new);
    let all_lines = || LineCount {
        added: count_lines(new),
        deleted: count_lines(old),
    };
    if old.is_empty() || new.is_empty() {
        return all_lines();
    }
    if let Some(count) = count_few_edits(old, new) {
        return count;
    }
    match all_lines().total() {
        ..MANY_LINES => count_aligned_lines(old, new),
        MANY_LINES..TOO_MANY_LINES_TO_ALIGN => count_aligned_lines(whole_old, whole_new),
        _ => count_unmatched_lines(old, new),
    }
}

fn count_aligned_lines(old: &[u8], new: &[u8]) -> LineCount {
    let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(old, new));
    LineCount {
        added: diff.count_additions(),
        deleted: diff.count_removals(),
    }
}

fn count_lines(text: &[u8]) -> u32 {
    let is_unfinished = text.last().is_some_and(|&byte| byte != b'\n');
    memchr_iter(b'\n', text).count() as u32 + u32::from(is_unfinished)
}

/// Both texts, without the lines with which they both start and end.
fn without_common_lines<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let start = common_lines_length(old, new);
    let old = &old[start..];
    let new = &new[start..];
    // The common end may start in the middle of a line, so its first line is kept.
    let end = &old[old.len() - common_suffix(old, new)..];
    let cut = end.len() - first_line_length(end);
    (&old[..old.len() - cut], &new[..new.len() - cut])
}

/// The length in bytes of the whole lines with which both texts start.
fn common_lines_length(old: &[u8], new: &[u8]) -> usize {
    let equal = common_prefix(old, new);
    if equal == old.len() && equal == new.len() {
        return equal;
    }
    memrchr(b'\n', &old[..equal]).map_or(0, |line_end| line_end + 1)
}

fn first_line_length(text: &[u8]) -> usize {
    memchr(b'\n', text).map_or(text.len(), |line_end| line_end + 1)
}

/// What is left of both texts after some edits.
#[derive(Clone, Copy)]
struct Rest<'a> {
    old: &'a [u8],
    new: &'a [u8],
}

impl Rest<'_> {
    /// Whether `first` has come further through the old text.
    fn is_ahead(first: Option<Self>, second: Option<Self>) -> bool {
        let left = |rest: Option<Self>| rest.map_or(usize::MAX, |rest| rest.old.len());
        left(first) < left(second)
    }

    fn after_deleting(mut self) -> Option<Self> {
        let length = first_line_length(self.old);
        self.old = &self.old[length..];
        (length > 0).then_some(self)
    }

    fn after_adding(mut self) -> Option<Self> {
        let length = first_line_length(self.new);
        self.new = &self.new[length..];
        (length > 0).then_some(self)
    }

    fn after_common_lines(mut self) -> Self {
        let length = common_lines_length(self.old, self.new);
        self.old = &self.old[length..];
        self.new = &self.new[length..];
        self
    }
}

/// Myers's algorithm, run on the bytes themselves. Most commits change a few lines of a long file,
/// and this passes over the others without finding their ends or hashing them, as a general diff
/// must. `None` if there are too many edits.
fn count_few_edits(old: &[u8], new: &[u8]) -> Option<LineCount> {
    // In each round, `furthest[deleted]` is the least that can be left after the round's number of
    // edits, if `deleted` of them are deletions.
    let mut furthest = [None; FEW_EDITS + 1];
    furthest[0] = Some(Rest { old, new });
    for edits in 1..=FEW_EDITS {
        for deleted in (0..=edits).rev() {
            let before_adding = furthest[deleted];
            let before_deleting = deleted.checked_sub(1).and_then(|fewer| furthest[fewer]);
            let best = if Rest::is_ahead(before_adding, before_deleting) {
                before_adding.and_then(Rest::after_adding)
            } else {
                before_deleting.and_then(Rest::after_deleting)
            };
            furthest[deleted] = best.map(Rest::after_common_lines);
            if furthest[deleted].is_some_and(|rest| rest.old.is_empty() && rest.new.is_empty()) {
                return Some(LineCount {
                    added: (edits - deleted) as u32,
                    deleted: deleted as u32,
                });
            }
        }
    }
    None
}

fn count_unmatched_lines(old: &[u8], new: &[u8]) -> LineCount {
    let mut unmatched: HashMap<&[u8], u32> = HashMap::default();
    for line in old.split_inclusive(|&byte| byte == b'\n') {
        *unmatched.entry(line).or_default() += 1;
    }
    let mut added = 0;
    for line in new.split_inclusive(|&byte| byte == b'\n') {
        match unmatched.get_mut(line) {
            Some(left) if *left > 0 => *left -= 1,
            _ => added += 1,
        }
    }
    LineCount {
        added,
        deleted: unmatched.values().sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_text(random: &mut fastrand::Rng) -> Vec<u8> {
        let length = random.usize(0..50);
        (0..length).map(|_| b"aab\n\n"[random.usize(..5)]).collect()
    }

    /// By the textbook's table of longest common subsequences.
    fn fewest_edits(old: &[u8], new: &[u8]) -> LineCount {
        let old: Vec<&[u8]> = old.split_inclusive(|&byte| byte == b'\n').collect();
        let new: Vec<&[u8]> = new.split_inclusive(|&byte| byte == b'\n').collect();
        let mut kept = vec![vec![0; new.len() + 1]; old.len() + 1];
        for (row, old_line) in old.iter().enumerate() {
            for (column, new_line) in new.iter().enumerate() {
                kept[row + 1][column + 1] = if old_line == new_line {
                    kept[row][column] + 1
                } else {
                    kept[row][column + 1].max(kept[row + 1][column])
                };
            }
        }
        let kept = kept[old.len()][new.len()];
        LineCount {
            added: new.len() as u32 - kept,
            deleted: old.len() as u32 - kept,
        }
    }

    #[test]
    fn short_texts_get_the_fewest_edits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let old = random_text(&mut random);
            let new = random_text(&mut random);
            let count = count_changed_lines(&old, &new);
            assert_eq!(count, fewest_edits(&old, &new), "{old:?} {new:?}");
        }
    }

    #[test]
    fn huge_texts_are_matched_whatever_their_order() {
        let line = |number| format!("{number}\n");
        let old: String = (0..150_000).map(line).collect();
        let new: String = (100..150_007).rev().map(line).collect();
        let count = count_changed_lines(old.as_bytes(), new.as_bytes());
        assert_eq!((count.added, count.deleted), (7, 100));
    }
}
