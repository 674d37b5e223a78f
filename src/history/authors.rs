//! Who wrote a commit, through the mailmap, and whether that is a bot.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result};
use foldhash::HashMap;
use regex::Regex;

use super::{Git, git::CANNOT_RUN};

/// Matched against `Name <email>`. It avoids surnames such as Talbot, and first names such as Travis.
pub const DEFAULT_BOTS: &str = r"(?i-u)\[bot\]|[-_ ](ro)?bot( <|@)|^(ro)?bot <|<bot@|^(github[- ]actions?|dependabot|renovate|greenkeeper|imgbot|pre-commit-ci|(hosted )?weblate|transifex|semantic-release|release-please|scala steward)\b";

pub struct Author {
    pub name: String,
    /// `Name <email>`.
    pub identity: String,
    pub is_bot: bool,
}

/// Asks one `git check-mailmap` about each new identity: libgit2's mailmap differs from git's.
pub struct Authors<'a> {
    child: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
    bots: Option<&'a Regex>,
    known: HashMap<String, Author>,
}

impl<'a> Authors<'a> {
    pub fn new(git: &Git, bots: Option<&'a Regex>) -> Result<Self> {
        let mut command = git.command(["check-mailmap", "--stdin"]);
        command
            .env("GIT_FLUSH", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().context(CANNOT_RUN)?;
        let (questions, answers) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .context(CANNOT_RUN)?;
        Ok(Self {
            child,
            questions,
            answers: BufReader::new(answers),
            bots,
            known: HashMap::default(),
        })
    }

    pub fn of(&mut self, identity: &str) -> &Author {
        if !self.known.contains_key(identity) {
            let mapped = self.mapped(identity).unwrap_or_else(|| identity.to_owned());
            let is_bot = self
                .bots
                .is_some_and(|bots| bots.is_match(&mapped) || bots.is_match(identity));
            let name = mapped
                .split('<')
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned();
            self.known.insert(
                identity.to_owned(),
                Author {
                    name,
                    identity: mapped,
                    is_bot,
                },
            );
        }
        &self.known[identity]
    }

    /// `None` for what git would refuse to parse, and where it cannot read the mailmap.
    fn mapped(&mut self, identity: &str) -> Option<String> {
        if !identity.contains('<') || identity.contains('\0') {
            return None;
        }
        self.questions
            .write_all(format!("{identity}\n").as_bytes())
            .ok()?;
        let mut line = Vec::new();
        self.answers
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|&length| length > 0)?;
        Some(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
    }
}

impl Drop for Authors<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// An `--author` pattern: git's basic regular expression, or else the text as it stands, so
/// that `dependabot[bot]` finds what it says.
pub fn author_pattern(basic: &str) -> Result<Regex> {
    let (mut pattern, mut escaped) = (String::new(), false);
    for character in basic.chars() {
        // In a basic expression these are operators only after a backslash.
        let is_operator = "+?|(){}".contains(character);
        if is_operator != escaped {
            pattern.push('\\');
        }
        escaped = character == '\\' && !escaped;
        if !escaped {
            pattern.push(character);
        }
    }
    let literal = regex::escape(basic);
    Ok(Regex::new(&format!("{pattern}|{literal}")).or_else(|_| Regex::new(&literal))?)
}
