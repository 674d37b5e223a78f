//! Counts the lines that were added and deleted between two texts.

use foldhash::HashMap;
use gix_imara_diff::{Algorithm, Diff, InternedInput};
use memchr::{memchr, memchr_iter, memrchr};

use crate::history::repository::{common_prefix, common_suffix};

/// The work of [`count_few_edits`] grows with the square of this.
const FEW_EDITS: usize = 48;
/// Between longer texts, lines are matched whatever their order, which takes linear time.
const MOST_LINES_TO_ALIGN: u32 = 200_000;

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

pub fn count_changed_lines(old: &[u8], new: &[u8]) -> LineCount {
    let (old, new) = without_common_lines(old, new);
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
    if all_lines().total() > MOST_LINES_TO_ALIGN {
        return count_unmatched_lines(old, new);
    }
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
            let by_adding = furthest[deleted].and_then(Rest::after_adding);
            let one_fewer = deleted.checked_sub(1).and_then(|fewer| furthest[fewer]);
            let by_deleting = one_fewer.and_then(Rest::after_deleting);
            let ways = by_adding.into_iter().chain(by_deleting);
            let best = ways.min_by_key(|rest| rest.old.len());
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
