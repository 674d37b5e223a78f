//! The mailmap, which gives one name to all of a person's identities.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result, bail};

use super::Repository;
use super::git::CANNOT_RUN;

const AT_HEAD: &str = "HEAD:.mailmap";

/// Why authors' names may be wrong, and how to mend that, if the clone lacks the mailmap.
pub fn missing(repository: &Repository) -> Result<Option<String>> {
    let Some(blob) = blob_name(repository)? else {
        return Ok(None);
    };
    if presence(repository, &blob)? != Presence::Missing {
        return Ok(None);
    }
    let folder = repository.common_dir.to_string_lossy();
    let fetch = shell_words::join(["git", "-C", &folder, "cat-file", "-e", &blob]);
    Ok(Some(format!(
        "The clone {} lacks {blob}, so one author may go by several names. \
         `{fetch}` fetches that file, if there is one",
        repository.name
    )))
}

#[derive(PartialEq)]
enum Presence {
    Readable,
    NoSuchFile,
    /// The clone lacks the file, or a tree that would say whether there is one.
    Missing,
}

fn presence(repository: &Repository, blob: &str) -> Result<Presence> {
    if let Some(path) = blob.strip_prefix("HEAD:") {
        return Ok(match repository.file_at_head(path, u64::MAX) {
            Ok(Some(_)) => Presence::Readable,
            Ok(None) => Presence::NoSuchFile,
            Err(_) => Presence::Missing,
        });
    }
    let git = &repository.git;
    if git.text(["cat-file", "-e", blob]).is_ok() {
        return Ok(Presence::Readable);
    }
    let (revision, path) = blob.split_once(':').unwrap_or((blob, ""));
    if repository.resolve_revision(revision)?.is_none() {
        return Ok(Presence::NoSuchFile);
    }
    Ok(
        match git.text(["ls-tree", "--full-tree", revision, "--", path]) {
            Ok(listing) if listing.is_empty() => Presence::NoSuchFile,
            _ => Presence::Missing,
        },
    )
}

/// Refuses to go on without the mailmap. Call this for any result that depends on who is who.
pub fn require(repository: &Repository) -> Result<()> {
    match missing(repository)? {
        Some(explanation) => bail!("{explanation}"),
        None => Ok(()),
    }
}

/// The committed mailmap to use. Git reads `HEAD`'s only in a bare repository, but a clone that
/// has not checked the file out needs it just as much.
fn blob_name(repository: &Repository) -> Result<Option<String>> {
    if let Some(name) = repository.git.setting("mailmap.blob")? {
        return Ok(Some(name.to_owned()).filter(|name| !name.is_empty()));
    }
    let is_sparse = repository.git.setting("core.sparsecheckout")? == Some("true");
    let is_checked_out = repository.work_tree().is_some_and(|folder| {
        let has_all_files = !is_sparse && repository.git_dir.join("index").exists();
        has_all_files || folder.join(".mailmap").exists()
    });
    Ok((!is_checked_out).then(|| AT_HEAD.to_owned()))
}

/// One `git check-mailmap`, which is asked about each identity in turn.
pub(super) struct Mailmap {
    child: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Mailmap {
    /// `None` if the repository has no mailmap, which saves starting git.
    pub fn open(repository: &Repository) -> Result<Option<Self>> {
        let mut readable_blob = String::new();
        if let Some(blob) = blob_name(repository)?
            && presence(repository, &blob)? == Presence::Readable
        {
            readable_blob = blob;
        }
        let file = repository.work_tree().map(|folder| folder.join(".mailmap"));
        let has_file = file.is_some_and(|file| file.exists())
            || repository.git.setting("mailmap.file")?.is_some();
        if readable_blob.is_empty() && !has_file {
            return Ok(None);
        }
        let setting = format!("mailmap.blob={readable_blob}");
        let mut command = repository
            .git
            .command(["-c", &setting, "check-mailmap", "--stdin"]);
        command.env("GIT_FLUSH", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().context(CANNOT_RUN)?;
        let questions = child.stdin.take().context(CANNOT_RUN)?;
        let answers = child.stdout.take().context(CANNOT_RUN)?;
        Ok(Some(Self {
            child,
            questions,
            answers: BufReader::new(answers),
        }))
    }

    /// The proper `Name <email>` for one that a commit holds.
    pub fn proper_identity(&mut self, identity: &str) -> Result<String> {
        // Git would refuse to parse these.
        if !identity.contains('<') || identity.contains('\0') {
            return Ok(identity.to_owned());
        }
        let failure = "`git check-mailmap` cannot read the mailmap; run it to see why";
        let question = format!("{identity}\n");
        self.questions
            .write_all(question.as_bytes())
            .context(failure)?;
        let mut line = Vec::new();
        if self.answers.read_until(b'\n', &mut line).context(failure)? == 0 {
            bail!(failure);
        }
        Ok(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
    }
}

impl Drop for Mailmap {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
