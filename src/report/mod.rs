//! Where the work goes. [`Report`] is the one model that the terminal, the CSV and JSON forms and
//! the page all draw on, so that they cannot disagree.

mod basis;
mod breakdown;
mod commits;
mod comparison;
mod days;
mod file_groups;
mod files;
mod grouping;
mod groups;
pub mod numbers;
pub mod page;
mod path_selection;
mod periods;
mod scope;
pub mod sizes;
mod weighing;
pub mod words;

use anyhow::{Result, bail, ensure};

pub use basis::{Basis, unchecked_ranges};
pub use breakdown::{Breakdown, Row};
pub use commits::Commits;
pub use comparison::Comparison;
pub use grouping::Grouping;
pub use periods::Period;
pub use scope::{People, bots_note, copies_note, count_note};
pub use weighing::Weighing;

use crate::history::mailmap;
use crate::index::RepositoryIndex;
use crate::job::{Job, SelectedCommit};
use crate::shares::Estimate;
use files::{ChangedFiles, NoLines};
use periods::{End, Months};

/// What a report is to be ready for. Whatever is not asked for is not read.
#[derive(Default)]
pub struct Request<'a> {
    pub groupings: &'a [Grouping],
    /// The tags that are releases, in place of the main family.
    pub tags: Option<&'a str>,
    /// The weighing that the report fails without.
    pub weighing: Weighing,
    /// Whether lines are wanted too, as long as they are quick to count.
    pub tries_lines: bool,
    /// How many levels of directories to tell apart.
    pub depth: usize,
    /// Whether to keep each commit's subject and day.
    pub lists_commits: bool,
}

impl Request<'_> {
    fn wants_lines(&self) -> bool {
        self.tries_lines || self.weighing == Weighing::Lines
    }
}

pub struct Report<'a> {
    job: &'a Job,
    commits: Commits<'a>,
    /// One for each repository.
    files: Vec<ChangedFiles<'a>>,
    depth: usize,
    end: End,
    /// From the first labelled commit to the last.
    span: Months,
    no_lines: Option<NoLines>,
    /// Whether days are left out, because authors cannot be told apart without a missing mailmap.
    lacks_days: bool,
    /// The shares of the whole selection, under each weighing that is available.
    pub overall: Vec<Overall>,
    pub basis: Basis,
}

pub struct Overall {
    pub weighing: Weighing,
    pub estimate: Estimate,
}

impl<'a> Report<'a> {
    /// Reads the job's commits. `visit` sees each one that counts.
    pub fn read(
        job: &'a Job,
        request: &Request,
        mut visit: impl FnMut(&SelectedCommit),
    ) -> Result<Self> {
        let lacks_days = lacks_mailmap(job, request)?;
        let mut commits = Commits::read(job, request, |selected| {
            if selected.counts {
                visit(selected);
            }
            Ok(())
        })?;
        let span = check_selection(job, &commits)?;
        days::weigh(job, &mut commits)?;
        let mut files = ChangedFiles::of_each_repository(job, &mut commits)?;
        let no_lines = files::weigh_lines(&mut files, &mut commits, request)?;
        let mut basis = Basis::default();
        for assigned in commits.list.iter().flat_map(|commit| &commit.assigned) {
            basis.add(assigned);
        }
        let today = jiff::ZonedDateTime::now().date();
        let mut report = Self {
            job,
            commits,
            files,
            depth: request.depth,
            end: End::new(today, job.selection.last_day()),
            span,
            no_lines,
            lacks_days,
            overall: Vec::new(),
            basis,
        };
        for weighing in Weighing::ALL {
            let is_available = match weighing {
                Weighing::Commits => true,
                Weighing::Days => !report.lacks_days,
                Weighing::Lines => report.no_lines.is_none(),
            };
            if is_available {
                let estimate = report.commits.overall(weighing);
                report.overall.push(Overall { weighing, estimate });
            }
        }
        Ok(report)
    }

    /// `weighing` is commits, or the one that was requested.
    pub fn overall(&self, weighing: Weighing) -> &Estimate {
        self.overall_if_available(weighing)
            .expect("the weighing was requested")
    }

    fn overall_if_available(&self, weighing: Weighing) -> Option<&Estimate> {
        let mut all = self.overall.iter();
        Some(&all.find(|overall| overall.weighing == weighing)?.estimate)
    }

    /// As in `2019-04 to 2026-11`.
    pub fn span(&self) -> String {
        self.span.to_string()
    }

    pub fn author_names(&self) -> Vec<String> {
        self.commits.authors.names.iter().cloned().collect()
    }

    pub fn suitable_period(&self) -> Period {
        Period::suiting(self.span)
    }
}

/// Whether a clone lacks its mailmap. That is an error if the request depends on who is who.
fn lacks_mailmap(job: &Job, request: &Request) -> Result<bool> {
    let goes_by_people = |by: &Grouping| matches!(by, Grouping::Author | Grouping::Trailer(_));
    let is_needed =
        request.weighing == Weighing::Days || request.groupings.iter().any(goes_by_people);
    for project in &job.projects {
        if is_needed {
            mailmap::require(&project.repository)?;
        } else if mailmap::missing(&project.repository)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Refuses a selection that gives no true shares. Returns the months of its labelled commits.
fn check_selection(job: &Job, commits: &Commits) -> Result<Months> {
    for (repository, coverage) in RepositoryIndex::enumerate(&commits.coverages) {
        ensure!(
            !coverage.is_cut_off,
            "{} is a shallow clone and the selection runs into its boundary, so the shares would be wrong.\n\
             Run `git fetch --unshallow`, or select only what the clone holds, as with --since or -n",
            job.name_of(repository)
        );
    }
    let months = commits.labelled().map(|commit| commit.month);
    if let (Some(first), Some(last)) = (months.clone().min(), months.max()) {
        return Ok(Months { first, last });
    }
    if !commits.list.is_empty() {
        bail!(
            "no selected commit has a label for the task '{}' yet; run `{}` first",
            job.task.name,
            job.labelling_command()
        );
    }
    if commits.bots_left_out > 0 {
        bail!("every selected commit is a bot's; --include-bots counts them");
    }
    // "last quarter" may not be the day that the user had in mind.
    let dates = scope::date_phrases(&job.selection.describe());
    match dates.is_empty() {
        true => bail!("no commits are selected"),
        false => bail!("no commits are selected ({})", dates.join("; ")),
    }
}
