//! Who wrote a commit, through the mailmap, and whether that is a bot.

use std::cmp::Reverse;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;
use regex::Regex;

use super::{Commit, Git, git::CANNOT_RUN};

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
    known: HashMap<String, Arc<Author>>,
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

    /// Who a commit is credited to. A merge with a branch goes to whoever wrote most of the branch,
    /// and its branch's commits are given their authors.
    pub fn credit(&mut self, commit: &mut Commit) -> Arc<Author> {
        for member in &mut commit.branch {
            member.author = Some(self.of(&member.identity));
        }
        main_author(commit).unwrap_or_else(|| self.of(&commit.identity))
    }

    pub fn of(&mut self, identity: &str) -> Arc<Author> {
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
                Arc::new(Author {
                    name,
                    identity: mapped,
                    is_bot,
                }),
            );
        }
        self.known[identity].clone()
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

/// The author of most of a merge's branch, and among equals the one who began it. Any person comes
/// before a bot, because bots add formatting and lock files to people's branches.
fn main_author(merge: &Commit) -> Option<Arc<Author>> {
    let authors = merge.branch.iter().flat_map(|member| &member.author);
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for author in authors.clone() {
        *counts.entry(&author.name).or_default() += 1;
    }
    let rank = |author: &&Arc<Author>| (author.is_bot, Reverse(counts[author.name.as_str()]));
    authors.min_by_key(rank).cloned()
}
