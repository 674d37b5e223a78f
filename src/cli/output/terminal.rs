//! Writes to standard output, standard error or a file.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use crate::text::inert_lines;

/// Says something on standard error. If that is closed, there is nobody to tell.
pub fn note(message: &str) {
    let _ = writeln!(std::io::stderr(), "{}", inert_lines(message));
}

/// Says something on standard output.
pub fn say(message: &str) -> Result<()> {
    to_stdout(|out| Ok(writeln!(out, "{}", inert_lines(message))?))
}

pub fn to_stdout<T>(fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    buffered(std::io::stdout().lock(), fill)
}

pub(super) fn buffered<T>(
    out: impl Write,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let result = fill(&mut out);
    if result.is_ok() {
        out.flush()?;
    }
    // After an error, a header that is still in the buffer should not be printed.
    drop(out.into_parts());
    result
}

/// Writes all of the file or none of it. Without a path, or for `-`, writes to standard output.
pub fn to_file<T>(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    match path.filter(|&path| path != Path::new("-")) {
        Some(path) => crate::files::write_whole(path, fill),
        None => to_stdout(fill),
    }
}
