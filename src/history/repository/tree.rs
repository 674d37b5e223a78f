//! A tree object: the entries of one folder.

use std::cmp::Ordering;

use anyhow::{Context, Result, ensure};
use gix_hash::ObjectId;
use gix_object::Kind;

use super::ObjectReader;
use super::bytes::{common_prefix, common_suffix};

#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    /// Or a symbolic link.
    File,
    Folder,
    Submodule,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub kind: EntryKind,
    pub mode: u32,
    pub name: &'a [u8],
    pub id: ObjectId,
}

impl Entry<'_> {
    /// Git's order, in which a folder's name ends with a slash.
    pub fn order(&self, other: &Self) -> Ordering {
        let shared = self.name.len().min(other.name.len());
        let by_shared = self.name[..shared].cmp(&other.name[..shared]);
        by_shared.then(self.byte_at(shared).cmp(&other.byte_at(shared)))
    }

    fn byte_at(&self, position: usize) -> Option<u8> {
        let slash = (self.kind == EntryKind::Folder).then_some(b'/');
        self.name.get(position).copied().or(slash)
    }
}

pub struct Tree {
    pub id: ObjectId,
    /// Each entry is an octal mode, a space, a name, a zero byte and an id.
    bytes: Vec<u8>,
    /// Where each entry starts, and then where the last one ends.
    starts: Vec<u32>,
}

impl Tree {
    pub fn empty(hash: gix_hash::Kind) -> Self {
        Self {
            id: ObjectId::empty_tree(hash),
            bytes: Vec::new(),
            starts: vec![0],
        }
    }

    /// `None` if the clone lacks it. It is quickest if `similar` is another version of the folder.
    pub fn read(objects: &ObjectReader, id: ObjectId, similar: &Self) -> Result<Option<Self>> {
        // Git knows the empty tree without storing it.
        if id.is_empty_tree() {
            return Ok(Some(Self::empty(id.kind())));
        }
        let mut bytes = Vec::new();
        let Some(kind) = objects.read(id, &mut bytes)? else {
            return Ok(None);
        };
        ensure!(kind == Kind::Tree, "{id} is not a tree; try `git fsck`");
        Self::parse(id, bytes, similar).map(Some)
    }

    /// Two versions of a folder mostly start and end alike, and only the entries in between need
    /// to be looked for.
    fn parse(id: ObjectId, bytes: Vec<u8>, similar: &Self) -> Result<Self> {
        let prefix = common_prefix(&bytes, &similar.bytes);
        let suffix = common_suffix(&bytes[prefix..], &similar.bytes[prefix..]);
        let mut starts = Vec::with_capacity(similar.starts.len() + 1);
        starts.extend_from_slice(&similar.starts[..=similar.entries_before(prefix)]);
        let mut start = starts[starts.len() - 1] as usize;
        while start < bytes.len() {
            let left = bytes.len() - start;
            if left <= suffix && similar.copy_last_starts(left, start, &mut starts) {
                break;
            }
            let length = entry_length(&bytes[start..], id.as_bytes().len());
            start += length.with_context(|| format!("tree {id} is damaged; try `git fsck`"))?;
            starts.push(u32::try_from(start)?);
        }
        Ok(Self { id, bytes, starts })
    }

    /// If an entry starts `length` bytes before this tree's end, adds where the entries from there
    /// on would end if the first started at `new_start`.
    fn copy_last_starts(&self, length: usize, new_start: usize, starts: &mut Vec<u32>) -> bool {
        let old_start = (self.bytes.len() - length) as u32;
        let Ok(position) = self.starts.binary_search(&old_start) else {
            return false;
        };
        let shift = (new_start as u32).wrapping_sub(old_start);
        let later = &self.starts[position + 1..];
        starts.extend(later.iter().map(|start| start.wrapping_add(shift)));
        true
    }

    /// How many entries lie wholly within the first `length` bytes.
    fn entries_before(&self, length: usize) -> usize {
        self.starts
            .partition_point(|&start| start as usize <= length)
            - 1
    }

    pub fn size_in_bytes(&self) -> usize {
        self.bytes.capacity()
    }

    /// How many entries from `position` on are the same as `other`'s from `other_position` on.
    pub fn count_equal(&self, position: usize, other: &Self, other_position: usize) -> usize {
        let start = self.starts[position] as usize;
        let other_start = other.starts[other_position] as usize;
        let equal_bytes = common_prefix(&self.bytes[start..], &other.bytes[other_start..]);
        self.entries_before(start + equal_bytes) - position
    }

    pub fn entry(&self, position: usize) -> Option<Entry<'_>> {
        let end = *self.starts.get(position + 1)? as usize;
        let bytes = &self.bytes[self.starts[position] as usize..end];
        let (text, id) = bytes.split_at(bytes.len() - self.id.as_bytes().len());
        let digits = text.iter().take_while(|&&byte| byte != b' ').count();
        let add_digit = |mode: u32, digit: &u8| (mode << 3) | u32::from(digit & 7);
        let mode = text[..digits].iter().fold(0, add_digit);
        let kind = match mode & 0o170000 {
            0o040000 => EntryKind::Folder,
            0o100000 | 0o120000 => EntryKind::File,
            _ => EntryKind::Submodule,
        };
        Some(Entry {
            kind,
            // Like git, ignore all of a file's permissions but whether its owner may run it.
            mode: mode & 0o170100,
            name: text.get(digits + 1..text.len() - 1).unwrap_or_default(),
            id: ObjectId::from_bytes_or_panic(id),
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..).map_while(|position| self.entry(position))
    }
}

/// The length of the entry at the start of `bytes`, unless it is cut short.
fn entry_length(bytes: &[u8], id_length: usize) -> Option<usize> {
    let length = memchr::memchr(0, bytes)? + 1 + id_length;
    (length <= bytes.len()).then_some(length)
}
