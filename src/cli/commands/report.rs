//! `git label-commits report`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::cli::options::scope::ClassifierFlag;
use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::layout::paragraph;
use crate::cli::output::palette::Palette;
use crate::cli::output::{chart, omissions, terminal};
use crate::cli::workspace::Workspace;
use crate::report::census::{Census, Tags};
use crate::report::page::{self, Contents, Listed};
use crate::report::words::Subjects;
use crate::report::{Breakdown, Grouping, table};
use crate::text::counted;

/// A chart of authors or directories shows this many, the busiest first.
const MOST_ROWS: usize = 30;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
}

#[derive(Args)]
pub struct Report {
    /// What the rows are [default: a period that suits the history]
    #[arg(long)]
    by: Option<Grouping>,
    /// The tags that are releases [default: the main family]
    #[arg(long, value_name = "GLOB")]
    tags: Option<String>,
    /// A chart, or the numbers
    #[arg(long, default_value = "text", conflicts_with = "html")]
    format: Format,
    /// Write one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Add the breakdown by author to the page
    #[arg(long, requires = "html")]
    with_authors: bool,
    /// Add a searchable list of commits to the page
    #[arg(long, requires = "html")]
    with_commits: bool,
    #[command(flatten)]
    classifier: ClassifierFlag,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Report) -> Result<()> {
    let Report {
        by,
        tags,
        format,
        html,
        with_authors,
        with_commits,
        classifier,
        selection,
    } = arguments;
    let workspace = selection.open()?;
    let by = by.or((tags.is_some() && html.is_none()).then_some(Grouping::Tag));
    let glob: Option<String> = workspace.settings.chosen("tags", tags)?;
    let tags = if by == Some(Grouping::Tag) || html.is_some() {
        glob.as_deref().map_or(Tags::MainFamily, Tags::Matching)
    } else {
        Tags::NotNeeded
    };
    if let Some(path) = html {
        let with_authors = with_authors || by == Some(Grouping::Author);
        return Page {
            by,
            tags,
            with_authors,
            with_commits,
        }
        .write(&workspace, &classifier, &path);
    }
    let census = Census::take(&workspace.job, tags, |_| {})?;
    let breakdown = census.breakdown(by.unwrap_or_else(|| census.sensible_period()))?;
    terminal::to_stdout(|out| match format {
        Format::Text => print_chart(out, &census, &breakdown, workspace.palette()),
        Format::Csv => table::write_csv(out, &breakdown),
        Format::Json => table::write_report_json(out, &census, &breakdown),
    })?;
    if !matches!(format, Format::Text) {
        omissions::note_unlabelled(&workspace.job, census.overall.unlabelled as usize);
    }
    Ok(())
}

fn print_chart(
    out: &mut dyn Write,
    census: &Census,
    breakdown: &Breakdown,
    palette: Palette,
) -> Result<()> {
    let is_ranking = matches!(breakdown.by, Grouping::Author | Grouping::Dir);
    let (shown, hidden) = breakdown
        .rows
        .split_at(
            breakdown
                .rows
                .len()
                .min(if is_ranking { MOST_ROWS } else { usize::MAX }),
        );
    chart::write_rows(out, shown, palette)?;
    if !hidden.is_empty() {
        paragraph(
            out,
            &format!("And {} more; --format csv lists them all.", hidden.len()),
        )?;
    }
    writeln!(out)?;
    paragraph(
        out,
        &format!(
            "Overall: {}, {}",
            counted(census.overall.commits as usize, "commit"),
            census.span()
        ),
    )?;
    chart::write_shares(out, &census.overall, palette)?;
    writeln!(out)?;
    paragraph(out, &table::caveats(census).join(" "))
}

struct Page<'a> {
    by: Option<Grouping>,
    tags: Tags<'a>,
    with_authors: bool,
    with_commits: bool,
}

impl Page<'_> {
    fn write(self, workspace: &Workspace, classifier: &ClassifierFlag, path: &Path) -> Result<()> {
        let (job, classifier) = (&workspace.job, workspace.classifier(classifier)?.classifier);
        let (mut subjects, mut commits) = (Subjects::new(), Vec::new());
        let census = Census::take(job, self.tags, |seen| {
            subjects.offer(seen);
            commits.extend(
                self.with_commits
                    .then(|| Listed::new(seen, self.with_authors))
                    .flatten(),
            );
        })?;
        let wanted = [
            (Grouping::Repo, job.has_several()),
            (Grouping::Tag, census.has_releases()),
            (Grouping::Dir, self.by == Some(Grouping::Dir)),
            (Grouping::Author, self.with_authors),
        ];
        let contents = Contents {
            periods: census.breakdown(
                self.by
                    .filter(|by| by.is_period())
                    .unwrap_or_else(|| census.sensible_period()),
            )?,
            tables: wanted
                .into_iter()
                .filter(|table| table.1)
                .map(|table| census.breakdown(table.0))
                .collect::<Result<_>>()?,
            words: if classifier.can_guess() {
                subjects.telling_words(&classifier, &census.authors)
            } else {
                Vec::new()
            },
            commits: self.with_commits.then_some(commits),
        };
        terminal::to_file(Some(path), |out| page::write(out, &census, &contents))?;
        terminal::note(&format!("Wrote {}.", path.display()));
        Ok(())
    }
}
