//! Finds the commit that a hash in a file names, and notices when a spreadsheet has mangled it.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use crate::history::{ObjectId, Repository, parse_id};

/// Git's own limits on an abbreviation: the shortest that it accepts, and that it writes.
const SHORTEST_HASH: usize = 4;
pub const USUAL_SHORT_HASH: usize = 7;
const LONGEST_HASH: usize = 64;
const LONGEST_QUOTE: usize = 80;
const TURNED_INTO_NUMBER: &str = "was turned into a number";

/// What a spreadsheet makes of a hash such as `12345e7`.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([0-9][0-9.,]*[eE][-+][0-9]+|[0-9]+([.,][0-9eE]+)+|(?i:inf|#num!))$")
        .expect("the pattern is valid")
});

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a cell is a hash, or once was.
pub fn looks_like_hash(cell: &str) -> bool {
    let was_hash = || cell.contains(['e', 'E']) && NUMBER.is_match(cell);
    cell.len() >= SHORTEST_HASH && (is_hex(cell) || was_hash())
}

fn mangled(hash: &str, how: &str) -> String {
    format!("the hash '{hash}' {how}; a spreadsheet does that unless the column is opened as text")
}

pub struct Hashes<'a> {
    repositories: Vec<&'a Repository>,
    /// Every commit's id in order, listed when the first short hash turns up.
    sorted: Option<Vec<ObjectId>>,
}

impl<'a> Hashes<'a> {
    pub fn new(repositories: Vec<&'a Repository>) -> Self {
        let sorted = None;
        Self {
            repositories,
            sorted,
        }
    }

    /// The full id. `None` for a short hash that no commit here starts with.
    pub fn expand(&mut self, hash: &str) -> Result<Option<ObjectId>> {
        ensure!(!hash.is_empty(), "the row has a label but no hash");
        ensure!(
            is_hex(hash) || !NUMBER.is_match(hash),
            mangled(hash, TURNED_INTO_NUMBER)
        );
        if !is_hex(hash) || hash.len() > LONGEST_HASH {
            let start: String = hash.chars().take(LONGEST_QUOTE).collect();
            bail!("'{start}' is not a commit's hash");
        }
        let hex = hash.to_ascii_lowercase();
        let full_id = parse_id(&hex);
        let is_number = hex.bytes().all(|byte| byte.is_ascii_digit());
        if full_id.is_some() && !is_number {
            return Ok(full_id);
        }
        let found = self.starting_with(&hex)?;
        if is_number {
            self.check_number(&hex, !found.is_empty())?;
        }
        ensure!(
            hex.len() >= SHORTEST_HASH,
            "the hash '{hash}' is too short; give at least {SHORTEST_HASH} digits"
        );
        match found[..] {
            [] => Ok(full_id),
            [only] => Ok(Some(only)),
            [first, second, ..] => {
                bail!("the short hash '{hash}' is ambiguous: it could be {first} or {second}")
            }
        }
    }

    /// A spreadsheet strips a hash of digits of its leading zeros, and rounds a long one.
    fn check_number(&mut self, digits: &str, is_found: bool) -> Result<()> {
        let width = USUAL_SHORT_HASH.max(digits.len() + 1);
        let with_zeros = self.starting_with(&format!("{digits:0>width$}"))?;
        ensure!(
            with_zeros.is_empty() && digits.len() >= SHORTEST_HASH,
            mangled(digits, "seems to have lost its leading zeros")
        );
        let looks_rounded = digits.len() < USUAL_SHORT_HASH || digits.ends_with("0000");
        ensure!(
            is_found || !looks_rounded,
            mangled(digits, TURNED_INTO_NUMBER)
        );
        Ok(())
    }

    /// The first two commits whose ids start with `hex`.
    fn starting_with(&mut self, hex: &str) -> Result<Vec<ObjectId>> {
        let sorted = match &self.sorted {
            Some(sorted) => sorted,
            None => self.sorted.insert(every_id(&self.repositories)?),
        };
        let wanted: Vec<u8> = hex
            .chars()
            .filter_map(|digit| Some(digit.to_digit(16)? as u8))
            .collect();
        let compare = |id: &ObjectId| {
            let digits = id.as_bytes().iter().flat_map(|byte| [byte >> 4, byte & 15]);
            digits.take(wanted.len()).cmp(wanted.iter().copied())
        };
        let first = sorted.partition_point(|id| compare(id).is_lt());
        let nearest = sorted[first..].iter().take(2);
        Ok(nearest.filter(|id| compare(id).is_eq()).copied().collect())
    }
}

fn every_id(repositories: &[&Repository]) -> Result<Vec<ObjectId>> {
    let mut ids = Vec::new();
    for repository in repositories {
        let listing = repository
            .git
            .text(["rev-list", "--exclude=refs/notes/*", "--all"])?;
        ids.extend(listing.lines().filter_map(parse_id));
    }
    ids.sort_unstable_by(|a, b| a.as_bytes().cmp(b.as_bytes()));
    ids.dedup();
    Ok(ids)
}
