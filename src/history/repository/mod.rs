//! An open repository. Git says where things are, and only the objects are read directly: that
//! works with every repository format, worktree and override that git accepts.

mod grafts;
mod names;
mod objects;
mod state_folder;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use gix_object::Kind;

use super::commit::Commit;
use super::git::CANNOT_RUN;
use super::{Git, ObjectId, parse_id};
use grafts::Grafts;
pub use objects::ObjectReader;

/// It is small, because a job may have a thousand repositories open.
const COMMIT_CACHE_BYTES: usize = 256 << 10;

pub struct Repository {
    pub git: Git,
    /// What exports and reports call it.
    pub name: String,
    /// The git directory that all worktrees share.
    pub common_dir: PathBuf,
    objects: Mutex<ObjectReader>,
    grafts: Grafts,
    sharing: OnceLock<gix_fs::SharedPermissions>,
}

impl Repository {
    pub fn open(git: Git) -> Result<Self> {
        let question = "rev-parse --path-format=absolute --show-object-format --git-common-dir \
                        --git-path objects --git-path info/grafts --git-path shallow";
        let answer = git
            .text(question.split(' '))
            .map_err(|error| not_opened(&git, &error))?;
        let lines: Vec<&str> = answer.lines().collect();
        let [format, common_dir, objects_dir, grafts_file, shallow_file] = lines[..] else {
            bail!(
                "cannot locate the repository: git 2.31 or later is needed, and a path without \
                 line breaks"
            );
        };
        ensure!(
            Path::new(objects_dir).is_dir(),
            "cannot open {objects_dir}: the repository's path must be valid Unicode"
        );
        let hash = match format {
            "sha256" => gix_hash::Kind::Sha256,
            _ => gix_hash::Kind::Sha1,
        };
        let folders = object_folders(&git, Path::new(objects_dir));
        let objects = ObjectReader::open(folders, hash, COMMIT_CACHE_BYTES)
            .with_context(|| format!("cannot open {objects_dir}"))?;
        let common_dir = PathBuf::from(common_dir);
        Ok(Self {
            git,
            name: names::name_of(&common_dir, 1),
            common_dir,
            objects: Mutex::new(objects),
            grafts: Grafts::read(Path::new(grafts_file), Path::new(shallow_file))?,
            sharing: OnceLock::new(),
        })
    }

    pub fn is_shallow(&self) -> bool {
        self.grafts.is_shallow()
    }

    pub fn work_tree(&self) -> Option<PathBuf> {
        let folder = self.git.text(["rev-parse", "--show-toplevel"]).ok()?;
        Some(PathBuf::from(folder))
    }

    /// A reader for a thread that has many objects to read. It keeps up to `cache_bytes` of them.
    pub fn object_reader(&self, cache_bytes: usize) -> ObjectReader {
        self.objects().sibling(cache_bytes)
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

    pub fn peel(&self, id: ObjectId) -> Option<ObjectId> {
        self.peel_to_commit(id).ok()?
    }

    pub fn resolve(&self, revision: &str) -> Option<ObjectId> {
        self.resolve_revision(revision).ok()?
    }

    pub fn commit_named(&self, revision: &str) -> Option<ObjectId> {
        self.find_commit(revision).ok()?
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

    /// `None` if there is no such file. It is an error if it has more than `limit` bytes.
    pub fn file_at_head(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let read = || {
            let Some(id) = self.resolve_revision(&format!("HEAD:{path}"))? else {
                return Ok(None);
            };
            let header = self.objects().header(id)?;
            let header = header.context("this clone lacks its contents")?;
            crate::files::check_size(header.size, limit)?;
            self.blob(id).map(Some)
        };
        read().with_context(|| format!("cannot read HEAD:{path}"))
    }

    /// Asks git a question to which it says "there is none" by exiting with 1, and no error.
    fn answer_if_any(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.git.command(arguments).output().context(CANNOT_RUN)?;
        if output.status.success() {
            let answer = String::from_utf8_lossy(&output.stdout);
            return Ok(Some(answer.trim_end().to_owned()));
        }
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        let message = String::from_utf8_lossy(&output.stderr);
        let message = message.trim().trim_start_matches("fatal: ");
        bail!("git {} failed in {}: {message}", arguments[0], self.name)
    }
}

/// The repository's own folder of objects, and those that the environment lends it.
fn object_folders(git: &Git, own_folder: &Path) -> Vec<PathBuf> {
    let mut folders = vec![own_folder.to_owned()];
    if git.folder.is_none()
        && let Some(lent) = std::env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES")
    {
        folders.extend(std::env::split_paths(&lent).filter(|folder| folder.is_dir()));
    }
    folders
}

fn tagged_object(tag: &[u8]) -> Option<ObjectId> {
    let text = String::from_utf8_lossy(tag);
    let first_line = text.lines().next()?;
    parse_id(first_line.strip_prefix("object ")?)
}

fn not_opened(git: &Git, error: &anyhow::Error) -> anyhow::Error {
    match &git.folder {
        Some(folder) if folder.to_string_lossy().contains(['*', '?']) && !folder.exists() => {
            anyhow!(
                "--repo {} names no folder; a glob is for the shell to expand, so leave it unquoted",
                folder.display()
            )
        }
        Some(folder) => anyhow!("cannot open --repo {}: {error}", folder.display()),
        None if error.to_string().starts_with("not a git repository") => {
            anyhow!("not a git repository; run this inside one, or name one with --repo DIR")
        }
        None => anyhow!("{error:#}"),
    }
}
