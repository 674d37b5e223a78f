//! Finds the files that differ between a commit and its parent.

use std::cmp::Ordering;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashMap;
use gix_hash::ObjectId;

use super::tree::{Entry, EntryKind, Tree};
use super::{ObjectReader, Repository};

/// Folders that lie deeper are not entered, so that the stack cannot overflow.
const DEEPEST_FOLDER: usize = 512;
/// The recent trees are dropped once they take up this much.
const MOST_RECENT_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct FileDiff {
    pub path: String,
    /// The file's contents before the commit, if it was there.
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
    /// Where it was before, once it has been found to be renamed.
    pub old_path: Option<String>,
    pub is_submodule: bool,
}

/// The trees of some commits, by the commits' ids.
pub type KnownTrees = HashMap<ObjectId, ObjectId>;

/// Compares trees on one thread. It is quickest on commits that follow each other.
pub struct TreeDiffer<'a> {
    repository: &'a Repository,
    known_trees: &'a KnownTrees,
    pub objects: ObjectReader,
    /// The two versions of each folder that were compared last. The next commit that touches the
    /// folder nearly always starts or ends with one of them.
    recent: HashMap<Vec<u8>, [Rc<Tree>; 2]>,
    recent_bytes: usize,
    /// The commit that was read last, and its tree.
    last_commit: Option<(ObjectId, ObjectId)>,
}

/// What has been found in one commit.
struct Found {
    files: Vec<FileDiff>,
    /// The folder being compared, with a slash at its end.
    folder: Vec<u8>,
    /// Each kind of change has its own allowance. With one for all, a large folder that was moved
    /// would be seen only as deleted, or only as added.
    additions_left: usize,
    deletions_left: usize,
    modifications_left: usize,
    lacks_a_tree: bool,
}

impl Found {
    /// Uses up some of the allowance for a change from `old` to `new`, unless none is left.
    fn has_room(&mut self, old: Option<Entry>, new: Option<Entry>) -> bool {
        let left = match (old, new) {
            (None, _) => &mut self.additions_left,
            (_, None) => &mut self.deletions_left,
            _ => &mut self.modifications_left,
        };
        let has_room = *left > 0;
        *left = left.saturating_sub(1);
        has_room
    }

    fn add_file(&mut self, old: Option<Entry>, new: Option<Entry>, entry: Entry) {
        let path = String::from_utf8([&self.folder, entry.name].concat());
        self.files.push(FileDiff {
            path: path.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
            old: old.map(|entry| entry.id),
            new: new.map(|entry| entry.id),
            old_path: None,
            is_submodule: entry.kind == EntryKind::Submodule,
        });
    }
}

impl<'a> TreeDiffer<'a> {
    pub fn new(repository: &'a Repository, known_trees: &'a KnownTrees) -> Self {
        Self {
            repository,
            known_trees,
            objects: repository.object_reader(),
            recent: HashMap::default(),
            recent_bytes: 0,
            last_commit: None,
        }
    }

    /// The changed files, in git's order. `None` if the clone lacks a tree or the parent.
    ///
    /// It looks at no more than `limit` added files and folders, and as many deleted and modified.
    pub fn diff(
        &mut self,
        commit: ObjectId,
        parent: Option<ObjectId>,
        limit: usize,
    ) -> Result<Option<Vec<FileDiff>>> {
        let Some(new) = self.tree_of(commit)? else {
            return Ok(None);
        };
        let old = match parent {
            Some(parent) => self.tree_of(parent)?,
            None if self.repository.read(commit)?.is_cut_off => None,
            None => Some(ObjectId::empty_tree(new.kind())),
        };
        let Some(old) = old else {
            return Ok(None);
        };
        if self.recent_bytes > MOST_RECENT_BYTES {
            self.recent.clear();
            self.recent_bytes = 0;
        }
        let mut found = Found {
            files: Vec::new(),
            folder: Vec::new(),
            additions_left: limit,
            deletions_left: limit,
            modifications_left: limit,
            lacks_a_tree: false,
        };
        if old != new {
            self.diff_folder(old, new, 0, &mut found)?;
        }
        Ok((!found.lacks_a_tree).then_some(found.files))
    }

    fn tree_of(&mut self, commit: ObjectId) -> Result<Option<ObjectId>> {
        if let Some(&tree) = self.known_trees.get(&commit) {
            return Ok(Some(tree));
        }
        if let Some((last, tree)) = self.last_commit
            && last == commit
        {
            return Ok(Some(tree));
        }
        let tree = self.objects.tree_of(commit)?;
        self.last_commit = tree.map(|tree| (commit, tree));
        Ok(tree)
    }

    fn diff_folder(
        &mut self,
        old: ObjectId,
        new: ObjectId,
        depth: usize,
        found: &mut Found,
    ) -> Result<()> {
        let Some([old, new]) = self.read_versions(&found.folder, old, new)? else {
            found.lacks_a_tree = true;
            return Ok(());
        };
        let mut old_position = 0;
        let mut new_position = 0;
        while !found.lacks_a_tree {
            let equal = old.count_equal(old_position, &new, new_position);
            old_position += equal;
            new_position += equal;
            let mut old_entry = old.entry(old_position);
            let mut new_entry = new.entry(new_position);
            match (old_entry, new_entry) {
                (None, None) => break,
                (Some(in_old), Some(in_new)) => match in_old.order(&in_new) {
                    Ordering::Less => new_entry = None,
                    Ordering::Greater => old_entry = None,
                    // A file has replaced a submodule, or the other way round.
                    Ordering::Equal if in_old.kind != in_new.kind => new_entry = None,
                    Ordering::Equal => {}
                },
                _ => {}
            }
            old_position += usize::from(old_entry.is_some());
            new_position += usize::from(new_entry.is_some());
            self.diff_entry(old_entry, new_entry, depth, found)?;
        }
        Ok(())
    }

    fn diff_entry(
        &mut self,
        old: Option<Entry>,
        new: Option<Entry>,
        depth: usize,
        found: &mut Found,
    ) -> Result<()> {
        let entry = new.or(old).expect("one side has the entry");
        let is_same = old
            .zip(new)
            .is_some_and(|(old, new)| old.id == new.id && old.mode == new.mode);
        if is_same || !found.has_room(old, new) {
            return Ok(());
        }
        if entry.kind != EntryKind::Folder {
            found.add_file(old, new, entry);
        } else if depth < DEEPEST_FOLDER {
            let empty = ObjectId::empty_tree(entry.id.kind());
            let old = old.map_or(empty, |entry| entry.id);
            let new = new.map_or(empty, |entry| entry.id);
            let parent_length = found.folder.len();
            found.folder.extend_from_slice(entry.name);
            found.folder.push(b'/');
            self.diff_folder(old, new, depth + 1, found)?;
            found.folder.truncate(parent_length);
        }
        Ok(())
    }

    fn read_versions(
        &mut self,
        folder: &[u8],
        old: ObjectId,
        new: ObjectId,
    ) -> Result<Option<[Rc<Tree>; 2]>> {
        if !self.recent.contains_key(folder) {
            let empty = Rc::new(Tree::empty(new.kind()));
            self.recent.insert(folder.to_vec(), [empty.clone(), empty]);
        }
        let recent = self.recent.get_mut(folder).expect("it was just added");
        let read = |id: ObjectId| match recent.iter().find(|tree| tree.id == id) {
            Some(tree) => Ok(Some(tree.clone())),
            None => {
                let tree = Tree::read(&self.objects, id, &recent[0]);
                tree.map(|tree| tree.map(Rc::new))
            }
        };
        let Some(new) = read(new)? else {
            return Ok(None);
        };
        let Some(old) = read(old)? else {
            return Ok(None);
        };
        self.recent_bytes -= recent[0].size_in_bytes() + recent[1].size_in_bytes();
        self.recent_bytes += old.size_in_bytes() + new.size_in_bytes();
        *recent = [old, new];
        Ok(Some(recent.clone()))
    }
}
