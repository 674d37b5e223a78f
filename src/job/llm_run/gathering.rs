//! Finds the commits that a run must decide, and the distinct texts that it could ask about.

use std::collections::hash_map::Entry;

use anyhow::Result;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::LlmRun;
use super::vagueness::VagueMessages;
use crate::cascade::{Policy, Pool, PoolCommit, Question};
use crate::classifier::{Classifier, Evidence};
use crate::history::{Commit, Coverage, ObjectId};
use crate::index::{CommitIndex, LabelIndex, QuestionIndex, RepositoryIndex};
use crate::job::job_classifier::observe_each;
use crate::job::run_labels::RunLabels;
use crate::job::{Batch, Job, SelectedCommit, sent_text};
use crate::llm::Disclosure;
use crate::redaction::Redactor;
use crate::store::{Answer, AnswerKey, AssignedLabel, Source};

/// One distinct text. Few are ever asked about, so the text itself is read again when needed.
pub struct OpenText {
    pub key: AnswerKey,
    /// A commit of the first owner that has this text.
    pub commit: ObjectId,
    /// The repositories that have such a commit. Each keeps the answer.
    pub owners: SmallVec<[RepositoryIndex; 2]>,
    /// The answer of a run that did not end.
    pub pending: Option<LabelIndex>,
}

pub struct OpenWork {
    pub labels: RunLabels,
    pub coverages: Vec<Coverage>,
    pub pool: Pool<Evidence>,
    /// For each of the pool's commits, its place in `labels`.
    pub open: Vec<CommitIndex>,
    /// For each of the pool's questions.
    pub texts: Vec<OpenText>,
    /// For a commit of the pool, this model's earlier decision, which a weaker one must not replace.
    pub rivals: HashMap<CommitIndex, AssignedLabel>,
    pub vague_share: Option<f64>,
    /// The LLM's own labels that come back because the run returns to it from another model.
    pub restored: usize,
}

impl LlmRun<'_> {
    pub(super) fn gather(&self, job: &Job, classifier: &Classifier) -> Result<OpenWork> {
        let mut work = OpenWork {
            labels: RunLabels::new(job)?,
            coverages: Vec::new(),
            pool: Pool::default(),
            open: Vec::new(),
            texts: Vec::new(),
            rivals: HashMap::default(),
            vague_share: None,
            restored: 0,
        };
        let mut questions = HashMap::default();
        let mut vague = VagueMessages::default();
        let mut answered_earlier = vec![0; job.task.labels.len()];
        let mut keeps_classifier_labels = false;
        let coverages = job.each_batch(|batch| {
            let mut open = Vec::new();
            for selected in &batch.commits {
                let index = work.labels.add(selected);
                let source = selected.assigned.as_ref().map(|assigned| assigned.source);
                if source >= Some(Source::Rule) {
                    continue;
                }
                match self
                    .own_decisions(selected)
                    .find(|assigned| self.accepts(assigned))
                {
                    Some(kept) if kept.source == Source::Llm => answered_earlier[kept.label] += 1,
                    Some(_) => keeps_classifier_labels = true,
                    None => {
                        vague.add(selected);
                        open.push((index, selected));
                    }
                }
            }
            self.add_open(job, classifier, &batch, &open, &mut questions, &mut work)
        })?;
        work.coverages = coverages;
        if job.projects[0]
            .store()?
            .turn_to(&job.task, self.model())?
            .is_some()
        {
            work.restored = answered_earlier.iter().sum();
        }
        // Otherwise those answers already stand behind the recall that an earlier run promised.
        if !keeps_classifier_labels {
            work.pool.earlier_answers = answered_earlier;
        }
        if self.llm.disclosure() == Disclosure::Message {
            work.vague_share = vague.share_if_high();
        }
        add_stored_answers(job, &questions, &mut work)?;
        Ok(work)
    }

    /// The decisions about a commit under this LLM, the strongest first. An imported label that
    /// names no model counts as any model's.
    fn own_decisions<'a>(
        &self,
        selected: &'a SelectedCommit,
    ) -> impl Iterator<Item = &'a AssignedLabel> {
        let labels = selected
            .grounds
            .decisions
            .iter()
            .map(|decision| &decision.assigned);
        labels.filter(|assigned| {
            assigned
                .run
                .model
                .as_ref()
                .is_none_or(|model| model == self.model())
        })
    }

    /// Whether an earlier decision is already all that this run would make of the commit.
    fn accepts(&self, assigned: &AssignedLabel) -> bool {
        let run = &assigned.run;
        if run.model.is_some() && run.disclosure() < self.llm.disclosure() {
            return false;
        }
        match (assigned.source, self.policy) {
            (Source::Classifier, Policy::Audit(wanted)) => {
                run.promise.is_some_and(|made| made.covers(wanted))
            }
            _ => true,
        }
    }

    fn add_open(
        &self,
        job: &Job,
        classifier: &Classifier,
        batch: &Batch,
        open: &[(CommitIndex, &SelectedCommit)],
        questions: &mut HashMap<AnswerKey, QuestionIndex>,
        work: &mut OpenWork,
    ) -> Result<()> {
        let commits: Vec<&Commit> = open.iter().map(|(_, selected)| selected.commit).collect();
        let disclosure = self.llm.disclosure();
        // An answer's key must not depend on which secrets are in this run's environment.
        let redactor = Redactor::new(&[]);
        let sent = sent_text::disclosed(&redactor, disclosure, batch.changes, &commits)?;
        let mut first_with_their_text = Vec::new();
        for (&(index, selected), sent) in open.iter().zip(sent) {
            let key = AnswerKey::new(&job.task.digest, self.model(), &sent.text);
            let question = match questions.entry(key) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    first_with_their_text.push(selected.commit);
                    work.texts.push(OpenText {
                        key,
                        commit: selected.commit.id,
                        owners: SmallVec::new(),
                        pending: None,
                    });
                    *new.insert(QuestionIndex::new(work.texts.len() - 1))
                }
            };
            let owners = &mut work.texts[question].owners;
            if owners.last() != Some(&batch.project) {
                owners.push(batch.project);
            }
            if let Some(rival) = self.own_decisions(selected).next() {
                work.rivals
                    .insert(CommitIndex::new(work.open.len()), rival.clone());
            }
            work.open.push(index);
            work.pool.commits.push(PoolCommit {
                id: selected.commit.id.as_bytes().into(),
                question,
                is_bot: selected.author.is_bot,
            });
        }
        let as_question = |evidence| Question {
            evidence,
            known: None,
        };
        let new_questions = observe_each(
            classifier,
            batch.changes,
            &first_with_their_text,
            as_question,
        )?;
        work.pool.questions.extend(new_questions);
        Ok(())
    }
}

/// An answer in any of the job's stores serves them all.
fn add_stored_answers(
    job: &Job,
    questions: &HashMap<AnswerKey, QuestionIndex>,
    work: &mut OpenWork,
) -> Result<()> {
    for project in &job.projects {
        let store = project.store()?;
        let mut answers: Vec<Answer> = Vec::new();
        if job.has_several() {
            // Looking every text up in every store would take time by the square.
            answers = store.answers(&job.task)?;
        } else {
            let mut lookup = store.lookup(&job.task)?;
            if lookup.has_answers() {
                for text in &work.texts {
                    answers.extend(lookup.answer(text.key)?);
                }
            }
        }
        for answer in answers {
            match questions.get(&answer.key) {
                Some(&question) if answer.is_pending => {
                    work.texts[question].pending = Some(answer.label)
                }
                Some(&question) => work.pool.questions[question].known = Some(answer.label),
                None => {}
            }
        }
    }
    Ok(())
}
