//! The tree behind a notes reference: reading its notes, and committing new ones.

use std::collections::BTreeMap;
use std::io::Write;

use crate::history::ObjectId;
use anyhow::{Context, Result};
use foldhash::HashMap;

use crate::history::{Repository, parse_id};

pub const REFERENCE: &str = "refs/notes/labels";
/// As git does, more notes than this go in folders named after their first two digits.
const MOST_WITHOUT_FOLDERS: usize = 255;

pub struct Notebook {
    pub tip: Option<ObjectId>,
    /// Each commit's note: its path in the tree, and its blob.
    pub pages: HashMap<ObjectId, (String, ObjectId)>,
    /// The files that are no notes, each as its mode, type and id, and its path.
    others: Vec<(String, String)>,
}

impl Notebook {
    pub fn read(repository: &Repository) -> Result<Self> {
        let mut notebook = Self {
            tip: repository.resolve(REFERENCE),
            pages: HashMap::default(),
            others: Vec::new(),
        };
        let Some(tip) = notebook.tip else {
            return Ok(notebook);
        };
        let listing =
            repository
                .git
                .text(["ls-tree", "-r", "-z", "--full-tree", &tip.to_string()])?;
        for (about, path) in listing
            .split('\0')
            .filter_map(|entry| entry.split_once('\t'))
        {
            let blob = about.split_once(" blob ").and_then(|(_, id)| parse_id(id));
            match parse_id(&path.replace('/', "")).zip(blob) {
                Some((commit, blob)) if !notebook.pages.contains_key(&commit) => {
                    drop(notebook.pages.insert(commit, (path.to_owned(), blob)))
                }
                _ => notebook.others.push((about.to_owned(), path.to_owned())),
            }
        }
        Ok(notebook)
    }

    /// Gives each of the `changed` commits the note at that place in `texts`, in one commit.
    pub fn commit(
        mut self,
        repository: &Repository,
        texts: &[Vec<u8>],
        changed: &[(ObjectId, usize)],
        message: &str,
    ) -> Result<()> {
        let blobs = write_blobs(repository, texts)?;
        let has_folders = self.pages.len().max(changed.len()) > MOST_WITHOUT_FOLDERS;
        for &(commit, text) in changed {
            let mut path = commit.to_string();
            if has_folders {
                path.insert(2, '/');
            }
            self.pages.entry(commit).or_insert((path, blobs[text])).1 = blobs[text];
        }
        let pages = self
            .pages
            .into_values()
            .map(|(path, blob)| (format!("100644 blob {blob}"), path));
        let tree = write_tree(repository, pages.chain(self.others))?;
        // A CI job often has no identity, and these notes are the program's work.
        let anonymous = |_| {
            format!(
                "git label-commits <> {} +0000",
                jiff::Timestamp::now().as_second()
            )
        };
        let committer = repository
            .git
            .text(["var", "GIT_COMMITTER_IDENT"])
            .unwrap_or_else(anonymous);
        let from = self
            .tip
            .map(|tip| format!("from {tip}\n"))
            .unwrap_or_default();
        // This refuses to move the reference if someone else has moved it meanwhile.
        let commit = format!(
            "commit {REFERENCE}\ncommitter {committer}\ndata {}\n{message}\n{from}M 040000 {tree} \"\"\n",
            message.len() + 1
        );
        fast_import(repository, commit.into()).map(drop)
    }
}

fn fast_import(repository: &Repository, mut stream: Vec<u8>) -> Result<String> {
    stream.extend(b"done\n");
    repository
        .git
        .text_for_input(["fast-import", "--quiet", "--done"], &stream)
}

fn write_blobs(repository: &Repository, texts: &[Vec<u8>]) -> Result<Vec<ObjectId>> {
    let mut stream = Vec::new();
    for (mark, text) in (1..).zip(texts) {
        write!(stream, "blob\nmark :{mark}\ndata {}\n", text.len())?;
        stream.extend(text);
        writeln!(stream, "get-mark :{mark}")?;
    }
    fast_import(repository, stream)?
        .lines()
        .map(|id| parse_id(id).context("git named no blob"))
        .collect()
}

/// Writes the folders a level at a time, the deepest first. `git fast-import` could write them
/// too, but its time grows with the square of the number of names.
fn write_tree(
    repository: &Repository,
    files: impl Iterator<Item = (String, String)>,
) -> Result<String> {
    type Levels = BTreeMap<usize, BTreeMap<String, String>>;
    let add = |levels: &mut Levels, about: &str, path: &str| {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let listing = levels
            .entry(path.matches('/').count())
            .or_default()
            .entry(folder.to_owned())
            .or_default();
        listing.extend([about, "\t", name, "\0"]);
    };
    let mut levels = Levels::new();
    files.for_each(|(about, path)| add(&mut levels, &about, &path));
    loop {
        let (depth, folders) = levels.pop_last().context("there are no notes")?;
        let listings: String = folders
            .values()
            .flat_map(|listing| [listing, "\0"])
            .collect();
        let ids = repository
            .git
            .text_for_input(["mktree", "--batch", "-z"], listings.as_bytes())?;
        if depth == 0 {
            return Ok(ids);
        }
        folders
            .keys()
            .zip(ids.lines())
            .for_each(|(folder, id)| add(&mut levels, &format!("040000 tree {id}"), folder));
    }
}
