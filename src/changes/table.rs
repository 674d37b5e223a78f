//! The changed files of many commits, with each path stored once.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::PathIndex;

/// What a table holds about one file in one commit.
pub trait FileEntry: Copy + Serialize + DeserializeOwned {
    fn path_mut(&mut self) -> &mut PathIndex;

    /// Whether it would be the same in a clone that has every object.
    fn is_complete(&self) -> bool {
        true
    }
}

impl FileEntry for PathIndex {
    fn path_mut(&mut self) -> &mut PathIndex {
        self
    }
}

/// A row of files for each commit, in the order in which the commits were given.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct FileTable<T> {
    /// Where each commit's entries are in `files`.
    rows: Vec<Option<Range<u32>>>,
    files: Vec<T>,
    /// They come last, so that a stored table can be read without them.
    paths: Vec<Arc<str>>,
}

impl<T> FileTable<T> {
    /// The files of the commit at `position`. `None` if they are unknown.
    pub fn files(&self, position: usize) -> Option<&[T]> {
        let row = self.rows[position].as_ref()?;
        Some(&self.files[row.start as usize..row.end as usize])
    }

    /// Each commit's files.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<&[T]>> {
        (0..self.rows.len()).map(|position| self.files(position))
    }

    pub fn path(&self, path: PathIndex) -> &str {
        &self.paths[path]
    }

    /// The distinct paths, so that what depends on a path alone can be worked out once.
    pub fn paths(&self) -> &[Arc<str>] {
        &self.paths
    }

    /// A table of the same commits and paths. `fill` adds a known row's new entries to the list.
    pub(super) fn map_rows<U>(&self, mut fill: impl FnMut(&[T], &mut Vec<U>)) -> FileTable<U> {
        let mut table = FileTable::with_paths(self.paths.clone());
        for files in self.iter() {
            let start = table.files.len() as u32;
            if let Some(files) = files {
                fill(files, &mut table.files);
            }
            let end = table.files.len() as u32;
            table.rows.push(files.map(|_| start..end));
        }
        table
    }

    fn with_paths(paths: Vec<Arc<str>>) -> Self {
        Self {
            paths,
            rows: Vec::new(),
            files: Vec::new(),
        }
    }
}

impl<T: FileEntry> FileTable<T> {
    /// Reads only the start of a stored table. In a monorepo, the paths are most of it.
    pub(super) fn from_bytes_without_paths(bytes: &[u8]) -> postcard::Result<Self> {
        let (rows, files) = postcard::from_bytes(bytes)?;
        Ok(Self {
            rows,
            files,
            paths: Vec::new(),
        })
    }
}

/// Makes a table, a row at a time.
pub struct TableBuilder<T> {
    table: FileTable<T>,
    path_indexes: HashMap<Arc<str>, PathIndex>,
    /// Then no path can come twice, and none needs to be looked up.
    copies_one_table: bool,
    row_start: u32,
}

/// Where the paths of one table have gone in another that is being built.
pub type CopiedPaths = Vec<Option<PathIndex>>;

impl<T: FileEntry> TableBuilder<T> {
    pub fn new() -> Self {
        Self {
            table: FileTable::with_paths(Vec::new()),
            path_indexes: HashMap::default(),
            copies_one_table: false,
            row_start: 0,
        }
    }

    /// A builder that will only copy rows, from this many tables.
    pub fn for_copying(sources: usize) -> Self {
        Self {
            copies_one_table: sources <= 1,
            ..Self::new()
        }
    }

    pub fn path_index(&mut self, path: &str) -> PathIndex {
        match self.path_indexes.get(path) {
            Some(&index) => index,
            None => self.shared_path_index(&path.into()),
        }
    }

    fn shared_path_index(&mut self, path: &Arc<str>) -> PathIndex {
        let paths = &mut self.table.paths;
        let next = PathIndex::new(paths.len());
        let index = if self.copies_one_table {
            next
        } else {
            *self.path_indexes.entry(path.clone()).or_insert(next)
        };
        if index == next {
            paths.push(path.clone());
        }
        index
    }

    pub fn add_file(&mut self, file: T) {
        self.table.files.push(file);
    }

    /// Makes a row of the files that were added since the last row.
    pub fn end_row(&mut self) {
        let end = self.table.files.len() as u32;
        self.table.rows.push(Some(self.row_start..end));
        self.row_start = end;
    }

    pub fn add_unknown_row(&mut self) {
        self.table.rows.push(None);
    }

    /// Pass the same `copied` with every row of one `source`. It starts empty.
    pub fn copy_row(&mut self, source: &FileTable<T>, position: usize, copied: &mut CopiedPaths) {
        let Some(files) = source.files(position) else {
            return self.add_unknown_row();
        };
        copied.resize(source.paths.len(), None);
        for mut file in files.iter().copied() {
            let path = file.path_mut();
            let text = &source.paths[*path];
            *path = *copied[*path].get_or_insert_with(|| self.shared_path_index(text));
            self.add_file(file);
        }
        self.end_row();
    }

    pub fn finish(self) -> FileTable<T> {
        self.table
    }
}
