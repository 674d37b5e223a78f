//! The flags that select commits, the same for every command that takes them.

use std::ffi::OsString;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use jiff::ZonedDateTime;
use regex::Regex;

use crate::cli::options::scope::Scope;
use crate::cli::options::settings::{Settings, help_with_default};
use crate::cli::output::terminal;
use crate::cli::workspace::Workspace;
use crate::cli::wrong_usage;
use crate::history::dates::{Bound, Edge};
use crate::history::pattern::{PatternOptions, Syntax};
use crate::history::{Bots, DateKind, Pattern, Sample, Selection, mailmap};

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
    /// Every branch, local or remote, every tag, and HEAD
    #[arg(long)]
    all: bool,
    /// Also read revisions from standard input, one a line
    #[arg(long, hide_short_help = true)]
    stdin: bool,
    /// Only the named commits, without their ancestors
    #[arg(long, hide_short_help = true)]
    no_walk: bool,
    /// Only commits from this date on, as in 2024-03-01 or "last month"
    #[arg(long, alias = "after", value_name = "DATE")]
    since: Option<String>,
    /// Only commits up to this date
    #[arg(long, alias = "before", value_name = "DATE")]
    until: Option<String>,
    #[arg(long, value_name = "WHOSE", value_parser = date_kinds(), hide_short_help = true)]
    #[arg(help = help_with_default("date", "Whose date filters and periods go by"))]
    date: Option<DateKind>,
    /// Only commits by this author
    #[arg(long, value_name = "PATTERN")]
    author: Vec<String>,
    /// No commits by this author
    #[arg(long, value_name = "PATTERN", hide_short_help = true)]
    exclude_author: Vec<String>,
    /// Only commits whose message matches; --invert-grep leaves them out
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    grep: Vec<String>,
    /// Leave out the commits that --grep matches
    #[arg(long, hide_short_help = true)]
    invert_grep: bool,
    /// Only commits that match every --grep
    #[arg(long, hide_short_help = true)]
    all_match: bool,
    /// Match patterns in any letter case
    #[arg(short = 'i', long, hide_short_help = true)]
    regexp_ignore_case: bool,
    /// Read patterns as extended regular expressions
    #[arg(
        short = 'E',
        long,
        hide_short_help = true,
        overrides_with = "fixed_strings"
    )]
    extended_regexp: bool,
    /// Read patterns as plain text
    #[arg(short = 'F', long, hide_short_help = true)]
    fixed_strings: bool,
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
    #[arg(long, hide_short_help = true)]
    include_bots: bool,
    /// A regular expression for bots' `Name <email>`, in place of the built-in one
    #[arg(long, value_name = "REGEX", hide_short_help = true)]
    bots: Option<Regex>,
}

fn date_kinds() -> impl TypedValueParser<Value = DateKind> {
    PossibleValuesParser::new(["committer", "author"]).try_map(|name| name.parse::<DateKind>())
}

impl SelectionFlags {
    pub fn open(mut self) -> Result<Workspace> {
        self.scope.take_globbed_from_revisions(&mut self.revisions);
        let mut workspace = Workspace::open(&self.scope)?;
        let settings = &workspace.settings;
        let mut selection = self.filters.selection(settings)?;
        selection.revisions = self.revisions;
        selection.paths = self.paths;
        if self.filters.stdin {
            read_standard_input(&mut selection)?;
        }
        workspace.job.include_bots = settings.switch("include-bots", self.filters.include_bots)?;
        // A filter on authors is refused without the mailmap, which says the same.
        if !selection.filters_authors() {
            note_missing_mailmaps(&workspace)?;
        }
        workspace.job.selection = selection;
        Ok(workspace)
    }
}

impl Filters {
    fn selection(&self, settings: &Settings) -> Result<Selection> {
        let since = bound(self.since.as_deref(), Edge::Start)?;
        let until = bound(self.until.as_deref(), Edge::End)?;
        if let (Some(since), Some(until)) = (since, until)
            && since.is_later_than(until)
        {
            return wrong_usage(format!(
                "--since is later than --until: {since} and {until}"
            ));
        }
        let mut excluded_authors = self.exclude_author.clone();
        if excluded_authors.is_empty() {
            let configured = settings.list("exclude-author")?;
            excluded_authors.extend(configured.into_iter().map(str::to_owned));
        }
        let bots = match settings.chosen("bots", self.bots.clone())? {
            Some(pattern) => Bots::Matching(pattern),
            None => Bots::BuiltIn,
        };
        Ok(Selection {
            all: self.all,
            no_walk: self.no_walk,
            first_parent: settings.switch("first-parent", self.first_parent)?,
            date: settings.chosen("date", self.date)?.unwrap_or_default(),
            since,
            until,
            authors: self.patterns(&self.author, Pattern::for_authors)?,
            excluded_authors: self.patterns(&excluded_authors, Pattern::for_authors)?,
            grep: self.patterns(&self.grep, Pattern::for_messages)?,
            all_match: self.all_match,
            invert_grep: self.invert_grep,
            max_count: self.max_count,
            sample: settings.chosen("sample", self.sample)?,
            bots,
            ..Selection::default()
        })
    }

    fn patterns(
        &self,
        typed: &[String],
        compile: fn(&str, PatternOptions) -> Result<Pattern>,
    ) -> Result<Vec<Pattern>> {
        let syntax = if self.fixed_strings {
            Syntax::Fixed
        } else if self.extended_regexp {
            Syntax::Extended
        } else {
            Syntax::Basic
        };
        let options = PatternOptions {
            syntax,
            ignores_case: self.regexp_ignore_case,
        };
        let patterns: Result<_> = typed.iter().map(|text| compile(text, options)).collect();
        patterns.or_else(|error| wrong_usage(error.to_string()))
    }
}

fn note_missing_mailmaps(workspace: &Workspace) -> Result<()> {
    let mut explanations = Vec::new();
    for project in &workspace.job.projects {
        explanations.extend(mailmap::missing(&project.repository)?);
    }
    match &explanations[..] {
        [] => {}
        [only] => terminal::note(&format!("{only}.")),
        [first, others @ ..] => terminal::note(&format!(
            "{first}. The same goes for {} more of the repositories.",
            others.len()
        )),
    }
    Ok(())
}

fn bound(text: Option<&str>, edge: Edge) -> Result<Option<Bound>> {
    let bound = text.map(|text| Bound::parse(text, edge, &ZonedDateTime::now()));
    bound.transpose()
}

/// As for git, each line is a revision, until a line `--` after which each is a path.
fn read_standard_input(selection: &mut Selection) -> Result<()> {
    let input = std::io::read_to_string(std::io::stdin()).context("cannot read standard input")?;
    let mut lines = input.lines().filter(|line| !line.trim().is_empty());
    let revisions = lines.by_ref().take_while(|&line| line != "--");
    selection.piped_revisions = Some(revisions.map(|line| line.trim().to_owned()).collect());
    selection.paths.extend(lines.map(OsString::from));
    Ok(())
}
