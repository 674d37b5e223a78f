//! A short cut to the objects in a repository's largest pack, which are usually nearly all of them.
//!
//! It finds an object in fewer steps than gix's general lookup, and tells its size without
//! following its chain of deltas. Whatever goes wrong here, the answer is `None`: the general
//! lookup then finds the object elsewhere, or reports the failure.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use gix_hash::oid;
use gix_object::{Header, Kind};
use gix_pack::Bundle;
use gix_pack::data::Entry;
use gix_pack::data::decode::{entry, header};
use gix_zlib::Inflate;

use super::delta_cache::DeltaCache;

/// Ids that are expected this close together share a correction.
const POSITIONS_PER_CORRECTION: usize = 128;
/// How far from its estimated position an id is looked for, before a binary search takes over.
const MOST_STEPS: usize = 24;
/// A delta starts with two sizes, of at most ten bytes each.
const DELTA_HEADER_BYTES: usize = 20;

thread_local! {
    static INFLATE: RefCell<Inflate> = RefCell::default();
}

pub struct MainPack {
    bundle: Bundle,
    /// How far from its expected position an id was last found, in each stretch of the index.
    corrections: Vec<AtomicI32>,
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
        let stretches = (bundle.index.num_objects() as usize).div_ceil(POSITIONS_PER_CORRECTION);
        let corrections = (0..stretches).map(|_| AtomicI32::new(0)).collect();
        Some(Self {
            bundle,
            corrections,
        })
    }

    fn find(&self, id: &oid) -> Option<Entry> {
        let offset = self.bundle.index.pack_offset_at_index(self.position(id)?);
        self.bundle.pack.entry(offset.ok()?).ok()
    }

    /// The index lists ids in order, and they are spread evenly, so an id's first bytes say about
    /// where it is. Starting there waits for memory once, where a binary search waits many times.
    fn position(&self, id: &oid) -> Option<u32> {
        let index = &self.bundle.index;
        let last = index.num_objects().checked_sub(1)?;
        let wanted = first_bytes(id);
        let expected = ((u128::from(wanted) * u128::from(last)) >> 64) as u32;
        let correction = &self.corrections[expected as usize / POSITIONS_PER_CORRECTION];
        let estimate = expected.saturating_add_signed(correction.load(Relaxed));
        let mut position = estimate.min(last);
        for _ in 0..MOST_STEPS {
            let found = index.oid_at_index(position);
            match wanted.cmp(&first_bytes(found)) {
                Ordering::Equal if found == id => return Some(position),
                Ordering::Less if position > 0 => position -= 1,
                Ordering::Greater if position < last => position += 1,
                _ => break,
            }
        }
        let position = index.lookup(id)?;
        correction.store(position.wrapping_sub(expected) as i32, Relaxed);
        Some(position)
    }

    pub fn read(&self, id: &oid, contents: &mut Vec<u8>, cache: &mut DeltaCache) -> Option<Kind> {
        let entry = self.find(id)?;
        let find_base =
            |id: &oid, _: &mut Vec<u8>| Ok(self.find(id).map(entry::ResolvedBase::InPack));
        let pack = &self.bundle.pack;
        let outcome = INFLATE.with_borrow_mut(|inflate| {
            pack.decode_entry(entry, contents, inflate, &find_base, cache)
        });
        Some(outcome.ok()?.kind)
    }

    pub fn header(&self, id: &oid) -> Option<Header> {
        let entry = self.find(id)?;
        let find_base = |id: &oid| Ok(self.find(id).map(header::ResolvedBase::InPack));
        let pack = &self.bundle.pack;
        let outcome =
            INFLATE.with_borrow_mut(|inflate| pack.decode_header(entry, inflate, &find_base));
        let outcome = outcome.ok()?;
        Some(Header {
            kind: outcome.kind,
            size: outcome.object_size,
        })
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

fn first_bytes(id: &oid) -> u64 {
    let bytes = id.as_bytes().first_chunk().expect("an id has 20 bytes");
    u64::from_be_bytes(*bytes)
}

fn pack_indexes(objects_folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listing = objects_folder.join("pack").read_dir().into_iter().flatten();
    let files = listing.flatten().map(|file| file.path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "idx"))
}
