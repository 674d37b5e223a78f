//! Undoes what a program printed for a terminal's sake, though its output went to a pipe.

use std::sync::LazyLock;

use regex::Regex;
use textwrap::core::display_width;

use super::regex;

/// `ollama run` wraps a line by moving back over the unfinished word, erasing it, and printing it
/// again on a new line. After a space there is nothing to move back over.
static LINE_WRAP: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:\x1b\[(?<columns>[0-9]+)D| )\x1b\[K\r?\n"));

/// `text` without its escape codes, and with the lines that they wrapped joined again.
pub fn remove(text: &str) -> String {
    if !text.contains('\x1b') {
        return text.to_owned();
    }
    let mut joined = String::new();
    let mut done = 0;
    for wrap in LINE_WRAP.captures_iter(text) {
        let range = wrap.get_match().range();
        joined += &console::strip_ansi_codes(&text[done..range.start]);
        match wrap.name("columns") {
            Some(columns) => erase(&mut joined, columns.as_str().parse().unwrap_or_default()),
            None => joined.push(' '),
        }
        done = range.end;
    }
    joined + &console::strip_ansi_codes(&text[done..])
}

fn erase(text: &mut String, columns: usize) {
    let mut erased = 0;
    while erased < columns
        && let Some(character) = text.pop()
    {
        erased += display_width(character.encode_utf8(&mut [0; 4]));
    }
}
