//! Commits whose parents are not the ones that they name: grafts, and a shallow clone's boundary.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};

use crate::history::commit::{Commit, Parents};
use crate::history::{ObjectId, parse_id};

#[derive(Default)]
pub struct Grafts {
    parents: HashMap<ObjectId, Parents>,
    shallow_boundary: HashSet<ObjectId>,
}

impl Grafts {
    pub fn read(grafts_file: &Path, shallow_file: &Path) -> Result<Self> {
        let mut grafts = Self::default();
        for line in read_if_present(grafts_file)?.lines() {
            let mut ids = line.split_whitespace().map_while(parse_id);
            if let Some(id) = ids.next() {
                grafts.parents.insert(id, ids.collect());
            }
        }
        let shallow = read_if_present(shallow_file)?;
        grafts.shallow_boundary = shallow.split_whitespace().filter_map(parse_id).collect();
        Ok(grafts)
    }

    pub fn is_shallow(&self) -> bool {
        !self.shallow_boundary.is_empty()
    }

    pub fn apply(&self, commit: &mut Commit) {
        if self.shallow_boundary.contains(&commit.id) {
            commit.is_cut_off = !commit.parents.is_empty();
            commit.parents.clear();
        } else if let Some(parents) = self.parents.get(&commit.id) {
            commit.parents = parents.clone();
        }
    }
}

fn read_if_present(file: &Path) -> Result<String> {
    match std::fs::read(file) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", file.display())),
    }
}
