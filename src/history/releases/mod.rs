//! Finds the release that first shipped each commit.

mod families;
mod tag;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Serialize;

use super::commit::Parents;
use super::{Commit, ObjectId, Repository, ancestry, parse_id};

#[derive(Clone)]
struct Tag {
    name: String,
    commit: ObjectId,
    /// The commit's date.
    seconds: i64,
    /// How much of `HEAD`'s history it ships: the depth of the newest commit that both contain.
    /// Unlike a date, this is low for a late backport. It is measured only to choose among families.
    reach: i64,
}

/// Tags that run beside the releases, such as those of another package.
#[derive(Clone, Serialize)]
pub struct LeftOutFamily {
    /// What selects them with `--tags`, as in `ignore-[0-9]*`.
    pub glob: String,
    pub tags: usize,
}

enum Node {
    Unreleased(Parents),
    /// With the release's place among the tags.
    Released(usize),
}

pub struct Releases<'a> {
    repository: &'a Repository,
    tags: Vec<Tag>,
    is_chosen_by_user: bool,
    left_out: Vec<LeftOutFamily>,
    /// An entry for every commit, so it is kept dense.
    nodes: IndexMap<ObjectId, Node, foldhash::fast::RandomState>,
}

impl<'a> Releases<'a> {
    /// The tags that match `glob` or, without one, the project's own line of releases.
    pub fn new(repository: &'a Repository, glob: Option<&str>) -> Result<Self> {
        let tags = list_tags(repository, glob.unwrap_or("*"))?;
        if let Some(glob) = glob {
            ensure!(
                !tags.is_empty(),
                "no tag of {} matches '{glob}'; `git tag` lists them",
                repository.name
            );
        }
        Ok(Self {
            repository,
            tags,
            is_chosen_by_user: glob.is_some(),
            left_out: Vec::new(),
            nodes: IndexMap::default(),
        })
    }

    /// Saves reading again a commit that the caller has in hand.
    pub fn note(&mut self, commit: &Commit) {
        if !self.tags.is_empty() {
            let node = Node::Unreleased(commit.parents.clone());
            self.nodes.insert(commit.id, node);
        }
    }

    /// Gives each commit to its first release, and returns the releases' names, oldest first.
    pub fn assign(&mut self) -> Result<Vec<String>> {
        if !self.is_chosen_by_user {
            self.choose_tags()?;
        }
        self.tags.sort_by_key(|tag| (tag.seconds, tag.reach));
        let mut tagged: HashMap<ObjectId, usize> = HashMap::default();
        for (place, tag) in self.tags.iter().enumerate() {
            tagged.entry(tag.commit).or_insert(place);
        }
        for (place, tag) in self.tags.iter().enumerate() {
            let mut stack = vec![(tag.commit, place)];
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
        Ok(self.tags.iter().map(|tag| tag.name.clone()).collect())
    }

    /// The place of a commit's release among the names that [`Self::assign`] returned.
    pub fn of(&self, id: ObjectId) -> Option<usize> {
        match self.nodes.get(&id)? {
            Node::Released(place) => Some(*place),
            Node::Unreleased(_) => None,
        }
    }

    /// The families that [`Self::assign`] did not take for releases, the largest first.
    pub fn left_out_families(&self) -> &[LeftOutFamily] {
        &self.left_out
    }

    fn choose_tags(&mut self) -> Result<()> {
        let has_version = |tag: &Tag| tag::TagName::parse(&tag.name).is_some();
        if !self.tags.iter().any(has_version) {
            // Some projects give their releases only names.
            self.tags.retain(|tag| !tag::is_provisional(&tag.name));
            return Ok(());
        }
        let mut families = families::group(&self.tags);
        if families.len() > 1 {
            let releases = families.iter_mut().flat_map(|family| &mut family.releases);
            self.measure_reach(releases.map(|release| &mut release.tag))?;
        }
        let line = families::take_main_line(&mut families);
        let releases = line.into_iter().flat_map(|family| family.releases);
        self.tags = releases.map(|release| release.tag).collect();
        // A lone `AFTER_KRB5` or `backup2` is a bookmark, and not worth a reader's attention.
        families.retain(|family| match &family.releases[..] {
            [only] => only.name.version.len() > 1,
            _ => true,
        });
        for family in families {
            let newest = family.releases.iter().max_by_key(|it| it.tag.seconds);
            self.left_out.extend(newest.map(|release| LeftOutFamily {
                glob: format!("{}[0-9]*", release.name.prefix),
                tags: family.releases.len(),
            }));
        }
        self.left_out
            .sort_by_key(|family| std::cmp::Reverse(family.tags));
        Ok(())
    }

    fn measure_reach<'t>(&mut self, tags: impl Iterator<Item = &'t mut Tag>) -> Result<()> {
        let head = self.repository.find_commit("HEAD")?;
        let mut depths = HashMap::default();
        let one_deeper = |_, deepest_parent: Option<i64>| deepest_parent.unwrap_or(0) + 1;
        let no_deeper = |_, deepest_parent: Option<i64>| deepest_parent.unwrap_or(0);
        let mut tags: Vec<&mut Tag> = tags.collect();
        let mut parents_of = |id| self.parents_of(id);
        // Without a `HEAD`, all that the tags hold is the main history.
        let tips = match head {
            Some(head) => vec![head],
            None => tags.iter().map(|tag| tag.commit).collect(),
        };
        for tip in tips {
            ancestry::fill_in(&mut depths, tip, &mut parents_of, one_deeper)?;
        }
        for tag in &mut tags {
            tag.reach = ancestry::fill_in(&mut depths, tag.commit, &mut parents_of, no_deeper)?;
        }
        Ok(())
    }

    fn parents_of(&mut self, id: ObjectId) -> Result<Parents> {
        if let Some(Node::Unreleased(parents)) = self.nodes.get(&id) {
            return Ok(parents.clone());
        }
        let commit = self.repository.read(id)?;
        self.note(&commit);
        Ok(commit.parents)
    }
}

/// The tags of commits that match `glob`, in the order of their versions.
fn list_tags(repository: &Repository, glob: &str) -> Result<Vec<Tag>> {
    let listing = repository.git.text([
        "tag",
        "--list",
        "--no-column",
        "--sort=version:refname",
        "--format=%(objectname) %(refname:strip=2)",
        "--",
        glob,
    ])?;
    let mut tags = Vec::new();
    for line in listing.lines() {
        if let Some((hex, name)) = line.split_once(' ')
            && let Some(id) = parse_id(hex)
            && let Some(commit) = repository.peel_to_commit(id)?
        {
            tags.push(Tag {
                name: name.to_owned(),
                commit,
                seconds: repository.read(commit)?.committed.seconds,
                reach: 0,
            });
        }
    }
    Ok(tags)
}
