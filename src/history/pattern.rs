//! The patterns of `--author` and `--grep`, which git reads as POSIX regular expressions.

use std::iter::Peekable;
use std::str::Chars;

use anyhow::{Result, anyhow};
use regex::{Regex, RegexBuilder};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Syntax {
    /// Git's default, in which `+?|(){}` are operators only after a backslash.
    #[default]
    Basic,
    Extended,
    Fixed,
}

#[derive(Clone, Copy, Default)]
pub struct PatternOptions {
    pub syntax: Syntax,
    pub ignores_case: bool,
}

#[derive(Clone)]
pub struct Pattern {
    pub typed: String,
    regex: Regex,
}

impl Pattern {
    /// An author's pattern also matches as plain text, so that `dependabot[bot]` finds what it says.
    pub fn for_authors(typed: &str, options: PatternOptions) -> Result<Self> {
        let literal = regex::escape(typed);
        let either = format!("{}|{literal}", translate(typed, options.syntax));
        Self::new(typed, &either, options).or_else(|_| Self::new(typed, &literal, options))
    }

    /// As for git, each line of `typed` is a pattern of its own.
    pub fn for_messages(typed: &str, options: PatternOptions) -> Result<Self> {
        let lines = typed.split('\n');
        let patterns: Vec<String> = lines.map(|line| translate(line, options.syntax)).collect();
        Self::new(typed, &patterns.join("|"), options)
    }

    fn new(typed: &str, translated: &str, options: PatternOptions) -> Result<Self> {
        let mut builder = RegexBuilder::new(translated);
        builder.case_insensitive(options.ignores_case);
        let regex = builder.build().map_err(|error| {
            // The lines before the last one quote the translation, which the user did not type.
            let error = error.to_string();
            let cause = error.lines().next_back().unwrap_or_default();
            let cause = cause.trim_start_matches("error: ");
            anyhow!("cannot use the pattern '{typed}': {cause}")
        })?;
        Ok(Self {
            typed: typed.to_owned(),
            regex,
        })
    }

    /// Whether any one line of `text` matches.
    pub fn is_match(&self, text: &str) -> bool {
        text.split('\n').any(|line| self.regex.is_match(line))
    }
}

/// Rewrites a pattern in the syntax of the regex crate.
fn translate(pattern: &str, syntax: Syntax) -> String {
    if syntax == Syntax::Fixed {
        return regex::escape(pattern);
    }
    let is_basic = syntax == Syntax::Basic;
    let mut translated = String::new();
    let mut characters = pattern.chars().peekable();
    // In a basic pattern, `^` is an anchor only at the start of a branch, where `*` is plain text.
    let mut starts_branch = true;
    while let Some(mut character) = characters.next() {
        let is_escaped = character == '\\';
        if is_escaped {
            let Some(next) = characters.next() else {
                // The regex crate refuses a closing backslash, as git does.
                translated.push('\\');
                break;
            };
            character = next;
        }
        let is_operator = match character {
            '+' | '?' | '|' | '(' | ')' | '{' | '}' => is_escaped == is_basic,
            _ if is_escaped => false,
            '^' => !is_basic || starts_branch,
            '*' => !is_basic || !(starts_branch || translated == "^"),
            '$' => !is_basic || ends_branch(characters.clone()),
            '.' | '[' => true,
            _ => false,
        };
        starts_branch = is_operator && matches!(character, '|' | '(');
        if is_operator {
            translated.push(character);
            match character {
                '[' => translate_bracket(&mut characters, &mut translated),
                '{' if characters.peek() == Some(&',') => translated.push('0'),
                _ => {}
            }
        } else if is_escaped && "bBwWsS<>123456789".contains(character) {
            translated.push('\\');
            translated.push(character);
        } else {
            translated.push_str(&regex::escape(&character.to_string()));
        }
    }
    translated
}

fn ends_branch(rest: Peekable<Chars>) -> bool {
    let next: String = rest.take(2).collect();
    matches!(next.as_str(), "" | r"\|" | r"\)")
}

/// Copies the rest of a `[...]`. In POSIX, a backslash and a leading `]` are members like any other.
fn translate_bracket(characters: &mut Peekable<Chars>, translated: &mut String) {
    translated.extend(characters.next_if_eq(&'^'));
    if characters.next_if_eq(&']').is_some() {
        translated.push_str(r"\]");
    }
    let mut in_named_class = false;
    while let Some(character) = characters.next() {
        match character {
            '[' if characters.peek() == Some(&':') => in_named_class = true,
            ']' if in_named_class => in_named_class = false,
            ']' => return translated.push(']'),
            '[' | '\\' | '&' | '~' => translated.push('\\'),
            _ => {}
        }
        translated.push(character);
    }
}
