//! The mailmap, which gives one name to all of a person's identities.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result, bail};

use super::Repository;
use super::git::CANNOT_RUN;

const AT_HEAD: &str = "HEAD:.mailmap";

/// Why authors' names may be wrong, and how to mend that, if a partial clone lacks the mailmap.
pub fn missing(repository: &Repository) -> Result<Option<String>> {
    let Some(blob) = blob_name(repository)? else {
        return Ok(None);
    };
    let git = &repository.git;
    if !git.is_partial_clone()? {
        return Ok(None);
    }
    // Listing the file fails if a tree is missing, and gives nothing if there is no such file.
    let (revision, path) = blob.split_once(':').unwrap_or((&blob, ""));
    if repository.resolve_revision(revision)?.is_none() {
        return Ok(None);
    }
    let listing = git.text(["ls-tree", "--full-tree", revision, "--", path]);
    let is_absent = listing.is_ok_and(|listing| listing.is_empty());
    if is_absent || git.text(["cat-file", "-e", &blob]).is_ok() {
        return Ok(None);
    }
    let folder = repository.common_dir.to_string_lossy();
    let fetch = shell_words::join(["git", "-C", &folder, "cat-file", "-e", &blob]);
    Ok(Some(format!(
        "{} is a partial clone that lacks {blob}, so one author may go by several names. \
         `{fetch}` fetches that file, if there is one",
        repository.name
    )))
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
        let blob = blob_name(repository)?;
        let has_blob = match blob.as_deref() {
            Some(AT_HEAD) => !matches!(repository.file_at_head(".mailmap", u64::MAX), Ok(None)),
            name => name.is_some(),
        };
        let file = repository.work_tree().map(|folder| folder.join(".mailmap"));
        let has_file = file.is_some_and(|file| file.exists());
        if !has_blob && !has_file && repository.git.setting("mailmap.file")?.is_none() {
            return Ok(None);
        }
        let mut arguments = Vec::new();
        // Git may give up on the mailmap's other sources if it cannot read this one.
        if let Some(blob) = blob {
            let readable = if missing(repository)?.is_some() {
                ""
            } else {
                &blob
            };
            arguments.extend(["-c".to_owned(), format!("mailmap.blob={readable}")]);
        }
        let mut command = repository.git.command(arguments);
        command
            .args(["check-mailmap", "--stdin"])
            .env("GIT_FLUSH", "1");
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
