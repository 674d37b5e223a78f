//! What `.gitattributes` files say about paths.
//!
//! Today's files speak for the whole history, as they do in `git log`, so that marking a file as
//! generated also takes its past out of a report.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use gix_attributes::glob::pattern::Case;
use gix_attributes::glob::search::pattern::List;
use gix_attributes::search::{self, MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use gix_hash::ObjectId;
use rayon::prelude::*;

use super::blobs::Blob;
use crate::history::Repository;
use crate::history::repository::{EntryKind, ObjectReader, Tree};

const FILE_NAME: &str = ".gitattributes";
/// In the order of the fields of [`Attributes`].
const NAMES: [&str; 3] = ["linguist-generated", "linguist-vendored", "diff"];
/// A file without any of these words cannot bear on those attributes, but through a macro.
const TELLING_WORDS: [&str; 3] = ["linguist-", "diff", "binary"];
const FOLDERS_PER_TASK: usize = 100;

/// Each is `None` where no file says.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub is_generated: Option<bool>,
    pub is_vendored: Option<bool>,
    /// It is false for a file that is marked `binary` or `-diff`.
    pub is_diffed: Option<bool>,
}

pub struct AttributeFiles {
    /// The patterns of all the files. Those that were added later take precedence.
    search: Search,
    names: MetadataCollection,
    has_telling_words: bool,
}

impl AttributeFiles {
    /// Reads the files that can bear on `paths`.
    pub fn read(repository: &Repository, paths: &[Arc<str>]) -> Result<Self> {
        let mut names = MetadataCollection::default();
        let search = Search::new_globals(None::<PathBuf>, &mut Vec::new(), &mut names)?;
        let mut files = Self {
            search,
            names,
            has_telling_words: false,
        };
        let work_tree = repository.work_tree();
        let objects = repository.object_reader();
        let at_head = files_at_head(repository, paths)?;
        // The top-level file counts even before it is committed. In order, a folder comes before
        // those inside it.
        let mut folders: Vec<&str> = at_head.keys().copied().collect();
        folders.push("");
        folders.sort_unstable();
        folders.dedup();
        for folder in folders {
            let mut contents = None;
            if let Some(work_tree) = &work_tree {
                contents = read_if_present(&work_tree.join(folder).join(FILE_NAME))?;
            }
            if contents.is_none() {
                let id = at_head.get(folder).copied();
                contents = Some(Blob::read(&objects, id)?.bytes);
            }
            files.add(folder, &contents.unwrap_or_default())?;
        }
        let private = read_if_present(&repository.common_dir.join("info/attributes"))?;
        files.add("", &private.unwrap_or_default())?;
        Ok(files)
    }

    fn add(&mut self, folder: &str, contents: &[u8]) -> Result<()> {
        let has_word = |word: &&str| memchr::memmem::find(contents, word.as_bytes()).is_some();
        self.has_telling_words |= TELLING_WORDS.iter().any(has_word);
        let source = Path::new(folder).join(FILE_NAME);
        let root = Some(Path::new(""));
        let patterns = List::from_bytes(contents, source, root, search::Attributes)?;
        let may_define_macros = folder.is_empty();
        self.search
            .add_pattern_list(patterns, &mut self.names, may_define_macros);
        Ok(())
    }

    /// Each thread needs its own.
    pub fn matcher(&self) -> Matcher<'_> {
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&self.names, NAMES);
        Matcher {
            files: self,
            outcome,
        }
    }
}

pub struct Matcher<'a> {
    files: &'a AttributeFiles,
    outcome: Outcome,
}

impl Matcher<'_> {
    pub fn attributes(&mut self, path: &str) -> Attributes {
        if !self.files.has_telling_words {
            return Attributes::default();
        }
        self.outcome.reset();
        let search = &self.files.search;
        search.pattern_matching_relative_path(
            path.into(),
            Case::Sensitive,
            None,
            &mut self.outcome,
        );
        let mut matches = self.outcome.iter_selected();
        let mut next = || truth(matches.next()?.assignment.state);
        Attributes {
            is_generated: next(),
            is_vendored: next(),
            is_diffed: next(),
        }
    }
}

/// As GitHub's Linguist reads an attribute.
fn truth(state: StateRef) -> Option<bool> {
    match state {
        StateRef::Set => Some(true),
        StateRef::Unset => Some(false),
        StateRef::Value(value) => Some(value.as_bstr() != "false"),
        StateRef::Unspecified => None,
    }
}

/// The attribute files at `HEAD` in the folders that lead to `paths`, by their folders.
fn files_at_head<'a>(
    repository: &Repository,
    paths: &'a [Arc<str>],
) -> Result<HashMap<&'a str, ObjectId>> {
    let mut found = HashMap::default();
    let Some(head) = repository.head else {
        return Ok(found);
    };
    let Some(tree) = repository.object_reader().tree_of(head)? else {
        return Ok(found);
    };
    let wanted = folders_leading_to(paths);
    // A monorepo has tens of thousands of folders, so those of each depth are read in parallel.
    let mut level = vec![Folder { path: "", tree }];
    while !level.is_empty() {
        let list = |objects: &mut ObjectReader, folder: &Folder| folder.list(objects, &wanted);
        let folders = level.par_iter().with_min_len(FOLDERS_PER_TASK);
        let listings = folders.map_init(|| repository.object_reader(), list);
        let listings: Vec<Listing> = listings.collect::<Result<_>>()?;
        let mut next_level = Vec::new();
        for (folder, listing) in level.iter().zip(listings) {
            if let Some(id) = listing.attribute_file {
                found.insert(folder.path, id);
            }
            next_level.extend(listing.subfolders);
        }
        level = next_level;
    }
    Ok(found)
}

struct Folder<'a> {
    path: &'a str,
    tree: ObjectId,
}

#[derive(Default)]
struct Listing<'a> {
    attribute_file: Option<ObjectId>,
    subfolders: Vec<Folder<'a>>,
}

impl Folder<'_> {
    fn list<'a>(&self, objects: &ObjectReader, wanted: &HashSet<&'a str>) -> Result<Listing<'a>> {
        let mut listing = Listing::default();
        let Some(tree) = Tree::read(objects, self.tree, &Tree::empty(self.tree.kind()))? else {
            return Ok(listing);
        };
        for entry in tree.entries() {
            if entry.kind == EntryKind::Folder {
                let path = [self.path, &String::from_utf8_lossy(entry.name), "/"].concat();
                if let Some(&path) = wanted.get(path.as_str()) {
                    listing.subfolders.push(Folder {
                        path,
                        tree: entry.id,
                    });
                }
            } else if entry.kind == EntryKind::File && entry.name == FILE_NAME.as_bytes() {
                listing.attribute_file = Some(entry.id);
            }
        }
        Ok(listing)
    }
}

/// Each folder ends with a slash.
fn folders_leading_to(paths: &[Arc<str>]) -> HashSet<&str> {
    let mut folders = HashSet::default();
    for path in paths {
        for (slash, _) in path.rmatch_indices('/') {
            if !folders.insert(&path[..=slash]) {
                break;
            }
        }
    }
    folders
}

/// Like git, this does not follow a symbolic link, which could lead out of the repository.
fn read_if_present(file: &Path) -> Result<Option<Vec<u8>>> {
    let read = || {
        if !file.symlink_metadata()?.is_file() {
            return Ok(None);
        }
        std::fs::read(file).map(Some)
    };
    match read() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.with_context(|| format!("cannot read {}", file.display())),
    }
}
