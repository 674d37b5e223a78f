//! The parts of a commit message: its subject, and the text that gets labelled.

use std::borrow::Cow;

/// In characters, for the text that is labelled and for a subject.
pub const LONGEST_TEXT: usize = 1000;
/// In characters, for the text in which secrets are looked for.
const LONGEST_UNCUT_TEXT: usize = LONGEST_TEXT + 600;
pub(super) const CHERRY_PICK_NOTE: &str = "(cherry picked from commit ";

fn first_characters(text: &str, count: usize) -> &str {
    if text.len() <= count {
        return text;
    }
    text.char_indices()
        .nth(count)
        .map_or(text, |(end, _)| &text[..end])
}

/// The first paragraph on one line, like git's `%s`.
pub fn subject(message: &str) -> Cow<'_, str> {
    let lines = message.lines().map(str::trim_ascii_end);
    let mut lines = lines.skip_while(|line| line.is_empty());
    let mut subject = Cow::Borrowed(lines.next().unwrap_or_default());
    for line in lines.take(LONGEST_TEXT - 1) {
        if line.is_empty() {
            break;
        }
        subject.to_mut().push(' ');
        subject.to_mut().push_str(line);
    }
    match subject {
        Cow::Borrowed(line) => first_characters(line, LONGEST_TEXT).into(),
        Cow::Owned(joined) => first_characters(&joined, LONGEST_TEXT).to_owned().into(),
    }
}

pub fn without_cherry_pick_note(mut message: &str) -> &str {
    while message.ends_with(')')
        && let Some((before, last)) = message.rsplit_once('\n')
        && last.starts_with(CHERRY_PICK_NOTE)
    {
        message = before.trim_ascii_end();
    }
    message
}

/// A message without its HTML comments and its trailers, which hold names and addresses,
/// followed by the subjects that it `brought_in`, and cut at [`LONGEST_TEXT`].
///
/// Stored answers are keyed by this text, so any change to it would have them asked again.
pub fn text_to_label(message: &str, brought_in: &[String]) -> String {
    text_cut_at(message, brought_in, LONGEST_TEXT)
}

/// The same text, cut some hundreds of characters later.
pub fn uncut_text(message: &str, brought_in: &[String]) -> String {
    let text = text_to_label(message, brought_in);
    let longer = text_cut_at(message, brought_in, LONGEST_UNCUT_TEXT);
    // They can differ where the cut falls in a very long run of white space.
    let was_cut = text.chars().count() == LONGEST_TEXT;
    if was_cut && longer.starts_with(&text) {
        longer
    } else {
        text
    }
}

fn text_cut_at(message: &str, brought_in: &[String], longest: usize) -> String {
    let message = without_comments(message);
    let message = without_cherry_pick_note(message.trim());
    let closing = closing_trailers(message).unwrap_or(usize::MAX);
    let mut text = String::with_capacity(message.len().min(longest));
    let mut in_trailer = false;
    let mut may_fold = false;
    let mut offset = 0;
    for line in message.split_inclusive('\n') {
        let is_closing = offset >= closing;
        let is_indented = line.starts_with([' ', '\t']);
        let is_folded = in_trailer && is_indented && (may_fold || line.contains('@'));
        // In a squashed message, every line is indented and none is a continuation.
        may_fold = is_closing && (may_fold || !is_indented);
        let is_dropped = is_closing && (is_trailer(line) || line.starts_with(CHERRY_PICK_NOTE));
        in_trailer = offset > 0 && (is_folded || is_dropped || names_a_person(line));
        offset += line.len();
        if !in_trailer {
            text.push_str(first_characters(line, longest));
        }
        // A character takes four bytes at most, so the text is now long enough.
        if text.len() >= 4 * longest {
            break;
        }
    }
    text.truncate(text.trim_end().len());
    for (number, subject) in brought_in.iter().enumerate() {
        text.push_str(if number == 0 { "\n\n* " } else { "\n* " });
        text.push_str(subject);
    }
    text.truncate(first_characters(&text, longest).len());
    text
}

fn without_comments(mut message: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    while message.contains("<!--")
        && let Some((before, rest)) = message.split_once("<!--")
        && let Some((_, after)) = rest.split_once("-->")
    {
        kept.push_str(before);
        message = after;
    }
    if kept.is_empty() {
        message.into()
    } else {
        (kept + message).into()
    }
}

/// Where the closing block of trailers starts. As for git, that is the last paragraph if it is all
/// trailers, or if it has a sign-off or the like among other lines.
fn closing_trailers(message: &str) -> Option<usize> {
    let lines_from_the_end = message.split_inclusive('\n').rev();
    let last_lines = lines_from_the_end.take_while(|line| !line.trim_ascii().is_empty());
    let length: usize = last_lines.map(str::len).sum();
    let (before, paragraph) = message.split_at(message.len() - length);
    // A forge puts a pull request's title alone under "Merge ...", and it may well hold a colon.
    let is_title = before.starts_with("Merge ")
        && !before.trim_end().contains('\n')
        && !paragraph.contains('\n');
    let mut lines = paragraph
        .lines()
        .filter(|line| !line.starts_with([' ', '\t']) && !line.starts_with(CHERRY_PICK_NOTE));
    let is_block = lines.clone().all(is_trailer) || lines.any(names_a_person);
    (is_block && !is_title && !before.is_empty()).then_some(before.len())
}

/// In lower case, `parser: add x` is a sentence and no trailer.
fn is_trailer(line: &str) -> bool {
    let Some((key, _)) = key_and_value(line) else {
        return false;
    };
    !key.contains(' ') && (key.starts_with(char::is_uppercase) || key.contains('-'))
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let ends_key = |byte: u8| !byte.is_ascii_alphanumeric() && !b"-_ ".contains(&byte);
    let end = line.bytes().take(40).position(ends_key)?;
    let key = &line[..end];
    let value = line[end..].strip_prefix(':')?;
    let starts_with_letter = key.starts_with(|c: char| c.is_ascii_alphabetic());
    // `std::io` and `https://example.com` are no trailers.
    let is_path = value.starts_with([':', '/']);
    (starts_with_letter && !is_path).then_some((key, value))
}

/// Squashed commits leave such trailers in the middle of a message.
fn names_a_person(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '*', '-']);
    let Some((key, value)) = key_and_value(line) else {
        return false;
    };
    let key = key.trim_end().to_ascii_lowercase();
    let spaces = key.matches(' ').count();
    let gives_credit = key.ends_with("-by") || (key.ends_with(" by") && spaces <= 2);
    let is_role = ["cc", "author", "reviewer", "reviewers", "thanks-to"].contains(&key.as_str());
    gives_credit || is_role || (spaces == 0 && value.split_whitespace().any(is_address))
}

fn is_address(word: &str) -> bool {
    match word.split_once('@') {
        Some((user, host)) => !user.is_empty() && host.contains('.') && !word.contains('/'),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trailers_and_comments_are_not_labelled() {
        for (message, text) in [
            ("fix: typo", "fix: typo"),
            (
                "Add x\n\nCloses #12\nChange-Id: I12\nRequester: A\nSigned-off-by: A",
                "Add x\n\nCloses #12",
            ),
            (
                "Merge pull request #1\n\nParser: add x",
                "Merge pull request #1\n\nParser: add x",
            ),
            (
                "Squash\n\nfeat: add x\nfix: y",
                "Squash\n\nfeat: add x\nfix: y",
            ),
            (
                "Add x\n\nBody.\n\nFixes: abc\nSigned-off-by: A\n B <a@example.com>",
                "Add x\n\nBody.",
            ),
            (
                "Add x\r\n\r\nChange-Id: I12\r\n(cherry picked from commit 12)",
                "Add x",
            ),
            (
                "Squash\n\n    Author: A <a@example.com>\n    Tested-by: B\n    Add y",
                "Squash\n\n    Add y",
            ),
            (
                "Add x <!-- a\ntemplate -->now\n\nNote: kept,\nas it is prose",
                "Add x now\n\nNote: kept,\nas it is prose",
            ),
            (
                "Add x\n\nhttps://example.com/1",
                "Add x\n\nhttps://example.com/1",
            ),
        ] {
            assert_eq!(text_to_label(message, &[]), text);
        }
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(text_to_label(&"é".repeat(5000), &[]), "é".repeat(1000));
        assert_eq!(uncut_text(&"é".repeat(5000), &[]), "é".repeat(1600));
    }
}
