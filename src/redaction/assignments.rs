//! Finds values that follow a secret's name: in code, configuration, a URL's query or a sentence.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::{Captures, Regex};

use super::names::{self, Holds};
use super::{regex, values};

const SHORTEST_PASSWORD: usize = 4;
/// In a sentence, and for a token anywhere, a shorter value is more likely a word or a number.
const SHORTEST_UNUSUAL_VALUE: usize = 6;
const SHORTEST_GENERATED_VALUE: usize = 16;

static KEYWORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .build(names::KEYWORDS)
        .expect("the list is small")
});

/// What follows a name: a separator, and then a value.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x) ^
        (?:
            (?<sign>
                (?: \\?["'`] )? [\]*]* [\x20\t]*
                (?: :\x20? [&'A-Za-z\x20]+ = | => | := | [=:：] )    # The first skips a type.
                [\x20\t]*
            |   ["']? \s* [+-]? \s* value [=:] \x20?                 # XML and Kubernetes.
            |   >
            )
        |   ["'] , \x20? | \(                                        # A function's argument.
        |   \x20 (?: for | of ) (?: \x20 [A-Za-z0-9_.-]+ ){1,4}? (?: \x20is | \x20to | : ) \x20
        |   [\x20\t]+ (?: (?: is | was | to | now ) :? \x20 )*       # A sentence, or a flag.
        |   \x20? [是为は] \x20?
        )
        (?:
            \\" (?<escaped> [^"\\\n]+ )
        |   [bru@]? " (?<double> (?: [^"\\\n] | \\. )+ )
        |   [bru]? ' (?<single> [^'\n]+ )
        |   ` (?<ticked> [^`\n]+ )
        |   (?<bare> [^\s"'`=:(\u{3000}-\u{ffff}] [^\s"'`\u{3000}-\u{ffff}]* )
        )"#,
    )
});

/// Where a bare value ends in a query, a connection string, an XML element or an escaped line.
static NEXT_FIELD: LazyLock<Regex> = LazyLock::new(|| regex(r"[&;,][A-Za-z_.-]+=|</|\\n"));

/// A name and the value that it is given.
struct Assignment<'a> {
    name: &'a str,
    holds: Holds,
    /// The `=` or the like with the spaces around it. A sentence or a call has none.
    sign: Option<&'a str>,
    value: &'a str,
    is_quoted: bool,
    /// The text before the name.
    before: &'a str,
    /// The text after the value.
    after: &'a str,
}

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut searched_to = 0;
    for keyword in KEYWORDS.find_iter(text) {
        if keyword.start() < searched_to {
            continue;
        }
        let name = name_around(text, keyword.range());
        searched_to = name.end;
        if let Some(value) = secret_after(text, name) {
            searched_to = value.end;
            found.push(value);
        }
    }
}

fn name_around(text: &str, keyword: Range<usize>) -> Range<usize> {
    let is_in_name =
        |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    let before = text[..keyword.start].trim_end_matches(is_in_name);
    let after = text[keyword.end..].trim_start_matches(is_in_name);
    before.len()..text.len() - after.len()
}

/// The value that follows `name`, if it is a secret.
fn secret_after(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    if text[name.clone()].ends_with('.') {
        return None;
    }
    let holds = names::what_it_holds(&text[name.clone()])?;
    let parts = ASSIGNMENT.captures(&text[name.end..])?;
    let value = value_range(&parts)?;
    let value = name.end + value.start..name.end + value.end;
    let assignment = Assignment {
        name: &text[name.clone()],
        holds,
        sign: parts.name("sign").map(|sign| sign.as_str()),
        value: &text[value.clone()],
        is_quoted: parts.name("bare").is_none(),
        before: &text[..name.start],
        after: &text[value.end..],
    };
    assignment.is_secret().then_some(value)
}

fn value_range(parts: &Captures) -> Option<Range<usize>> {
    let Some(bare) = parts.name("bare") else {
        let quotings = ["escaped", "double", "single", "ticked"];
        let quoted = quotings.iter().find_map(|quoting| parts.name(quoting))?;
        return Some(quoted.range());
    };
    let value = NEXT_FIELD.split(bare.as_str()).next()?;
    let value = value.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '>', '\\']);
    Some(bare.start()..bare.start() + value.len())
}

impl Assignment<'_> {
    fn is_secret(&self) -> bool {
        if self.value.len() < SHORTEST_PASSWORD || self.is_stand_in() {
            return false;
        }
        let is_one_word = self.value.len() >= SHORTEST_UNUSUAL_VALUE && !self.value.contains(' ');
        let is_unusual = is_one_word && values::is_unlike_a_word(self.value);
        let is_long_last_word = is_one_word && self.ends_line() && values::is_long_run(self.value);
        let has_sign = self.sign.is_some();
        match self.holds {
            Holds::Password | Holds::Token if self.is_in_query() => true,
            Holds::Unclear if self.is_in_query() => is_unusual,
            Holds::Password if has_sign => is_unusual || is_long_last_word || self.is_literal(),
            Holds::Token if has_sign => {
                is_unusual || is_long_last_word || (is_one_word && self.is_literal())
            }
            Holds::Password => is_unusual && values::has_letter(self.value),
            Holds::Token => is_unusual && (self.is_generated() || self.name.starts_with("--")),
            Holds::Unclear => has_sign && is_unusual && self.is_generated(),
        }
    }

    /// Whether the value only refers to a secret, as `$TOKEN` and `self.password` do.
    fn is_stand_in(&self) -> bool {
        let name = self.name.to_lowercase();
        let repeats_name = name.ends_with(&self.value.to_lowercase());
        let is_working_folder = self.name.ends_with("PWD") && self.value.starts_with('/');
        repeats_name || is_working_folder || self.is_code() || values::is_placeholder(self.value)
    }

    fn is_code(&self) -> bool {
        if self.is_quoted || !values::is_code(self.value) {
            return false;
        }
        // A shell writes `password=open_sesame` just as Python writes `password=self.password`.
        let could_be_shell = self.sign == Some("=") && !self.value.contains(['(', '[', '/']);
        !could_be_shell || names::names_a_secret(self.value)
    }

    /// Whether the form rules out a sentence such as "fix password: reset flow".
    fn is_literal(&self) -> bool {
        // A line to itself is how configuration is written, unless it is the subject.
        let is_whole_line = self.starts_later_line() && self.ends_line();
        self.is_quoted || is_whole_line || matches!(self.sign, Some("=" | ">"))
    }

    fn is_generated(&self) -> bool {
        self.value.len() >= SHORTEST_GENERATED_VALUE && values::has_generated_run(self.value)
    }

    fn is_in_query(&self) -> bool {
        self.before.ends_with(['?', '&']) && self.sign == Some("=")
    }

    fn starts_later_line(&self) -> bool {
        let indentation = [' ', '\t', '+', '-'];
        self.before.trim_end_matches(indentation).ends_with('\n')
    }

    fn ends_line(&self) -> bool {
        let rest = self.after.lines().next().unwrap_or_default().trim_start();
        rest.is_empty() || rest.starts_with('#')
    }
}
