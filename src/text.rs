//! Text for people: counts and shares, and other people's words made harmless.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use serde::Serialize;

/// Characters that command a terminal, or reorder the text around them.
fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with its active characters spelled out as JSON would spell them.
pub fn inert(text: &str) -> Cow<'_, str> {
    // Most text is printable ASCII, which is much quicker to check byte by byte.
    let is_plain = text
        .bytes()
        .fold(true, |so_far, byte| so_far & (b' '..=b'~').contains(&byte));
    if is_plain || !text.contains(is_active) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            _ if is_active(character) => drop(write!(shown, "\\u{:04x}", u32::from(character))),
            _ => shown.push(character),
        }
    }
    shown.into()
}

pub fn inert_lines(text: &str) -> String {
    text.lines().map(inert).collect::<Vec<_>>().join("\n")
}

/// A cell that a spreadsheet will not take for a formula.
pub fn cell(text: &str) -> Cow<'_, str> {
    let text = inert(text);
    if text
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        format!("'{text}").into()
    } else {
        text
    }
}

struct InertJson;

impl serde_json::ser::Formatter for InertJson {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        out.write_all(inert(fragment).as_bytes())
    }
}

/// One line of JSON, without its line end, that is safe to print on a terminal.
pub fn write_json(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, InertJson))?)
}

/// The same, with its line end.
pub fn write_json_line(out: &mut dyn Write, value: &impl Serialize) -> anyhow::Result<()> {
    write_json(&mut *out, value)?;
    Ok(writeln!(out)?)
}

/// As in `12,345`.
pub fn number(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// As in `1 commit` and `2,000 commits`.
pub fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        number(count),
        if count == 1 { "" } else { "s" }
    )
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn percent_range((low, high): (f64, f64)) -> String {
    format!("{:.1}–{:.1}%", 100.0 * low, 100.0 * high)
}
