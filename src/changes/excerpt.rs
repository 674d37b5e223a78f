//! Chooses a few of a commit's changed lines to show the LLM.
//!
//! A line is shown whole or not at all, so that redaction sees a value beside its name. Redaction
//! cannot see the lines around it, so a line that they mark as a secret is left out here.

use std::sync::LazyLock;

use gix_imara_diff::{Algorithm, Diff, InternedInput};
use regex::Regex;

use crate::text::inert;

const MOST_FILES: usize = 3;
/// In characters, for the lines of all files together.
const ROOM: usize = 500;
/// Added lines say more, so deleted ones get this much unless the added ones leave more.
const ROOM_FOR_DELETED: usize = ROOM / 3;
const LONGEST_LINE: usize = 160;
/// Larger files are data, and slow to compare.
const LARGEST_FILE: usize = 2 << 20;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"^(import[ ({]|from \S+ import |(pub )?use \S+.*[;{]$|using \S+;|package \S+$|# ?include[ <"]|require[ (_]|"[\w./-]+"$)|= require\("#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The name of a secret, whose value may follow on the next lines.
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)passw|passphrase|pwd|secret|token|credential|authorization|[_.-]pass\b|(api|access|private|signing|encryption|master|license|[_.-])key";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Forty characters without a break, as in an encoded key. They would tell the LLM nothing.
static ENCODED_DATA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[A-Za-z0-9+=/]{40}").expect("the pattern is valid"));

#[derive(Default)]
pub struct Excerpt {
    files: Vec<QuotedFile>,
}

/// The changed lines of one file that may be shown.
struct QuotedFile {
    path: String,
    added: Vec<String>,
    deleted: Vec<String>,
}

impl Excerpt {
    pub fn is_full(&self) -> bool {
        self.files.len() >= MOST_FILES
    }

    pub fn add_file(&mut self, path: String, old: &[u8], new: &[u8]) {
        if old.len().max(new.len()) > LARGEST_FILE {
            return;
        }
        let old = String::from_utf8_lossy(old);
        let new = String::from_utf8_lossy(new);
        if declares_secrets(&old) || declares_secrets(&new) {
            return;
        }
        let input = InternedInput::new(&*old, &*new);
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_no_heuristic(&input);
        let added = quotable_lines(&new, |line| diff.is_added(line));
        let deleted = quotable_lines(&old, |line| diff.is_removed(line));
        if !added.is_empty() || !deleted.is_empty() {
            self.files.push(QuotedFile {
                path,
                added,
                deleted,
            });
        }
    }

    /// Each file's lines under a heading. Every line starts with a line break.
    pub fn text(&self) -> String {
        let all_added: Vec<&[String]> = self.files.iter().map(|file| &file.added[..]).collect();
        let all_deleted: Vec<&[String]> = self.files.iter().map(|file| &file.deleted[..]).collect();
        let least_deleted = fit(&all_deleted, ROOM_FOR_DELETED);
        let added = fit(&all_added, ROOM - characters(&least_deleted));
        let deleted = fit(&all_deleted, ROOM - characters(&added));
        let mut text = String::new();
        for ((file, added), deleted) in self.files.iter().zip(added).zip(deleted) {
            if added.is_empty() && deleted.is_empty() {
                continue;
            }
            text += &format!("\nSome changed lines of {}:", file.path);
            for line in deleted {
                text += &format!("\n- {line}");
            }
            for line in added {
                text += &format!("\n+ {line}");
            }
        }
        text
    }
}

/// The first lines of each file that fit in `room`, taken from the files in turn.
fn fit<'a>(files: &[&'a [String]], mut room: usize) -> Vec<&'a [String]> {
    let mut taken: Vec<&[String]> = vec![&[]; files.len()];
    let mut has_grown = true;
    while has_grown {
        has_grown = false;
        for (lines, taken) in files.iter().zip(&mut taken) {
            if let Some(next) = lines.get(taken.len())
                && let Some(left) = room.checked_sub(shown_length(next))
            {
                room = left;
                *taken = &lines[..=taken.len()];
                has_grown = true;
            }
        }
    }
    taken
}

fn characters(files: &[&[String]]) -> usize {
    let lines = files.iter().copied().flatten();
    lines.map(|line| shown_length(line)).sum()
}

fn shown_length(line: &str) -> usize {
    "\n+ ".len() + line.chars().count()
}

/// Whether the text is a Kubernetes secret or a PuTTY key, whose lines do not look like secrets.
fn declares_secrets(text: &str) -> bool {
    let signs = [
        "kind: Secret",
        "\"kind\": \"Secret\"",
        "PuTTY-User-Key-File",
    ];
    signs.iter().any(|sign| text.contains(sign))
}

/// The first changed lines that are worth showing and safe to show, as many as could fit.
fn quotable_lines(text: &str, is_changed: impl Fn(u32) -> bool) -> Vec<String> {
    let mut quoted: Vec<String> = Vec::new();
    let mut length = 0;
    let mut secrets = SecretContext::default();
    for (number, line) in (0..).zip(text.lines()) {
        let is_secret = secrets.covers(line);
        let line = line.trim();
        if is_secret || !is_changed(number) || !is_telling(line) {
            continue;
        }
        let line = inert(line).into_owned();
        if !quoted.contains(&line) {
            length += shown_length(&line);
            quoted.push(line);
        }
        if length > ROOM {
            break;
        }
    }
    quoted
}

fn is_telling(line: &str) -> bool {
    line.chars().any(char::is_alphanumeric)
        && line.chars().count() <= LONGEST_LINE
        && !IMPORT.is_match(line)
        && !ENCODED_DATA.is_match(line)
}

/// Follows a file's lines, to tell which belong to a secret that began on an earlier one.
#[derive(Default)]
struct SecretContext {
    is_in_key: bool,
    /// The indentation of the last line that named a secret, while its value may still go on.
    name_indentation: Option<usize>,
    follows_name: bool,
}

impl SecretContext {
    /// Call it with every line, in order.
    fn covers(&mut self, line: &str) -> bool {
        if line.trim().is_empty() {
            return false;
        }
        let is_key_marker = line.contains("PRIVATE KEY");
        let is_in_key = self.is_in_key || is_key_marker;
        if is_key_marker {
            self.is_in_key = line.rfind("BEGIN ") > line.rfind("END ");
        }
        let indentation = line.len() - line.trim_start().len();
        self.name_indentation.take_if(|name| indentation <= *name);
        let is_value = self.follows_name || self.name_indentation.is_some();
        let names_secret = SECRET_NAME.is_match(line);
        self.follows_name = names_secret;
        let opens_value = line
            .trim_end()
            .ends_with([':', '=', '|', '>', '-', '(', '[', '\\']);
        if names_secret && opens_value {
            self.name_indentation.get_or_insert(indentation);
        }
        is_in_key || is_value
    }
}
