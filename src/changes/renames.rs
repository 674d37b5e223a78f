//! Pairs a commit's deleted files with the added ones that they became, by git's rules.

use std::cmp::Reverse;
use std::collections::VecDeque;

use anyhow::Result;
use foldhash::HashMap;
use gix_hash::ObjectId;

use super::Status;
use super::blobs::Blob;
use super::similarity::{Originals, Pieces};
use crate::history::repository::{FileDiff, ObjectReader};

/// The share of its bytes that a renamed file must have kept.
const LEAST_SIMILARITY: f64 = 0.5;
/// A file that has kept its name and this much is not compared with any other.
const LEAST_SIMILARITY_FOR_NAMESAKE: f64 = 0.75;
/// With more pairs of a deleted and an added file, they are not all compared. It is the square of
/// git's default `diff.renameLimit`.
const MOST_PAIRS: usize = 1000 * 1000;
/// An added file can only be paired with one of this many deleted files: the most similar.
const MOST_CANDIDATES: usize = 4;
/// Of identical deleted files, this many are searched for one with the added file's name.
const MOST_IDENTICAL_FILES: usize = 100;

/// Positions in a commit's list of files.
#[derive(Clone, Copy)]
struct Pair {
    deleted: usize,
    added: usize,
}

/// Joins each deleted file with an added one that has the same contents.
pub fn join_moved_files(files: &mut Vec<FileDiff>) {
    let mut deleted_by_id: HashMap<Option<ObjectId>, VecDeque<usize>> = HashMap::default();
    for deleted in positions(files, Status::Deleted) {
        let identical = deleted_by_id.entry(files[deleted].old).or_default();
        identical.push_back(deleted);
    }
    if deleted_by_id.is_empty() {
        return;
    }
    let mut pairs = Vec::new();
    for added in positions(files, Status::Added) {
        let Some(identical) = deleted_by_id.get_mut(&files[added].new) else {
            continue;
        };
        let mut searched = identical.iter().take(MOST_IDENTICAL_FILES);
        let namesake = searched.position(|&deleted| name(&files[deleted]) == name(&files[added]));
        if let Some(deleted) = identical.remove(namesake.unwrap_or(0)) {
            pairs.push(Pair { deleted, added });
        }
    }
    join(files, &pairs);
}

/// Joins each deleted file with an added one that has the same or similar contents.
pub fn join_renamed_files(objects: &ObjectReader, files: &mut Vec<FileDiff>) -> Result<()> {
    join_moved_files(files);
    let namesakes = similar_namesakes(objects, files)?;
    join(files, &namesakes);
    let others = most_similar_pairs(objects, files)?;
    join(files, &others);
    Ok(())
}

fn similar_namesakes(objects: &ObjectReader, files: &[FileDiff]) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    let deleted_by_name = by_unique_name(files, Status::Deleted);
    if deleted_by_name.is_empty() {
        return Ok(pairs);
    }
    let added_by_name = by_unique_name(files, Status::Added);
    for added in positions(files, Status::Added) {
        let name = name(&files[added]);
        let Some(&deleted) = deleted_by_name.get(name) else {
            continue;
        };
        if !added_by_name.contains_key(name) {
            continue;
        }
        let old = Pieces::of(&Blob::read(objects, files[deleted].old)?);
        let new = Pieces::of(&Blob::read(objects, files[added].new)?);
        if old.similarity(&new) >= LEAST_SIMILARITY_FOR_NAMESAKE {
            pairs.push(Pair { deleted, added });
        }
    }
    Ok(pairs)
}

struct Candidate {
    pair: Pair,
    similarity: f64,
    keeps_name: bool,
}

impl Candidate {
    /// Sorts the best first. The bits of a positive float are in the same order as its values.
    fn rank(&self) -> impl Ord + use<> {
        Reverse((self.similarity.to_bits(), self.keeps_name))
    }
}

fn most_similar_pairs(objects: &ObjectReader, files: &[FileDiff]) -> Result<Vec<Pair>> {
    let all_deleted = positions(files, Status::Deleted);
    let all_added = positions(files, Status::Added);
    if !(1..=MOST_PAIRS).contains(&(all_deleted.len().saturating_mul(all_added.len()))) {
        return Ok(Vec::new());
    }
    let mut originals = Originals::default();
    for &deleted in &all_deleted {
        if originals.is_full() {
            break;
        }
        originals.add(&Pieces::of(&Blob::read(objects, files[deleted].old)?));
    }
    let mut candidates = Vec::new();
    for added in all_added {
        let new = Pieces::of(&Blob::read(objects, files[added].new)?);
        let mut similar = Vec::new();
        for (&deleted, similarity) in all_deleted.iter().zip(originals.similarities(&new)) {
            if similarity >= LEAST_SIMILARITY {
                similar.push(Candidate {
                    pair: Pair { deleted, added },
                    similarity,
                    keeps_name: name(&files[deleted]) == name(&files[added]),
                });
            }
        }
        similar.sort_by_key(Candidate::rank);
        similar.truncate(MOST_CANDIDATES);
        candidates.append(&mut similar);
    }
    candidates.sort_by_key(Candidate::rank);
    let mut is_paired = vec![false; files.len()];
    let mut pairs = Vec::new();
    for Candidate { pair, .. } in candidates {
        if !is_paired[pair.deleted] && !is_paired[pair.added] {
            is_paired[pair.deleted] = true;
            is_paired[pair.added] = true;
            pairs.push(pair);
        }
    }
    Ok(pairs)
}

/// Gives each added file its deleted file's past, and takes that out of the list.
fn join(files: &mut Vec<FileDiff>, pairs: &[Pair]) {
    for &Pair { deleted, added } in pairs {
        files[added].old = files[deleted].old.take();
        files[added].old_path = Some(std::mem::take(&mut files[deleted].path));
    }
    files.retain(|file| file.old.is_some() || file.new.is_some());
}

fn positions(files: &[FileDiff], status: Status) -> Vec<usize> {
    let has_status = |&position: &usize| Status::of(&files[position]) == status;
    (0..files.len()).filter(has_status).collect()
}

/// The positions of the files with this status whose names no other such file has.
fn by_unique_name(files: &[FileDiff], status: Status) -> HashMap<&str, usize> {
    let mut unique = HashMap::default();
    let mut repeated = Vec::new();
    for position in positions(files, status) {
        let name = name(&files[position]);
        if unique.insert(name, position).is_some() {
            repeated.push(name);
        }
    }
    for name in repeated {
        unique.remove(name);
    }
    unique
}

fn name(file: &FileDiff) -> &str {
    file.path.rsplit('/').next().unwrap_or_default()
}
