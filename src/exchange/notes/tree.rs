//! The tree behind a notes reference: reading its notes and other files, and committing new ones.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result};
use foldhash::HashMap;

use crate::history::{ObjectId, Repository, parse_id};

pub const REFERENCE: &str = "refs/notes/labels";
/// As git does, more notes than this go in folders named after their first two digits.
const MOST_WITHOUT_FOLDERS: usize = 255;

pub struct Note {
    path: String,
    pub blob: ObjectId,
}

pub struct NotesTree {
    pub tip: Option<ObjectId>,
    pub notes: HashMap<ObjectId, Note>,
    /// The files that are no notes: for each path, its mode, type and id as git lists them.
    others: BTreeMap<String, String>,
}

/// What one commit on the reference changes.
#[derive(Default)]
pub struct Update {
    /// Each distinct new note.
    pub texts: Vec<Vec<u8>>,
    /// A commit, and the place of its new note in `texts`. An empty note is removed.
    pub notes: Vec<(ObjectId, usize)>,
    /// The path and the contents of a file that is no note.
    pub file: Option<(String, Vec<u8>)>,
}

impl NotesTree {
    pub fn read(repository: &Repository) -> Result<Self> {
        let mut tree = Self {
            tip: repository.resolve_revision(REFERENCE)?,
            notes: HashMap::default(),
            others: BTreeMap::new(),
        };
        let Some(tip) = tree.tip else {
            return Ok(tree);
        };
        let listing =
            repository
                .git
                .text(["ls-tree", "-r", "-z", "--full-tree", &tip.to_string()])?;
        for (entry, path) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
            let path = path.to_owned();
            match (parse_id(&path.replace('/', "")), blob_in(entry)) {
                (Some(commit), Some(blob)) if !tree.notes.contains_key(&commit) => {
                    tree.notes.insert(commit, Note { path, blob });
                }
                _ => drop(tree.others.insert(path, entry.to_owned())),
            }
        }
        Ok(tree)
    }

    /// The path and the blob of each file that is no note.
    pub fn other_files(&self) -> impl Iterator<Item = (&str, ObjectId)> {
        let others = self.others.iter();
        others.filter_map(|(path, entry)| Some((path.as_str(), blob_in(entry)?)))
    }

    pub fn commit(mut self, repository: &Repository, update: &Update, message: &str) -> Result<()> {
        let file_contents = update.file.iter().map(|(_, contents)| contents);
        let blobs = write_blobs(repository, update.texts.iter().chain(file_contents))?;
        if let Some((path, _)) = &update.file {
            self.others
                .insert(path.clone(), file_entry(blobs[update.texts.len()]));
        }
        let has_folders = self.notes.len().max(update.notes.len()) > MOST_WITHOUT_FOLDERS;
        for &(commit, text) in &update.notes {
            let old = self.notes.remove(&commit);
            if update.texts[text].is_empty() {
                continue;
            }
            let path = old.map_or_else(|| note_path(commit, has_folders), |old| old.path);
            let blob = blobs[text];
            self.notes.insert(commit, Note { path, blob });
        }
        let notes = self
            .notes
            .into_values()
            .map(|note| (note.path, file_entry(note.blob)));
        let tree = write_tree(repository, notes.chain(self.others))?;

        let mut commit = Vec::new();
        writeln!(
            commit,
            "commit {REFERENCE}\ncommitter {}",
            committer(repository)
        )?;
        writeln!(commit, "data {}\n{message}", message.len() + 1)?;
        // This refuses to move the reference if someone else has moved it meanwhile.
        if let Some(tip) = self.tip {
            writeln!(commit, "from {tip}")?;
        }
        writeln!(commit, "M 040000 {tree} \"\"")?;
        fast_import(repository, commit).map(drop)
    }
}

fn blob_in(entry: &str) -> Option<ObjectId> {
    let (_, id) = entry.split_once(" blob ")?;
    parse_id(id)
}

fn file_entry(blob: ObjectId) -> String {
    format!("100644 blob {blob}")
}

fn note_path(commit: ObjectId, has_folders: bool) -> String {
    let mut path = commit.to_string();
    if has_folders {
        path.insert(2, '/');
    }
    path
}

/// A CI job often has no identity, and these notes are the program's work.
fn committer(repository: &Repository) -> String {
    let configured = repository.git.text(["var", "GIT_COMMITTER_IDENT"]);
    configured.unwrap_or_else(|_| {
        format!(
            "git label-commits <> {} +0000",
            jiff::Timestamp::now().as_second()
        )
    })
}

fn fast_import(repository: &Repository, mut stream: Vec<u8>) -> Result<String> {
    stream.extend(b"done\n");
    // The facts are mostly digests, which take long to compress and hardly shrink.
    let arguments = [
        "-c",
        "pack.compression=0",
        "fast-import",
        "--quiet",
        "--done",
        "--depth=0",
    ];
    repository.git.text_for_input(arguments, &stream)
}

fn write_blobs<'a>(
    repository: &Repository,
    contents: impl Iterator<Item = &'a Vec<u8>>,
) -> Result<Vec<ObjectId>> {
    let mut stream = Vec::new();
    for (mark, bytes) in (1..).zip(contents) {
        write!(stream, "blob\nmark :{mark}\ndata {}\n", bytes.len())?;
        stream.extend(bytes);
        writeln!(stream, "\nget-mark :{mark}")?;
    }
    let ids = fast_import(repository, stream)?;
    ids.lines()
        .map(|id| parse_id(id).context("git named no blob"))
        .collect()
}

/// For each depth, and each folder at that depth, its listing in the form that `git mktree` reads.
#[derive(Default)]
struct Listings(BTreeMap<usize, BTreeMap<String, String>>);

impl Listings {
    fn add(&mut self, path: &str, entry: &str) {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let folders = self.0.entry(path.matches('/').count()).or_default();
        let listing = folders.entry(folder.to_owned()).or_default();
        listing.extend([entry, "\t", name, "\0"]);
    }
}

/// Writes the folders a level at a time, the deepest first. `git fast-import` could write them
/// too, but its time grows with the square of the number of names.
fn write_tree(
    repository: &Repository,
    files: impl Iterator<Item = (String, String)>,
) -> Result<String> {
    let mut listings = Listings::default();
    for (path, entry) in files {
        listings.add(&path, &entry);
    }
    loop {
        let (depth, folders) = listings.0.pop_last().context("there are no notes")?;
        let input: String = folders
            .values()
            .flat_map(|listing| [listing, "\0"])
            .collect();
        let ids = repository
            .git
            .text_for_input(["mktree", "--batch", "-z"], input.as_bytes())?;
        if depth == 0 {
            return Ok(ids);
        }
        for (folder, id) in folders.keys().zip(ids.lines()) {
            listings.add(folder, &format!("040000 tree {id}"));
        }
    }
}
