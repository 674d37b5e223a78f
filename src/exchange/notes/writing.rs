//! Writes a task's labels and facts into the notes, without losing what others have put there.

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::facts_file::{self, FactsFile};
use super::line;
use super::reading::Published;
use super::tree::{NotesTree, REFERENCE, Update};
use crate::exchange::import::{Credit, Importer};
use crate::history::{ObjectId, Repository};
use crate::index::RepositoryIndex;
use crate::job::{Corrections, Job, Project, SelectedCommit};
use crate::store::{Answer, Source};
use crate::task::Task;

#[derive(Default)]
pub struct Written {
    pub notes: usize,
    /// Whether any facts were added, which can happen without a line changing.
    pub has_new_facts: bool,
    pub unlabelled: usize,
}

/// What should become of a task's line in a note.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Wanted {
    Line(String),
    /// The commit has no label. A person's line goes only if they have withdrawn it.
    NoLine {
        is_withdrawn: bool,
    },
}

/// One repository's new notes and facts.
struct Draft {
    tree: NotesTree,
    file: FactsFile,
    update: Update,
    /// The place in `update.texts` of what an old note becomes, if it changes.
    amendments: HashMap<(Option<ObjectId>, Wanted), Option<usize>>,
}

/// The lines follow from our facts together with those that the notes have, so an older
/// correction never replaces a newer. The stores themselves are left as they are.
pub fn write(job: &mut Job) -> Result<Written> {
    let mut drafts = take_in_published(job)?;
    let mut written = Written::default();
    job.each(|selected| {
        written.unlabelled += usize::from(selected.assigned.is_none());
        let repository = &job.projects[selected.project].repository;
        drafts[selected.project].add(repository, &job.task, selected)
    })?;
    for (mut draft, project) in drafts.into_iter().zip(&job.projects) {
        if project.is_selected_whole(&job.selection)? {
            draft.add_unlisted_facts(project, &job.task)?;
        }
        draft
            .commit(project, &job.task, &mut written)
            .with_context(|| format!("cannot write {REFERENCE}"))?;
    }
    Ok(written)
}

fn take_in_published(job: &mut Job) -> Result<Vec<Draft>> {
    let mut all_published = Vec::new();
    for index in RepositoryIndex::all(job.projects.len()) {
        all_published.push(Published::read(job, index)?);
    }
    if all_published
        .iter()
        .any(|published| published.tree.tip.is_some())
    {
        job.projects
            .iter_mut()
            .try_for_each(Project::work_on_a_copy)?;
        let mut importer = Importer::new(job, Credit::AsWritten, None)?;
        for (index, published) in RepositoryIndex::enumerate(&all_published) {
            published.hand_to(&mut importer, job, index)?;
        }
        importer.commit()?;
    }
    let draft = |published: Published| Draft {
        tree: published.tree,
        file: published.file,
        update: Update::default(),
        amendments: HashMap::default(),
    };
    Ok(all_published.into_iter().map(draft).collect())
}

impl Draft {
    fn add(
        &mut self,
        repository: &Repository,
        task: &Task,
        selected: SelectedCommit,
    ) -> Result<()> {
        let id = selected.commit.id;
        let grounds = selected.grounds;
        let wanted = match &selected.assigned {
            Some(assigned) => {
                let line = line::of(task, assigned);
                self.file.lines.push(line::mark(id, line.as_bytes()));
                Wanted::Line(line)
            }
            None => Wanted::NoLine {
                is_withdrawn: grounds
                    .correction
                    .as_ref()
                    .is_some_and(|newest| newest.label.is_none()),
            },
        };
        self.amend(repository, task, id, wanted)?;

        let facts = &mut self.file.facts;
        facts.corrections.extend(grounds.correction);
        facts
            .answers
            .extend(grounds.text_answer.map(|found| found.answer));
        for decision in grounds.decisions.into_iter().chain(grounds.guess) {
            facts.answers.extend(decision.answer.map(|key| Answer {
                key,
                label: decision.assigned.label,
                is_pending: false,
            }));
            facts.decisions.push(decision);
        }
        Ok(())
    }

    fn amend(
        &mut self,
        repository: &Repository,
        task: &Task,
        commit: ObjectId,
        wanted: Wanted,
    ) -> Result<()> {
        let old_blob = self.tree.notes.get(&commit).map(|note| note.blob);
        let key = (old_blob, wanted);
        let place = match self.amendments.get(&key) {
            Some(&place) => place,
            None => {
                let (_, wanted) = &key;
                let old = old_blob
                    .map(|blob| repository.blob(blob))
                    .transpose()?
                    .unwrap_or_default();
                let new = amended(task, &old, wanted);
                let place = (new != old).then_some(self.update.texts.len());
                self.update.texts.extend(place.map(|_| new));
                self.amendments.insert(key, place);
                place
            }
        };
        self.update.notes.extend(place.map(|place| (commit, place)));
        Ok(())
    }

    /// Answers and corrections of a stopped run, of other branches, and of commits that are gone.
    fn add_unlisted_facts(&mut self, project: &Project, task: &Task) -> Result<()> {
        let facts = &mut self.file.facts;
        facts.answers.extend(project.store()?.answers(task)?);
        let corrections = Corrections::load(project, task)?;
        facts
            .corrections
            .extend(corrections.newest_of_each().into_iter().cloned());
        Ok(())
    }

    fn commit(mut self, project: &Project, task: &Task, written: &mut Written) -> Result<()> {
        let repository = &project.repository;
        if !self.file.facts.is_empty() || !self.file.lines.is_empty() {
            self.file.definition = task.digest.clone();
            self.file.origins.insert(task.origin.clone());
            self.file.facts.models = project.store()?.models(task)?;
            let path = facts_file::path(task);
            let new = self.file.encode()?;
            let old = self.tree.other_files().find(|&(other, _)| other == path);
            let old = old.map(|(_, blob)| repository.blob(blob)).transpose()?;
            if old.as_ref() != Some(&new) {
                self.update.file = Some((path, new));
            }
        }
        if self.update.notes.is_empty() && self.update.file.is_none() {
            return Ok(());
        }
        written.notes += self.update.notes.len();
        written.has_new_facts |= self.update.file.is_some();
        let message = format!("Label commits for the task {}", task.name);
        self.tree.commit(repository, &self.update, &message)
    }
}

/// The note with the wanted line in place of the task's old ones. Other lines stay as they are.
fn amended(task: &Task, note: &[u8], wanted: &Wanted) -> Vec<u8> {
    let mut unplaced = match wanted {
        Wanted::Line(line) => Some(line.as_bytes()),
        Wanted::NoLine { .. } => None,
    };
    let mut lines = Vec::new();
    let mut is_changed = unplaced.is_some();
    for old in line::split(note) {
        if is_replaced(task, old, wanted) {
            lines.extend(unplaced.take());
            is_changed = true;
        } else {
            lines.push(old);
        }
    }
    if !is_changed {
        return note.to_vec();
    }
    lines.extend(unplaced);
    let ended = lines.into_iter().flat_map(|line| [line, b"\n"]);
    ended.flatten().copied().collect()
}

fn is_replaced(task: &Task, old_line: &[u8], wanted: &Wanted) -> bool {
    let Some(old) = line::parse(task, old_line) else {
        return false;
    };
    let is_current = line::is_current(task, &old);
    match (wanted, line::source(&old)) {
        // A person's line with a label that this task lacks may be all that is left of their work.
        (Wanted::Line(_), Some(Source::Person)) => is_current,
        (Wanted::Line(_), _) => true,
        (Wanted::NoLine { is_withdrawn }, Some(Source::Person)) => is_current && *is_withdrawn,
        (Wanted::NoLine { .. }, source) => is_current && source == Some(Source::Rule),
    }
}
