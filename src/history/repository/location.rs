//! Asks git where a repository's parts are. It asks once, since each question starts a process.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::history::{Git, ObjectId, parse_id};

const CANNOT_LOCATE: &str =
    "cannot locate the repository: git 2.31 or later is needed, and a path without line breaks";

/// `--show-cdup` gets no answer without a work tree. Nor does `HEAD` on a branch without commits,
/// and then git answers nothing after it.
const QUESTION: &str = "rev-parse --path-format=absolute --show-object-format --git-common-dir \
                        --git-dir --git-path objects --git-path info/grafts --git-path shallow \
                        --is-bare-repository --show-cdup --revs-only HEAD";

/// The program was started outside any repository, and none was named.
#[derive(Debug)]
pub struct NotARepository;

impl std::fmt::Display for NotARepository {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .write_str("not a git repository; run this inside one, or name one with --repo DIR")
    }
}

impl std::error::Error for NotARepository {}

pub struct Location {
    pub hash: gix_hash::Kind,
    pub common_dir: PathBuf,
    pub git_dir: PathBuf,
    pub object_folders: Vec<PathBuf>,
    pub grafts_file: PathBuf,
    pub shallow_file: PathBuf,
    pub head: Option<ObjectId>,
    pub work_tree: Option<PathBuf>,
    pub is_bare: bool,
}

impl Location {
    pub fn ask(git: &Git) -> Result<Self> {
        let answer = git
            .text(QUESTION.split(' '))
            .map_err(|error| not_opened(git, &error))?;
        let lines: Vec<&str> = answer.split('\n').collect();
        let [
            format,
            common_dir,
            git_dir,
            objects_dir,
            grafts_file,
            shallow_file,
            is_bare,
            ref optional @ ..,
        ] = lines[..]
        else {
            bail!(CANNOT_LOCATE);
        };
        let hash = match format {
            "sha1" => gix_hash::Kind::Sha1,
            "sha256" => gix_hash::Kind::Sha256,
            _ => bail!(CANNOT_LOCATE),
        };
        ensure!(optional.len() <= 2, CANNOT_LOCATE);
        ensure!(
            Path::new(objects_dir).is_dir(),
            "cannot open {objects_dir}: the repository's path must be valid Unicode"
        );
        let head = optional.last().copied().and_then(parse_id);
        if head.is_none() {
            // Git is just as silent about a branch that it cannot read, but this fails on one.
            let branch = git.text(["symbolic-ref", "HEAD"]);
            branch.with_context(|| format!("the current branch of {git_dir} cannot be read"))?;
        }
        let way_up = optional.first().filter(|line| parse_id(line).is_none());
        Ok(Self {
            hash,
            common_dir: common_dir.into(),
            git_dir: git_dir.into(),
            object_folders: object_folders(git, Path::new(objects_dir)),
            grafts_file: grafts_file.into(),
            shallow_file: shallow_file.into(),
            head,
            work_tree: way_up.and_then(|way_up| work_tree(git, way_up)),
            is_bare: is_bare == "true",
        })
    }
}

/// `way_up` leads to its top from where git ran. A work tree that is gone is as good as none.
fn work_tree(git: &Git, way_up: &str) -> Option<PathBuf> {
    let start = git.folder.as_deref().unwrap_or(Path::new("."));
    start.join(way_up).canonicalize().ok()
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

fn not_opened(git: &Git, error: &anyhow::Error) -> anyhow::Error {
    match &git.folder {
        Some(folder) if folder.to_string_lossy().contains(['*', '?']) && !folder.exists() => {
            anyhow!(
                "--repo {} names no folder; a glob is for the shell to expand, so leave it unquoted",
                folder.display()
            )
        }
        Some(folder) => anyhow!("cannot open --repo {}: {error}", folder.display()),
        None if error.to_string().starts_with("not a git repository") => NotARepository.into(),
        None => anyhow!("{error:#}"),
    }
}
