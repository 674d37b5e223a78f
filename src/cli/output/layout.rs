//! Fits text to the terminal's width.

use std::io::Write;

use anyhow::Result;
use console::{Alignment, Term};

use crate::text::{inert, inert_lines};

const USUAL_WIDTH: usize = 80;

pub fn width() -> usize {
    let from_environment = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    from_environment
        .or_else(|| Some(Term::stdout().size_checked()?.1.into()))
        .unwrap_or(USUAL_WIDTH)
        .clamp(20, 1000)
}

/// `text`, made harmless, and cut to at most `width` columns.
pub fn clipped(text: &str, width: usize) -> String {
    console::truncate_str(&inert(text), width.max(1), "…").into_owned()
}

/// The same, and padded to that width.
pub fn column(text: &str, width: usize) -> String {
    console::pad_str(&clipped(text, width), width, Alignment::Left, None).into_owned()
}

pub fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> usize {
    texts
        .into_iter()
        .map(|text| console::measure_text_width(&inert(text.as_ref())))
        .max()
        .unwrap_or(0)
}

/// Writes prose, broken into lines that fit.
pub fn paragraph(out: &mut dyn Write, text: &str) -> Result<()> {
    Ok(writeln!(
        out,
        "{}",
        textwrap::fill(
            &inert_lines(text),
            textwrap::Options::new(width())
                .break_words(false)
                .word_splitter(textwrap::WordSplitter::NoHyphenation)
        )
    )?)
}
