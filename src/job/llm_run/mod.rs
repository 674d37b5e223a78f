//! A run with an LLM: gathers the open commits, hands them to the policy, and stores its decisions.

mod asking;
mod gathering;
mod preview;
mod vagueness;

use std::sync::Arc;

use anyhow::Result;

pub use asking::AskingProgress;
pub use preview::{Expected, Preview};

use super::labeller::compare_strength;
use super::{Job, JobClassifier, Summary};
use crate::cascade::{Outcome, Policy, Settlement};
use crate::index::CommitIndex;
use crate::llm::Llm;
use crate::redaction::Redactor;
use crate::store::{Answer, AssignedLabel, Facts, Run, Source};
use asking::{Asker, Bill};
use gathering::OpenWork;

const UNANSWERED_NAMED: usize = 10;

/// The job's `model_choice` must put this LLM first.
pub struct LlmRun<'a> {
    llm: Llm<'a>,
    policy: Policy,
    max_asks: Option<usize>,
    redactor: Redactor,
}

impl<'a> LlmRun<'a> {
    pub fn new(llm: Llm<'a>, policy: Policy, max_asks: Option<usize>) -> Self {
        let redactor = Redactor::new(&llm.own_secrets());
        Self {
            llm,
            policy,
            max_asks,
            redactor,
        }
    }

    pub fn model(&self) -> &str {
        &self.llm.model
    }

    pub fn run(
        &self,
        job: &mut Job,
        mut learner: JobClassifier,
        progress: &dyn AskingProgress,
    ) -> Result<Summary> {
        let mut work = self.gather(job, &learner.classifier)?;
        let mut asker = Asker {
            run: self,
            job,
            texts: &work.texts,
            progress,
            bill: Bill::default(),
        };
        let classifier = &mut learner.classifier;
        let outcome = self
            .policy
            .run(&work.pool, classifier, &mut asker, self.max_asks)?;
        let bill = asker.bill;
        progress.finish();

        let facts = self.apply(job, &learner, &outcome, &mut work)?;
        let mut summary = self.describe(&work, &outcome, &bill);
        // These take most of a large run's memory, which storing and learning can now reuse.
        drop((work.pool, work.texts, outcome));
        work.labels
            .store(job, &work.coverages, &facts, &mut summary)?;
        if summary.open > 0 {
            remember(job, &learner, &summary)?;
        }
        Ok(summary)
    }

    /// Gives the open commits their new labels. Returns each repository's other new facts.
    fn apply(
        &self,
        job: &Job,
        learner: &JobClassifier,
        outcome: &Outcome,
        work: &mut OpenWork,
    ) -> Result<Vec<Facts>> {
        let answered = Arc::new(Run {
            promise: outcome.promise,
            ..self.new_run(job)?
        });
        let trusted = outcome.adjustments.clone().map(|adjustment| {
            Arc::new(Run {
                adjustment,
                classifier: learner.digest().map(str::to_owned),
                ..Run::clone(&answered)
            })
        });
        // No saved classifier equals this one, so the next offline run guesses again.
        let guessed = learner.guessing_run(job, &format!("during run {}", answered.number))?;

        let mut facts = Vec::new();
        for project in &job.projects {
            let turn = project.store()?.turn_to(&job.task, self.model())?;
            facts.push(Facts {
                models: turn.into_iter().collect(),
                ..Facts::default()
            });
        }
        for (open, decision) in CommitIndex::enumerate(&outcome.decisions) {
            let entry = &work.pool.commits[open];
            let index = work.open[open];
            let old = work.labels.commits[index].assigned.as_ref();
            let key = work.texts[entry.question].key;
            let (new, answer) = match decision {
                Settlement::Answered(label) => {
                    facts[work.labels.commits[index].project]
                        .answers
                        .push(Answer {
                            key,
                            label: *label,
                            is_pending: false,
                        });
                    (
                        AssignedLabel::certain(*label, Source::Llm, &answered),
                        Some(key),
                    )
                }
                Settlement::Trusted(probabilities) => {
                    let run = &trusted[usize::from(entry.is_bot)];
                    (
                        AssignedLabel::predicted(probabilities, Source::Classifier, run),
                        None,
                    )
                }
                // A label that was paid for is better than a guess, and says where it came from.
                Settlement::Guessed(_) if old.is_some_and(|old| old.source > Source::Guess) => {
                    continue;
                }
                Settlement::Guessed(_) if !learner.classifier.can_guess() => continue,
                Settlement::Guessed(probabilities) => {
                    let evidence = &work.pool.questions[entry.question].evidence;
                    (learner.as_guess(probabilities, evidence, &guessed), None)
                }
            };
            let rival = work.rivals.get(&open);
            if rival.is_none_or(|rival| compare_strength(&new, rival).is_gt()) {
                work.labels.decide(index, new, answer);
            }
        }
        Ok(facts)
    }

    /// A run of this LLM that outranks every earlier one in the job's stores.
    fn new_run(&self, job: &Job) -> Result<Run> {
        Ok(Run {
            model: Some(self.llm.model.clone()),
            send: Some(self.llm.disclosure()),
            number: job.next_run_number()?,
            ..Run::default()
        })
    }

    /// The part of the summary that is about asking.
    fn describe(&self, work: &OpenWork, outcome: &Outcome, bill: &Bill) -> Summary {
        let questions = work.pool.questions.iter();
        let known = questions
            .filter(|question| question.known.is_some())
            .count();
        let is_unsettled = |decision: &&Settlement| matches!(decision, Settlement::Guessed(_));
        let id_of = |&open: &CommitIndex| work.labels.commits[work.open[open]].id.to_string();
        Summary {
            model: Some(self.llm.model.clone()),
            open: work.open.len(),
            asked: bill.asked,
            reclaimed: bill.reclaimed + known + work.restored,
            send: Some(self.llm.disclosure()),
            redacted: bill.redacted,
            vague: work.vague_share,
            usage: bill.usage,
            promise: outcome.promise.filter(|_| !work.open.is_empty()),
            unsettled: outcome.decisions.iter().filter(is_unsettled).count(),
            unanswered: outcome.unanswered.len(),
            unanswered_commits: outcome
                .unanswered
                .iter()
                .take(UNANSWERED_NAMED)
                .map(id_of)
                .collect(),
            problem: self.llm.last_problem(),
            capped: outcome.capped,
            ..Summary::default()
        }
    }
}

/// Keeps the summary for `status`, and the classifier's new state for the commands that follow.
fn remember(job: &Job, learner: &JobClassifier, summary: &Summary) -> Result<()> {
    let mut record = serde_json::to_value(summary)?;
    // A thousand repositories should not each keep all the others' figures.
    if let Some(repositories) = record["repositories"].as_array_mut() {
        repositories.truncate(1);
    }
    let record = record.to_string();
    for project in &job.projects {
        let store = project.store()?;
        store.transaction(|| store.set_last_run(&job.task, &record))?;
    }
    if !job.has_several() {
        JobClassifier::load(job, &learner.name)?;
    }
    Ok(())
}
