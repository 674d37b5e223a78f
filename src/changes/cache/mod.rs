//! Remembers commits' rows, for this run and for later ones. A cache that cannot be read or
//! written is never an error: its commits are read from the repository again.

mod file;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::Target;
use super::table::{CopiedPaths, FileEntry, FileTable, TableBuilder};
use crate::history::Repository;
use file::StoredBlock;

struct Block<T> {
    /// Where the rest is, until all of it has been read.
    stored: Option<StoredBlock>,
    /// `None` if it has not been read, or is damaged.
    table: Option<FileTable<T>>,
}

impl<T: FileEntry> Block<T> {
    fn whole_table(&mut self, file: &Path) -> Option<&FileTable<T>> {
        if let Some(stored) = self.stored.take() {
            let body = stored.read_body(file).ok();
            self.table = body.and_then(|body| postcard::from_bytes(&body).ok());
        }
        self.table.as_ref()
    }

    /// Its paths may be missing.
    fn rows(&mut self, file: &Path) -> Option<&FileTable<T>> {
        if self.table.is_none() {
            let stored = self.stored.take()?;
            let body = stored.read_body(file).ok()?;
            self.table = Some(FileTable::from_bytes_without_paths(&body).ok()?);
            self.stored = Some(stored);
        }
        self.table.as_ref()
    }
}

#[derive(Clone, Copy)]
struct Location {
    block: usize,
    row: usize,
}

pub struct Cache<T> {
    path: PathBuf,
    blocks: Vec<Block<T>>,
    /// By the targets' keys. A later block overrides an earlier one.
    locations: HashMap<u64, Location>,
}

impl<T: FileEntry> Cache<T> {
    pub fn open(path: PathBuf) -> Self {
        let list = || file::list_blocks(&File::open(&path)?);
        let stored = list().unwrap_or_default();
        let mut cache = Self {
            path,
            blocks: Vec::new(),
            locations: HashMap::default(),
        };
        for block in stored {
            cache.locate_in_next_block(&block.keys);
            cache.blocks.push(Block {
                stored: Some(block),
                table: None,
            });
        }
        cache
    }

    /// Whether the target has a row, even one that says that its files are unknown.
    pub fn contains(&mut self, target: &Target) -> bool {
        self.find(target).is_some()
    }

    /// The target's row, for a caller that has no use for paths.
    pub fn files_without_paths(&mut self, target: &Target) -> Option<&[T]> {
        let Location { block, row } = *self.locations.get(&target.key())?;
        self.blocks[block].rows(&self.path)?.files(row)
    }

    /// The targets' rows. Those that are not here are unknown.
    pub fn table(&mut self, targets: &[Target]) -> FileTable<T> {
        let locate = |target: &Target| self.locations.get(&target.key());
        let locations = targets.iter().filter_map(locate);
        let sources: HashSet<usize> = locations.map(|location| location.block).collect();
        let mut builder = TableBuilder::for_copying(sources.len());
        let mut copied = vec![CopiedPaths::new(); self.blocks.len()];
        for target in targets {
            match self.find(target) {
                Some((table, Location { block, row })) => {
                    builder.copy_row(table, row, &mut copied[block]);
                }
                None => builder.add_unknown_row(),
            }
        }
        builder.finish()
    }

    /// Keeps `table`, which has a row for each target, for this run.
    pub fn remember(&mut self, targets: &[Target], table: FileTable<T>) {
        let keys: Vec<u64> = targets.iter().map(Target::key).collect();
        self.locate_in_next_block(&keys);
        self.blocks.push(Block {
            stored: None,
            table: Some(table),
        });
    }

    /// Keeps `table` for later runs, but for the rows that a fetch could improve.
    pub fn save(
        &mut self,
        repository: &Repository,
        targets: &[Target],
        table: &FileTable<T>,
    ) -> Result<()> {
        let mut keys = Vec::new();
        let mut complete = TableBuilder::for_copying(1);
        let mut copied = CopiedPaths::new();
        for (row, files) in table.iter().enumerate() {
            if files.is_some_and(|files| files.iter().all(T::is_complete)) {
                keys.push(targets[row].key());
                complete.copy_row(table, row, &mut copied);
            }
        }
        if keys.is_empty() {
            return Ok(());
        }
        let body = postcard::to_stdvec(&complete.finish())?;
        repository.create_state_folder()?;
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let file = options.open(&self.path)?;
        repository.share(&self.path)?;
        file::append_block(file, &keys, &body)
    }

    fn locate_in_next_block(&mut self, keys: &[u64]) {
        let block = self.blocks.len();
        self.locations.reserve(keys.len());
        for (row, &key) in keys.iter().enumerate() {
            self.locations.insert(key, Location { block, row });
        }
    }

    fn find(&mut self, target: &Target) -> Option<(&FileTable<T>, Location)> {
        let location = *self.locations.get(&target.key())?;
        let table = self.blocks[location.block].whole_table(&self.path)?;
        Some((table, location))
    }
}
