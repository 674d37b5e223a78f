//! A job's classifier: the model file that it starts from, and all that one LLM and people have
//! taught it in the job's repositories.

use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::classifier_files::{self, BUILTIN};
use super::{Job, ModelChoice, Project, learning};
use crate::changes::{Reader, Target};
use crate::classifier::{Classifier, Evidence};
use crate::history::Commit;
use crate::progress::Silent;
use crate::store::{AssignedLabel, Run, Source};
use crate::task::Task;

pub struct JobClassifier {
    pub classifier: Classifier,
    /// As given to `--classifier`.
    pub(super) name: String,
    /// Of the model file, if there is one.
    digest: Option<String>,
    /// Changes whenever what it has learnt does.
    pub(super) fingerprint: String,
    /// Whether it is the built-in model on labels that it was made for, whose errors are known.
    has_known_errors: bool,
}

impl JobClassifier {
    /// Each LLM teaches a classifier of its own, so that trying one does not mislead the next.
    /// This is the one of the job's chosen model, or else of the latest that taught it enough.
    pub fn load(job: &Job, name: &str) -> Result<Self> {
        if let ModelChoice::First(model) | ModelChoice::Only(model) = &job.model_choice {
            return Self::taught_by(job, name, Some(model));
        }
        let mut models = Vec::new();
        for project in &job.projects {
            models.extend(project.store()?.models(&job.task)?);
        }
        models.sort_by(|a, b| b.cmp(a));
        let mut names =
            indexmap::IndexSet::<&str>::from_iter(models.iter().map(|model| &*model.name));
        let latest = Self::taught_by(job, name, names.shift_remove_index(0))?;
        if latest.classifier.can_guess() {
            return Ok(latest);
        }
        for model in names {
            let earlier = Self::taught_by(job, name, Some(model))?;
            if earlier.classifier.can_guess() {
                return Ok(earlier);
            }
        }
        Ok(latest)
    }

    fn taught_by(job: &Job, name: &str, model: Option<&str>) -> Result<Self> {
        let task = &job.task;
        let network = classifier_files::network(name)?;
        if name != BUILTIN
            && let Some(network) = &network
        {
            ensure!(
                task.meanings_of(network.labels()).is_some(),
                "the classifier '{name}' knows other labels ({}) than the task '{}'; name its task with --task",
                network.labels().join(", "),
                task.name
            );
        }
        let digest = network.as_ref().map(classifier_files::digest_of);
        let mut classifier = Classifier::new(task, network);
        if name == BUILTIN && !task.covers_kinds() {
            // The user's "fix" need not mean what ours does.
            classifier.distrust_until_taught();
        }
        let fingerprint = learning::catch_up(job, &mut classifier, model)?;
        Ok(Self {
            classifier,
            name: name.to_owned(),
            digest,
            fingerprint,
            has_known_errors: name == BUILTIN && task.covers_kinds(),
        })
    }

    pub fn digest(&self) -> Option<&str> {
        self.digest.as_deref()
    }

    pub fn ensure_trained(&self, task: &Task) -> Result<()> {
        ensure!(
            self.classifier.can_guess(),
            "no classifier has been trained for the task '{}', so there is nothing to guess with.\n\
             Say in the task which built-in kinds each label covers, let an LLM teach a classifier with \
             --model, or start from one that `train` made with --classifier NAME",
            task.name
        );
        Ok(())
    }

    /// A guess for each commit, which is not stored.
    pub fn guess_all(&self, project: &Project, commits: &[Commit]) -> Result<Vec<AssignedLabel>> {
        let commits: Vec<&Commit> = commits.iter().collect();
        self.guess_each(&project.change_reader(&Silent), &commits, &Arc::default())
    }

    pub(super) fn guess_each(
        &self,
        reader: &Reader,
        commits: &[&Commit],
        run: &Arc<Run>,
    ) -> Result<Vec<AssignedLabel>> {
        observe_each(&self.classifier, reader, commits, |evidence| {
            self.as_guess(&self.classifier.predict(&evidence), &evidence, run)
        })
    }

    pub(super) fn as_guess(
        &self,
        probabilities: &[f32],
        evidence: &Evidence,
        run: &Arc<Run>,
    ) -> AssignedLabel {
        AssignedLabel {
            familiarity: self.has_known_errors.then(|| evidence.familiarity()),
            ..AssignedLabel::predicted(probabilities, Source::Guess, run)
        }
    }

    /// The run that its guesses belong to. It outranks every earlier one in the job's stores.
    pub(super) fn guessing_run(&self, job: &Job, state: &str) -> Result<Arc<Run>> {
        let mut run = Run {
            classifier: self.digest.clone(),
            state: Some(state.to_owned()),
            number: 1,
            ..Run::default()
        };
        for project in &job.projects {
            if let Some(latest) = project.store()?.latest_run(&job.task, true)? {
                let step = u32::from(latest.state != run.state);
                run.number = run.number.max(latest.number.saturating_add(step));
            }
        }
        Ok(Arc::new(run))
    }
}

/// Reads each commit's message and changes on all cores, and hands the evidence to `use_it`.
pub(super) fn observe_each<T: Send>(
    classifier: &Classifier,
    reader: &Reader,
    commits: &[&Commit],
    use_it: impl Fn(Evidence) -> T + Sync,
) -> Result<Vec<T>> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let targets: Vec<Target> = commits.iter().map(|commit| Target::of(commit)).collect();
    let changes = reader.summaries(&targets)?;
    let pairs = commits.par_iter().zip(changes);
    let results =
        pairs.map(|(commit, changes)| use_it(classifier.observe(&commit.text(), changes.as_ref())));
    Ok(results.collect())
}
