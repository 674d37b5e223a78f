//! Reads the rows of a JSON export as facts. They need no weighing: the store takes their union.

use anyhow::{Context, Result, ensure};

use super::labels::assigned_label;
use super::{Credit, Importer};
use crate::exchange::records::Record;
use crate::history::message::text_to_label;
use crate::history::{ObjectId, parse_id};
use crate::index::RepositoryIndex;
use crate::job::sent_text;
use crate::store::{
    Answer, AnswerKey, CommitId, CommitKey, Correction, Decision, Facts, ModelTurn, Source,
};

impl Importer<'_> {
    pub(super) fn states_facts(&self, record: &Record) -> bool {
        // A row that someone has edited to say `person` has no time of correction.
        let has_edited_source = matches!(record.written_source(), Ok(Some(Source::Person)))
            && record.corrected.is_none();
        let exported_label = record.exported_label.as_ref();
        let has_edited_label = exported_label.is_some_and(|label| *label != record.label);
        let is_edited = has_edited_source || has_edited_label;
        self.credit == Credit::AsWritten && record.change.is_some() && !is_edited
    }

    pub(super) fn add_stated_facts(
        &mut self,
        project: RepositoryIndex,
        id: ObjectId,
        row: &Record,
    ) -> Result<()> {
        let facts = self.facts_in_row(project, id, row)?;
        if facts.is_empty() && row.written_source()? == Some(Source::Rule) {
            self.imported.ruled += 1;
        } else {
            self.add_facts(project, facts, 1);
        }
        Ok(())
    }

    /// The commit may have been rewritten since the export, and then the facts serve its copy.
    pub(super) fn add_foreign_row(&mut self, id: Option<ObjectId>, row: &Record) -> Result<()> {
        let (Some(id), Some(project)) = (id, self.home_of(row)) else {
            return Ok(());
        };
        let task = &self.job.task;
        if self.states_facts(row) && !row.is_outdated(task, None) {
            let facts = self.facts_in_row(project, id, row)?;
            self.intakes[project].new.absent.add(row, facts);
        } else if let Some(answer) = self.answer_to_message(row)? {
            let facts = Facts {
                answers: vec![answer],
                ..Facts::default()
            };
            self.intakes[project].new.absent.add(row, facts);
        }
        Ok(())
    }

    pub(super) fn add_unlisted_facts(&mut self, row: &Record) -> Result<()> {
        for fact in &row.unlisted_facts {
            let commit = match parse_id(&fact.commit) {
                Some(id) => Some(commit_key(id, fact)?),
                None => None,
            };
            // Where the repositories have other names than in the export, any of them may need it.
            let projects: Vec<RepositoryIndex> = match self.home_of(fact) {
                Some(project) => vec![project],
                None => RepositoryIndex::all(self.intakes.len()).collect(),
            };
            for project in projects {
                let mut facts = Facts::default();
                self.read_fact(project, row, fact, commit.as_ref(), &mut facts)?;
                self.intakes[project].new.absent.add(fact, facts);
            }
        }
        Ok(())
    }

    /// The repository for a fact whose commit cannot tell.
    fn home_of(&self, record: &Record) -> Option<RepositoryIndex> {
        match self.job.has_several() {
            true => self.project_named_in(record),
            false => Some(RepositoryIndex::new(0)),
        }
    }

    /// Format 1's exports have no answer keys, but they have the messages.
    fn answer_to_message(&self, row: &Record) -> Result<Option<Answer>> {
        let task = &self.job.task;
        let is_answer = self.credit == Credit::AsWritten
            && matches!(row.written_source(), Ok(Some(Source::Llm)))
            && row.definition.as_ref() == Some(&task.digest);
        let (true, Some(message), Some(model)) = (is_answer, &row.message, &row.model) else {
            return Ok(None);
        };
        let sent = sent_text::from_text(&self.redactor, &text_to_label(message, &[]));
        Ok(Some(Answer {
            key: AnswerKey::new(&task.digest, model, &sent.text),
            label: row.label_in(task)?,
            is_pending: false,
        }))
    }

    fn facts_in_row(
        &mut self,
        project: RepositoryIndex,
        id: ObjectId,
        row: &Record,
    ) -> Result<Facts> {
        let commit = commit_key(id, row)?;
        let mut facts = Facts::default();
        for fact in std::iter::once(row).chain(&row.other_facts) {
            self.read_fact(project, row, fact, Some(&commit), &mut facts)?;
        }
        Ok(facts)
    }

    /// `fact` is `row` itself, or one that it carries.
    fn read_fact(
        &mut self,
        project: RepositoryIndex,
        row: &Record,
        fact: &Record,
        commit: Option<&CommitKey>,
        facts: &mut Facts,
    ) -> Result<()> {
        let task = &self.job.task;
        if fact.corrected.is_some() {
            let commit = commit.context("a correction names no commit")?;
            facts
                .corrections
                .push(self.correction(project, row, fact, commit)?);
        }
        if fact.answer.is_none() && fact.run.is_none() {
            return Ok(());
        }
        ensure!(!row.is_outdated(task, None), self.another_definition());
        let label = fact.label_in(task)?;
        if let Some(key) = fact.answer {
            let is_pending = fact.pending;
            facts.answers.push(Answer {
                key,
                label,
                is_pending,
            });
        }
        let model = fact.run.as_ref().map_or(&fact.model, |run| &run.model);
        if let Some(name) = model {
            let name = name.clone();
            let turn = fact.turn;
            facts.models.push(ModelTurn { turn, name });
        }
        if let (Some(run), Some(commit), Some(source)) = (&fact.run, commit, fact.written_source()?)
            && source <= Source::Llm
        {
            let run = self.shared(run);
            facts.decisions.push(Decision {
                commit: commit.clone(),
                assigned: assigned_label(task, fact, label, source, &run)?,
                answer: fact.answer,
            });
        }
        Ok(())
    }

    fn correction(
        &self,
        project: RepositoryIndex,
        row: &Record,
        fact: &Record,
        commit: &CommitKey,
    ) -> Result<Correction> {
        let task = &self.job.task;
        if let (Some(origin), Some(definition)) = (&fact.origin, &row.definition) {
            let store = self.intakes[project].project.store()?;
            ensure!(
                store.is_same_task(task, origin, definition)?,
                "the correction was made for another task that is also called '{}'; \
                 if it holds for this one too, import the person's rows with --source person",
                task.name
            );
        }
        let label = match fact.written_source()? {
            Some(Source::Person) => Some(task.labels[fact.label_in(task)?].clone()),
            _ => None,
        };
        Ok(Correction {
            commit: commit.clone(),
            twins: fact.twins,
            time: fact
                .correction_time()
                .context("its `corrected` is not a time in ISO 8601")?,
            label,
        })
    }
}

fn commit_key(id: ObjectId, record: &Record) -> Result<CommitKey> {
    let mut change = [0; 8];
    let hex = record.change.as_deref().unwrap_or_default();
    hex::decode_to_slice(hex, &mut change)
        .ok()
        .context("its `change` is not 16 hexadecimal digits")?;
    Ok(CommitKey {
        change: i64::from_be_bytes(change),
        id: CommitId::new(id.as_bytes()),
    })
}
