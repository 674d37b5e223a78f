//! The `Key: value` lines that close a commit message.

use std::borrow::Cow;

use super::message::CHERRY_PICK_NOTE;

const SIGN_OFF: &str = "Signed-off-by: ";

/// The distinct values of the trailers with this key, in any letter case, as
/// `git shortlog --group=trailer:KEY` finds them.
pub fn values(message: &str, key: &str) -> Vec<String> {
    let mut values = Vec::new();
    let mut lines = closing_block(message).lines().peekable();
    while let Some(line) = lines.next() {
        let Some(trailer) = Trailer::parse(line) else {
            continue;
        };
        if !trailer.key.eq_ignore_ascii_case(key) {
            continue;
        }
        let mut value = trailer.value.to_owned();
        while let Some(continuation) = lines.next_if(|line| is_indented(line)) {
            value.push(' ');
            value.push_str(continuation.trim_ascii_start());
        }
        let value = value.trim_ascii().to_owned();
        if !values.contains(&value) {
            values.push(value);
        }
    }
    values
}

/// The last paragraph, if git takes it for trailers: either it holds nothing else, or at least a
/// quarter of it is trailers and git itself wrote one of them. For `git shortlog`, unlike
/// `git interpret-trailers`, that may be the first paragraph too.
fn closing_block(message: &str) -> &str {
    let message = without_closing_comments(message.trim_ascii_start());
    let start = last_paragraph_start(message);
    let mut trailers = 0;
    let mut others = 0;
    let mut has_gits_own = false;
    let mut in_trailer = false;
    for line in message[start..].lines() {
        if line.starts_with('#') {
            in_trailer = false;
        } else if is_indented(line) {
            others += usize::from(!in_trailer);
        } else {
            let is_gits_own = line.starts_with(SIGN_OFF) || line.starts_with(CHERRY_PICK_NOTE);
            has_gits_own |= is_gits_own;
            in_trailer = is_gits_own || Trailer::parse(line).is_some();
            trailers += usize::from(in_trailer);
            others += usize::from(!in_trailer);
        }
    }
    let is_block = others == 0 || (has_gits_own && trailers * 3 >= others);
    if is_block { &message[start..] } else { "" }
}

/// Git looks for trailers before closing comments, and before a merge's list of conflicts.
fn without_closing_comments(message: &str) -> &str {
    let mut end = 0;
    let mut offset = 0;
    let mut in_conflicts = false;
    for line in message.split_inclusive('\n') {
        offset += line.len();
        let is_comment = line.starts_with('#') || line == "\n";
        if line.trim_end_matches('\n') == "Conflicts:" {
            in_conflicts = true;
        } else if !(is_comment || (in_conflicts && line.starts_with('\t'))) {
            in_conflicts = false;
            end = offset;
        }
    }
    message[..end].trim_ascii_end()
}

/// The message without its trailers, so that adding, changing or removing them leaves it the same.
///
/// This takes more for a trailer than git does. Whether git takes a line for one depends on the
/// lines around it, so a new sign-off could otherwise change what happens to an old line.
pub(super) fn strip(message: &str) -> Cow<'_, str> {
    let mut kept = message;
    while let Some(before) = before_last_trailer(kept) {
        kept = before.trim_ascii_end();
    }
    // Tools also put their trailers above a closing line such as `Fixes #1`.
    let start = last_paragraph_start(kept);
    let (before, paragraph) = kept.split_at(start);
    if start == 0 || !paragraph.lines().any(is_added_by_tools) {
        return kept.into();
    }
    let mut stripped = before.to_owned();
    let lines = paragraph.split_inclusive('\n');
    stripped.extend(lines.filter(|line| !is_added_by_tools(line)));
    stripped.into()
}

/// What comes before the trailer that ends `message`, if one does. The first line is never one.
fn before_last_trailer(message: &str) -> Option<&str> {
    let (mut before, mut line) = message.rsplit_once('\n')?;
    while is_indented(line) && !line.trim_ascii().is_empty() {
        (before, line) = before.rsplit_once('\n')?;
    }
    if line.starts_with(CHERRY_PICK_NOTE) {
        return Some(before);
    }
    let trailer = Trailer::parse(line)?;
    // A link is no trailer, and nor is a heading such as `Changes:` over an indented list.
    let is_link = trailer.value.starts_with("//");
    let is_last_line = before.len() + 1 + line.len() == message.len();
    let is_heading = trailer.value.trim_ascii().is_empty() && !is_last_line;
    (!is_link && !is_heading).then_some(before)
}

fn is_added_by_tools(line: &str) -> bool {
    let Some(trailer) = Trailer::parse(line) else {
        return line.starts_with(CHERRY_PICK_NOTE);
    };
    let key = trailer.key.to_ascii_lowercase();
    key.ends_with("-by") || key.ends_with("-id") || key == "reviewed-on" || key == "cc"
}

fn last_paragraph_start(message: &str) -> usize {
    let lines_from_the_end = message.split_inclusive('\n').rev();
    let last_lines = lines_from_the_end.take_while(|line| !line.trim_ascii().is_empty());
    message.len() - last_lines.map(str::len).sum::<usize>()
}

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

struct Trailer<'a> {
    key: &'a str,
    value: &'a str,
}

impl<'a> Trailer<'a> {
    /// A key is letters, digits and hyphens, and may have blanks before its colon.
    fn parse(line: &'a str) -> Option<Self> {
        let ends_key = |byte: u8| !byte.is_ascii_alphanumeric() && byte != b'-';
        let (key, rest) = line.split_at(line.bytes().position(ends_key)?);
        let value = rest.trim_start_matches([' ', '\t']).strip_prefix(':')?;
        (!key.is_empty()).then_some(Self { key, value })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_without_trailers_is_kept_whole() {
        for message in [
            "fix: typo",
            "Add x\n\nFixes #1",
            "Add x\n\nNote: kept,\nas it is prose",
            "Add x\n\nhttps://example.com/1",
            "Add x\n\nChanges:\n  - one\n  - two",
            "Add x\n\n    indented code",
        ] {
            assert_eq!(strip(message), message);
        }
    }

    #[test]
    fn added_trailers_are_stripped() {
        let messages = [
            "fix: typo",
            "Add x\n\nFixes #1",
            "Add x\r\n\r\nBody.\r\nBug: 12",
            "Add x\n\nparser: y",
            "Add x\n\nSigned-off-by: A\n[b: reworded]",
        ];
        let additions = [
            "\n\nSigned-off-by: A <a@example.com>",
            "\nChange-Id: I12\nreviewed-by: B\n  and C",
            "\n\nbug: 1\n\n(cherry picked from commit 12)\nAcked-by: D",
        ];
        for message in messages {
            for addition in additions {
                assert_eq!(strip(&format!("{message}{addition}")), strip(message));
            }
        }
        assert_eq!(strip("X\n\nChange-Id: I1\nFixes #1"), "X\n\nFixes #1");
    }
}
