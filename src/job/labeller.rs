//! Derives a commit's label from the facts. Every command gets its labels here.
//!
//! The label is the newest correction, else the task's rules as they are now, else the current
//! model's decision or answer, else an earlier model's, else the guess.

use std::cmp::Ordering;
use std::sync::Arc;

use anyhow::Result;

use super::{Corrections, Project, commit_key, rules, sent_text};
use crate::history::authors::Authors;
use crate::history::{Bots, Commit, Twins, id_from_bytes};
use crate::index::LabelIndex;
use crate::llm::Disclosure;
use crate::progress::Silent;
use crate::redaction::Redactor;
use crate::store::{
    Answer, AnswerKey, AssignedLabel, CommitKey, Correction, Decision, Lookup, Run, Source,
};
use crate::task::Task;

/// Which model's labels come first.
#[derive(Clone, Default, PartialEq)]
pub enum ModelChoice {
    /// The one that was used last.
    #[default]
    Latest,
    /// The one that a run is about to use.
    First(String),
    /// This one alone, with no corrections over its labels and no guesses beneath them.
    Only(String),
}

/// A model's stored answer to a commit's message, for a commit that no run has decided with it.
pub struct TextAnswer {
    pub answer: Answer,
    pub assigned: AssignedLabel,
}

/// The facts that bear on one commit's label.
pub struct Grounds {
    pub commit: CommitKey,
    /// The newest. It may be a withdrawal, or name a label that the task no longer has.
    pub correction: Option<Correction>,
    pub rule: Option<LabelIndex>,
    /// Only where it comes before all the decisions.
    pub text_answer: Option<TextAnswer>,
    /// Every model's, the strongest first.
    pub decisions: Vec<Decision>,
    /// Looked up only where no model has anything to say.
    pub guess: Option<Decision>,
}

impl Grounds {
    /// What an LLM or the classifier says, whatever people and rules do.
    pub fn by_model(&self) -> Option<&AssignedLabel> {
        if let Some(found) = &self.text_answer {
            return Some(&found.assigned);
        }
        let decision = self.decisions.first().or(self.guess.as_ref())?;
        Some(&decision.assigned)
    }
}

pub struct Labeller<'a> {
    project: &'a Project,
    task: &'a Task,
    pub corrections: Corrections<'a>,
    pub lookup: Lookup<'a>,
    /// For each model, the current one first, a run that names it and nothing else.
    models: Vec<Arc<Run>>,
    is_one_model_only: bool,
    redactor: Redactor,
    twins: Twins<'a>,
    /// Started when a rule first needs an author.
    authors: Option<Authors<'a>>,
    no_run: Arc<Run>,
}

impl<'a> Labeller<'a> {
    pub fn new(project: &'a Project, task: &'a Task) -> Result<Self> {
        Self::with_choice(project, task, &ModelChoice::Latest)
    }

    pub fn with_choice(project: &'a Project, task: &'a Task, choice: &ModelChoice) -> Result<Self> {
        let store = project.store()?;
        // This starts the snapshot that the other queries then read too.
        let lookup = store.lookup(task)?;
        let used = store.models(task)?.into_iter().map(|model| model.name);
        let names: Vec<String> = match choice {
            ModelChoice::Latest => used.collect(),
            ModelChoice::First(name) => {
                let others = used.filter(|other| other != name);
                std::iter::once(name.clone()).chain(others).collect()
            }
            ModelChoice::Only(name) => vec![name.clone()],
        };
        let run_naming = |name| Run {
            model: Some(name),
            ..Run::default()
        };
        Ok(Self {
            project,
            task,
            corrections: Corrections::load(project, task)?,
            lookup,
            models: names.into_iter().map(run_naming).map(Arc::new).collect(),
            is_one_model_only: matches!(choice, ModelChoice::Only(_)),
            redactor: Redactor::new(&[]),
            twins: Twins::new(&project.repository),
            authors: None,
            no_run: Arc::default(),
        })
    }

    /// The label of one commit. For a whole selection, `Job::each` is quicker.
    pub fn label_of(&mut self, commit: &Commit) -> Result<Option<AssignedLabel>> {
        let grounds = self.grounds_of(commit)?;
        Ok(self.label_from(&grounds))
    }

    /// The label that a person gave the commit, if that still stands.
    pub fn corrected(&mut self, commit: &Commit) -> Result<Option<LabelIndex>> {
        let correction = self.corrections.newest(commit, &commit_key(commit))?;
        Ok(self.label_in(correction.as_ref()))
    }

    /// What one model, or the classifier that it taught, made of the commit.
    pub fn decision_by(&mut self, model: &str, commit: &Commit) -> Result<Option<AssignedLabel>> {
        let decisions = self.ranked_decisions(commit, &commit_key(commit))?;
        let is_by_model =
            |decision: &Decision| decision.assigned.run.model.as_deref() == Some(model);
        if let Some(decision) = decisions.into_iter().find(is_by_model) {
            return Ok(Some(decision.assigned));
        }
        let Some(place) = self.place_of(model) else {
            return Ok(None);
        };
        let found = self.text_answer(commit, place..place + 1)?;
        Ok(found.map(|found| found.assigned))
    }

    /// Every model's answer to the commit's message.
    pub fn text_answers(&mut self, commit: &Commit) -> Result<Vec<AssignedLabel>> {
        let mut labels = Vec::new();
        for place in 0..self.models.len() {
            let found = self.text_answer(commit, place..place + 1)?;
            labels.extend(found.map(|found| found.assigned));
        }
        Ok(labels)
    }

    pub fn grounds_of(&mut self, commit: &Commit) -> Result<Grounds> {
        let rule = self.rule_for(commit)?;
        self.grounds(commit, rule)
    }

    /// `rule` is what the task's rules make of the commit.
    pub fn grounds(&mut self, commit: &Commit, rule: Option<LabelIndex>) -> Result<Grounds> {
        let key = commit_key(commit);
        let decisions = self.ranked_decisions(commit, &key)?;
        let models_ahead = match decisions.first() {
            Some(strongest) => self.model_place(&strongest.assigned).min(self.models.len()),
            None => self.models.len(),
        };
        let mut text_answer = self.text_answer(commit, 0..models_ahead)?;
        // A run that ended has decided all that it was meant to, so its answers displace nothing else.
        text_answer.take_if(|found| !found.answer.is_pending && !decisions.is_empty());

        let mut correction = None;
        let mut guess = None;
        if !self.is_one_model_only {
            correction = self.corrections.newest(commit, &key)?;
            if decisions.is_empty() && text_answer.is_none() {
                guess = self.lookup.guess(&key)?;
            }
        }
        Ok(Grounds {
            commit: key,
            correction,
            rule,
            text_answer,
            decisions,
            guess,
        })
    }

    pub fn label_from(&self, grounds: &Grounds) -> Option<AssignedLabel> {
        match self.label_in(grounds.correction.as_ref()) {
            Some(label) => Some(AssignedLabel::certain(label, Source::Person, &self.no_run)),
            None => self.uncorrected_from(grounds),
        }
    }

    /// The label that the commit would have if no person had corrected it.
    pub fn uncorrected_from(&self, grounds: &Grounds) -> Option<AssignedLabel> {
        match grounds.rule {
            Some(label) => Some(AssignedLabel::certain(label, Source::Rule, &self.no_run)),
            None => grounds.by_model().cloned(),
        }
    }

    /// A correction whose label the task has lost does not count. It returns if the label does.
    pub fn label_in(&self, correction: Option<&Correction>) -> Option<LabelIndex> {
        self.task.label_named(correction?.label.as_ref()?)
    }

    fn rule_for(&mut self, commit: &Commit) -> Result<Option<LabelIndex>> {
        if !self.task.has_rules() {
            return Ok(None);
        }
        let authors = match &mut self.authors {
            Some(authors) => authors,
            none => none.insert(Authors::new(&self.project.repository, &Bots::BuiltIn)?),
        };
        let author = authors.credit(&mut commit.clone())?;
        let reader = self.project.change_reader(&Silent);
        Ok(rules::labels(self.task, &reader, &[(commit, &author)])?[0])
    }

    /// The order depends only on the facts, so every clone that has them derives the same label.
    fn ranked_decisions(&mut self, commit: &Commit, key: &CommitKey) -> Result<Vec<Decision>> {
        let mut decisions = Vec::new();
        for decision in self.lookup.decisions(key)? {
            if !self.is_only_about_a_twin(&decision, commit)? {
                decisions.push(decision);
            }
        }
        if self.is_one_model_only {
            decisions.retain(|decision| decision.assigned.run.model == self.models[0].model);
        }
        // A run that sent only messages decided all twins alike, so a difference is between clones
        // and must be settled the same way in each. Any other run can tell twins apart.
        let is_own = |decision: &Decision| {
            let tells_twins_apart = decision.assigned.run.send != Some(Disclosure::Message);
            tells_twins_apart && decision.commit.id == key.id
        };
        decisions.sort_by(|a, b| {
            let by_model = self
                .model_place(&a.assigned)
                .cmp(&self.model_place(&b.assigned));
            by_model
                .then_with(|| compare_strength(&b.assigned, &a.assigned))
                .then_with(|| is_own(b).cmp(&is_own(a)))
                .then_with(|| a.assigned.break_tie(&b.assigned))
        });
        Ok(decisions)
    }

    /// Twins share a message but not their files, so a run that sent files decided each by itself.
    fn is_only_about_a_twin(&mut self, decision: &Decision, commit: &Commit) -> Result<bool> {
        if decision.assigned.run.disclosure() == Disclosure::Message {
            return Ok(false);
        }
        match id_from_bytes(decision.commit.id.as_bytes()) {
            Some(other) if other != commit.id => self.twins.are_apart(commit, other),
            _ => Ok(false),
        }
    }

    /// An imported label that names no model counts as the current model's.
    fn model_place(&self, assigned: &AssignedLabel) -> usize {
        match &assigned.run.model {
            Some(model) => self.place_of(model).unwrap_or(usize::MAX),
            None => 0,
        }
    }

    fn place_of(&self, model: &str) -> Option<usize> {
        let mut runs = self.models.iter();
        runs.position(|run| run.model.as_deref() == Some(model))
    }

    /// The first answer to the commit's message by one of the models at these places.
    fn text_answer(
        &mut self,
        commit: &Commit,
        places: std::ops::Range<usize>,
    ) -> Result<Option<TextAnswer>> {
        if places.is_empty() || !self.lookup.has_answers() {
            return Ok(None);
        }
        let sent = sent_text::message(&self.redactor, commit);
        for run in &self.models[places] {
            let model = run.model.as_deref().unwrap_or_default();
            let key = AnswerKey::new(&self.task.digest, model, &sent.text);
            if let Some(answer) = self.lookup.answer(key)? {
                let assigned = AssignedLabel::certain(answer.label, Source::Llm, run);
                return Ok(Some(TextAnswer { answer, assigned }));
            }
        }
        Ok(None)
    }
}

/// Of two decisions under one model, a checked one is the stronger; then one that saw more of the
/// commit; then the LLM's own; then the later.
pub(super) fn compare_strength(a: &AssignedLabel, b: &AssignedLabel) -> Ordering {
    let strength = |assigned: &AssignedLabel| {
        let run = &assigned.run;
        let is_checked = assigned.source == Source::Llm || run.promise.is_some();
        (is_checked, run.disclosure(), assigned.source, run.number)
    };
    strength(a).cmp(&strength(b))
}
