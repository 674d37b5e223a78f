//! A short cut to the objects in a repository's largest pack, which are usually nearly all of them.
//!
//! It finds an object in fewer steps than gix's general lookup, and tells its size without
//! following its chain of deltas. Whatever goes wrong here, the answer is `None`: the general
//! lookup then finds the object elsewhere, or reports the failure.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use gix_hash::oid;
use gix_object::Kind;
use gix_pack::Bundle;
use gix_pack::data::Entry;
use gix_pack::data::decode::entry::ResolvedBase;
use gix_zlib::Inflate;

use super::delta_cache::DeltaCache;

/// Each estimate of a position is off by about the square root of the last one's error.
const ESTIMATES: usize = 3;
/// How far from the last estimate an id is looked for, before a binary search takes over.
const MOST_STEPS: usize = 16;
/// A delta starts with two sizes, of at most ten bytes each.
const DELTA_HEADER_BYTES: usize = 20;

thread_local! {
    static INFLATE: RefCell<Inflate> = RefCell::default();
}

pub struct MainPack {
    bundle: Bundle,
}

impl MainPack {
    /// The pack with the most objects in this folder of objects and its alternates.
    pub fn open(objects_folder: &Path, hash: gix_hash::Kind) -> Option<Self> {
        let mut folders =
            gix_odb::alternate::resolve(objects_folder.into(), objects_folder).ok()?;
        folders.push(objects_folder.into());
        let indexes = folders.iter().flat_map(|folder| pack_indexes(folder));
        let largest = indexes.max_by_key(|index| index.metadata().map_or(0, |file| file.len()))?;
        let bundle = Bundle::at(largest, hash).ok()?;
        Some(Self { bundle })
    }

    fn find(&self, id: &oid) -> Option<Entry> {
        let offset = self.bundle.index.pack_offset_at_index(self.position(id)?);
        self.bundle.pack.entry(offset.ok()?).ok()
    }

    /// The index lists ids in order, and they are spread evenly, so an id's first bytes say about
    /// where it is. That touches far less memory than a binary search.
    fn position(&self, id: &oid) -> Option<u32> {
        let index = &self.bundle.index;
        let last = index.num_objects().checked_sub(1)?;
        let expected_position = |id: &oid| {
            let first_bytes = id.as_bytes().first_chunk().expect("an id has 20 bytes");
            ((u64::from(u32::from_be_bytes(*first_bytes)) * u64::from(last)) >> 32) as i64
        };
        let wanted = expected_position(id);
        let mut position = wanted as u32;
        for _ in 1..ESTIMATES {
            let error = wanted - expected_position(index.oid_at_index(position));
            position = (i64::from(position) + error).clamp(0, last.into()) as u32;
        }
        let direction = id.cmp(index.oid_at_index(position));
        for _ in 0..MOST_STEPS {
            match id.cmp(index.oid_at_index(position)) {
                Ordering::Equal => return Some(position),
                order if order != direction => return None,
                Ordering::Less => position = position.checked_sub(1)?,
                Ordering::Greater if position == last => return None,
                Ordering::Greater => position += 1,
            }
        }
        index.lookup(id)
    }

    pub fn read(&self, id: &oid, contents: &mut Vec<u8>, cache: &mut DeltaCache) -> Option<Kind> {
        let entry = self.find(id)?;
        let find_base = |id: &oid, _: &mut Vec<u8>| Ok(self.find(id).map(ResolvedBase::InPack));
        let pack = &self.bundle.pack;
        let outcome = INFLATE.with_borrow_mut(|inflate| {
            pack.decode_entry(entry, contents, inflate, &find_base, cache)
        });
        Some(outcome.ok()?.kind)
    }

    pub fn size(&self, id: &oid) -> Option<u64> {
        let entry = self.find(id)?;
        if !entry.header.is_delta() {
            return Some(entry.decompressed_size);
        }
        let pack = &self.bundle.pack;
        let packed = pack.entry_slice(entry.data_offset..pack.pack_end() as u64)?;
        let mut header = [0; DELTA_HEADER_BYTES];
        let (_, _, length) = INFLATE.with_borrow_mut(|inflate| {
            inflate.reset();
            inflate.once(packed, &mut header).ok()
        })?;
        // Each size has seven bits to a byte, the lowest first, and ends at a byte below 128. The
        // first is the base's, and the second the object's own.
        let mut sizes = header[..length].split_inclusive(|&byte| byte < 128);
        let size = sizes.nth(1).filter(|size| size.last() < Some(&128))?;
        let add_bits = |size: u64, byte: &u8| (size << 7) | u64::from(byte & 127);
        Some(size.iter().rev().fold(0, add_bits))
    }
}

fn pack_indexes(objects_folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listing = objects_folder.join("pack").read_dir().into_iter().flatten();
    let files = listing.flatten().map(|file| file.path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "idx"))
}
