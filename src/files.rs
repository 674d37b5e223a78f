//! Reading and writing the user's files.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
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
    if malformed {
        let good_lines = text
            .lines()
            .take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER));
        bail!(
            "line {} is not UTF-8; save the file as UTF-8",
            good_lines.count() + 1
        );
    }
    Ok(text)
}

/// Writes all of a file or none of it: `path` is replaced only once `fill` has succeeded.
pub fn write_whole<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let written = replace_file(path, fill);
    written.map_err(|error| {
        // `fill` can also fail for reasons that have nothing to do with this file.
        let is_about_writing = error.is::<std::io::Error>() || error.is::<csv::Error>();
        match is_about_writing {
            true => error.context(format!("cannot write {}", path.display())),
            false => error,
        }
    })
}

fn replace_file<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        // A pipe or a device must be written to, not replaced.
        return fill_file(&File::create(path)?, fill);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(found) = existing {
        draft.as_file().set_permissions(found.permissions())?;
    }
    let result = fill_file(draft.as_file(), fill)?;
    draft.as_file().sync_data()?;
    draft.persist(target).map_err(|failure| failure.error)?;
    Ok(result)
}

fn fill_file<T>(file: &File, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    let result = fill(&mut out)?;
    out.flush()?;
    Ok(result)
}
