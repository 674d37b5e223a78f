//! The flags that select commits, the same for every command that takes them.

use std::ffi::OsString;

use anyhow::Result;
use clap::{Args, ValueHint};
use regex::Regex;

use crate::cli::options::scope::Scope;
use crate::cli::workspace::Workspace;
use crate::history::authors::{DEFAULT_BOTS, author_pattern};
use crate::history::dates::{self, Edge};
use crate::history::{Sample, Selection};

#[derive(Args)]
pub struct SelectionFlags {
    /// Commits or ranges, as git reads them [default: HEAD]
    #[arg(value_name = "REVISION", add = crate::cli::commands::completions::revisions())]
    pub revisions: Vec<String>,
    /// Only commits that touch these paths
    #[arg(last = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<OsString>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
struct Filters {
    /// Every branch and tag
    #[arg(long)]
    all: bool,
    /// Only commits from this date on
    #[arg(long, alias = "after", value_name = "DATE")]
    since: Option<String>,
    /// Only commits up to this date
    #[arg(long, alias = "before", value_name = "DATE")]
    until: Option<String>,
    /// Only commits by this author
    #[arg(long, value_name = "PATTERN")]
    author: Vec<String>,
    /// No commits by this author
    #[arg(long, value_name = "PATTERN")]
    exclude_author: Vec<String>,
    /// Follow first parents; a merge stands for its branch
    #[arg(long)]
    first_parent: bool,
    /// Only the newest N commits
    #[arg(short = 'n', long, value_name = "N")]
    max_count: Option<usize>,
    /// A repeatable sample of each repository, as in 10% or 500
    #[arg(long, value_name = "SIZE")]
    sample: Option<Sample>,
    /// Count bots' commits in shares
    #[arg(long)]
    include_bots: bool,
    /// A regular expression for bots' `Name <email>`, in place of the built-in one
    #[arg(long, value_name = "REGEX", hide_short_help = true)]
    bots: Option<Regex>,
}

impl SelectionFlags {
    pub fn open(mut self) -> Result<Workspace> {
        self.scope.take_globbed(&mut self.revisions, false);
        let Workspace { mut job, settings } = Workspace::open(&self.scope)?;
        let (filters, git) = (self.filters, &job.projects[0].repository.git);
        let date = |text: Option<String>, edge| {
            text.map(|text| dates::seconds(git, &text, edge))
                .transpose()
        };
        let patterns = |list: &[String]| {
            list.iter()
                .map(|pattern| author_pattern(pattern))
                .collect::<Result<_>>()
        };
        let excluded = if filters.exclude_author.is_empty() {
            settings
                .list("exclude-author")?
                .into_iter()
                .map(str::to_owned)
                .collect()
        } else {
            filters.exclude_author
        };
        job.selection = Selection {
            revisions: self.revisions,
            paths: self.paths,
            all: filters.all,
            first_parent: settings.switch("first-parent", filters.first_parent)?,
            since: date(filters.since, Edge::Start)?,
            until: date(filters.until, Edge::End)?,
            authors: patterns(&filters.author)?,
            excluded_authors: patterns(&excluded)?,
            max_count: filters.max_count,
            sample: settings.chosen("sample", filters.sample)?,
            bots: Some(
                settings
                    .chosen("bots", filters.bots)?
                    .map_or_else(|| Regex::new(DEFAULT_BOTS), Ok)?,
            ),
        };
        if job
            .selection
            .since
            .zip(job.selection.until)
            .is_some_and(|(since, until)| since > until)
        {
            return crate::cli::wrong_usage("--since is later than --until");
        }
        job.include_bots = settings.switch("include-bots", filters.include_bots)?;
        Ok(Workspace { job, settings })
    }
}
