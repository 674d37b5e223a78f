//! Reads git's objects. Nothing is ever fetched, and no file is held open: packs are mapped.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use gix_hash::ObjectId;
use gix_object::{CommitRefIter, FindHeader, Header, Kind};
use gix_odb::Store;
use gix_odb::store::{Handle, RefreshMode};
use gix_pack::Find;

use super::delta_cache::DeltaCache;
use super::main_pack::MainPack;

/// A partial clone misses objects all the time, and looking for new packs at each miss is slow.
const SELDOM: RefreshMode = RefreshMode::AfterDuration(Duration::from_secs(1));

thread_local! {
    // It belongs to the thread, so that it stays warm from one task to the next, and a thousand
    // open repositories take no more memory than one.
    static DELTA_CACHE: RefCell<DeltaCache> = RefCell::default();
}

/// One thread's access to a repository's objects.
///
/// An object that the repository lacks is `None`. Any other failure to read is an error.
#[derive(Clone)]
pub struct ObjectReader {
    /// One for each folder of objects. Each also covers that folder's `info/alternates`.
    handles: Vec<Handle<Arc<Store>>>,
    hash: gix_hash::Kind,
    main_pack: Option<Arc<MainPack>>,
}

impl ObjectReader {
    pub(super) fn open(folders: Vec<PathBuf>, hash: gix_hash::Kind) -> Result<Self> {
        let main_pack = folders.first().and_then(|own| MainPack::open(own, hash));
        let mut handles = Vec::new();
        for folder in folders {
            let no_replacements = &mut std::iter::empty();
            let store = Store::at_opts(folder, hash, no_replacements, Default::default())?;
            handles.push(Arc::new(store.with_refresh(SELDOM)).to_handle_arc());
        }
        Ok(Self {
            handles,
            hash,
            main_pack: main_pack.map(Arc::new),
        })
    }

    /// Replaces `contents` with the object's.
    pub fn read(&self, id: ObjectId, contents: &mut Vec<u8>) -> Result<Option<Kind>> {
        if id.kind() != self.hash {
            return Ok(None);
        }
        DELTA_CACHE.with_borrow_mut(|cache| self.read_with(id, contents, cache))
    }

    fn read_with(
        &self,
        id: ObjectId,
        contents: &mut Vec<u8>,
        cache: &mut DeltaCache,
    ) -> Result<Option<Kind>> {
        if let Some(pack) = &self.main_pack
            && let Some(kind) = pack.read(&id, contents, cache)
        {
            return Ok(Some(kind));
        }
        for handle in &self.handles {
            let found = handle.try_find_cached(&id, contents, cache);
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
    pub fn tree_of(&self, commit: ObjectId) -> Result<Option<ObjectId>> {
        let mut contents = Vec::new();
        if self.read(commit, &mut contents)? != Some(Kind::Commit) {
            return Ok(None);
        }
        let mut fields = CommitRefIter::from_bytes(&contents, self.hash);
        Ok(fields.tree_id().ok())
    }

    /// The object's size in bytes, which does not take reading it.
    pub fn size(&self, id: ObjectId) -> Result<Option<u64>> {
        if let Some(pack) = &self.main_pack
            && let Some(size) = pack.size(&id)
        {
            return Ok(Some(size));
        }
        Ok(self.header(id)?.map(|header| header.size))
    }

    /// The object's kind and size, without its contents.
    pub(super) fn header(&self, id: ObjectId) -> Result<Option<Header>> {
        if id.kind() != self.hash {
            return Ok(None);
        }
        if let Some(pack) = &self.main_pack
            && let Some(header) = pack.header(&id)
        {
            return Ok(Some(header));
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
