//! Takes a file's labels and facts into the stores. Every row is checked before any is written.

mod absent_facts;
mod edits;
mod labels;
mod stated_facts;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;

use super::hashes::Hashes;
use super::records::Record;
use crate::history::{Branches, ObjectId};
use crate::index::{LabelIndex, RepositoryIndex};
use crate::job::{Job, Labeller, Project};
use crate::redaction::Redactor;
use crate::store::{Facts, Run, Source};
use absent_facts::AbsentFacts;
use edits::Edits;

/// Whose labels a file's are.
#[derive(Clone, Copy, PartialEq)]
pub enum Credit {
    /// Each row says.
    AsWritten,
    Given(Source),
    /// Rows that a person edited are theirs, and the others are ignored.
    Corrections,
}

/// What became of the rows.
#[derive(Default)]
pub struct Imported {
    pub added: usize,
    pub unchanged: usize,
    /// Rows that lost to a different label in the store, from a source at least as strong.
    pub outranked: usize,
    /// Rows whose commits are not here.
    pub foreign: usize,
    /// Whether some facts about commits that are not here were kept all the same.
    pub has_kept_absent_facts: bool,
    pub blank: usize,
    /// Rows that a rule labelled. Rules come from the task file.
    pub ruled: usize,
    /// Notes that were made under another definition of the task.
    pub outdated: usize,
}

/// One repository's part of an import.
struct Intake<'a> {
    project: &'a Project,
    labeller: Labeller<'a>,
    branches: Branches<'a>,
    /// Whether the store knows the task's name under another definition too.
    is_redefined: bool,
    new: NewFacts,
}

#[derive(Default)]
struct NewFacts {
    /// From rows that were weighed against the store, and found to be new.
    weighed: Facts,
    /// From rows that state facts, which the store may have already, and how many rows those were.
    stated: Facts,
    stating_rows: usize,
    /// About commits that are not here, or about none.
    absent: AbsentFacts,
}

/// The first row about a commit.
struct FirstRow {
    label: LabelIndex,
    line: usize,
}

pub struct Importer<'a> {
    job: &'a Job,
    credit: Credit,
    /// Credited with the LLM's labels where a row names no model.
    model: Option<&'a str>,
    hashes: Hashes<'a>,
    intakes: Vec<Intake<'a>>,
    projects_by_name: HashMap<&'a str, RepositoryIndex>,
    first_rows: HashMap<(RepositoryIndex, ObjectId), FirstRow>,
    edits: Edits,
    runs: Vec<Arc<Run>>,
    /// The number for labels that the user vouches for, which outrank those in the store.
    next_run_number: u32,
    redactor: Redactor,
    imported: Imported,
}

impl<'a> Importer<'a> {
    pub fn new(job: &'a Job, credit: Credit, model: Option<&'a str>) -> Result<Self> {
        let mut intakes = Vec::new();
        let mut projects_by_name = HashMap::default();
        for (index, project) in RepositoryIndex::enumerate(&job.projects) {
            projects_by_name.insert(job.name_of(index), index);
            intakes.push(Intake {
                project,
                labeller: Labeller::new(project, &job.task)?,
                branches: Branches::new(&project.repository),
                is_redefined: project
                    .store()?
                    .other_tasks(&job.task)?
                    .contains(&job.task.name),
                new: NewFacts::default(),
            });
        }
        Ok(Self {
            job,
            credit,
            model,
            hashes: Hashes::new(
                job.projects
                    .iter()
                    .map(|project| &project.repository)
                    .collect(),
            ),
            intakes,
            projects_by_name,
            first_rows: HashMap::default(),
            edits: Edits::default(),
            runs: Vec::new(),
            next_run_number: job.next_run_number()?,
            redactor: Redactor::new(&[]),
            imported: Imported::default(),
        })
    }

    pub fn add(&mut self, line: usize, record: &Record) -> Result<()> {
        let task = &self.job.task;
        let has_content = record.has_label() || !record.unlisted_facts.is_empty();
        if has_content && let Some(name) = &record.task {
            ensure!(
                name.eq_ignore_ascii_case(&task.name),
                "the row is for the task '{name}', not '{}'; import one task at a time, with --task",
                task.name
            );
        }
        if self.credit == Credit::AsWritten {
            self.add_unlisted_facts(record)?;
        }
        if !record.has_label() {
            self.imported.blank += usize::from(!has_content);
            return Ok(());
        }
        let id = self.hashes.expand(record.commit.trim())?;
        let label = record.label_in(task)?;
        let holders = match id {
            Some(id) => self.holders(id, record)?,
            None => Vec::new(),
        };
        let Some(id) = id.filter(|_| !holders.is_empty()) else {
            self.imported.foreign += 1;
            return self.add_foreign_row(id, record);
        };
        for project in holders {
            self.intakes[project].new.absent.note_shared_commit(record);
            if self.states_facts(record) {
                self.add_stated_facts(project, id, record)?;
            } else if self.is_first_row(project, id, label, line, record)? {
                self.add_label(project, id, label, line, record)?;
            }
        }
        Ok(())
    }

    /// Adds facts that need no weighing, such as those in notes, which are about `commits` commits.
    pub fn add_facts(&mut self, project: RepositoryIndex, facts: Facts, commits: usize) {
        let new = &mut self.intakes[project].new;
        new.stated.append(facts);
        new.stating_rows += commits;
    }

    pub fn skip_outdated(&mut self, rows: usize) {
        self.imported.outdated += rows;
    }

    /// Call it after the last row: whether a row was edited can depend on all the others.
    pub fn take_edits(&mut self) -> Result<()> {
        for (project, correction) in std::mem::take(&mut self.edits).resolve()? {
            self.intakes[project]
                .new
                .weighed
                .corrections
                .push(correction);
            self.imported.added += 1;
        }
        Ok(())
    }

    pub fn commit(mut self) -> Result<Imported> {
        let task = &self.job.task;
        // This ends the snapshots that the rows were weighed against.
        let new_facts: Vec<NewFacts> = self.intakes.into_iter().map(|intake| intake.new).collect();
        for (project, new) in self.job.projects.iter().zip(new_facts) {
            let store = project.store()?;
            let absent = new.absent.worth_keeping(project)?;
            let added = store.transaction(|| {
                store.add(task, &new.weighed)?;
                store.add(task, &absent)?;
                store.add(task, &new.stated)
            })?;
            self.imported.has_kept_absent_facts |= !absent.is_empty();
            self.imported.added += added;
            self.imported.unchanged += new.stating_rows.saturating_sub(added);
        }
        Ok(self.imported)
    }

    /// The repositories that a row is for. Forks share commits, and an export has a row for each.
    fn holders(&self, id: ObjectId, record: &Record) -> Result<Vec<RepositoryIndex>> {
        let holds = |project: RepositoryIndex| self.job.projects[project].repository.has_commit(id);
        if let Some(named) = self.project_named_in(record)
            && holds(named)?
        {
            return Ok(vec![named]);
        }
        let mut holders = Vec::new();
        for project in RepositoryIndex::all(self.intakes.len()) {
            if holds(project)? {
                holders.push(project);
            }
        }
        Ok(holders)
    }

    fn project_named_in(&self, record: &Record) -> Option<RepositoryIndex> {
        self.projects_by_name.get(record.repo.as_deref()?).copied()
    }

    /// Fails if an earlier row gave the commit another label.
    fn is_first_row(
        &mut self,
        project: RepositoryIndex,
        id: ObjectId,
        label: LabelIndex,
        line: usize,
        record: &Record,
    ) -> Result<bool> {
        let first = match self.first_rows.entry((project, id)) {
            Entry::Occupied(first) => first.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(FirstRow { label, line });
                return Ok(true);
            }
        };
        let names_another = record
            .repo
            .as_ref()
            .is_some_and(|repo| repo != self.job.name_of(project));
        let is_from_fork = names_another && self.credit == Credit::AsWritten;
        if first.label != label && !is_from_fork {
            let labels = &self.job.task.labels;
            bail!(
                "commit {id} is '{}' here, but '{}' on line {}",
                labels[label],
                labels[first.label],
                first.line
            );
        }
        Ok(false)
    }

    /// Thousands of rows repeat one run, and should share it.
    fn shared(&mut self, run: &Run) -> Arc<Run> {
        if let Some(known) = self.runs.iter().rfind(|known| ***known == *run) {
            return known.clone();
        }
        let new = Arc::new(run.clone());
        self.runs.push(new.clone());
        new
    }

    fn another_definition(&self) -> String {
        format!(
            "the label was made under another definition of the task '{}'; import it with the task file that was used then",
            self.job.task.name
        )
    }
}
