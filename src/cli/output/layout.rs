//! Fits text to the terminal's width.

use std::io::Write;

use anyhow::Result;
use console::{Alignment, Term, measure_text_width};
use textwrap::{Options, WordSplitter};

use crate::text::{inert, inert_lines};

const USUAL_WIDTH: usize = 80;

pub fn width() -> usize {
    let variable = std::env::var("COLUMNS").unwrap_or_default();
    let width = variable.parse().ok().or_else(|| {
        let (_, columns) = Term::stdout().size_checked()?;
        Some(columns.into())
    });
    width.unwrap_or(USUAL_WIDTH).clamp(20, 1000)
}

/// `text`, made harmless, and cut to at most `width` columns.
pub fn clipped(text: &str, width: usize) -> String {
    console::truncate_str(&inert(text), width.max(1), "…").into_owned()
}

/// The same, but cut near its start, since long paths and tags differ at their ends.
pub fn shortened(text: &str, width: usize) -> String {
    let text = inert(text);
    if measure_text_width(&text) <= width {
        return text.into_owned();
    }
    let mut start = clipped(&text, width / 4);
    let room = width.saturating_sub(measure_text_width(&start));
    let ends = text.char_indices().rev().map(|(at, _)| &text[at..]);
    let end = ends
        .take_while(|end| measure_text_width(end) <= room)
        .last();
    start.extend(end);
    start
}

/// `text`, clipped or padded to `width`.
pub fn column(text: &str, width: usize) -> String {
    console::pad_str(&clipped(text, width), width, Alignment::Left, None).into_owned()
}

pub fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> usize {
    let width_of = |text: S| measure_text_width(&inert(text.as_ref()));
    texts.into_iter().map(width_of).max().unwrap_or(0)
}

/// Words are kept whole, so that flags and paths can be copied.
fn wrapping() -> Options<'static> {
    Options::new(width())
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation)
}

/// Writes prose, broken into lines that fit.
pub fn paragraph(out: &mut dyn Write, text: &str) -> Result<()> {
    let wrapped = textwrap::fill(&inert_lines(text), wrapping());
    Ok(writeln!(out, "{wrapped}")?)
}

/// The same, set in from the margin and passed through `paint`.
pub fn indented(out: &mut dyn Write, text: &str, paint: impl Fn(&str) -> String) -> Result<()> {
    let wrapping = wrapping().initial_indent("  ").subsequent_indent("    ");
    let wrapped = textwrap::fill(&inert_lines(text), wrapping);
    Ok(writeln!(out, "{}", paint(&wrapped))?)
}
