//! Recently unpacked objects. Most objects are stored as a difference from a similar one, which
//! has often just been read.

use std::ops::Range;

use foldhash::HashMap;
use gix_object::Kind;
use gix_pack::cache::{DecodeEntry, Id};

const GENERATION_BYTES: usize = 8 << 20;

/// It holds two generations, and drops the older as a whole when the newer is full. Unlike gix's
/// own caches, it then allocates nothing for each object.
#[derive(Default)]
pub struct DeltaCache {
    newer: Generation,
    older: Generation,
}

#[derive(Default)]
struct Generation {
    contents: Vec<u8>,
    /// By their packs, and their offsets in them.
    objects: HashMap<(Id, u64), CachedObject>,
}

struct CachedObject {
    contents: Range<usize>,
    kind: Kind,
    packed_size: usize,
}

impl DecodeEntry for DeltaCache {
    fn put(&mut self, pack: Id, offset: u64, contents: &[u8], kind: Kind, packed_size: usize) {
        if self.newer.contents.len() + contents.len() > GENERATION_BYTES {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.contents.clear();
            // One huge object must not keep its memory for the rest of the run.
            self.newer.contents.shrink_to(2 * GENERATION_BYTES);
            self.newer.objects.clear();
        }
        let start = self.newer.contents.len();
        self.newer.contents.extend_from_slice(contents);
        let object = CachedObject {
            contents: start..self.newer.contents.len(),
            kind,
            packed_size,
        };
        self.newer.objects.insert((pack, offset), object);
    }

    fn get(&mut self, pack: Id, offset: u64, contents: &mut Vec<u8>) -> Option<(Kind, usize)> {
        for generation in [&self.newer, &self.older] {
            if let Some(object) = generation.objects.get(&(pack, offset)) {
                contents.clear();
                contents.extend_from_slice(&generation.contents[object.contents.clone()]);
                return Some((object.kind, object.packed_size));
            }
        }
        None
    }
}
