//! The report as one self-contained HTML page. The template escapes all that it is given.

use std::io::Write;

use anyhow::Result;
use askama::Template;
use serde::Serialize;

use super::census::Census;
use super::trend::{self, Line, Tick, hundredths};
use super::{Breakdown, table};
use crate::classifier::explanation::Weight;
use crate::index::{LabelIndex, RepositoryIndex};
use crate::job::SelectedCommit;
use crate::shares::{Estimate, Share};
use crate::store::Source;
use crate::text::{self, inert};

/// A longer table shows this many rows, and folds the rest away.
const ROWS_SHOWN: usize = 12;

/// An entry in the searchable list: id, day, label, source, subject and author.
#[derive(Serialize)]
pub struct Listed(String, String, LabelIndex, Source, String, String);

impl Listed {
    pub fn new(seen: &SelectedCommit, with_author: bool) -> Option<Self> {
        let (commit, assigned) = (seen.commit, seen.assigned.as_ref()?);
        let author = if with_author {
            inert(&seen.author.name).into_owned()
        } else {
            String::new()
        };
        Some(Self(
            commit.short_id(),
            commit.date.day().to_string(),
            assigned.label,
            assigned.source,
            inert(&commit.subject()).into_owned(),
            author,
        ))
    }
}

pub struct Contents {
    pub periods: Breakdown,
    pub tables: Vec<Breakdown>,
    pub words: Vec<Vec<Weight>>,
    pub commits: Option<Vec<Listed>>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: String,
    span: String,
    labels: &'a [String],
    definitions: &'a [String],
    overall: &'a Estimate,
    headline: &'a Share,
    caveats: Vec<String>,
    lines: Vec<Line>,
    ticks: Vec<Tick>,
    busiest: f64,
    contents: &'a Contents,
}

pub fn write(out: &mut dyn Write, census: &Census, contents: &Contents) -> Result<()> {
    let (job, rows) = (census.job, &contents.periods.rows);
    let names: Vec<&str> = RepositoryIndex::all(job.projects.len())
        .map(|project| job.name_of(project))
        .collect();
    // Of two labels, one line says it all.
    let charted = if job.task.labels.len() == 2 {
        1
    } else {
        job.task.labels.len()
    };
    let page = Page {
        title: if names.len() <= 4 {
            names.join(", ")
        } else {
            format!("{} repositories", names.len())
        },
        span: census.span(),
        labels: &job.task.labels,
        definitions: &job.task.definitions,
        overall: &census.overall,
        headline: &census.overall.shares[0],
        caveats: table::caveats(census),
        lines: (0..charted).map(|label| trend::line(rows, label)).collect(),
        ticks: trend::ticks(rows),
        busiest: rows.iter().map(|row| row.commits).fold(1.0, f64::max),
        contents,
    };
    Ok(page.write_into(out)?)
}

/// What the template calls.
impl Page<'_> {
    fn share(&self, share: &Share) -> String {
        text::percent(share.share)
    }

    fn interval(&self, share: &Share) -> String {
        share
            .interval()
            .filter(|(low, high)| low < high)
            .map(text::percent_range)
            .unwrap_or_default()
    }

    fn count(&self, commits: &f64) -> String {
        text::number(commits.round() as usize)
    }

    fn name(&self, row: &Estimate) -> String {
        format!(
            "{}{}",
            inert(&row.name),
            if row.is_partial() { " *" } else { "" }
        )
    }

    fn height(&self, row: &Estimate) -> f64 {
        hundredths(100.0 * row.commits / self.busiest)
    }

    /// The rows that show, and those that are folded away. Of periods and releases, the newest show.
    fn folded<'a>(&self, table: &'a Breakdown) -> (Vec<&'a Estimate>, Vec<&'a Estimate>) {
        let mut rows: Vec<&Estimate> = table.rows.iter().filter(|row| !row.is_empty()).collect();
        if table.by.is_period() || table.by == super::Grouping::Tag {
            rows.reverse();
        }
        let rest = rows.split_off(rows.len().min(ROWS_SHOWN));
        (rows, rest)
    }
}
