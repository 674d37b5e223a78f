//! `git label-commits report`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use clap_complete::{ArgValueCandidates, CompletionCandidate};

use crate::cli::options::scope::ClassifierFlag;
use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::{omissions, report_text, terminal};
use crate::cli::workspace::Workspace;
use crate::cli::wrong_usage;
use crate::report::words::Subjects;
use crate::report::{self, Grouping, People, Period, Request, Weighing, numbers, page};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
}

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    contents: Contents,
    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(Args)]
struct Contents {
    /// The rows: month, quarter, year, tag, author, dir, owner, repo or trailer:KEY. Give it twice
    /// for a group over time [default: a period that suits the history]
    #[arg(long, value_name = "ROWS", add = ArgValueCandidates::new(|| Grouping::NAMES.map(CompletionCandidate::new).into()))]
    by: Vec<Grouping>,
    /// What the shares are of
    #[arg(long, value_name = "UNIT", default_value = "commits", value_parser = weighing_parser())]
    weigh: Weighing,
    /// How many levels of directories to tell apart, below any paths after `--` [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    depth: Option<u16>,
    /// The tags that are releases [default: the main family]
    #[arg(long, value_name = "GLOB")]
    tags: Option<String>,
    /// A chart, or the numbers
    #[arg(long, default_value = "text", conflicts_with = "html")]
    format: Format,
    /// Write one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Let the page name people, and add the breakdown by author
    #[arg(long, requires = "html")]
    with_authors: bool,
    /// Add a searchable list of commits to the page
    #[arg(long, requires = "html")]
    with_commits: bool,
    #[command(flatten)]
    classifier: ClassifierFlag,
}

fn weighing_parser() -> impl TypedValueParser<Value = Weighing> {
    PossibleValuesParser::new(Weighing::ALL.map(Weighing::name)).try_map(|name| {
        let mut all = Weighing::ALL.into_iter();
        all.find(|weighing| weighing.name() == name)
            .ok_or("not a weighing")
    })
}

pub fn run(arguments: Report) -> Result<()> {
    let mut contents = arguments.contents;
    if contents.html.is_none() {
        contents.imply_groupings()?;
    }
    contents.check_groupings()?;
    let workspace = arguments.selection.open()?;
    contents.tags = workspace.settings.chosen("tags", contents.tags)?;
    let written = match &contents.html {
        Some(path) => contents.write_page(&workspace, path),
        None => contents.print(&workspace),
    };
    workspace.job.progress.clear();
    written?;
    omissions::note_unsure_copies(&workspace.job);
    Ok(())
}

impl Contents {
    /// `--tags` and `--depth` say what the rows are to be, if `--by` does not.
    fn imply_groupings(&mut self) -> Result<()> {
        if self.by.is_empty() {
            self.by.extend(self.depth.map(|_| Grouping::Directory));
            self.by
                .extend(self.tags.as_ref().map(|_| Grouping::Release));
        }
        if self.depth.is_some() && !self.by.contains(&Grouping::Directory) {
            return wrong_usage("--depth needs --by dir");
        }
        Ok(())
    }

    fn check_groupings(&self) -> Result<()> {
        match &self.by[..] {
            [outer, inner] if !outer.can_hold(inner) => wrong_usage(format!(
                "--by {outer} cannot be divided by {inner}; try a group over time, as in --by dir --by quarter"
            )),
            [_, _, _, ..] => wrong_usage("--by can be given at most twice"),
            _ => Ok(()),
        }
    }

    fn request<'a>(&'a self, groupings: &'a [Grouping]) -> Request<'a> {
        Request {
            groupings,
            tags: self.tags.as_deref(),
            weighing: self.weigh,
            // A sheet has only the one weighing.
            tries_lines: self.format != Format::Csv,
            depth: self.depth.map_or(1, usize::from),
            lists_commits: self.with_commits,
        }
    }

    fn period(&self, report: &report::Report) -> Period {
        let chosen = self.by.iter().find_map(Grouping::period);
        chosen.unwrap_or_else(|| report.suitable_period())
    }

    fn print(&self, workspace: &Workspace) -> Result<()> {
        let job = &workspace.job;
        let report = report::Report::read(job, &self.request(&self.by), |_| {})?;
        let period = self.period(&report);
        let by = self.by.first().cloned().unwrap_or(Grouping::Period(period));
        let breakdown = report.breakdown(&by, self.by.get(1), self.weigh)?;
        let comparisons = report.comparisons(period, self.weigh);
        job.progress.clear();
        terminal::to_stdout(|out| match self.format {
            Format::Text => {
                report_text::write(out, &report, &breakdown, &comparisons, workspace.palette())
            }
            Format::Csv => numbers::write_csv(out, &breakdown),
            Format::Json => {
                let classifier = workspace.classifier_digest(&self.classifier)?;
                numbers::write_json(
                    out,
                    &report,
                    &breakdown,
                    &comparisons,
                    classifier.as_deref(),
                )
            }
        })?;
        if self.format == Format::Text {
            return Ok(());
        }
        omissions::note_unlabelled(job, report.overall(self.weigh).unlabelled as usize);
        // A sheet has no place for its scope.
        if self.format == Format::Csv {
            terminal::note(&report.scope(People::Named).join(" "));
            terminal::note(&report.notes(&breakdown).join(" "));
        }
        Ok(())
    }

    fn write_page(&self, workspace: &Workspace, path: &Path) -> Result<()> {
        let job = &workspace.job;
        let classifier = workspace.classifier(&self.classifier)?.classifier;
        let names_people = self.with_authors || self.by.contains(&Grouping::Author);
        let mut groupings = Vec::from_iter(job.has_several().then_some(Grouping::Repository));
        groupings.extend([Grouping::Directory, Grouping::Owner, Grouping::Release]);
        groupings.extend(names_people.then_some(Grouping::Author));
        let chosen = self.by.iter().filter(|by| by.period().is_none());
        for by in chosen.clone() {
            if !groupings.contains(by) {
                groupings.push(by.clone());
            }
        }
        let has_period = self.by.iter().any(|by| by.period().is_some());

        let mut subjects = Subjects::new();
        let request = self.request(&groupings);
        let report = report::Report::read(job, &request, |selected| subjects.offer(selected))?;
        let mut options = page::Options {
            weighing: self.weigh,
            period: self.period(&report),
            groupings: &groupings,
            over_time: chosen.clone().next().filter(|_| has_period),
            people: if names_people {
                People::Named
            } else {
                People::Unnamed
            },
            lists_commits: self.with_commits,
            words: Vec::new(),
        };
        if classifier.can_guess() {
            options.words = subjects.telling_words(&classifier, &report.author_names());
        }
        terminal::to_file(Some(path), |out| page::write(out, &report, &options))?;
        terminal::note(&format!("Wrote {}.", path.display()));
        Ok(())
    }
}
