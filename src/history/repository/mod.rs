//! An open repository. Git says where things are, and only the objects are read directly: that
//! works with every repository format, worktree and override that git accepts.

mod bytes;
mod delta_cache;
mod grafts;
mod location;
mod main_pack;
mod names;
mod objects;
mod state_folder;
mod tree;
mod tree_diff;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Context, Result, bail};
use gix_object::Kind;

use super::commit::Commit;
use super::git::CANNOT_RUN;
use super::{Git, ObjectId, parse_id};
pub use bytes::{common_prefix, common_suffix};
use grafts::Grafts;
use location::Location;
pub use location::NotARepository;
pub use objects::ObjectReader;
pub use tree::{EntryKind, Tree};
pub use tree_diff::{FileDiff, KnownTrees, TreeDiffer};

pub struct Repository {
    pub git: Git,
    /// What exports and reports call it.
    pub name: String,
    /// The git directory that all worktrees share.
    pub common_dir: PathBuf,
    /// This worktree's own git directory.
    pub git_dir: PathBuf,
    pub is_bare: bool,
    /// What `HEAD` named when the repository was opened. `None` on a branch without commits.
    pub head: Option<ObjectId>,
    work_tree: Option<PathBuf>,
    objects: Mutex<ObjectReader>,
    grafts: Grafts,
    sharing: OnceLock<gix_fs::SharedPermissions>,
}

impl Repository {
    pub fn open(git: Git) -> Result<Self> {
        let location = Location::ask(&git)?;
        let folders = location.object_folders;
        let objects = ObjectReader::open(folders, location.hash)
            .with_context(|| format!("cannot open {}", location.common_dir.display()))?;
        Ok(Self {
            git,
            name: names::name_of(&location.common_dir, 1),
            common_dir: location.common_dir,
            git_dir: location.git_dir,
            is_bare: location.is_bare,
            head: location.head,
            work_tree: location.work_tree,
            objects: Mutex::new(objects),
            grafts: Grafts::read(&location.grafts_file, &location.shallow_file)?,
            sharing: OnceLock::new(),
        })
    }

    pub fn is_shallow(&self) -> bool {
        self.grafts.is_shallow()
    }

    pub fn work_tree(&self) -> Option<PathBuf> {
        self.work_tree.clone()
    }

    /// A reader for a thread that has many objects to read.
    pub fn object_reader(&self) -> ObjectReader {
        self.objects().clone()
    }

    fn objects(&self) -> MutexGuard<'_, ObjectReader> {
        self.objects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, id: ObjectId) -> Result<Commit> {
        let mut contents = Vec::new();
        let found = self.objects().read_expected(id, &mut contents);
        found.with_context(|| format!("cannot read commit {id}"))?;
        let mut commit = Commit::parse(id, &contents);
        self.grafts.apply(&mut commit);
        Ok(commit)
    }

    /// `None` if the commit has been pruned, or was never in this clone.
    pub fn read_if_present(&self, id: ObjectId) -> Result<Option<Commit>> {
        match self.peel_to_commit(id)? {
            Some(id) => self.read(id).map(Some),
            None => Ok(None),
        }
    }

    /// Whether `id` is that of a commit here. A tag's id is not.
    pub fn has_commit(&self, id: ObjectId) -> Result<bool> {
        Ok(self.peel_to_commit(id)? == Some(id))
    }

    /// A commit as a selection would give it: a merge comes with the subjects that it brought in.
    pub fn read_whole(&self, id: ObjectId) -> Result<Commit> {
        let mut commit = self.read(id)?;
        super::merges::Branches::new(self).attach(&mut commit)?;
        Ok(commit)
    }

    /// The contents of an object that has to be there.
    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        let mut contents = Vec::new();
        self.objects().read_expected(id, &mut contents)?;
        Ok(contents)
    }

    /// The commit that `id` names, through any tags. `None` if it is absent, or no commit.
    pub fn peel_to_commit(&self, mut id: ObjectId) -> Result<Option<ObjectId>> {
        loop {
            let header = self.objects().header(id)?;
            match header.map(|header| header.kind) {
                Some(Kind::Commit) => return Ok(Some(id)),
                Some(Kind::Tag) => match tagged_object(&self.blob(id)?) {
                    Some(tagged) => id = tagged,
                    None => return Ok(None),
                },
                _ => return Ok(None),
            }
        }
    }

    /// The object that a revision names, if there is one.
    pub fn resolve_revision(&self, revision: &str) -> Result<Option<ObjectId>> {
        let question = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            revision,
        ];
        let answer = self.answer_if_any(&question)?;
        Ok(answer.as_deref().and_then(parse_id))
    }

    /// The commit that a revision names, if there is one.
    pub fn find_commit(&self, revision: &str) -> Result<Option<ObjectId>> {
        match self.resolve_revision(revision)? {
            Some(id) => self.peel_to_commit(id),
            None => Ok(None),
        }
    }

    /// What the commit changed from its first parent, as `git diff --stat` puts it.
    pub fn diffstat(&self, commit: &Commit) -> Result<String> {
        let command = "diff-tree -r --root --no-commit-id --stat --stat-count=30 --no-color";
        let mut arguments: Vec<String> = command.split(' ').map(str::to_owned).collect();
        arguments.extend(commit.parents.first().map(ObjectId::to_string));
        arguments.push(commit.id.to_string());
        let stat = self.git.text(arguments)?;
        if stat.is_empty() {
            return Ok("No files changed.".to_owned());
        }
        Ok(stat)
    }

    /// The files that differ from the first parent's, up to [`TreeDiffer::diff`]'s `limit`.
    /// `None` if the clone lacks a tree or the parent.
    pub fn changed_files(&self, commit: &Commit, limit: usize) -> Result<Option<Vec<FileDiff>>> {
        let parent = commit.parents.first().copied();
        TreeDiffer::new(self, &KnownTrees::default()).diff(commit.id, parent, limit)
    }

    /// `None` if there is no such file. It is an error if it has more than `limit` bytes, or if a
    /// partial clone lacks it.
    pub fn file_at_head(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let lacking = || format!("this clone lacks it; `git cat-file -e HEAD:{path}` fetches it");
        let read = || {
            let Some(head) = self.head else {
                return Ok(None);
            };
            let objects = self.objects();
            let mut id = objects.tree_of(head)?.context("HEAD has no tree")?;
            let mut kind = EntryKind::Folder;
            for name in path.split('/') {
                if kind != EntryKind::Folder {
                    return Ok(None);
                }
                let tree = Tree::read(&objects, id, &Tree::empty(id.kind()))?;
                let tree = tree.with_context(lacking)?;
                let Some(entry) = tree.entries().find(|entry| entry.name == name.as_bytes()) else {
                    return Ok(None);
                };
                id = entry.id;
                kind = entry.kind;
            }
            if kind != EntryKind::File {
                return Ok(None);
            }
            let header = objects.header(id)?.with_context(lacking)?;
            crate::files::check_size(header.size, limit)?;
            drop(objects);
            self.blob(id).map(Some)
        };
        read().with_context(|| format!("cannot read HEAD:{path}"))
    }

    /// Asks git a question to which it says "there is none" by exiting with 1, or by failing quietly.
    fn answer_if_any(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.git.command(arguments).output().context(CANNOT_RUN)?;
        if output.status.success() {
            let answer = String::from_utf8_lossy(&output.stdout);
            return Ok(Some(answer.trim_end().to_owned()));
        }
        let is_quiet = output.status.code().is_some() && output.stderr.is_empty();
        if output.status.code() == Some(1) || is_quiet {
            return Ok(None);
        }
        let message = String::from_utf8_lossy(&output.stderr);
        let message = message.trim().trim_start_matches("fatal: ");
        bail!("git {} failed in {}: {message}", arguments[0], self.name)
    }
}

fn tagged_object(tag: &[u8]) -> Option<ObjectId> {
    let text = String::from_utf8_lossy(tag);
    let first_line = text.lines().next()?;
    parse_id(first_line.strip_prefix("object ")?)
}
