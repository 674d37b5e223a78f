//! Which commits a command is about.

use std::ffi::OsString;
use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::dates::Bound;
use super::{Author, Bots, Commit, Date, Pattern};
use crate::fraction::Fraction;

#[derive(Clone, Copy)]
pub enum Sample {
    Share(Fraction),
    Count(usize),
}

impl FromStr for Sample {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.parse::<usize>(), text.parse::<Fraction>()) {
            (Ok(count), _) if count > 0 => Ok(Self::Count(count)),
            (Err(_), Ok(share)) if share.value() > 0.0 => Ok(Self::Share(share)),
            _ => Err("expected a share such as 10%, or a number of commits such as 500"),
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // Rounding keeps 7% from being shown as 7.000000000000001%.
            Self::Share(share) => write!(f, "{}%", (share.value() * 1e10).round() / 1e8),
            Self::Count(count) => write!(f, "{count}"),
        }
    }
}

/// Which of a commit's two dates filters and periods go by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DateKind {
    #[default]
    Committer,
    Author,
}

impl FromStr for DateKind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "committer" => Ok(Self::Committer),
            "author" => Ok(Self::Author),
            _ => Err("expected committer or author"),
        }
    }
}

impl DateKind {
    pub fn of(self, commit: &Commit) -> Date {
        match self {
            Self::Committer => commit.committed,
            Self::Author => commit.authored,
        }
    }
}

#[derive(Clone, Default)]
pub struct Selection {
    pub revisions: Vec<String>,
    /// The revisions that `--stdin` read, which may be none at all.
    pub piped_revisions: Option<Vec<String>>,
    pub paths: Vec<OsString>,
    pub all: bool,
    /// Whether to take only the commits that the revisions name, without their ancestors.
    pub no_walk: bool,
    pub first_parent: bool,
    pub date: DateKind,
    pub since: Option<Bound>,
    pub until: Option<Bound>,
    pub authors: Vec<Pattern>,
    pub excluded_authors: Vec<Pattern>,
    pub grep: Vec<Pattern>,
    pub all_match: bool,
    pub invert_grep: bool,
    pub max_count: Option<usize>,
    pub sample: Option<Sample>,
    pub bots: Bots,
}

/// A selection as data, for a report to state.
#[derive(Clone, Debug, Serialize)]
pub struct Description {
    /// As typed. With none of these, no `piped_revisions` and no `all`, the selection is `HEAD`'s.
    pub revisions: Vec<String>,
    /// How many revisions `--stdin` read.
    pub piped_revisions: Option<usize>,
    pub all: bool,
    pub no_walk: bool,
    pub first_parent: bool,
    pub paths: Vec<String>,
    pub date: DateKind,
    /// A day, as in `2024-03-01`, or an instant, as in `2024-03-01T11:00:00Z`. Both are inclusive.
    pub since: Option<String>,
    pub until: Option<String>,
    /// These two name people, which a page does only on request.
    pub authors: Vec<String>,
    pub excluded_authors: Vec<String>,
    pub grep: Vec<String>,
    pub all_match: bool,
    pub invert_grep: bool,
    pub max_count: Option<usize>,
    /// As in `10%` or `500`.
    pub sample: Option<String>,
}

impl Selection {
    /// Whether anything besides the revisions decides which commits are selected.
    pub fn has_filters(&self) -> bool {
        !self.paths.is_empty()
            || self.no_walk
            || self.first_parent
            || self.since.is_some()
            || self.until.is_some()
            || self.filters_authors()
            || !self.grep.is_empty()
            || self.max_count.is_some()
            || self.sample.is_some()
    }

    /// Whether this is all of `HEAD`'s history, or under `--all` that of every branch and tag.
    pub fn is_whole_history(&self) -> bool {
        let names_only_head = self.revisions.iter().all(|revision| revision == "HEAD");
        names_only_head && self.piped_revisions.is_none() && !self.has_filters()
    }

    pub fn describe(&self) -> Description {
        let paths = self.paths.iter().map(|path| path.display().to_string());
        Description {
            revisions: self.revisions.clone(),
            piped_revisions: self.piped_revisions.as_ref().map(Vec::len),
            all: self.all,
            no_walk: self.no_walk,
            first_parent: self.first_parent,
            paths: paths.collect(),
            date: self.date,
            since: self.since.map(|bound| bound.to_string()),
            until: self.until.map(|bound| bound.to_string()),
            authors: as_typed(&self.authors),
            excluded_authors: as_typed(&self.excluded_authors),
            grep: as_typed(&self.grep),
            all_match: self.all_match,
            invert_grep: self.invert_grep,
            max_count: self.max_count,
            sample: self.sample.map(|sample| sample.to_string()),
        }
    }

    /// The first day that `--since` selects.
    pub fn first_day(&self) -> Option<jiff::civil::Date> {
        self.since.map(Bound::day)
    }

    /// The last day that `--until` selects.
    pub fn last_day(&self) -> Option<jiff::civil::Date> {
        self.until.map(Bound::day)
    }

    /// Whether the selected commits depend on who wrote them, and so on the mailmap.
    pub fn filters_authors(&self) -> bool {
        !self.authors.is_empty() || !self.excluded_authors.is_empty()
    }

    pub(super) fn is_too_old(&self, commit: &Commit) -> bool {
        let date = self.date.of(commit);
        self.since.is_some_and(|since| since.is_after(date))
    }

    pub(super) fn includes_date(&self, commit: &Commit) -> bool {
        let date = self.date.of(commit);
        let is_too_new = self.until.is_some_and(|until| until.is_before(date));
        !is_too_new && !self.is_too_old(commit)
    }

    pub(super) fn includes_message(&self, message: &str) -> bool {
        if self.grep.is_empty() {
            return true;
        }
        let mut matches = self.grep.iter().map(|pattern| pattern.is_match(message));
        if self.invert_grep {
            // Git leaves out a commit that matches any pattern, with or without `--all-match`.
            !matches.any(|is_match| is_match)
        } else if self.all_match {
            matches.all(|is_match| is_match)
        } else {
            matches.any(|is_match| is_match)
        }
    }

    pub(super) fn includes_author(&self, author: &Author) -> bool {
        let matches = |pattern: &Pattern| pattern.is_match(&author.identity);
        let is_chosen = self.authors.is_empty() || self.authors.iter().any(matches);
        is_chosen && !self.excluded_authors.iter().any(matches)
    }
}

fn as_typed(patterns: &[Pattern]) -> Vec<String> {
    let typed = patterns.iter().map(|pattern| pattern.typed.clone());
    typed.collect()
}
