//! Answers the policy's questions: from the stores if they can, and else from the LLM.

use std::collections::BTreeMap;

use anyhow::Result;

use super::LlmRun;
use super::gathering::OpenText;
use crate::cascade::AnswerSource;
use crate::history::Commit;
use crate::index::{LabelIndex, QuestionIndex, RepositoryIndex};
use crate::job::{Job, Project, sent_text};
use crate::llm::Receipt;
use crate::progress::Silent;
use crate::redaction::Redacted;
use crate::store::{Answer, Facts, Store};
use crate::task::Task;
use crate::usage::Usage;

/// Told how the asking is going.
pub trait AskingProgress: Sync {
    /// `now` texts are about to be sent, and about `later` after them.
    fn expect(&self, now: usize, later: usize);
    /// This many more answers have been stored.
    fn saved(&self, answers: usize);
    /// Nothing more will be asked.
    fn finish(&self);
}

pub struct Asker<'a> {
    pub run: &'a LlmRun<'a>,
    pub job: &'a mut Job,
    pub texts: &'a [OpenText],
    pub progress: &'a dyn AskingProgress,
    pub bill: Bill,
}

#[derive(Default)]
pub struct Bill {
    pub asked: usize,
    pub reclaimed: usize,
    pub redacted: usize,
    pub usage: Usage,
}

impl AnswerSource for Asker<'_> {
    fn ask(&mut self, questions: &[QuestionIndex], more: usize) -> Result<Vec<Option<LabelIndex>>> {
        let mut answers = Vec::new();
        // The texts with no stored answer, and the place of each among the questions.
        let mut missing = Vec::new();
        let mut places = Vec::new();
        for (place, &question) in questions.iter().enumerate() {
            let text = &self.texts[question];
            answers.push(text.pending);
            if text.pending.is_none() {
                missing.push(text);
                places.push(place);
            }
        }
        self.bill.reclaimed += questions.len() - missing.len();
        if missing.is_empty() {
            return Ok(answers);
        }
        let llm = &self.run.llm;
        llm.check_ready()?;
        let redacted = self.run.read_texts(self.job, &missing)?;
        let sent: Vec<&str> = redacted
            .iter()
            .map(|redacted| redacted.text.as_str())
            .collect();
        self.progress.expect(sent.len(), more);

        let task = &self.job.task;
        let stores = self.job.projects.iter_mut().map(Project::store_mut);
        let mut stores: Vec<&mut Store> = stores.collect::<Result<_>>()?;
        let mut was_sent = vec![false; sent.len()];
        llm.ask(&sent, &mut |receipt| {
            save(task, &llm.model, &mut stores, &missing, &receipt)?;
            self.bill.usage.add(receipt.usage);
            self.progress.saved(receipt.labels.len());
            for &text in &receipt.asked {
                was_sent[text] = true;
            }
            for &(text, label) in &receipt.labels {
                answers[places[text]] = Some(label);
            }
            Ok(())
        })?;
        for (redacted, was_sent) in redacted.iter().zip(was_sent) {
            if was_sent {
                self.bill.asked += 1;
                self.bill.redacted += redacted.replaced;
            }
        }
        Ok(answers)
    }
}

impl LlmRun<'_> {
    /// The texts as they are sent.
    pub(super) fn read_texts(&self, job: &Job, texts: &[&OpenText]) -> Result<Vec<Redacted>> {
        let mut places_by_project: BTreeMap<RepositoryIndex, Vec<usize>> = BTreeMap::new();
        for (place, text) in texts.iter().enumerate() {
            places_by_project
                .entry(text.owners[0])
                .or_default()
                .push(place);
        }
        let mut read: Vec<(usize, Redacted)> = Vec::new();
        for (project, places) in places_by_project {
            let project = &job.projects[project];
            let ids: Vec<_> = places.iter().map(|&place| texts[place].commit).collect();
            let commits = project.read_with_branches(&ids)?;
            let commits: Vec<&Commit> = commits.iter().collect();
            let reader = project.change_reader(&Silent);
            let sent =
                sent_text::disclosed(&self.redactor, self.llm.disclosure(), &reader, &commits)?;
            read.extend(places.into_iter().zip(sent));
        }
        read.sort_by_key(|&(place, _)| place);
        Ok(read.into_iter().map(|(_, sent)| sent).collect())
    }
}

/// Keeps one request's answers, as pending, in every repository that has their texts.
fn save(
    task: &Task,
    model: &str,
    stores: &mut [&mut Store],
    texts: &[&OpenText],
    receipt: &Receipt,
) -> Result<()> {
    // A request that mixes repositories is charged to that of its first commit.
    let payer = texts[receipt.asked[0]].owners[0];
    let mut facts_by_project = BTreeMap::from([(payer, Facts::default())]);
    for &(text, label) in &receipt.labels {
        for &owner in &texts[text].owners {
            facts_by_project
                .entry(owner)
                .or_default()
                .answers
                .push(Answer {
                    key: texts[text].key,
                    label,
                    is_pending: true,
                });
        }
    }
    for (project, mut facts) in facts_by_project {
        let store = &stores[project];
        store.transaction(|| {
            if project == payer {
                store.add_spending(model, receipt.usage)?;
            }
            if !facts.answers.is_empty() {
                facts.models.extend(store.turn_to(task, model)?);
            }
            store.add(task, &facts)
        })?;
    }
    Ok(())
}
