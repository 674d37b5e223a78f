//! A commit whose changes are wanted.

use gix_hash::ObjectId;

use crate::history::Commit;

/// A commit is compared with its first parent, and one without parents with the empty tree.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(super) id: ObjectId,
    pub(super) parent: Option<ObjectId>,
    /// Where it is known, the commit need not be read again.
    pub(super) tree: Option<ObjectId>,
}

impl Target {
    pub fn of(commit: &Commit) -> Self {
        Self {
            id: commit.id,
            parent: commit.parents.first().copied(),
            tree: commit.tree,
        }
    }

    pub fn new(id: ObjectId, first_parent: Option<ObjectId>) -> Self {
        Self {
            id,
            parent: first_parent,
            tree: None,
        }
    }

    /// What the cache knows it by. The parent counts, because a graft can give it another.
    pub(super) fn key(&self) -> u64 {
        let parent = self.parent.map_or(0, first_bytes);
        first_bytes(self.id) ^ parent.rotate_left(1)
    }
}

fn first_bytes(id: ObjectId) -> u64 {
    let bytes = id.as_bytes().first_chunk().expect("an id has 20 bytes");
    u64::from_le_bytes(*bytes)
}
