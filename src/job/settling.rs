//! A run with an LLM: gathers the open commits, hands them to the policy, and stores its decisions.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::asking::{Asker, Bill, Message, Progress};
use super::ledger::{Admitted, Ledger, Slot};
use super::models::JobClassifier;
use super::{Job, Summary};
use crate::cascade::{Decision, Entry, Policy, Pool, Question};
use crate::classifier::{Classifier, Evidence};
use crate::history::Coverage;
use crate::index::{LabelIndex, QuestionIndex};
use crate::llm::Llm;
use crate::store::{AnswerKey, AssignedLabel, Run, Source};

const UNANSWERED_NAMED: usize = 10;

pub struct Settling<'a> {
    pub llm: Llm<'a>,
    pub policy: Policy,
    pub max_asks: Option<usize>,
}

pub(super) struct Gathered {
    pub ledger: Ledger,
    coverages: Vec<Coverage>,
    pub pool: Pool<Evidence>,
    /// One for each of the pool's commits, with the label that it had.
    slots: Vec<(Slot, Option<AssignedLabel>)>,
    /// One for each of the pool's questions.
    pub messages: Vec<Message>,
}

impl Settling<'_> {
    /// Whether a label is already all that this run would make of it.
    fn accepts(&self, assigned: &AssignedLabel) -> bool {
        // An imported label may name no model.
        let same_model = assigned
            .run
            .model
            .as_ref()
            .is_none_or(|model| *model == self.llm.model);
        match (assigned.source, self.policy) {
            (Source::Guess, _) => false,
            (Source::Classifier, Policy::Audit(wanted)) => {
                same_model && assigned.run.promise.is_some_and(|made| made.covers(wanted))
            }
            _ => same_model,
        }
    }

    pub(super) fn gather(&self, job: &Job, classifier: &Classifier) -> Result<Gathered> {
        let mut ledger = Ledger::new(job);
        let mut pool = Pool::default();
        let (mut slots, mut messages) = (Vec::new(), Vec::<Message>::new());
        let mut places: HashMap<AnswerKey, QuestionIndex> = HashMap::default();
        let coverages = job.each(|seen| {
            let (commit, is_bot) = (seen.commit, seen.author.is_bot);
            let Admitted::Undecided(slot, old) = ledger.admit(job, seen) else {
                return Ok(());
            };
            if let Some(old) = old.as_ref().filter(|old| self.accepts(old)) {
                ledger.keep(&slot, old);
                return Ok(());
            }
            let text = commit.text();
            let key = AnswerKey::new(&job.task, &self.llm.model, &text);
            let question = *places
                .entry(key)
                .or_insert(QuestionIndex::new(messages.len()));
            if question.get() == messages.len() {
                let stored = stored_answer(job, key)?;
                let known = stored.filter(|answer| answer.1).map(|answer| answer.0);
                pool.questions.push(Question {
                    evidence: classifier.observe(&text, None).compacted(),
                    known,
                });
                messages.push(Message {
                    text,
                    key,
                    owners: Default::default(),
                    pending: stored.map(|answer| answer.0),
                });
            }
            let owners = &mut messages[question].owners;
            if owners.last() != Some(&(slot.project.get() as u32)) {
                owners.push(slot.project.get() as u32);
            }
            pool.commits.push(Entry {
                id: commit.id.as_bytes().into(),
                question,
                is_bot,
            });
            slots.push((slot, old));
            Ok(())
        })?;
        Ok(Gathered {
            ledger,
            coverages,
            pool,
            slots,
            messages,
        })
    }

    pub fn run(
        &self,
        job: &mut Job,
        mut learnt: JobClassifier,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let classifier = &mut learnt.classifier;
        let Gathered {
            mut ledger,
            coverages,
            pool,
            slots,
            messages,
        } = self.gather(job, classifier)?;
        let stores = job
            .projects
            .iter_mut()
            .map(|project| &mut project.store)
            .collect();
        let mut asker = Asker {
            task: &job.task,
            llm: &self.llm,
            stores,
            messages: &messages,
            progress,
            bill: Bill::default(),
        };
        let outcome = self
            .policy
            .run(&pool, classifier, &mut asker, self.max_asks)?;
        let Bill {
            asked,
            reclaimed,
            usage,
        } = asker.bill;

        let model = Some(self.llm.model.clone());
        let answered = Arc::new(Run {
            model: model.clone(),
            ..Run::default()
        });
        let trusted = outcome.adjustments.map(|adjustment| {
            Arc::new(Run {
                model: model.clone(),
                promise: outcome.promise,
                adjustment,
                classifier: None,
            })
        });
        let mut answers = vec![None; messages.len()];
        let mut unsettled = 0;
        for ((decision, entry), (slot, old)) in
            outcome.decisions.iter().zip(&pool.commits).zip(&slots)
        {
            match decision {
                Decision::Answered(label) => {
                    answers[entry.question] = Some(*label);
                    ledger.put(slot, AssignedLabel::certain(*label, Source::Llm, &answered));
                }
                Decision::Trusted(probabilities) => ledger.put(
                    slot,
                    AssignedLabel::predicted(
                        probabilities,
                        Source::Classifier,
                        &trusted[usize::from(entry.is_bot)],
                    ),
                ),
                Decision::Guessed(probabilities) => {
                    unsettled += 1;
                    match old.as_ref().filter(|old| old.source > Source::Guess) {
                        // A label that was paid for is better than a guess, and says where it came from.
                        Some(old) => ledger.keep(slot, old),
                        None if classifier.can_guess() => ledger.put(
                            slot,
                            AssignedLabel::predicted(probabilities, Source::Guess, &Arc::default()),
                        ),
                        None => ledger.leave_unlabelled(slot),
                    }
                }
            }
        }
        ledger.summary = Summary {
            model,
            open: slots.len(),
            asked,
            reclaimed: reclaimed
                + pool
                    .questions
                    .iter()
                    .filter(|question| question.known.is_some())
                    .count(),
            usage,
            promise: outcome.promise.filter(|_| !slots.is_empty()),
            unsettled,
            unanswered: outcome.unanswered.len(),
            unanswered_commits: outcome
                .unanswered
                .iter()
                .take(UNANSWERED_NAMED)
                .map(|&commit| slots[commit].0.id.to_string())
                .collect(),
            problem: self.llm.last_problem(),
            capped: outcome.capped,
            ..ledger.summary
        };
        ledger.commit(job, &coverages, |project| {
            let owned = messages
                .iter()
                .zip(&answers)
                .filter_map(|(message, label)| message.answer_for(project, (*label)?));
            let lesson: Vec<_> = owned.collect();
            if lesson.is_empty() {
                return Ok(());
            }
            job.projects[project].store.put_lesson(&job.task, &lesson)?;
            learnt.save(job)
        })
    }
}

/// The answer that any of the job's stores has, and whether its run has ended.
fn stored_answer(job: &Job, key: AnswerKey) -> Result<Option<(LabelIndex, bool)>> {
    let mut found = None;
    for project in &job.projects {
        found = found
            .into_iter()
            .chain(project.store.answer(&job.task, key)?)
            .max_by_key(|answer: &(LabelIndex, bool)| answer.1);
    }
    Ok(found)
}
