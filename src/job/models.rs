//! Builds a job's classifier: the model that it starts from, plus all that its stores have learnt.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;

use super::{Job, Project};
use crate::classifier::{Classifier, features, network::Network};
use crate::draw::digest;
use crate::files;
use crate::task::Task;

pub const BUILTIN: &str = "builtin";
pub const NONE: &str = "none";
const LARGEST_MODEL: u64 = 64 << 20;
/// Answers are learnt again in rounds of this many.
const ROUND: usize = 1000;

fn saved_path(name: &str) -> Result<PathBuf> {
    Ok(files::user_folders()?
        .data_dir()
        .join("classifiers")
        .join(format!("{name}.model")))
}

/// Where `train` is to save a model. Its folder is made if need be.
pub fn new_path(name: &str) -> Result<PathBuf> {
    let path = saved_path(name)?;
    path.parent()
        .map(std::fs::create_dir_all)
        .transpose()
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

/// Where the model that `--classifier` names is kept.
fn path_of(name: &str) -> Result<PathBuf> {
    if name.contains(|c| std::path::is_separator(c) || c == '.') {
        return Ok(name.into());
    }
    let saved = saved_path(name)?;
    Ok(if !saved.exists() && PathBuf::from(name).is_file() {
        name.into()
    } else {
        saved
    })
}

pub fn network(name: &str) -> Result<Option<Network>> {
    Ok(match name {
        NONE => None,
        BUILTIN => Some(Network::builtin()?),
        _ => {
            let path = path_of(name)?;
            ensure!(
                path.exists(),
                "there is no classifier at {}; `git label-commits train` makes one",
                path.display()
            );
            let network = files::read(&path, LARGEST_MODEL).and_then(Network::from_file_contents);
            Some(network.with_context(|| format!("cannot use the classifier {}", path.display()))?)
        }
    })
}

/// A classifier, and what tells it from any other.
pub struct JobClassifier {
    pub classifier: Classifier,
    pub fingerprint: String,
    /// A digest of each project's corrections as they were when it was loaded. `set` takes no lock.
    corrections: Vec<u64>,
    /// Whether it had to be learnt again, and so is worth saving.
    is_rebuilt: bool,
}

impl JobClassifier {
    pub fn load(job: &Job, name: &str) -> Result<Self> {
        let network = network(name)?;
        if let Some(network) = network.as_ref().filter(|_| name != BUILTIN) {
            ensure!(
                job.task.meanings_of(network.labels()).is_some(),
                "the classifier '{name}' knows other labels ({}) than the task '{}'; name its task with --task",
                network.labels().join(", "),
                job.task.name
            );
        }
        let mut classifier = Classifier::new(&job.task, network);
        if name == BUILTIN && !job.task.is_builtin {
            // The user's "fix" need not mean what ours does.
            classifier.distrust_until_taught();
        }
        let corrections = job
            .projects
            .iter()
            .map(|project| Ok(project.store.corrections(&job.task)?.fingerprint()));
        let corrections: Vec<u64> = corrections.collect::<Result<_>>()?;
        let fingerprint = fingerprint(job, &classifier, &corrections)?;
        let saved = match &job.projects[..] {
            [project] => project.store.classifier_state(&job.task, &fingerprint)?,
            _ => None,
        };
        let is_rebuilt = match saved.and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
            Some(state) => {
                classifier.state = state;
                false
            }
            None => relearn(job, &mut classifier)?,
        };
        Ok(Self {
            classifier,
            fingerprint,
            corrections,
            is_rebuilt,
        })
    }

    pub fn ensure_trained(&self, task: &Task) -> Result<()> {
        ensure!(
            self.classifier.can_guess(),
            "no classifier has been trained for the task '{}', so there is nothing to guess with.\n\
             Let an LLM teach one with --model, or start from one that `train` made with --classifier NAME",
            task.name
        );
        Ok(())
    }

    pub(super) fn save_if_rebuilt(&self, job: &Job) -> Result<()> {
        if self.is_rebuilt {
            self.save(job)
        } else {
            Ok(())
        }
    }

    /// Call it within a transaction. Only a single repository's classifier is kept: no one store
    /// could vouch for a joint one.
    pub(super) fn save(&self, job: &Job) -> Result<()> {
        let [project] = &job.projects[..] else {
            return Ok(());
        };
        let fingerprint = fingerprint(job, &self.classifier, &self.corrections)?;
        project.store.set_classifier_state(
            &job.task,
            &fingerprint,
            &postcard::to_stdvec(&self.classifier.state)?,
        )
    }
}

fn fingerprint(job: &Job, classifier: &Classifier, corrections: &[u64]) -> Result<String> {
    let mut parts = vec![
        features::VERSION.to_le_bytes().to_vec(),
        classifier.origin().to_vec(),
        job.task.digest.clone().into(),
    ];
    for (Project { store, .. }, corrections) in job.projects.iter().zip(corrections) {
        parts.push(store.newest_lesson(&job.task)?.to_le_bytes().into());
        parts.push(corrections.to_le_bytes().into());
    }
    Ok(digest(parts).to_hex()[..16].to_owned())
}

/// Learns every stored answer and correction, in a fixed order. Returns whether there were any.
fn relearn(job: &Job, classifier: &mut Classifier) -> Result<bool> {
    let (mut answers, mut corrections) = (Vec::new(), Vec::new());
    for Project { store, .. } in &job.projects {
        answers.extend(store.answered_lessons(&job.task)?);
        corrections.extend(store.corrected_lessons(&job.task)?);
    }
    answers.sort_by_cached_key(|(number, lesson)| {
        (*number, *digest([&lesson.text]).as_bytes(), lesson.label)
    });
    let mut seen = HashSet::default();
    let lessons: Vec<_> = answers
        .iter()
        .map(|(_, lesson)| lesson)
        .filter(|lesson| seen.insert((&lesson.text, lesson.label)))
        .collect();
    for round in lessons.chunks(ROUND) {
        let evidence: Vec<_> = round
            .iter()
            .map(|lesson| classifier.observe(&lesson.text, None))
            .collect();
        classifier.learn(
            &evidence
                .iter()
                .zip(round.iter().map(|lesson| lesson.label))
                .collect::<Vec<_>>(),
        );
    }
    for lesson in &corrections {
        classifier.learn_correction(&classifier.observe(&lesson.text, None), lesson.label);
    }
    Ok(!lessons.is_empty() || !corrections.is_empty())
}
