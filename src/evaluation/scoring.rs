//! Finds the label to compare with each reference label. It stores nothing, and teaches nothing.

use anyhow::Result;
use rayon::prelude::*;

use super::references::{MessageReference, Reference, References};
use super::scoreboard::{Item, Prediction, Scoreboard};
use super::{Evaluation, Scored};
use crate::classifier::{Classifier, likeliest};
use crate::history::{Commit, ObjectId, message};
use crate::index::RepositoryIndex;
use crate::job::{Job, JobClassifier, Labeller};
use crate::store::{AssignedLabel, Source};
use crate::task::{RuleInput, Task};

/// Commits are read this many at a time, so that a file of a whole history fits in memory.
const BATCH: usize = 4096;

struct Scorer<'a> {
    job: &'a Job,
    scored: &'a Scored,
    classifier: Option<&'a JobClassifier>,
    scoreboard: Scoreboard<'a>,
}

/// What has no stored label gets a guess from `classifier`, if there is one and it can guess.
pub fn score(
    job: &Job,
    references: References,
    scored: &Scored,
    classifier: Option<&JobClassifier>,
) -> Result<Evaluation> {
    let mut scorer = Scorer {
        job,
        scored,
        classifier: classifier.filter(|loaded| loaded.classifier.can_guess()),
        scoreboard: Scoreboard::new(&job.task, references.skipped),
    };
    for (project, commits) in RepositoryIndex::enumerate(references.commits) {
        let commits: Vec<(ObjectId, Reference)> = commits.into_iter().collect();
        for batch in commits.chunks(BATCH) {
            scorer.score_commits(project, batch)?;
        }
    }
    scorer.score_messages(references.messages);
    Ok(scorer.scoreboard.finish())
}

impl Scorer<'_> {
    fn score_commits(
        &mut self,
        index: RepositoryIndex,
        references: &[(ObjectId, Reference)],
    ) -> Result<()> {
        let project = &self.job.projects[index];
        let ids: Vec<ObjectId> = references.iter().map(|&(id, _)| id).collect();
        let commits = project.read_with_branches(&ids)?;
        let mut labeller = Labeller::new(project, &self.job.task)?;
        let mut to_guess = Vec::new();
        let mut references_to_guess = Vec::new();
        for (commit, &(_, reference)) in commits.into_iter().zip(references) {
            if let Some(assigned) = self.stored_label(&mut labeller, &commit)? {
                self.add_commit(index, &commit, reference, &assigned);
            } else {
                to_guess.push(commit);
                references_to_guess.push(reference);
            }
        }
        let Some(classifier) = self.classifier else {
            self.scoreboard.skipped.unlabelled += to_guess.len();
            return Ok(());
        };
        let guesses = classifier.guess_all(project, &to_guess)?;
        for (position, guess) in guesses.iter().enumerate() {
            let reference = references_to_guess[position];
            self.add_commit(index, &to_guess[position], reference, guess);
        }
        Ok(())
    }

    fn stored_label(
        &self,
        labeller: &mut Labeller,
        commit: &Commit,
    ) -> Result<Option<AssignedLabel>> {
        match self.scored {
            Scored::Labels => labeller.label_of(commit),
            Scored::Guesses => Ok(None),
            Scored::ModelLabels(model) => labeller.decision_by(model, commit),
            Scored::ModelAnswers(model) => {
                let decision = labeller.decision_by(model, commit)?;
                Ok(decision.filter(|assigned| assigned.source == Source::Llm))
            }
        }
    }

    fn add_commit(
        &mut self,
        project: RepositoryIndex,
        commit: &Commit,
        reference: Reference,
        assigned: &AssignedLabel,
    ) {
        let item = Item {
            line: reference.line,
            repo: Some(self.job.name_of(project).to_owned()),
            commit: Some(commit.id.to_string()),
            subject: commit.subject().into_owned(),
        };
        let prediction = Prediction {
            label: assigned.label,
            source: assigned.source,
        };
        self.scoreboard.add(item, reference.label, prediction);
    }

    fn score_messages(&mut self, rows: Vec<MessageReference>) {
        let rules = matches!(self.scored, Scored::Labels).then_some(&self.job.task);
        let classifier = self.classifier.map(|loaded| &loaded.classifier);
        let predict = |row: &MessageReference| {
            let by_rule = rules.and_then(|task| label_by_rule(task, row));
            by_rule.or_else(|| Some(guess(classifier?, row)))
        };
        let predictions: Vec<Option<Prediction>> = rows.par_iter().map(predict).collect();
        for (row, prediction) in rows.into_iter().zip(predictions) {
            let Some(prediction) = prediction else {
                self.scoreboard.skipped.unlabelled += 1;
                continue;
            };
            let item = Item {
                line: row.reference.line,
                subject: message::subject(&row.message).into_owned(),
                repo: row.repo,
                commit: row.hash,
            };
            self.scoreboard.add(item, row.reference.label, prediction);
            self.scoreboard.from_messages += 1;
        }
    }
}

/// A row has no author, and only some of a large commit's paths, so rules see only its message.
fn label_by_rule(task: &Task, row: &MessageReference) -> Option<Prediction> {
    let label = task.label_by_rule(&RuleInput {
        subject: &message::subject(&row.message),
        message: &row.message,
        author: "",
        paths: None,
    })?;
    Some(Prediction {
        label,
        source: Source::Rule,
    })
}

fn guess(classifier: &Classifier, row: &MessageReference) -> Prediction {
    let text = message::text_to_label(&row.message, &[]);
    let evidence = classifier.observe(&text, row.changes.as_ref());
    let (label, _) = likeliest(&classifier.predict(&evidence));
    Prediction {
        label,
        source: Source::Guess,
    }
}
