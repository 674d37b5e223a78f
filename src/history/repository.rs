//! An open repository. Git says where things are, and libgit2 reads the objects: opening only
//! the objects works with every repository format, worktree and override that git accepts.

use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result, anyhow, bail};
use foldhash::{HashMap, HashMapExt, HashSet};
use git2::{ObjectFormat, ObjectType, Odb, OdbLookupFlags};

use super::commit::{Commit, Parents};
use super::{Git, ObjectId, parse_id};

pub struct Repository {
    pub git: Git,
    /// What exports and reports call it.
    pub name: String,
    /// The git directory that all worktrees share.
    pub common_dir: PathBuf,
    objects: Odb<'static>,
    /// Parents that grafts give in place of the real ones; `None` at a shallow clone's boundary.
    grafts: HashMap<ObjectId, Option<Parents>>,
}

impl Repository {
    pub fn open(git: Git) -> Result<Self> {
        configure_libgit2();
        let question = "rev-parse --path-format=absolute --show-object-format --git-common-dir \
                        --git-path objects --git-path info/grafts --git-path shallow";
        let answer = git
            .text(question.split(' '))
            .map_err(|error| not_opened(&git, &error))?;
        let [format, common_dir, objects_dir, grafts_file, shallow_file] =
            answer.lines().collect::<Vec<_>>()[..]
        else {
            bail!(
                "cannot locate the repository: git 2.31 or later is needed, and a path without line breaks"
            );
        };
        if !Path::new(objects_dir).is_dir() {
            bail!("cannot open {objects_dir}: the repository's path must be valid Unicode");
        }
        let objects = Odb::new_ext(if format == "sha256" {
            ObjectFormat::Sha256
        } else {
            ObjectFormat::Sha1
        })?;
        objects.add_disk_alternate(objects_dir)?;
        if let Some(folders) =
            std::env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").filter(|_| git.folder.is_none())
        {
            std::env::split_paths(&folders)
                .try_for_each(|folder| objects.add_disk_alternate(&folder.to_string_lossy()))?;
        }
        let mut grafts = HashMap::new();
        for (file, is_shallow) in [(grafts_file, false), (shallow_file, true)] {
            for line in std::fs::read_to_string(file).unwrap_or_default().lines() {
                let mut ids = line.split_whitespace().map_while(parse_id);
                grafts.extend(
                    ids.next()
                        .map(|id| (id, (!is_shallow).then(|| ids.collect()))),
                );
            }
        }
        let common_dir = PathBuf::from(common_dir);
        Ok(Self {
            git,
            name: name_of(&common_dir, 1),
            common_dir,
            objects,
            grafts,
        })
    }

    /// Lengthens the names of repositories that share one, with their parent folders, until they differ.
    pub fn tell_apart(namesakes: &mut [Self]) {
        let deepest = namesakes
            .iter()
            .map(|repository| repository.common_dir.iter().count())
            .max()
            .unwrap_or(0);
        for depth in 2..=deepest {
            namesakes
                .iter_mut()
                .for_each(|repository| repository.name = name_of(&repository.common_dir, depth));
            if namesakes
                .iter()
                .map(|repository| &repository.name)
                .collect::<HashSet<_>>()
                .len()
                == namesakes.len()
            {
                break;
            }
        }
    }

    pub fn is_shallow(&self) -> bool {
        self.grafts.values().any(Option::is_none)
    }

    pub fn work_tree(&self) -> Option<PathBuf> {
        self.git
            .text(["rev-parse", "--show-toplevel"])
            .ok()
            .map(PathBuf::from)
    }

    pub fn read(&self, id: ObjectId) -> Result<Commit> {
        let object = self.objects.read(id).map_err(|error| {
            anyhow!(
                "cannot read commit {id}: {}; try `git fsck`",
                error.message()
            )
        })?;
        let mut commit = Commit::parse(id, object.data());
        if let Some(graft) = self.grafts.get(&id) {
            commit.is_cut_off = graft.is_none() && !commit.parents.is_empty();
            commit.parents = graft.clone().unwrap_or_default();
        }
        Ok(commit)
    }

    /// The commit that `id` names, through any tags. `None` if it is absent, or no commit.
    pub fn peel(&self, mut id: ObjectId) -> Option<ObjectId> {
        // Without NO_REFRESH, every miss would scan the pack folder again.
        while self.objects.exists_ext(id, OdbLookupFlags::NO_REFRESH) {
            match self.objects.read_header(id).ok()?.1 {
                ObjectType::Commit => return Some(id),
                ObjectType::Tag => {
                    let tag = self.blob(id).ok()?;
                    id = parse_id(
                        String::from_utf8_lossy(&tag)
                            .lines()
                            .next()?
                            .strip_prefix("object ")?,
                    )?;
                }
                _ => break,
            }
        }
        None
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        Ok(self.objects.read(id)?.data().to_vec())
    }

    /// The object that a revision names, if there is one.
    pub fn resolve(&self, revision: &str) -> Option<ObjectId> {
        parse_id(
            &self
                .git
                .text([
                    "rev-parse",
                    "--verify",
                    "--quiet",
                    "--end-of-options",
                    revision,
                ])
                .ok()?,
        )
    }

    pub fn commit_named(&self, revision: &str) -> Option<ObjectId> {
        self.peel(self.resolve(revision)?)
    }

    /// What the commit changed from its first parent, as `git diff --stat` puts it.
    pub fn diffstat(&self, commit: &Commit) -> Result<String> {
        let ends = commit
            .parents
            .first()
            .into_iter()
            .chain([&commit.id])
            .map(ObjectId::to_string);
        let diff = "diff-tree -r --root --no-commit-id --stat --stat-count=30 --no-color"
            .split(' ')
            .map(str::to_owned);
        Ok(Some(self.git.text(diff.chain(ends))?)
            .filter(|stat| !stat.is_empty())
            .unwrap_or_else(|| "No files changed.".to_owned()))
    }

    /// A commit as a selection would give it: a merge comes with the subjects that it brought in.
    pub fn read_whole(&self, id: ObjectId) -> Result<Commit> {
        let mut commit = self.read(id)?;
        super::merges::Branches::new(self).attach(&mut commit)?;
        Ok(commit)
    }

    pub fn file_at_head(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let Some(id) = self.resolve(&format!("HEAD:{path}")) else {
            return Ok(None);
        };
        let read = || {
            crate::files::check_size(self.objects.read_header(id)?.0 as u64, limit)?;
            self.blob(id)
        };
        read()
            .map(Some)
            .with_context(|| format!("cannot read HEAD:{path}"))
    }
}

fn configure_libgit2() {
    static ONCE: Once = Once::new();
    // SAFETY: these set globals that libgit2 reads while it loads objects. Every repository is
    // opened after this call, so no thread can be loading one.
    ONCE.call_once(|| unsafe {
        // Like git, do not hash each object again. Each is read once, so a cache only costs memory.
        git2::opts::strict_hash_verification(false);
        git2::opts::enable_caching(false);
    });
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

/// The last `depth` folders of the repository's path.
fn name_of(common_dir: &Path, depth: usize) -> String {
    let folder = common_dir
        .parent()
        .filter(|_| common_dir.ends_with(".git"))
        .unwrap_or(common_dir);
    let parts: Vec<_> = folder.iter().map(|part| part.to_string_lossy()).collect();
    let name = parts[parts.len().saturating_sub(depth)..].join("/");
    name.strip_suffix(".git").unwrap_or(&name).to_owned()
}
