//! Divides a report's commits into named groups.

use anyhow::Result;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::periods::Months;
use super::scope::listed;
use super::{Grouping, People, Period, Report};
use crate::history::authors::Authors;
use crate::index::{CommitIndex, GroupIndex, RepositoryIndex};

/// A longer gap comes from a broken clock, and must not bring decades of empty rows.
pub(super) const LONGEST_PAUSE_IN_MONTHS: i32 = 120;
const NO_TRAILER: &str = "(none)";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Group {
    pub name: String,
    /// The repository, if the name means something only there.
    pub repository: Option<RepositoryIndex>,
    pub months: Option<Months>,
}

impl Group {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            repository: None,
            months: None,
        }
    }

    pub fn in_repository(name: &str, repository: RepositoryIndex) -> Self {
        Self {
            repository: Some(repository),
            ..Self::named(name)
        }
    }
}

/// How much of a commit belongs to a group.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub group: GroupIndex,
    /// The fraction of the commit and of its days.
    pub of_commit: f64,
    /// The fraction of its lines.
    pub of_lines: f64,
}

/// The groups of one grouping, and each commit's parts in them.
pub(super) struct Groups {
    pub by: Grouping,
    pub list: IndexSet<Group, RandomState>,
    /// What a reader must know of how the commits were divided.
    pub notes: Vec<String>,
    parts: Vec<Part>,
    /// Where each commit's parts end.
    ends: Vec<u32>,
}

impl Groups {
    pub fn new(by: &Grouping) -> Self {
        Self {
            by: by.clone(),
            list: IndexSet::default(),
            notes: Vec::new(),
            parts: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// The index of `group`, which is added if it is new.
    pub fn index_of(&mut self, group: Group) -> GroupIndex {
        GroupIndex::new(self.list.insert_full(group).0)
    }

    /// Adds the next commit of the report.
    pub fn push_commit(&mut self, parts: impl IntoIterator<Item = Part>) {
        self.parts.extend(parts);
        self.ends.push(self.parts.len() as u32);
    }

    /// Adds the next commit, which counts whole in each of `groups`.
    pub fn push_whole_commit(&mut self, groups: impl IntoIterator<Item = GroupIndex>) {
        self.push_commit(groups.into_iter().map(|group| Part {
            group,
            of_commit: 1.0,
            of_lines: 1.0,
        }));
    }

    pub fn parts_of(&self, commit: CommitIndex) -> &[Part] {
        let previous = commit.get().checked_sub(1);
        let start = previous.map_or(0, |previous| self.ends[previous]);
        &self.parts[start as usize..self.ends[commit] as usize]
    }
}

impl Report<'_> {
    /// `by` must have been among the request's groupings, unless it is a period.
    pub(super) fn groups(&self, by: &Grouping, people: People) -> Result<Groups> {
        let mut groups = Groups::new(by);
        match by {
            Grouping::Period(period) => self.group_by_period(&mut groups, *period),
            Grouping::Release => self.group_by_release(&mut groups),
            Grouping::Author => self.group_by_author(&mut groups),
            Grouping::Repository => self.group_by_repository(&mut groups),
            Grouping::Trailer(key) => self.group_by_trailer(&mut groups, key, people)?,
            Grouping::Directory | Grouping::Owner => self.group_by_files(&mut groups, people)?,
        }
        Ok(groups)
    }

    /// The groups are in order, and include the periods that have no commits.
    fn group_by_period(&self, groups: &mut Groups, period: Period) {
        let commits = &self.commits.list;
        let mut busy: Vec<Months> = commits.iter().map(|c| period.around(c.month)).collect();
        busy.dedup();
        busy.sort_unstable();
        busy.dedup();
        let mut group_of = |name, months| {
            groups.index_of(Group {
                name,
                repository: None,
                months: Some(months),
            })
        };
        let mut indexes = Vec::new();
        let mut next = busy[0].first;
        for &months in &busy {
            if months.first.since(next) > LONGEST_PAUSE_IN_MONTHS {
                let last = months.first.plus(-1);
                let name = format!("{} to {}", period.name_at(next), period.name_at(last));
                group_of(name, Months { first: next, last });
                next = months.first;
            }
            while next < months.first {
                group_of(period.name_at(next), period.around(next));
                next = next.plus(period.months());
            }
            indexes.push(group_of(period.name_at(next), months));
            next = months.last.plus(1);
        }
        for commit in commits {
            let position = busy.partition_point(|months| months.last < commit.month);
            groups.push_whole_commit([indexes[position]]);
        }
    }

    fn group_by_release(&self, groups: &mut Groups) {
        let mut indexes = Vec::new();
        for (repository, named) in RepositoryIndex::enumerate(&self.commits.releases) {
            let mut own = Vec::new();
            for name in named.names.iter().map(String::as_str).chain(["unreleased"]) {
                own.push(groups.index_of(Group::in_repository(name, repository)));
            }
            indexes.push(own);
            let families = named.releases.left_out_families();
            if !families.is_empty() {
                groups.notes.push(format!(
                    "Other families of tags in {} are left out: {}; --tags GLOB selects one.",
                    self.job.name_of(repository),
                    listed(families.iter().map(|family| &family.glob))
                ));
            }
        }
        for commit in &self.commits.list {
            let named = &self.commits.releases[commit.repository];
            let position = named.releases.of(commit.id).unwrap_or(named.names.len());
            groups.push_whole_commit([indexes[commit.repository][position]]);
        }
    }

    fn group_by_author(&self, groups: &mut Groups) {
        let names = self.commits.authors.names.iter();
        let indexes: Vec<_> = names
            .map(|name| groups.index_of(Group::named(name)))
            .collect();
        for commit in &self.commits.list {
            groups.push_whole_commit([indexes[commit.author]]);
        }
    }

    fn group_by_repository(&self, groups: &mut Groups) {
        let mut indexes = Vec::new();
        for project in &self.job.projects {
            indexes.push(groups.index_of(Group::named(&project.repository.name)));
        }
        for commit in &self.commits.list {
            groups.push_whole_commit([indexes[commit.repository]]);
        }
    }

    /// As in `git shortlog --group`, a commit counts whole under each of its values, and a value
    /// that names a person goes through the mailmap and loses its address.
    fn group_by_trailer(&self, groups: &mut Groups, key: &str, people: People) -> Result<()> {
        for commits in self.commits.of_each_repository() {
            let repository = &self.job.projects[commits[0].repository].repository;
            let mut mailmap = Authors::new(repository, &self.job.selection.bots)?;
            for commit in commits {
                let trailers = commit.text.iter().flat_map(|text| &text.trailers);
                let mut found = Vec::new();
                for trailer in trailers.filter(|trailer| trailer.key == key) {
                    let name = match people {
                        People::Named => trailer_name(&trailer.value, &mut mailmap)?,
                        People::Unnamed => format!("with {key}"),
                    };
                    found.push(groups.index_of(Group::named(&name)));
                }
                if found.is_empty() {
                    found.push(groups.index_of(Group::named(NO_TRAILER)));
                }
                found.sort_unstable();
                found.dedup();
                groups.push_whole_commit(found);
            }
        }
        if people == People::Named {
            let note = format!("A commit counts under each of its {key} trailers.");
            groups.notes.push(note);
        }
        Ok(())
    }
}

fn trailer_name(value: &str, mailmap: &mut Authors) -> Result<String> {
    let address_end = value
        .find('<')
        .and_then(|start| Some(start + value[start..].find('>')?));
    match address_end {
        Some(end) => Ok(mailmap.of(&value[..=end])?.name.clone()),
        None => Ok(value.to_owned()),
    }
}
