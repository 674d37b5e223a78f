//! Finds the commit that a hash in a file names, and notices when a spreadsheet has mangled it.

use std::sync::LazyLock;

use crate::history::ObjectId;
use anyhow::{Result, bail, ensure};
use regex::Regex;

use crate::history::{Repository, parse_id};

/// Git's own limits on an abbreviation: the shortest that it accepts, and that it writes.
const SHORTEST: usize = 4;
const USUAL: usize = 7;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([0-9][0-9.,]*[eE][-+][0-9]+|[0-9]+([.,][0-9eE]+)+|(?i:inf|#num!))$")
        .expect("the pattern is valid")
});

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a cell is a hash, or once was.
pub fn looks_like_hash(cell: &str) -> bool {
    cell.len() >= SHORTEST && (is_hex(cell) || (cell.contains(['e', 'E']) && NUMBER.is_match(cell)))
}

pub struct Hashes<'a> {
    repositories: Vec<&'a Repository>,
    /// Every commit's id in order, listed when the first short hash turns up.
    sorted: Option<Vec<ObjectId>>,
}

impl<'a> Hashes<'a> {
    pub fn new(repositories: Vec<&'a Repository>) -> Self {
        Self {
            repositories,
            sorted: None,
        }
    }

    /// The full id. `None` for a short hash that no commit here starts with.
    pub fn expand(&mut self, hash: &str) -> Result<Option<ObjectId>> {
        let mangled = |how: &str| {
            format!(
                "the hash '{hash}' {how}; a spreadsheet does that unless the column is opened as text"
            )
        };
        ensure!(!hash.is_empty(), "the row has a label but no hash");
        ensure!(
            is_hex(hash) || !NUMBER.is_match(hash),
            mangled("was turned into a number")
        );
        ensure!(
            is_hex(hash) && hash.len() <= 64,
            "'{}' is not a commit's hash",
            hash.chars().take(80).collect::<String>()
        );
        let is_number = hash.bytes().all(|byte| byte.is_ascii_digit());
        let hex = hash.to_ascii_lowercase();
        if let Some(id) = parse_id(&hex).filter(|_| !is_number) {
            return Ok(Some(id));
        }
        let found = self.starting_with(&hex)?;
        if is_number {
            let padded =
                self.starting_with(&format!("{hex:0>width$}", width = USUAL.max(hex.len() + 1)))?;
            ensure!(
                padded.is_empty() && hex.len() >= SHORTEST,
                mangled("seems to have lost its leading zeros")
            );
            ensure!(
                !found.is_empty() || (hex.len() >= USUAL && !hex.ends_with("0000")),
                mangled("was turned into a number")
            );
        }
        ensure!(
            hex.len() >= SHORTEST,
            "the hash '{hash}' is too short; give at least {SHORTEST} digits"
        );
        match found[..] {
            [first, second, ..] => {
                bail!("the short hash '{hash}' is ambiguous: it could be {first} or {second}")
            }
            _ => Ok(found.first().copied().or(parse_id(&hex))),
        }
    }

    /// The first two commits whose ids start with `hex`.
    fn starting_with(&mut self, hex: &str) -> Result<Vec<ObjectId>> {
        if self.sorted.is_none() {
            let mut ids = Vec::new();
            for repository in &self.repositories {
                ids.extend(
                    repository
                        .git
                        .text(["rev-list", "--exclude=refs/notes/*", "--all"])?
                        .lines()
                        .filter_map(parse_id),
                );
            }
            ids.sort_unstable_by(|a, b| a.as_bytes().cmp(b.as_bytes()));
            ids.dedup();
            self.sorted = Some(ids);
        }
        let (sorted, digits): (_, Vec<u8>) = (
            self.sorted.as_deref().unwrap_or_default(),
            hex.chars()
                .filter_map(|c| Some(c.to_digit(16)? as u8))
                .collect(),
        );
        let order = |id: &ObjectId| {
            id.as_bytes()
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .take(digits.len())
                .cmp(digits.iter().copied())
        };
        let first = sorted.partition_point(|id| order(id).is_lt());
        Ok(sorted[first..]
            .iter()
            .take(2)
            .filter(|id| order(id).is_eq())
            .copied()
            .collect())
    }
}
