//! Finds the commits that are copies of one change: cherry-picks, backports and rebased duplicates.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::message::CHERRY_PICK_NOTE;
use super::repository::FileDiff;
use super::{Commit, ObjectId, Repository, Twins, id_from_bytes};

/// This many of a commit's changed files are enough to recognise it.
const MOST_FILES: usize = 200;

/// The commits seen so far in one pass over one repository.
pub struct Copies<'a> {
    repository: &'a Repository,
    twins: Twins<'a>,
    has_guessed: bool,
    /// For each change key, where its first commit's id starts in `first_ids`. That becomes `None`
    /// once a second commit has the key. Most keys have one commit, so this is all that they cost.
    first_with_key: HashMap<i64, Option<u32>>,
    first_ids: Vec<u8>,
    /// The last commit seen of each change that shares its key with another commit.
    namesakes: HashMap<Group, Vec<Candidate>>,
}

/// Only commits of one group can be copies of each other.
#[derive(PartialEq, Eq, Hash)]
struct Group {
    change_key: i64,
    twins_before: u32,
}

struct Candidate {
    id: ObjectId,
    is_picked: bool,
    /// Whether it was committed at another time than it was written.
    is_recommitted: bool,
    /// Read when first needed. It holds `None` if the clone lacks the trees.
    files: OnceCell<Option<Vec<FileDiff>>>,
}

impl Candidate {
    /// Whether this is the same change as another of its group, rather than its twin on another
    /// branch. `None` if only the missing trees could tell.
    fn is_copy_of(&self, other: &Self, repository: &Repository) -> Result<Option<bool>> {
        if self.is_picked || other.is_picked {
            return Ok(Some(true));
        }
        let Some((files, other_files)) = self.files(repository)?.zip(other.files(repository)?)
        else {
            return Ok(None);
        };
        // A backport is often adapted, so it need only be about the same files.
        if self.is_recommitted || other.is_recommitted {
            return Ok(Some(overlap(files, other_files)));
        }
        Ok(Some(could_be_same_patch(files, other_files)))
    }

    fn files(&self, repository: &Repository) -> Result<Option<&[FileDiff]>> {
        if let Some(files) = self.files.get() {
            return Ok(files.as_deref());
        }
        let files = repository.changed_files(&repository.read(self.id)?, MOST_FILES)?;
        Ok(self.files.get_or_init(|| files).as_deref())
    }
}

/// Whether there is a file that both change, or neither changes any.
fn overlap(files: &[FileDiff], others: &[FileDiff]) -> bool {
    let is_shared = |file: &FileDiff| others.iter().any(|other| other.path == file.path);
    (files.is_empty() && others.is_empty()) || files.iter().any(is_shared)
}

/// Whether both change the same files, with the same result wherever they had the same start.
fn could_be_same_patch(files: &[FileDiff], others: &[FileDiff]) -> bool {
    let agree = |(file, other): (&FileDiff, &FileDiff)| {
        file.path == other.path && (file.old != other.old || file.new == other.new)
    };
    files.len() == others.len() && files.iter().zip(others).all(agree)
}

impl<'a> Copies<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            twins: Twins::new(repository),
            has_guessed: false,
            first_with_key: HashMap::default(),
            first_ids: Vec::new(),
            namesakes: HashMap::default(),
        }
    }

    /// The last commit passed to this function that is a copy of the same change as `commit`.
    pub fn newer_copy(&mut self, commit: &Commit, change_key: i64) -> Result<Option<ObjectId>> {
        let id = commit.id.as_bytes();
        let first = match self.first_with_key.entry(change_key) {
            Entry::Vacant(entry) => {
                entry.insert(Some(self.first_ids.len() as u32));
                self.first_ids.extend_from_slice(id);
                return Ok(None);
            }
            Entry::Occupied(mut entry) => entry.insert(None),
        };
        if let Some(start) = first {
            let bytes = &self.first_ids[start as usize..][..id.len()];
            let first_id = id_from_bytes(bytes).context("a commit id has the wrong length")?;
            self.replace_copy(&self.repository.read(first_id)?, change_key)?;
        }
        self.replace_copy(commit, change_key)
    }

    /// Records `commit` as the last one seen of its change, and returns the one before it.
    fn replace_copy(&mut self, commit: &Commit, change_key: i64) -> Result<Option<ObjectId>> {
        let group = Group {
            change_key,
            twins_before: self.twins.before(commit)?,
        };
        let candidate = Candidate {
            id: commit.id,
            is_picked: commit.message.contains(CHERRY_PICK_NOTE),
            is_recommitted: commit.committed.seconds != commit.authored.seconds,
            files: OnceCell::new(),
        };
        let others = self.namesakes.entry(group).or_default();
        for other in others.iter_mut() {
            let verdict = candidate.is_copy_of(other, self.repository)?;
            self.has_guessed |= verdict.is_none();
            if verdict.unwrap_or(candidate.is_recommitted || other.is_recommitted) {
                return Ok(Some(std::mem::replace(other, candidate).id));
            }
        }
        others.push(candidate);
        Ok(None)
    }

    /// Whether some commits had to be told apart by their dates, because the clone lacks their trees.
    pub fn has_guessed(&self) -> bool {
        self.has_guessed
    }
}
