//! Takes off what hosts, git and habits put around a message, so that only its author's own words
//! decide the guess. The LLM is still sent the message as it was written.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::history::message::text_to_label;

/// A ticket's or a pull request's number, or a release branch, in any of the usual forms.
const REFERENCE: &str = r"(?x-u:
      [A-Z][A-Z0-9]{1,15}-\d+ | (?:gh|bpo|sc)-\d+ | (?:[\w./-]+|PR\ )?[\#!]\d+ )";

/// What is dropped wherever it stands in brackets, as in `[skip ci]` or `(backport #12)`.
const BRACKETED: &str = r"(?xi-u:
      skip[\ -]\w+ | \w+[\ -]skip | no[\ -]ci
    | (?:back-?port|cherry[\ -]?pick)(?u:[^\])]*)
    | (?:(?:release|stable|branch)[/\ _-]?)?v?\d+(?:\.(?:\d+|x))+
    | (?:release|stable|branch)[/_-][\w.]+
    | (?:rfc\ )?patch(?:\ v\d+)?(?:\ \d+/\d+)? | wip | draft )";

/// What is dropped from the start of a subject.
const PREFIX: &str = r"(?xi-u:
      (?:fixup|squash|amend)!
    | (?:merged\ pr|pull\ request|pr)\ \#?\d+:
    | merged?\ [\w./-]*\#\d+:
    | (?:automated\ )?(?:back-?port|cherry[\ -]?pick)(?:ed)?(?:[\ (][\w\ ./\#-]*\d[\w\ ./\#)-]*)?:
    | (?:release|stable)[/-]v?\d[\w.]*:
    | (?-i:UPSTREAM|FROMLIST|FROMGIT): | (?:wip|draft):
    | (?:bug|issue|ticket)\ \#?\d+(?::|\ -) )";

/// Names that only look like tickets.
const STANDARDS: [&str; 7] = ["UTF-", "SHA-", "ISO-", "CVE-", "RFC-", "AES-", "PSR-"];

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static SUBJECT_DRESSING: LazyLock<Regex> = LazyLock::new(|| {
    let references = format!("{REFERENCE}(?:,? {REFERENCE})*");
    let bracketed = format!(r"[\[(](?:{references}|{BRACKETED})[\])]");
    let leading = format!(r"^(?:{bracketed}:?|{references}(?:[:.,]| |$)|{PREFIX})(?: *[|-] )?");
    let later = format!(r"{bracketed}| {REFERENCE}(?::? |$)|\*\*\*NO_CI\*\*\*");
    compile(&format!("{leading}|{later}"))
});

/// Gerrit and Gitea quote the title within the subject of a merge.
static QUOTED_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    compile(r#"^Merge (?:"(.+)"(?: into [^ ]+)?|pull request '(.+)' \(#[0-9]+\) from .+)$"#)
});

/// The starts of subjects whose title, if there is one, comes below.
const TITLE_BELOW: [&str; 8] = [
    "Merge pull request ",
    "Merge branch ",
    "Merge remote-tracking branch ",
    "Merge tag ",
    "Merged in ",
    "Auto merge of #",
    "Rollup merge of #",
    "amend! ",
];

/// The starts of lines that hosts add to a body.
const HOST_LINES: [&str; 6] = [
    "See merge request ",
    "Related work items: ",
    "Merge in ",
    "(cherry picked from commit ",
    "[skip ci]",
    "[ci skip]",
];

const SQUASH_HEADING: &str = "Squashed commit of the following:";
/// No message is dressed more often than this, unless it was made to waste time.
const MOST_LAYERS: usize = 8;

/// A message's own words.
#[derive(Debug, PartialEq)]
pub struct Undressed {
    pub subject: String,
    pub body: String,
}

pub fn undress(text: &str) -> Undressed {
    let mut text = without_emoji(text);
    for _ in 0..MOST_LAYERS {
        match inner_message(text.trim()) {
            Some(inner) => text = inner.into(),
            None => break,
        }
    }
    let (subject, body) = subject_and_body(text.trim());
    // Some hosts repeat the title as the body's first line.
    let (first_line, later_lines) = subject_and_body(body);
    let is_repeated = first_line.trim_start_matches("* ") == subject;
    Undressed {
        subject: subject.to_owned(),
        body: without_host_lines(if is_repeated { later_lines } else { body }),
    }
}

pub fn subject_and_body(text: &str) -> (&str, &str) {
    let (subject, body) = text.split_once('\n').unwrap_or((text, ""));
    (subject.trim(), body.trim())
}

/// The message with one layer of dressing taken off, if it has any.
fn inner_message(text: &str) -> Option<String> {
    let (subject, body) = subject_and_body(text);
    if subject == SQUASH_HEADING {
        return squashed_messages(body);
    }
    if subject.starts_with("Merge ")
        && let Some(found) = QUOTED_TITLE.captures(subject)
    {
        let title = found.get(1).or(found.get(2))?.as_str();
        return Some(format!("{title}\n{body}"));
    }
    if TITLE_BELOW.iter().any(|start| subject.starts_with(start))
        && let Some(message) = message_below(body)
    {
        return Some(message);
    }
    let mut dressings = SUBJECT_DRESSING.find_iter(subject);
    let dressing = dressings.find(|found| !names_a_standard(found.as_str()))?;
    let before = subject[..dressing.start()].trim_end();
    let after = subject[dressing.end()..].trim_start();
    let space = if after.starts_with(':') { "" } else { " " };
    Some(format!("{before}{space}{after}\n{body}"))
}

fn names_a_standard(text: &str) -> bool {
    STANDARDS.iter().any(|name| text.contains(name))
}

/// The title and description under a merge's subject, or else the subjects that it lists.
fn message_below(body: &str) -> Option<String> {
    let body = without_host_lines(body);
    let (first_line, later_lines) = subject_and_body(&body);
    if first_line.is_empty() || first_line.ends_with("Conflicts:") {
        return None;
    }
    match first_line.strip_prefix("* ") {
        // With `merge.log`, git heads the list with the branch's name.
        Some(heading) if heading.ends_with(':') => Some(later_lines.to_owned()),
        Some(subject) => Some(format!("{subject}\n{later_lines}")),
        None => Some(body),
    }
}

/// The messages that `git merge --squash` lists, oldest first: later commits tend to mend the first.
fn squashed_messages(log: &str) -> Option<String> {
    let mut messages: Vec<String> = Vec::new();
    for line in log.lines() {
        if line.starts_with("commit ") {
            messages.push(String::new());
        } else if let Some(message) = messages.last_mut()
            && (line.is_empty() || line.starts_with("    "))
        {
            message.push_str(line.strip_prefix("    ").unwrap_or(line));
            message.push('\n');
        }
    }
    let without_trailers = |message: &String| text_to_label(message, &[]);
    let oldest_first: Vec<String> = messages.iter().rev().map(without_trailers).collect();
    let joined = oldest_first.join("\n\n");
    (!joined.trim().is_empty()).then_some(joined)
}

fn without_host_lines(body: &str) -> String {
    let mut kept = String::with_capacity(body.len());
    for line in body.lines() {
        if !HOST_LINES.iter().any(|start| line.starts_with(start)) {
            kept.push_str(line);
            kept.push('\n');
        }
    }
    kept.trim().to_owned()
}

/// An emoji or a code such as `:sparkles:`, with the spaces after it.
static EMOJI: LazyLock<Regex> = LazyLock::new(|| {
    let picture =
        r"[\u{200d}\u{20e3}\u{2139}\u{21a9}\u{21aa}\u{2300}-\u{2bff}\u{fe0f}\u{1f000}-\u{1faff}]";
    let code = r":[a-z0-9_+-]+:";
    compile(&format!(r"(?m)(^| )(?:(?:{picture}|{code}) *)+|{picture}+"))
});

fn without_emoji(text: &str) -> Cow<'_, str> {
    // Most messages can be passed without running the pattern.
    let may_have_code = text.starts_with(':') || text.contains(" :") || text.contains("\n:");
    if text.is_ascii() && !may_have_code {
        return text.into();
    }
    EMOJI.replace_all(text, "$1")
}
