//! The report as one self-contained web page.
//!
//! Every figure, under every weighing and period, is worked out and drawn here. The page's script
//! only chooses which to show, so the main figures need no script. The template escapes all that it
//! is given.

mod links;
mod list;
mod paths;
mod table;
mod trend;
mod view;

use std::borrow::Borrow;
use std::io::Write;

use anyhow::Result;
use askama::Template;

use super::breakdown::Member;
use super::file_groups::{INDIVIDUALS, Ungroupable};
use super::groups::{Group, Groups};
use super::{Comparison, Grouping, People, Period, Report, Weighing};
use crate::classifier::explanation::Weight;
use crate::index::LabelIndex;
use crate::shares::Verdict;
use crate::text::{inert, percent};
use list::List;
use table::{Table, Tables};
use view::View;

const SCRIPT: &str = include_str!("../../../templates/report.js");
const STYLE: &str = include_str!("../../../templates/report.css");

pub struct Options<'a> {
    /// What the page shows when it is opened.
    pub weighing: Weighing,
    pub period: Period,
    /// The groupings that get a table. The report must have been read for them.
    pub groupings: &'a [Grouping],
    /// The grouping whose groups each get a trend of their own, as repositories always do.
    pub over_time: Option<&'a Grouping>,
    pub people: People,
    pub lists_commits: bool,
    /// Each label's most telling words, or none.
    pub words: Vec<Vec<Weight>>,
}

/// A grouping, with the commits in each of its groups.
struct Division {
    groups: Groups,
    members: Vec<Vec<Member>>,
}

impl Division {
    fn new(report: &Report, groups: Groups) -> Self {
        let members = groups.divide(report.commits.everyone());
        Self { groups, members }
    }
}

/// All the ways in which the page divides the commits.
struct Divisions {
    periods: Vec<Division>,
    others: Vec<Division>,
    /// Why a grouping is missing.
    notes: Vec<String>,
}

impl Divisions {
    fn new(report: &Report, options: &Options) -> Result<Self> {
        let mut divisions = Self {
            periods: Vec::new(),
            others: Vec::new(),
            notes: Vec::new(),
        };
        for period in Period::ALL {
            let groups = report.groups(&Grouping::Period(period), options.people)?;
            divisions.periods.push(Division::new(report, groups));
        }
        for by in options.groupings {
            match report.groups(by, options.people) {
                Ok(groups) => divisions.add(report, groups),
                Err(error) => divisions.leave_out(by, error.downcast()?),
            }
        }
        Ok(divisions)
    }

    fn add(&mut self, report: &Report, mut groups: Groups) {
        if groups.list.contains(&Group::named(INDIVIDUALS)) {
            let note = "Owners who are people are named only with --with-authors.";
            groups.notes.push(note.to_owned());
        }
        let has_releases = report.commits.releases.iter().any(|r| !r.names.is_empty());
        if groups.by != Grouping::Release || has_releases {
            self.others.push(Division::new(report, groups));
        }
    }

    fn leave_out(&mut self, by: &Grouping, reason: Ungroupable) {
        // Most repositories have no owners, which is not worth a word.
        if !matches!(reason, Ungroupable::NoCodeOwners) {
            let note = format!("There is no breakdown by {}: {reason}.", noun(by));
            self.notes.push(note);
        }
    }

    fn by(&self, grouping: &Grouping) -> Option<&Division> {
        let mut all = self.others.iter();
        all.find(|division| division.groups.by == *grouping)
    }
}

/// What the page calls one of a grouping's groups.
fn noun(by: &Grouping) -> &str {
    match by {
        Grouping::Directory => "folder",
        Grouping::Trailer(key) => key,
        _ => by.noun(),
    }
}

/// The name of the list's filter for a grouping.
fn filter_name(by: &Grouping) -> String {
    match by {
        Grouping::Period(_) => "period".to_owned(),
        Grouping::Trailer(_) => by.to_string(),
        _ => noun(by).to_owned(),
    }
}

/// A group's name, as it is shown and as the list's filters know it.
fn shown_name(name: &str) -> String {
    if name.is_empty() {
        return "(no name)".to_owned();
    }
    inert(name).into_owned()
}

/// Sets one of the list's filters. It has the form of a URL's query, as the page's address does.
fn choice(filter: &str, name: &str) -> String {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.append_pair(filter, &shown_name(name)).finish()
}

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report<'a>,
    options: &'a Options<'a>,
    labels: &'a [String],
    scope: Vec<String>,
    /// A row for each weighing.
    overall: Table,
    views: Vec<View>,
    list: Option<List>,
    /// For each label, why its count and its share differ.
    count_notes: Vec<Option<String>>,
    notes: Vec<String>,
}

pub fn write(out: &mut dyn Write, report: &Report, options: &Options) -> Result<()> {
    let labels = &report.job.task.labels;
    let divisions = Divisions::new(report, options)?;
    let mut tables = Tables::default();
    let overall = tables.of_weighings(&report.overall);
    let mut views = Vec::new();
    for overall in &report.overall {
        let weighing = overall.weighing;
        views.push(View::new(
            report,
            options,
            &divisions,
            weighing,
            &mut tables,
        ));
    }
    let mut notes = report.omissions();
    notes.extend(divisions.notes.iter().cloned());
    let count_notes = LabelIndex::all(labels.len()).map(|label| report.count_note(label));
    let list = options
        .lists_commits
        .then(|| List::new(report, &divisions, options.people));
    let page = Page {
        report,
        options,
        labels,
        scope: report.scope(options.people),
        overall,
        views,
        list: list.transpose()?,
        count_notes: count_notes.collect(),
        notes,
    };
    report.job.progress.clear();
    Ok(page.write_into(out)?)
}

/// The classes that give a label its colour and, past eight labels, its pattern.
fn colour(label: impl Borrow<usize>) -> String {
    let label = label.borrow();
    match label / 8 {
        0 => format!("c{label}"),
        pattern => format!("c{} p{pattern}", label % 8),
    }
}
