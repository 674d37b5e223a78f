//! Reading and writing the user's files.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use directories::ProjectDirs;

pub fn user_folders() -> Result<ProjectDirs> {
    ProjectDirs::from("", "", "git-label-commits").context("cannot find your home folder; set HOME")
}

/// A file's bytes, or standard input's for `-`.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        std::io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        check_size(file.metadata()?.len(), limit)?;
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

pub fn check_size(size: u64, limit: u64) -> Result<()> {
    ensure!(
        size <= limit,
        "it is over the limit of {}",
        indicatif::BinaryBytes(limit)
    );
    Ok(())
}

/// UTF-8, or the encoding that a byte-order mark names.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let line = || {
        text.lines()
            .take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER))
            .count()
            + 1
    };
    ensure!(
        !malformed,
        "line {} is not UTF-8; save the file as UTF-8",
        line()
    );
    Ok(text)
}

/// Writes all of a file or none of it: `path` is replaced only once `fill` has succeeded.
pub fn write_whole<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let failed = || format!("cannot write {}", path.display());
    let fill_file = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        let is_ours =
            |error: &anyhow::Error| error.is::<std::io::Error>() || error.is::<csv::Error>();
        let result = fill(&mut out).map_err(|error| {
            if is_ours(&error) {
                error.context(failed())
            } else {
                error
            }
        })?;
        out.flush().with_context(failed)?;
        Ok(result)
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        // A pipe or a device must be written to, not replaced.
        return fill_file(&File::create(path).with_context(failed)?);
    }
    let target = fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .with_context(failed)?;
    let create = |draft: &Path| File::create_new(draft);
    let draft = tempfile::Builder::new()
        .make_in(target.parent().unwrap_or(&target), create)
        .with_context(failed)?;
    if let Some(found) = existing {
        draft
            .as_file()
            .set_permissions(found.permissions())
            .with_context(failed)?;
    }
    let result = fill_file(draft.as_file())?;
    draft.as_file().sync_data().with_context(failed)?;
    draft.persist(target).with_context(failed)?;
    Ok(result)
}
