//! Finds the release that first shipped each commit.

use crate::history::ObjectId;
use anyhow::{Result, ensure};
use foldhash::{HashMap, HashMapExt};
use indexmap::IndexMap;

use super::commit::Parents;
use super::{Commit, Repository, parse_id};

/// A family of plain versions is the project's own, unless another is this many times larger.
const PLAIN_FAMILY_ADVANTAGE: usize = 5;

enum Node {
    Unreleased(Parents),
    Released(usize),
}

pub struct Releases<'a> {
    repository: &'a Repository,
    /// Oldest first.
    tags: Vec<(String, ObjectId)>,
    /// An entry for every commit, so it is kept dense.
    nodes: IndexMap<ObjectId, Node, foldhash::fast::RandomState>,
}

impl<'a> Releases<'a> {
    /// The tags that match `glob` or, without one, the project's main family of tags.
    pub fn new(repository: &'a Repository, glob: Option<&str>) -> Result<Self> {
        let list = [
            "tag",
            "--list",
            "--no-column",
            "--sort=version:refname",
            "--format=%(objectname) %(refname:strip=2)",
            "--",
            glob.unwrap_or("*"),
        ];
        let listing = repository.git.text(list)?;
        let mut listed: Vec<(&str, &str)> = listing
            .lines()
            .filter_map(|line| line.split_once(' '))
            .collect();
        match glob {
            Some(glob) => ensure!(
                !listed.is_empty(),
                "no tag of {} matches '{glob}'; `git tag` lists them",
                repository.name
            ),
            None => keep_main_family(&mut listed),
        }
        let mut dated = Vec::new();
        for (hex, name) in listed {
            if let Some(id) = parse_id(hex).and_then(|id| repository.peel(id)) {
                dated.push((repository.read(id)?.date.seconds, name.to_owned(), id));
            }
        }
        dated.sort_by_key(|tag| tag.0);
        Ok(Self {
            repository,
            tags: dated.into_iter().map(|(_, name, id)| (name, id)).collect(),
            nodes: IndexMap::default(),
        })
    }

    /// Saves reading again a commit that the caller has in hand.
    pub fn note(&mut self, commit: &Commit) {
        if !self.tags.is_empty() {
            self.nodes
                .insert(commit.id, Node::Unreleased(commit.parents.clone()));
        }
    }

    /// Gives each commit to its first release, and returns the releases' names in order.
    pub fn assign(&mut self) -> Result<Vec<String>> {
        let tagged: HashMap<ObjectId, usize> = self
            .tags
            .iter()
            .enumerate()
            .rev()
            .map(|(place, tag)| (tag.1, place))
            .collect();
        for (place, &(_, tip)) in self.tags.iter().enumerate() {
            let mut stack = vec![(tip, place)];
            while let Some((id, place)) = stack.pop() {
                // A tagged ancestor is an earlier release, whatever the clocks said.
                let place = tagged.get(&id).copied().unwrap_or(place);
                let parents = match self.nodes.insert(id, Node::Released(place)) {
                    Some(Node::Unreleased(parents)) => parents,
                    Some(earlier) => {
                        self.nodes.insert(id, earlier);
                        continue;
                    }
                    None => self.repository.read(id)?.parents,
                };
                stack.extend(parents.into_iter().rev().map(|parent| (parent, place)));
            }
        }
        Ok(self.tags.iter().map(|tag| tag.0.clone()).collect())
    }

    /// The place of a commit's release among the names that [`Self::assign`] returned.
    pub fn of(&self, id: ObjectId) -> Option<usize> {
        match self.nodes.get(&id)? {
            Node::Released(place) => Some(*place),
            Node::Unreleased(_) => None,
        }
    }
}

/// What comes before a tag's version, and whether the version is final: `v1.2` and `1.2` are
/// one family, `ignore-0.4` is another, and `1.2-rc1` is not final.
fn family(tag: &str) -> Option<(&str, bool)> {
    let numeric = |c: char| c.is_ascii_digit();
    let follows_word = |at: usize| {
        tag[..at]
            .trim_end_matches(['v', 'V'])
            .ends_with(char::is_alphanumeric)
    };
    let start = tag
        .match_indices(numeric)
        .map(|(at, _)| at)
        .find(|&at| !follows_word(at))
        .or_else(|| tag.find(numeric))?;
    let previews = [
        "rc", "alpha", "beta", "pre", "dev", "nightly", "canary", "snapshot",
    ];
    let version = tag[start..].to_lowercase();
    Some((
        tag[..start].trim_end_matches(['v', 'V']),
        !previews.iter().any(|word| version.contains(word)),
    ))
}

fn keep_main_family(tags: &mut Vec<(&str, &str)>) {
    let mut weights: HashMap<(&str, bool), usize> = HashMap::new();
    for family in tags.iter().filter_map(|tag| family(tag.1)) {
        *weights.entry(family).or_default() += if family.0.is_empty() {
            PLAIN_FAMILY_ADVANTAGE
        } else {
            1
        };
    }
    if let Some((main, _)) = weights
        .into_iter()
        .max_by_key(|&((prefix, is_final), weight)| (is_final, weight, std::cmp::Reverse(prefix)))
    {
        tags.retain(|tag| family(tag.1) == Some(main));
    }
}
