//! Finds e-mail addresses, and tells them from the other things that are written with an `@`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::regex;

/// Letters go up to Cyrillic only, since Chinese and Japanese put no space before an address.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)
        (?<user> [A-Za-z0-9_À-ӿ] [A-Za-z0-9_À-ӿ.+'-]* (?:\[bot\])? )
        (?: @ | %40 )
        (?<host> (?: [A-Za-z0-9À-ӿ-]+ \. )+ (?<ending> [A-Za-zа-я]{2,24} ) )",
    )
});

/// A package's version, as in `lib@1.2.x`, or an image's scale, as in `icon@2x.png`.
static VERSION_OR_SCALE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?:v?[0-9]+\.(?:[0-9]|x(?-u:\b))|[0-9]x[.-])"));

/// The account of every git remote, and Kotlin's `this@Outer.name`.
const NOT_PEOPLE: &[&str] = &["git", "this", "super", "return"];

/// These end file names and systemd's `unit@instance.service`, and are no top-level domains.
const FILE_EXTENSIONS: &[&str] = &[
    "css", "gif", "html", "jpeg", "jpg", "js", "json", "mjs", "patch", "png", "rb", "service",
    "socket", "svelte", "svg", "tgz", "timer", "ts", "tsx", "txt", "vue", "webp", "yaml", "yml",
];

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !text.contains('@') && !text.contains("%40") {
        return found;
    }
    for parts in ADDRESS.captures_iter(text) {
        let range = parts.get_match().range();
        let is_something_else = NOT_PEOPLE.contains(&&parts["user"])
            || FILE_EXTENSIONS.contains(&&parts["ending"])
            || VERSION_OR_SCALE.is_match(&parts["host"])
            || is_remote(&text[..range.start], &text[range.end..]);
        if !is_something_else {
            found.push(range);
        }
    }
    found
}

/// Whether the text around `user@host` makes it `ssh://user@host` or `user@host:some/path`.
fn is_remote(before: &str, after: &str) -> bool {
    let rest_of_word = after.split(char::is_whitespace).next().unwrap_or_default();
    before.ends_with("://") || (rest_of_word.starts_with(':') && rest_of_word.contains('/'))
}
