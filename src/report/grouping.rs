//! What a report's rows can be.

use std::fmt;
use std::str::FromStr;

use super::Period;

#[derive(Clone, PartialEq)]
pub enum Grouping {
    Period(Period),
    Release,
    Author,
    Directory,
    Owner,
    Repository,
    /// The values of the trailer with this key.
    Trailer(String),
}

impl Grouping {
    /// What `--by` takes.
    pub const NAMES: [&str; 9] = [
        "month", "quarter", "year", "tag", "author", "dir", "owner", "repo", "trailer:",
    ];

    /// What one row is.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Period(period) => period.name(),
            Self::Release => "release",
            Self::Author => "author",
            Self::Directory => "directory",
            Self::Owner => "owner",
            Self::Repository => "repository",
            Self::Trailer(_) => "trailer",
        }
    }

    pub fn period(&self) -> Option<Period> {
        match self {
            Self::Period(period) => Some(*period),
            _ => None,
        }
    }

    /// Whether the rows have no order of their own, and so come largest first.
    pub fn is_ranked(&self) -> bool {
        !matches!(self, Self::Period(_) | Self::Release | Self::Repository)
    }

    pub fn goes_by_files(&self) -> bool {
        matches!(self, Self::Directory | Self::Owner)
    }

    /// Whether this grouping's rows can be divided by `inner`.
    pub fn can_hold(&self, inner: &Self) -> bool {
        let are_periods = self.period().is_some() && inner.period().is_some();
        let go_by_files = self.goes_by_files() && inner.goes_by_files();
        self != inner && !are_periods && !go_by_files
    }
}

impl FromStr for Grouping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(key) = text.strip_prefix("trailer:") {
            let key = key.trim_end_matches(':');
            if key.is_empty() {
                return Err("name the trailer, as in trailer:Co-authored-by".to_owned());
            }
            return Ok(Self::Trailer(key.to_owned()));
        }
        Ok(match text {
            "month" => Self::Period(Period::Month),
            "quarter" => Self::Period(Period::Quarter),
            "year" => Self::Period(Period::Year),
            "tag" | "release" => Self::Release,
            "author" => Self::Author,
            "dir" | "directory" | "folder" | "package" => Self::Directory,
            "owner" | "team" => Self::Owner,
            "repo" | "repository" => Self::Repository,
            _ => return Err(format!("expected one of {}KEY", Self::NAMES.join(", "))),
        })
    }
}

/// As `--by` takes it.
impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Release => f.write_str("tag"),
            Self::Directory => f.write_str("dir"),
            Self::Repository => f.write_str("repo"),
            Self::Trailer(key) => write!(f, "trailer:{key}"),
            _ => f.write_str(self.noun()),
        }
    }
}
