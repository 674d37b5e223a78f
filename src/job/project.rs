//! A repository together with its store.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::sent_text;
use crate::changes::Reader;
use crate::history::{
    Branches, Commit, ObjectId, Range, Repository, Selection, Twins, id_from_bytes, parse_id,
};
use crate::progress::Progress;
use crate::redaction::Redactor;
use crate::store::{Access, CommitId, CommitKey, Host, Store};

pub struct Project {
    pub repository: Repository,
    /// Opened when it is first needed, since a command that writes opens it in another way.
    store: OnceCell<Store>,
    access: Access,
    range: OnceCell<Range>,
    /// A commit for each change that a reference reaches. Read only if a stored commit is gone.
    commits_by_change: OnceCell<HashMap<i64, ObjectId>>,
    /// Whether a pass lacked the trees to tell a copy of a commit from a look-alike.
    pub has_unsure_copies: Cell<bool>,
}

impl Project {
    pub fn new(repository: Repository) -> Self {
        Self {
            repository,
            store: OnceCell::new(),
            access: Access::Read,
            range: OnceCell::new(),
            commits_by_change: OnceCell::new(),
            has_unsure_copies: Cell::new(false),
        }
    }

    pub fn store(&self) -> Result<&Store> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let store = Store::open(&self.repository, self.access)?;
        Ok(self.store.get_or_init(|| store))
    }

    /// For handing the store to another thread.
    pub(super) fn store_mut(&mut self) -> Result<&mut Store> {
        self.store()?;
        Ok(self.store.get_mut().expect("it has just been opened"))
    }

    /// Creates or upgrades the store if need be, and checks that it can be written.
    pub fn make_writable(&mut self) -> Result<()> {
        self.store = Store::open(&self.repository, Access::Write)?.into();
        self.access = Access::Write;
        Ok(())
    }

    /// From now on, whatever is added to the store is added to a copy, and is not kept.
    pub fn work_on_a_copy(&mut self) -> Result<()> {
        self.store = self.store()?.copy_in_memory()?.into();
        Ok(())
    }

    pub(super) fn is_writable(&self) -> bool {
        self.access == Access::Write
    }

    /// What the selection's revisions named when this was first called. Branches can move while a
    /// run waits for the lock, and it must still label the commits that it was started for.
    pub fn range(&self, selection: &Selection) -> Result<&Range> {
        if let Some(range) = self.range.get() {
            return Ok(range);
        }
        let range = selection.pin(&self.repository)?;
        Ok(self.range.get_or_init(|| range))
    }

    /// A stored commit or, if a rebase has replaced it, its copy.
    pub fn commit_or_copy(&self, stored: &CommitKey) -> Result<Option<ObjectId>> {
        if let Some(id) = present_id(&self.repository, &stored.id)? {
            return Ok(Some(id));
        }
        if self.commits_by_change.get().is_none() {
            let mut found = HashMap::default();
            each_reachable(&self.repository, |commit| {
                found.insert(commit.change_key(), commit.id);
            })?;
            self.commits_by_change.get_or_init(|| found);
        }
        let by_change = self.commits_by_change.get();
        Ok(by_change.and_then(|found| found.get(&stored.change).copied()))
    }

    /// Whether the selection is `HEAD`'s whole history, under that name or another.
    pub fn is_selected_whole(&self, selection: &Selection) -> Result<bool> {
        if selection.is_whole_history() {
            return Ok(true);
        }
        if selection.has_filters() || selection.piped_revisions.is_some() {
            return Ok(false);
        }
        let [revision] = &selection.revisions[..] else {
            return Ok(false);
        };
        let tip = self.repository.find_commit(revision)?;
        Ok(tip.is_some() && tip == self.repository.find_commit("HEAD")?)
    }

    /// Commits as a selection would give them: a merge comes with what it brought in.
    pub fn read_with_branches(&self, ids: &[ObjectId]) -> Result<Vec<Commit>> {
        let commits = ids.iter().map(|&id| self.repository.read(id));
        let mut commits: Vec<Commit> = commits.collect::<Result<_>>()?;
        let mut newest_first: Vec<&mut Commit> = commits.iter_mut().collect();
        // Branches are quickest to find in the order of the history.
        newest_first.sort_by_key(|commit| std::cmp::Reverse(commit.committed.seconds));
        let mut branches = Branches::new(&self.repository);
        for commit in newest_first {
            branches.attach(commit)?;
        }
        Ok(commits)
    }

    /// It adds to the cache of changes only if the command writes anyway.
    pub fn change_reader<'a>(&'a self, progress: &'a dyn Progress) -> Reader<'a> {
        match self.access {
            Access::Write => Reader::new(&self.repository, progress),
            Access::Read => Reader::read_only(&self.repository, progress),
        }
    }
}

pub fn commit_key(commit: &Commit) -> CommitKey {
    CommitKey {
        change: commit.change_key(),
        id: CommitId::new(commit.id.as_bytes()),
    }
}

/// A stored id, unless its commit has been pruned or was never in this clone.
fn present_id(repository: &Repository, id: &CommitId) -> Result<Option<ObjectId>> {
    match id_from_bytes(id.as_bytes()) {
        Some(id) => repository.peel_to_commit(id),
        None => Ok(None),
    }
}

fn read_stored(repository: &Repository, id: &CommitId) -> Result<Option<Commit>> {
    match id_from_bytes(id.as_bytes()) {
        Some(id) => repository.read_if_present(id),
        None => Ok(None),
    }
}

fn each_reachable(repository: &Repository, mut visit: impl FnMut(Commit)) -> Result<()> {
    let reachable = repository.git.text(["rev-list", "--all"])?;
    for id in reachable.lines().filter_map(parse_id) {
        visit(repository.read(id)?);
    }
    Ok(())
}

impl Host for Repository {
    fn folder(&self) -> PathBuf {
        self.state_folder()
    }

    fn create_folder(&self) -> Result<()> {
        self.create_state_folder().map(drop)
    }

    fn share_file(&self, path: &Path) -> Result<()> {
        self.share(path)
    }

    fn current_change_keys(&self, commits: &[CommitKey]) -> Result<HashMap<i64, i64>> {
        let mut new_keys = HashMap::default();
        let mut pruned = HashSet::default();
        for stored in commits {
            match read_stored(self, &stored.id)? {
                Some(commit) => drop(new_keys.insert(stored.change, commit.change_key())),
                None => drop(pruned.insert(stored.change)),
            }
        }
        if pruned.is_empty() {
            return Ok(new_keys);
        }
        // A commit that is gone may live on as a rebased copy, which has the same old key.
        each_reachable(self, |commit| {
            if pruned.contains(&commit.key_with_trailers()) {
                new_keys.insert(commit.key_with_trailers(), commit.change_key());
            }
        })?;
        Ok(new_keys)
    }

    fn twins_before(&self, commit: &CommitId) -> Result<Option<u32>> {
        match read_stored(self, commit)? {
            Some(commit) => Twins::new(self).before(&commit).map(Some),
            None => Ok(None),
        }
    }

    fn without_secrets(&self, text: &str) -> String {
        sent_text::from_text(&Redactor::new(&[]), text).text
    }
}
