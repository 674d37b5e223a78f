//! Divides a census into the rows of a report.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::census::{Census, Entry};
use crate::history::folders;
use crate::index::RepositoryIndex;
use crate::shares::{Estimate, Tally};

/// By default, the shortest period that gives no more rows than this.
const MOST_PERIODS: i32 = 32;
/// Dates that a broken clock gave must not bring decades of empty rows.
const LONGEST_GAP: i32 = 12;

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    Month,
    Quarter,
    Year,
    #[value(alias = "release")]
    Tag,
    Author,
    #[value(alias = "directory")]
    Dir,
    #[value(alias = "repository")]
    Repo,
}

impl Grouping {
    fn months(self) -> Option<i32> {
        match self {
            Self::Month => Some(1),
            Self::Quarter => Some(3),
            Self::Year => Some(12),
            _ => None,
        }
    }

    pub fn is_period(self) -> bool {
        self.months().is_some()
    }

    pub fn noun(self) -> &'static str {
        [
            "month",
            "quarter",
            "year",
            "release",
            "author",
            "directory",
            "repository",
        ][self as usize]
    }
}

pub struct Breakdown {
    pub by: Grouping,
    pub rows: Vec<Estimate>,
}

/// Each group's tally for each repository.
struct Groups<'a, K> {
    census: &'a Census<'a>,
    tallies: BTreeMap<K, BTreeMap<RepositoryIndex, Tally>>,
}

impl<'a, K: Ord> Groups<'a, K> {
    fn add(&mut self, key: K, project: RepositoryIndex, entry: &Entry, weight: f64) {
        let empty = || Tally::new(self.census.job.task.labels.len());
        self.tallies
            .entry(key)
            .or_default()
            .entry(project)
            .or_insert_with(empty)
            .add(entry.assigned.as_ref(), weight);
    }

    /// In the order of the keys.
    fn rows(self, name: impl Fn(&K) -> String) -> Vec<Estimate> {
        let row = |(key, tallies): (&K, &BTreeMap<RepositoryIndex, Tally>)| {
            let strata = tallies
                .iter()
                .map(|(&project, tally)| (tally, &self.census.parts[project].coverage));
            Estimate {
                name: name(key),
                ..Estimate::of(&self.census.job.task.labels, strata)
            }
        };
        self.tallies.iter().map(row).collect()
    }
}

impl Census<'_> {
    fn entries(&self) -> impl Iterator<Item = (RepositoryIndex, &Entry)> {
        RepositoryIndex::enumerate(&self.parts)
            .flat_map(|(project, part)| part.entries.iter().map(move |entry| (project, entry)))
    }

    fn groups<K: Ord>(&self, key: impl Fn(RepositoryIndex, &Entry) -> K) -> Groups<'_, K> {
        let mut groups = Groups {
            census: self,
            tallies: BTreeMap::new(),
        };
        self.entries()
            .for_each(|(project, entry)| groups.add(key(project, entry), project, entry, 1.0));
        groups
    }

    /// The first and last month with a labelled commit.
    fn labelled_months(&self) -> (i32, i32) {
        let labelled = self.entries().filter(|(_, entry)| entry.assigned.is_some());
        labelled.fold((i32::MAX, i32::MIN), |(first, last), (_, entry)| {
            (first.min(entry.month), last.max(entry.month))
        })
    }

    /// As in `2019-04 to 2026-11`.
    pub fn span(&self) -> String {
        let (first, last) = self.labelled_months();
        format!(
            "{} to {}",
            period_name(Grouping::Month, first),
            period_name(Grouping::Month, last)
        )
    }

    pub fn sensible_period(&self) -> Grouping {
        let (first, last) = self.labelled_months();
        match last - first {
            months if months < MOST_PERIODS => Grouping::Month,
            months if months < 3 * MOST_PERIODS => Grouping::Quarter,
            _ => Grouping::Year,
        }
    }

    pub fn breakdown(&self, by: Grouping) -> Result<Breakdown> {
        let mut rows = match by {
            Grouping::Month | Grouping::Quarter | Grouping::Year => self.by_period(by),
            Grouping::Tag => self.by_release(),
            Grouping::Author => largest_first(
                self.groups(|_, entry| entry.author)
                    .rows(|&author| self.authors[author as usize].clone()),
            ),
            Grouping::Dir => largest_first(self.by_directory()?),
            Grouping::Repo => self
                .groups(|project, _| project)
                .rows(|&project| self.job.name_of(project).to_owned()),
        };
        // After labelling a range, the rest of history is not worth a row each.
        if by.is_period() {
            rows.truncate(
                rows.iter()
                    .rposition(|row| !row.is_empty())
                    .map_or(0, |last| last + 1),
            );
            rows.drain(..rows.iter().position(|row| !row.is_empty()).unwrap_or(0));
        } else if by != Grouping::Repo {
            rows.retain(|row| !row.is_empty());
        }
        Ok(Breakdown { by, rows })
    }

    fn by_period(&self, by: Grouping) -> Vec<Estimate> {
        let months = by.months().unwrap_or(1);
        let mut groups = self.groups(|_, entry| entry.month.div_euclid(months));
        let periods: Vec<i32> = groups.tallies.keys().copied().collect();
        for pair in periods
            .windows(2)
            .filter(|pair| pair[1] - pair[0] <= LONGEST_GAP)
        {
            groups
                .tallies
                .extend((pair[0] + 1..pair[1]).map(|quiet| (quiet, BTreeMap::new())));
        }
        groups.rows(|period| period_name(by, period * months))
    }

    fn by_release(&self) -> Vec<Estimate> {
        let releases = |project: RepositoryIndex| self.parts[project].releases.as_ref();
        let place = |project, entry: &Entry| {
            releases(project).and_then(|(releases, _)| releases.of(entry.id))
        };
        self.groups(|project, entry| (project, place(project, entry).unwrap_or(usize::MAX)))
            .rows(|&(project, place)| {
                self.qualified(
                    project,
                    releases(project)
                        .and_then(|(_, names)| names.get(place))
                        .map_or("unreleased", String::as_str),
                )
            })
    }

    fn by_directory(&self) -> Result<Vec<Estimate>> {
        let mut groups = Groups {
            census: self,
            tallies: BTreeMap::new(),
        };
        for (project, part) in RepositoryIndex::enumerate(&self.parts) {
            let with_parent = |entry: &Entry| {
                (
                    entry.id,
                    part.first_parents_of_merges.get(&entry.id).copied(),
                )
            };
            let commits: Vec<_> = part.entries.iter().map(with_parent).collect();
            for (entry, mut touched) in part.entries.iter().zip(folders::touched(
                &self.job.projects[project].repository,
                &commits,
            )?) {
                if touched.is_empty() {
                    touched.push("(no files)".to_owned());
                }
                let weight = 1.0 / touched.len() as f64;
                touched
                    .into_iter()
                    .for_each(|folder| groups.add((project, folder), project, entry, weight));
            }
        }
        Ok(groups.rows(|(project, folder)| self.qualified(*project, folder)))
    }

    fn qualified(&self, project: RepositoryIndex, name: &str) -> String {
        if self.job.has_several() {
            format!("{} {name}", self.job.name_of(project))
        } else {
            name.to_owned()
        }
    }
}

fn largest_first(mut rows: Vec<Estimate>) -> Vec<Estimate> {
    rows.sort_by(|a, b| {
        b.commits
            .total_cmp(&a.commits)
            .then_with(|| a.name.cmp(&b.name))
    });
    rows
}

fn period_name(by: Grouping, month: i32) -> String {
    let (year, month) = (month.div_euclid(12), month.rem_euclid(12));
    match by {
        Grouping::Year => year.to_string(),
        Grouping::Quarter => format!("{year}-Q{}", month / 3 + 1),
        _ => format!("{year}-{:02}", month + 1),
    }
}
