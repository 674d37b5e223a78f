//! Reads git's objects. Nothing is ever fetched, and no file is held open: packs are mapped.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use gix_hash::ObjectId;
use gix_object::{CommitRefIter, FindHeader, Header, Kind};
use gix_odb::Store;
use gix_odb::store::{Handle, RefreshMode};
use gix_pack::Find;
use gix_pack::cache::lru::MemoryCappedHashmap;

/// A partial clone misses objects all the time, and looking for new packs at each miss is slow.
const SELDOM: RefreshMode = RefreshMode::AfterDuration(Duration::from_secs(1));

/// One thread's access to a repository's objects.
///
/// An object that the repository lacks is `None`. Any other failure to read is an error.
pub struct ObjectReader {
    /// One for each folder of objects. Each also covers that folder's `info/alternates`.
    handles: Vec<Handle<Arc<Store>>>,
    hash: gix_hash::Kind,
    /// Recent objects, since most objects are stored as a difference from a similar one.
    delta_bases: MemoryCappedHashmap,
}

impl ObjectReader {
    pub(super) fn open(
        folders: Vec<PathBuf>,
        hash: gix_hash::Kind,
        cache_bytes: usize,
    ) -> Result<Self> {
        let mut handles = Vec::new();
        for folder in folders {
            let no_replacements = &mut std::iter::empty();
            let store = Store::at_opts(folder, hash, no_replacements, Default::default())?;
            handles.push(Arc::new(store.with_refresh(SELDOM)).to_handle_arc());
        }
        Ok(Self {
            handles,
            hash,
            delta_bases: MemoryCappedHashmap::new(cache_bytes),
        })
    }

    /// A reader of the same objects, for another thread.
    pub(super) fn sibling(&self, cache_bytes: usize) -> Self {
        Self {
            handles: self.handles.clone(),
            hash: self.hash,
            delta_bases: MemoryCappedHashmap::new(cache_bytes),
        }
    }

    /// Replaces `contents` with the object's.
    pub fn read(&mut self, id: ObjectId, contents: &mut Vec<u8>) -> Result<Option<Kind>> {
        if id.kind() != self.hash {
            return Ok(None);
        }
        for handle in &self.handles {
            let found = handle.try_find_cached(&id, contents, &mut self.delta_bases);
            if let Some((object, _)) = found.with_context(|| cannot_read(id))? {
                return Ok(Some(object.kind));
            }
        }
        Ok(None)
    }

    /// Reads an object that has to be there, even if git has only just packed it.
    pub(super) fn read_expected(&mut self, id: ObjectId, contents: &mut Vec<u8>) -> Result<Kind> {
        self.set_refresh(RefreshMode::AfterAllIndicesLoaded);
        let found = self.read(id, contents);
        self.set_refresh(SELDOM);
        found?.with_context(|| format!("object {id} is missing; try `git fsck`"))
    }

    /// A commit's top-level tree. `None` if the commit is missing, or names none.
    pub fn tree_of(&mut self, commit: ObjectId) -> Result<Option<ObjectId>> {
        let mut contents = Vec::new();
        if self.read(commit, &mut contents)? != Some(Kind::Commit) {
            return Ok(None);
        }
        let mut fields = CommitRefIter::from_bytes(&contents, self.hash);
        Ok(fields.tree_id().ok())
    }

    /// The object's kind and size, without its contents.
    pub fn header(&self, id: ObjectId) -> Result<Option<Header>> {
        if id.kind() != self.hash {
            return Ok(None);
        }
        for handle in &self.handles {
            let found = handle.try_header(&id).with_context(|| cannot_read(id))?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn set_refresh(&mut self, mode: RefreshMode) {
        for handle in &mut self.handles {
            handle.refresh = mode;
        }
    }
}

fn cannot_read(id: ObjectId) -> String {
    format!("cannot read object {id} (try `git fsck`)")
}
