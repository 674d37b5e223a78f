//! Tells a value that could be a secret from a word, a placeholder or a piece of code.

use std::sync::LazyLock;

use regex::Regex;

use super::regex;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) ^(?:
            # A variable or a template.
            \$[{(].* | \$[A-Za-z_][A-Za-z_]* | \$[A-Z0-9_]+ | \#?\{.* | %[({].* | %[a-z] | %[A-Z_]+%
            # What people write in place of a value.
            | <.* | --.* | \[.* | [^A-Za-z0-9]* | [xX]+ | (?i-u: (?:your|my)[_\x20-][a-z_\x20-]+ )
            # A constant or a type.
            | (?i-u: null | nil | none | undefined | true | false | yes | no | on | off | empty
                | required | optional | redacted | hidden | inherit | include | omit | same-origin
                | read | write | str | string | text | bool | boolean | int | number | any | bytes )
        )$",
    )
});

/// Words of the trade that have digits in them, and often follow "password" or "token".
static TECHNICAL_TERM: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?ix-u) ^(?:
            (?: sha | md | base | utf | oauth | argon | pbkdf | aes | rsa | ed | hs | rs | es | x
              | pkcs | https? | tls | ssl | ipv | socks | ntlm | krb | rfc | cve | win | u?int
              | python | log | i | v )
            v? [-/]? [0-9] [0-9.-]* [a-z_-]{0,12}
            | [0-9]+ -? (?: bits? | bytes? | chars? | characters? | digits? )
            | \#[0-9]+
        )$",
    )
});

/// A call, an index, a field, a variable with several words, or a file's path.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) ^(?:
            [&*@!$]? [A-Za-z_][A-Za-z0-9_.:>?!-]* [(\[<] .*
            | [&*@!$]? [A-Za-z_]+ (?: (?: \??\. | :: | -> | _ ) [A-Za-z_]+ )+ !?
            | [~.]* / [A-Za-z0-9_./-]*
            | [a-z]+ :// .*
            | [A-Za-z0-9_/.-]+ \. [a-z]{1,4} (?: :[0-9]+ )*
        )$",
    )
});

pub fn is_placeholder(value: &str) -> bool {
    PLACEHOLDER.is_match(value)
}

pub fn is_code(value: &str) -> bool {
    CODE.is_match(value)
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn has_letter(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// The stretches of letters and digits between any punctuation.
pub fn unbroken_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric())
}

/// Whether `value` could not be a word of a sentence, as `hunter2` and `p@ssword` could not.
pub fn is_unlike_a_word(value: &str) -> bool {
    let inside = value.trim_matches(['!', '?', '*']);
    let has_symbol = inside.contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    (has_digit(value) || has_symbol || is_random(value)) && !TECHNICAL_TERM.is_match(value)
}

/// Whether `text` is longer than most words, and has neither punctuation nor a word's lower case.
pub fn is_long_run(text: &str) -> bool {
    let is_unbroken = text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let has_inner_capital = text.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    text.len() >= 12 && is_unbroken && has_inner_capital
}

/// Whether some stretch of `text` is too long or too mixed to be a word of a name.
pub fn has_generated_run(text: &str) -> bool {
    unbroken_runs(text).any(|run| {
        let is_mixed = run.len() >= 8 && has_digit(run) && has_letter(run);
        run.len() >= 16 || (is_mixed && !TECHNICAL_TERM.is_match(run))
    })
}

/// Whether `text` changes between capitals, small letters and digits as often as base64 does.
///
/// Random text changes at about six characters in ten, and a name in camel case at about three.
pub fn is_random(text: &str) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let mut changes = 0;
    for pair in text.as_bytes().windows(2) {
        if pair.iter().all(u8::is_ascii_alphanumeric) && kind(&pair[0]) != kind(&pair[1]) {
            changes += 1;
        }
    }
    let capitals = text.bytes().filter(u8::is_ascii_uppercase).count();
    let small_letters = text.bytes().filter(u8::is_ascii_lowercase).count();
    let has_both_cases = 5 * capitals.min(small_letters) >= text.len();
    let changes_often = 100 * changes >= 42 * text.len();
    text.len() >= 12 && has_both_cases && changes_often && !is_made_of_words(text)
}

/// Random text seldom has three small letters in a row, and even a name of short words has many.
fn is_made_of_words(text: &str) -> bool {
    let runs = text.split(|character: char| !character.is_ascii_lowercase());
    let in_words: usize = runs.map(str::len).filter(|&length| length >= 3).sum();
    100 * in_words >= 45 * text.len()
}
