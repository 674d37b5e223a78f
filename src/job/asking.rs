//! The policy's oracle: answers come from the stores if they can, and else from the LLM.

use anyhow::Result;
use smallvec::SmallVec;

use crate::cascade::Oracle;
use crate::index::{LabelIndex, QuestionIndex, RepositoryIndex};
use crate::llm::{Llm, Receipt};
use crate::store::{Answer, AnswerKey, Store};
use crate::task::Task;
use crate::usage::Usage;

/// Told how a run is going.
pub trait Progress: Sync {
    /// `now` messages are about to be sent, and about `later` after them.
    fn expect(&self, now: usize, later: usize);
    /// This many more answers have been stored.
    fn saved(&self, answers: usize);
}

/// One distinct message among the open commits.
pub struct Message {
    pub text: String,
    pub key: AnswerKey,
    /// The projects that have a commit with this message. Each keeps the answer.
    pub owners: SmallVec<[u32; 2]>,
    /// Stored by a run that did not end. The policy sees it only by asking.
    pub pending: Option<LabelIndex>,
}

impl Message {
    pub fn answer_for(&self, project: RepositoryIndex, label: LabelIndex) -> Option<Answer<'_>> {
        self.owners
            .contains(&(project.get() as u32))
            .then_some(Answer {
                key: self.key,
                text: &self.text,
                label,
            })
    }
}

pub struct Asker<'a> {
    pub task: &'a Task,
    pub llm: &'a Llm<'a>,
    pub stores: Vec<&'a mut Store>,
    pub messages: &'a [Message],
    pub progress: &'a dyn Progress,
    pub bill: Bill,
}

#[derive(Default)]
pub struct Bill {
    pub asked: usize,
    pub reclaimed: usize,
    pub usage: Usage,
}

impl Oracle for Asker<'_> {
    fn ask(&mut self, questions: &[QuestionIndex], more: usize) -> Result<Vec<Option<LabelIndex>>> {
        let mut answers: Vec<Option<LabelIndex>> = questions
            .iter()
            .map(|&question| self.messages[question].pending)
            .collect();
        let missing: Vec<usize> = (0..questions.len())
            .filter(|&place| answers[place].is_none())
            .collect();
        self.bill.reclaimed += questions.len() - missing.len();
        if missing.is_empty() {
            return Ok(answers);
        }
        let messages: Vec<&Message> = missing
            .iter()
            .map(|&place| &self.messages[questions[place]])
            .collect();
        let texts: Vec<&str> = messages
            .iter()
            .map(|message| message.text.as_str())
            .collect();
        let mut was_sent = vec![false; texts.len()];
        let llm = self.llm;
        llm.check_ready()?;
        self.progress.expect(texts.len(), more);
        llm.ask(&texts, &mut |receipt| {
            self.save(&messages, &receipt)?;
            receipt
                .asked
                .iter()
                .for_each(|&place| was_sent[place] = true);
            receipt
                .labels
                .iter()
                .for_each(|&(place, label)| answers[missing[place]] = Some(label));
            Ok(())
        })?;
        self.bill.asked += was_sent.iter().filter(|&&sent| sent).count();
        Ok(answers)
    }
}

impl Asker<'_> {
    fn save(&mut self, messages: &[&Message], receipt: &Receipt) -> Result<()> {
        // A request that mixes repositories is charged to that of its first commit.
        let payer = messages[receipt.asked[0]].owners[0] as usize;
        let payer = RepositoryIndex::new(payer);
        for (project, store) in RepositoryIndex::enumerate(&self.stores) {
            let owned =
                |&(place, label): &(usize, LabelIndex)| messages[place].answer_for(project, label);
            let answers: Vec<Answer> = receipt.labels.iter().filter_map(owned).collect();
            if project == payer || !answers.is_empty() {
                store.transaction(|| {
                    store.put_pending(self.task, &answers)?;
                    if project == payer {
                        store.add_spending(&self.llm.model, receipt.usage)
                    } else {
                        Ok(())
                    }
                })?;
            }
        }
        self.bill.usage.add(receipt.usage);
        self.progress.saved(receipt.labels.len());
        Ok(())
    }
}
