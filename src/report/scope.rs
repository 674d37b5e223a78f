//! What a reader must know to quote a report's figures, in sentences.

use super::files::NoLines;
use super::{Breakdown, Report, Row, Weighing};
use crate::history::{DateKind, Description, Selection};
use crate::index::{LabelIndex, RepositoryIndex};
use crate::job::Job;
use crate::shares::Estimate;
use crate::text::{counted, number, percent};

/// A list of names in a sentence stops after this many.
const MOST_LISTED: usize = 8;

/// Whether an output may name people. A page, which gets sent around, does so only on request.
#[derive(Clone, Copy, PartialEq)]
pub enum People {
    Named,
    Unnamed,
}

impl Report<'_> {
    /// The repositories' names, or their number.
    pub fn title(&self) -> String {
        let projects = &self.job.projects;
        if projects.len() > 4 {
            return format!("{} repositories", projects.len());
        }
        listed(projects.iter().map(|project| &project.repository.name))
    }

    /// Whether the figures are of all that the title suggests.
    pub(super) fn is_whole(&self) -> bool {
        // Merges that stand for their branches leave no work out.
        let selection = Selection {
            first_parent: false,
            ..self.job.selection.clone()
        };
        selection.is_whole_history() && !self.overall(Weighing::Commits).is_partial()
    }

    /// Which commits the figures are of.
    pub fn scope(&self, people: People) -> Vec<String> {
        let selection = self.job.selection.describe();
        let mut phrases = vec![range_phrase(&selection)];
        phrases.extend(date_phrases(&selection));
        phrases.extend(filter_phrases(&selection, people));
        if self.job.include_bots {
            phrases.push("with bots' commits".to_owned());
        }
        let mut sentences = vec![format!("Scope: {}.", phrases.join("; "))];
        if let Some(size) = &selection.sample {
            let coverages = self.commits.coverages.iter();
            let drawn = coverages.clone().map(|coverage| coverage.selected).sum();
            let population = coverages.map(|coverage| coverage.population).sum();
            sentences.push(format!(
                "The figures are estimated from a sample of {} of {} (--sample {size}).",
                number(drawn),
                counted(population, "commit")
            ));
        }
        let overall = self.overall(Weighing::Commits);
        if overall.is_partial() {
            let remedy = match self.job.task.has_rules() {
                true => {
                    "Rules pick their own commits, so their shares say nothing of the rest. An LLM can label those."
                }
                false => "Label with the same selection to fill them in.",
            };
            sentences.push(format!(
                "The history is only partly labelled: the figures leave out {} with no label, and \
                 a * marks a row that has some. {remedy}",
                counted(overall.unlabelled as usize, "commit")
            ));
        }
        let missing = self.unlabelled_repositories();
        if !missing.is_empty() {
            sentences.push(format!(
                "Missing from the figures, with no labelled commit in the selection: {}.",
                listed(missing)
            ));
        }
        sentences
    }

    pub(super) fn unlabelled_repositories(&self) -> Vec<&str> {
        let mut is_labelled = vec![false; self.job.projects.len()];
        for commit in self.commits.labelled() {
            is_labelled[commit.repository] = true;
        }
        let repositories = RepositoryIndex::all(is_labelled.len());
        let unlabelled = repositories.filter(|&repository| !is_labelled[repository]);
        unlabelled.map(|index| self.job.name_of(index)).collect()
    }

    /// All else that goes with `breakdown`.
    pub fn notes(&self, breakdown: &Breakdown) -> Vec<String> {
        let mut sentences = self.missing_weighings();
        sentences.extend(self.running_note(&breakdown.rows));
        sentences.extend(breakdown.notes.iter().cloned());
        sentences.extend(self.count_note(LabelIndex::new(0)));
        sentences.extend(self.grounds(breakdown.weighing));
        sentences.extend(self.omissions());
        sentences
    }

    pub(super) fn count_note(&self, label: LabelIndex) -> Option<String> {
        count_note(self.job, self.overall(Weighing::Commits), label)
    }

    /// What stands behind the labels.
    pub(super) fn grounds(&self, weighing: Weighing) -> Vec<String> {
        let mut sentences = vec![self.basis.sentence(self.overall(weighing))];
        sentences.extend(self.basis.models_sentence());
        sentences.extend(self.basis.promise_sentences(&self.job.task.labels));
        sentences
    }

    /// The selected commits that do not count.
    pub(super) fn omissions(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.commits.bots_left_out > 0 {
            sentences.push(bots_note(self.commits.bots_left_out));
        }
        if self.commits.copies_left_out > 0 {
            sentences.push(copies_note(self.commits.copies_left_out));
        }
        sentences
    }

    /// Why days or lines are not among the overall figures.
    pub(super) fn missing_weighings(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.lacks_days {
            let reason = "the clone lacks its .mailmap, so authors cannot be told apart";
            sentences.push(format!("Days are left out: {reason}."));
        }
        match &self.no_lines {
            None | Some(NoLines::Unwanted) => {}
            Some(reason) => sentences.push(format!("Lines are left out: {reason}.")),
        }
        sentences
    }

    /// Says which of `rows`, or of the rows within them, is a period that is not over.
    pub(super) fn running_note(&self, rows: &[Row]) -> Option<String> {
        let inner = rows.iter().flat_map(|row| &row.rows);
        let running = rows.iter().chain(inner).find(|row| row.is_running)?;
        let name = &running.estimate.name;
        Some(if self.end.is_today {
            format!("{name} is still running.")
        } else {
            format!("{name} was still running where the selection ends.")
        })
    }
}

pub fn bots_note(count: usize) -> String {
    format!(
        "Shares leave out {} by bots; --include-bots counts them.",
        counted(count, "commit")
    )
}

pub fn copies_note(count: usize) -> String {
    format!(
        "Copies of one change, such as cherry-picks, count once, which leaves out {}.",
        counted(count, "commit")
    )
}

/// Gives both figures if a label's share is not its count over the total. `overall` is by commits.
pub fn count_note(job: &Job, overall: &Estimate, label: LabelIndex) -> Option<String> {
    let share = &overall.shares[label];
    let by_count = percent(share.commits / overall.commits);
    if overall.is_empty() || by_count == percent(share.share) {
        return None;
    }
    let sampling = if job.selection.sample.is_some() && job.has_several() {
        ", and weighs each repository's sample by its size"
    } else {
        ""
    };
    Some(format!(
        "{} of {} ({by_count}) are labelled {}; the share, {}, adds up the classifier's \
         probabilities rather than its labels{sampling}.",
        number(share.commits as usize),
        counted(overall.commits as usize, "commit"),
        share.label,
        percent(share.share),
    ))
}

pub(super) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let names: Vec<S> = names.into_iter().collect();
    let shown: Vec<&str> = names.iter().take(MOST_LISTED).map(S::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn quoted(patterns: &[String], conjunction: &str) -> String {
    let quoted: Vec<String> = patterns.iter().map(|text| format!("'{text}'")).collect();
    quoted.join(conjunction)
}

fn range_phrase(selection: &Description) -> String {
    let mut ends = selection.revisions.clone();
    if selection.all {
        ends.insert(0, "every branch and tag".to_owned());
    }
    if let Some(count) = selection.piped_revisions {
        ends.push(counted(count, "listed revision"));
    }
    if ends.is_empty() {
        ends.push("HEAD".to_owned());
    }
    if selection.no_walk {
        format!("only {}, without ancestors", listed(ends))
    } else if ends
        .iter()
        .any(|end| end.contains("..") || end.starts_with('^'))
    {
        format!("only {}", listed(ends))
    } else {
        format!("the history of {}", listed(ends))
    }
}

pub(super) fn date_phrases(selection: &Description) -> Vec<String> {
    let mut phrases = Vec::new();
    match (&selection.since, &selection.until) {
        (Some(since), Some(until)) => phrases.push(format!("from {since} to {until}")),
        (Some(since), None) => phrases.push(format!("since {since}")),
        (None, Some(until)) => phrases.push(format!("until {until}")),
        (None, None) => {}
    }
    if selection.date == DateKind::Author {
        phrases.push("by author dates".to_owned());
    }
    phrases
}

fn filter_phrases(selection: &Description, people: People) -> Vec<String> {
    let authors = |patterns: &[String]| match people {
        People::Named => format!("authors matching {}", quoted(patterns, " or ")),
        People::Unnamed => "some authors".to_owned(),
    };
    let mut phrases = Vec::new();
    if selection.first_parent {
        phrases.push("first parents only, with each merge standing for its branch".to_owned());
    }
    if !selection.paths.is_empty() {
        phrases.push(format!("only changes to {}", listed(&selection.paths)));
    }
    if !selection.authors.is_empty() {
        phrases.push(format!("only commits by {}", authors(&selection.authors)));
    }
    if !selection.excluded_authors.is_empty() {
        let excluded = authors(&selection.excluded_authors);
        phrases.push(format!("no commits by {excluded}"));
    }
    if !selection.grep.is_empty() {
        let which = if selection.invert_grep { "no" } else { "only" };
        let needs_all = selection.all_match && !selection.invert_grep;
        let patterns = quoted(&selection.grep, if needs_all { " and " } else { " or " });
        phrases.push(format!("{which} messages matching {patterns}"));
    }
    if let Some(count) = selection.max_count {
        phrases.push(format!("only the newest {}", counted(count, "commit")));
    }
    phrases
}
