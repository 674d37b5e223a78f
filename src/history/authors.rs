//! Who wrote a commit, through the mailmap, and whether that is a bot.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::mailmap::Mailmap;
use super::{Bots, Commit, Repository};

#[derive(Clone)]
pub struct Author {
    pub name: String,
    /// `Name <email>`.
    pub identity: String,
    pub is_bot: bool,
}

/// The authors of one repository.
pub struct Authors<'a> {
    mailmap: Option<Mailmap>,
    bots: &'a Bots,
    /// By the identity that commits hold.
    known: HashMap<String, Arc<Author>>,
}

impl<'a> Authors<'a> {
    pub fn new(repository: &Repository, bots: &'a Bots) -> Result<Self> {
        Ok(Self {
            mailmap: Mailmap::open(repository)?,
            bots,
            known: HashMap::default(),
        })
    }

    /// Who a commit is credited to. A merge with a branch goes to whoever wrote most of the branch,
    /// and its branch's commits are given their authors.
    pub fn credit(&mut self, commit: &mut Commit) -> Result<Arc<Author>> {
        for member in &mut commit.branch {
            member.author = Some(self.of(&member.identity)?);
        }
        match main_author(commit) {
            Some(author) => Ok(author),
            None => self.of(&commit.identity),
        }
    }

    pub fn of(&mut self, identity: &str) -> Result<Arc<Author>> {
        if let Some(author) = self.known.get(identity) {
            return Ok(author.clone());
        }
        let proper = match &mut self.mailmap {
            Some(mailmap) => mailmap.proper_identity(identity)?,
            None => identity.to_owned(),
        };
        let name = proper.split('<').next().unwrap_or_default();
        let author = Arc::new(Author {
            name: name.trim().to_owned(),
            is_bot: self.bots.include(&proper)
                || (proper != identity && self.bots.include(identity)),
            identity: proper,
        });
        self.known.insert(identity.to_owned(), author.clone());
        Ok(author)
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
