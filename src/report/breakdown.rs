//! Works out the shares of each group: the rows of a report.

use anyhow::Result;

use super::commits::{Commits, CountedCommit};
use super::groups::{Group, Groups};
use super::periods::Months;
use super::{Grouping, People, Report, Weighing};
use crate::index::{CommitIndex, GroupIndex, RepositoryIndex};
use crate::shares::{Estimate, Tally, Weight};

pub struct Breakdown {
    pub by: Grouping,
    /// What each row is divided by.
    pub then_by: Option<Grouping>,
    pub weighing: Weighing,
    pub rows: Vec<Row>,
    pub(super) notes: Vec<String>,
}

pub struct Row {
    pub estimate: Estimate,
    /// Whether this is a period that is not over.
    pub is_running: bool,
    /// The rows that it is divided into.
    pub rows: Vec<Row>,
    pub(super) group: GroupIndex,
    pub(super) months: Option<Months>,
}

/// A commit, or the part of it that is in some group.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub commit: CommitIndex,
    of_commit: f64,
    of_lines: f64,
}

impl CountedCommit {
    pub(super) fn amount(&self, weighing: Weighing) -> f64 {
        match weighing {
            Weighing::Commits => 1.0,
            Weighing::Days => self.days,
            Weighing::Lines => self.lines,
        }
    }
}

impl Commits<'_> {
    pub(super) fn everyone(&self) -> impl Iterator<Item = Member> + use<> {
        CommitIndex::all(self.list.len()).map(|commit| Member {
            commit,
            of_commit: 1.0,
            of_lines: 1.0,
        })
    }

    pub fn overall(&self, weighing: Weighing) -> Estimate {
        self.estimate(self.everyone(), weighing)
    }

    /// `members` are in the commits' order, and so come a repository at a time.
    pub(super) fn estimate(
        &self,
        members: impl IntoIterator<Item = Member>,
        weighing: Weighing,
    ) -> Estimate {
        let labels = &self.job.task.labels;
        let mut repositories: Vec<RepositoryIndex> = Vec::new();
        let mut tallies = Vec::new();
        for member in members {
            let commit = &self.list[member.commit];
            if repositories.last() != Some(&commit.repository) {
                repositories.push(commit.repository);
                tallies.push(Tally::new(labels.len()));
            }
            let fraction = match weighing {
                Weighing::Lines => member.of_lines,
                _ => member.of_commit,
            };
            let weight = Weight {
                commits: member.of_commit,
                amount: fraction * commit.amount(weighing),
            };
            tallies[repositories.len() - 1].add_weighed(commit.assigned.as_ref(), weight);
        }
        let coverages = repositories.iter().map(|&index| &self.coverages[index]);
        Estimate::of(labels, tallies.iter().zip(coverages))
    }
}

impl Groups {
    /// The members of each group, from among `members`.
    pub fn divide(&self, members: impl IntoIterator<Item = Member>) -> Vec<Vec<Member>> {
        let mut divided = vec![Vec::new(); self.list.len()];
        for member in members {
            for part in self.parts_of(member.commit) {
                divided[part.group].push(Member {
                    commit: member.commit,
                    of_commit: member.of_commit * part.of_commit,
                    of_lines: member.of_lines * part.of_lines,
                });
            }
        }
        divided
    }
}

impl Report<'_> {
    pub fn breakdown(
        &self,
        by: &Grouping,
        then_by: Option<&Grouping>,
        weighing: Weighing,
    ) -> Result<Breakdown> {
        let groups = self.groups(by, People::Named)?;
        let divided = groups.divide(self.commits.everyone());
        let mut rows = self.rows(&groups, &divided, weighing);
        let mut notes = groups.notes;
        if let Some(then_by) = then_by {
            let inner = self.groups(then_by, People::Named)?;
            for row in &mut rows {
                let members = divided[row.group].iter().copied();
                row.rows = self.rows(&inner, &inner.divide(members), weighing);
            }
            notes.extend(inner.notes);
        }
        Ok(Breakdown {
            by: by.clone(),
            then_by: then_by.cloned(),
            weighing,
            rows,
            notes,
        })
    }

    /// The rows that are worth showing, in order. `divided` has each group's members.
    pub(super) fn rows(
        &self,
        groups: &Groups,
        divided: &[Vec<Member>],
        weighing: Weighing,
    ) -> Vec<Row> {
        // A quiet period and an unlabelled repository are findings. Other empty groups are not.
        let keeps_empty = matches!(groups.by, Grouping::Period(_) | Grouping::Repository);
        let mut rows = Vec::new();
        for (index, (group, members)) in GroupIndex::enumerate(groups.list.iter().zip(divided)) {
            if members.is_empty() && !keeps_empty {
                continue;
            }
            let mut estimate = self.commits.estimate(members.iter().copied(), weighing);
            if !estimate.has_shares() && !keeps_empty {
                continue;
            }
            estimate.name = self.full_name(group);
            rows.push(Row {
                estimate,
                is_running: group
                    .months
                    .is_some_and(|months| self.end.is_within(months)),
                rows: Vec::new(),
                group: index,
                months: group.months,
            });
        }
        if groups.by.period().is_some() {
            trim_unlabelled_ends(&mut rows);
        } else if groups.by.is_ranked() {
            rows.sort_by(|a, b| {
                let by_amount = b.estimate.amount.total_cmp(&a.estimate.amount);
                by_amount.then_with(|| a.estimate.name.cmp(&b.estimate.name))
            });
        }
        rows
    }

    pub(super) fn full_name(&self, group: &Group) -> String {
        match group.repository.filter(|_| self.job.has_several()) {
            Some(repository) => format!("{} {}", self.job.name_of(repository), group.name),
            None => group.name.clone(),
        }
    }
}

/// After labelling a range, the rest of history is not worth a row each.
fn trim_unlabelled_ends(periods: &mut Vec<Row>) {
    let is_labelled = |row: &Row| !row.estimate.is_empty();
    let last = periods.iter().rposition(is_labelled);
    periods.truncate(last.map_or(0, |last| last + 1));
    let first = periods.iter().position(is_labelled);
    periods.drain(..first.unwrap_or(0));
}
