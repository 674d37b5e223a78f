//! The page's list of commits, and the filters that narrow it.

use anyhow::Result;
use serde::Serialize;

use super::{Division, Divisions, filter_name, links, noun, shown_name};
use crate::index::{CommitIndex, LabelIndex, RepositoryIndex};
use crate::report::commits::CountedCommit;
use crate::report::sizes::Size;
use crate::report::{Grouping, People, Report, Weighing};
use crate::store::Source;
use crate::text::inert;

/// What the script is given. `templates/report.js` has the same types.
#[derive(Serialize)]
pub struct List {
    commits: Vec<Listed>,
    labels: Vec<String>,
    repositories: Vec<ListedRepository>,
    pub filters: Vec<Filter>,
    #[serde(skip)]
    pub has_sizes: bool,
    #[serde(skip)]
    pub has_file_counts: bool,
}

#[derive(Serialize)]
struct Listed {
    id: String,
    repository: RepositoryIndex,
    day: String,
    label: LabelIndex,
    source: Source,
    subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    #[serde(flatten)]
    size: Option<Size>,
    /// Stands in for the size where lines have not been counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<usize>,
}

#[derive(Serialize)]
struct ListedRepository {
    name: String,
    /// Followed by an id, this is a commit's page.
    link: Option<String>,
}

#[derive(Serialize)]
pub struct Filter {
    pub name: String,
    #[serde(skip)]
    pub noun: String,
    pub choices: Vec<Choice>,
}

#[derive(Serialize)]
pub struct Choice {
    pub name: String,
    /// Positions in the list.
    commits: Vec<usize>,
}

impl List {
    pub(super) fn new(report: &Report, divisions: &Divisions, people: People) -> Result<Self> {
        let mut commits = Vec::new();
        let mut places = Vec::new();
        let file_counts = file_counts(report)?;
        for (index, commit) in CommitIndex::enumerate(&report.commits.list) {
            let files = file_counts.get(index.get()).copied();
            let listed = Listed::new(report, commit, files, people);
            places.push(listed.as_ref().map(|_| commits.len()));
            commits.extend(listed);
        }
        let mut repositories = Vec::new();
        for project in &report.job.projects {
            repositories.push(ListedRepository {
                name: shown_name(&project.repository.name),
                link: links::to_commits(&project.repository.git),
            });
        }
        let labels = &report.job.task.labels;
        let mut periods = Filter::new("period", "period");
        for division in &divisions.periods {
            periods.add_choices(report, division, &places);
        }
        let mut filters = vec![Filter::of_labels(labels, &commits), periods];
        for division in &divisions.others {
            let by = &division.groups.by;
            let mut filter = Filter::new(&filter_name(by), noun(by));
            filter.add_choices(report, division, &places);
            filters.push(filter);
        }
        Ok(Self {
            commits,
            labels: labels.clone(),
            repositories,
            filters,
            has_sizes: report.no_lines.is_none(),
            has_file_counts: !file_counts.is_empty(),
        })
    }
}

/// How many files each commit changes. It is empty if there are lines to go by, or no trees.
fn file_counts(report: &Report) -> Result<Vec<usize>> {
    let mut counts = Vec::new();
    if report.no_lines.is_none() {
        return Ok(counts);
    }
    for commits in report.commits.of_each_repository() {
        let files = &report.files[commits[0].repository];
        let Some(paths) = files.paths()? else {
            return Ok(Vec::new());
        };
        let is_selected = files.selection.includes(paths.paths());
        for commit in commits {
            let changed = files
                .path_rows(commit)
                .filter_map(|target| paths.files(target));
            counts.push(changed.flatten().filter(|&&path| is_selected[path]).count());
        }
    }
    Ok(counts)
}

impl Listed {
    /// `None` for a commit with no label.
    fn new(
        report: &Report,
        commit: &CountedCommit,
        files: Option<usize>,
        people: People,
    ) -> Option<Self> {
        let assigned = commit.assigned.as_ref()?;
        let text = commit.text.as_ref()?;
        let author = &report.commits.authors.names[commit.author.get()];
        let lines = report.files[commit.repository].lines.as_ref();
        let size = lines.and_then(|lines| lines.size_of(commit));
        Some(Self {
            id: commit.id.to_string(),
            repository: commit.repository,
            day: text.day.to_string(),
            label: assigned.label,
            source: assigned.source,
            subject: inert(&text.subject).into_owned(),
            author: (people == People::Named).then(|| shown_name(author)),
            size,
            files,
        })
    }
}

impl Filter {
    fn new(name: &str, noun: &str) -> Self {
        Self {
            name: name.to_owned(),
            noun: noun.to_owned(),
            choices: Vec::new(),
        }
    }

    fn of_labels(labels: &[String], commits: &[Listed]) -> Self {
        let mut filter = Self::new("label", "label");
        for label in labels {
            filter.choices.push(Choice {
                name: shown_name(label),
                commits: Vec::new(),
            });
        }
        for (place, commit) in commits.iter().enumerate() {
            filter.choices[commit.label].commits.push(place);
        }
        filter
    }

    /// `places` has each of the report's commits' place in the list.
    fn add_choices(&mut self, report: &Report, division: &Division, places: &[Option<usize>]) {
        let groups = &division.groups;
        let mut rows = report.rows(groups, &division.members, Weighing::Commits);
        // A quiet period cannot be chosen, but a repository with no labels has a row that can.
        rows.retain(|row| row.months.is_none() || !row.estimate.is_empty());
        if matches!(groups.by, Grouping::Period(_) | Grouping::Release) {
            rows.reverse();
        }
        for row in rows {
            let members = division.members[row.group].iter();
            self.choices.push(Choice {
                name: shown_name(&row.estimate.name),
                commits: members.filter_map(|member| places[member.commit]).collect(),
            });
        }
    }
}
