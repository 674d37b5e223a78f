//! Teaches a classifier what the stores know: one model's answers, a run at a time, and then
//! people's corrections. The order depends only on the facts, so clones that share them guess alike.

use std::collections::BTreeMap;

use anyhow::Result;

use super::job_classifier::observe_each;

use super::{Corrections, Job};
use crate::classifier::{Classifier, Evidence, features};
use crate::digest::{digest, short};
use crate::history::Commit;
use crate::index::{LabelIndex, RepositoryIndex};
use crate::store::{AnsweredRun, CommitKey};

/// Answers are learnt in rounds of this many.
const ROUND: usize = 1000;

/// One run, as each of the job's repositories has recorded it.
type SharedRun = Vec<(RepositoryIndex, AnsweredRun)>;

/// A commit, and the label that it should get.
struct LabelledCommit {
    project: RepositoryIndex,
    commit: CommitKey,
    label: LabelIndex,
}

struct Example {
    /// A digest of the commit's text, which is the same after a rebase.
    order: u64,
    evidence: Evidence,
    label: LabelIndex,
}

/// Brings a new classifier up to date, and returns the fingerprint of what it then knows.
/// Only what is missing from the cached state is learnt.
pub fn catch_up(job: &Job, classifier: &mut Classifier, model: Option<&str>) -> Result<String> {
    let runs = answered_runs(job, model)?;
    // The fingerprint before any run, and after each.
    let mut fingerprints = vec![starting_fingerprint(job, classifier)];
    for run in &runs {
        fingerprints.push(fingerprint_after(
            &fingerprints[fingerprints.len() - 1],
            run,
        ));
    }
    let after_answers = &fingerprints[runs.len()];
    let (corrections, after_corrections) = standing_corrections(job, after_answers)?;

    let model = model.unwrap_or_default();
    let answers_cache = StateCache::new(job, format!("classifier taught by {model}"));
    let corrections_cache = StateCache::new(job, format!("corrected classifier taught by {model}"));
    if !corrections.is_empty() && corrections_cache.restore(classifier, &after_corrections)? {
        return Ok(after_corrections);
    }

    let learnt = answers_cache.restore_one_of(classifier, &fingerprints)?;
    for run in &runs[learnt..] {
        learn_answers(job, classifier, run)?;
    }
    if learnt < runs.len() {
        answers_cache.save(classifier, after_answers)?;
    }
    if !corrections.is_empty() {
        for example in examples(job, classifier, corrections)? {
            classifier.learn_correction(&example.evidence, example.label);
        }
        corrections_cache.save(classifier, &after_corrections)?;
    }
    Ok(after_corrections)
}

/// The oldest first. Imported answers that name no model teach every model's classifier.
fn answered_runs(job: &Job, model: Option<&str>) -> Result<Vec<SharedRun>> {
    let mut runs: BTreeMap<(u32, String), SharedRun> = BTreeMap::new();
    for (index, project) in RepositoryIndex::enumerate(&job.projects) {
        for answered in project.store()?.answered_runs(&job.task)? {
            let run = &answered.run;
            if run.model.is_none() || run.model.as_deref() == model {
                let key = (run.number, run.to_json());
                runs.entry(key).or_default().push((index, answered));
            }
        }
    }
    Ok(runs.into_values().collect())
}

fn fingerprint<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    digest(parts).to_hex()[..16].to_owned()
}

fn starting_fingerprint(job: &Job, classifier: &Classifier) -> String {
    let version = features::VERSION.to_le_bytes();
    let meanings = format!("{:?}", classifier_meanings(job));
    fingerprint([
        &version,
        classifier.origin(),
        job.task.digest.as_bytes(),
        meanings.as_bytes(),
    ])
}

/// Which label covers each built-in kind. It is no part of the task's digest, yet moves the guesses.
fn classifier_meanings(job: &Job) -> Option<Vec<LabelIndex>> {
    let kinds = crate::task::Task::builtin("kind")?;
    job.task.meanings_of(&kinds.labels)
}

/// Decisions are only ever added, so their number tells a run's states apart.
fn fingerprint_after(before: &str, run: &SharedRun) -> String {
    let decisions: usize = run.iter().map(|(_, answered)| answered.decisions).sum();
    let (_, first) = &run[0];
    fingerprint([before, &first.run.to_json(), &decisions.to_string()])
}

/// The corrections that have not been withdrawn, and the fingerprint after learning them.
fn standing_corrections(job: &Job, before: &str) -> Result<(Vec<LabelledCommit>, String)> {
    let mut standing = Vec::new();
    let mut parts = vec![before.to_owned()];
    for (index, project) in RepositoryIndex::enumerate(&job.projects) {
        for correction in Corrections::load(project, &job.task)?.newest_of_each() {
            let name = correction.label.as_deref();
            let Some(label) = name.and_then(|name| job.task.label_named(name)) else {
                continue;
            };
            let change = correction.commit.change;
            parts.push(format!("{change} {} {}", correction.twins, label.get()));
            standing.push(LabelledCommit {
                project: index,
                commit: correction.commit.clone(),
                label,
            });
        }
    }
    Ok((standing, fingerprint(parts)))
}

fn learn_answers(job: &Job, classifier: &mut Classifier, run: &SharedRun) -> Result<()> {
    let mut answered = Vec::new();
    for (project, recorded) in run {
        let store = job.projects[*project].store()?;
        for (commit, label) in store.answered_commits(&job.task, recorded)? {
            let project = *project;
            answered.push(LabelledCommit {
                project,
                commit,
                label,
            });
        }
    }
    let mut examples = examples(job, classifier, answered)?;
    // The copies of a message share one answer, so they teach once.
    examples.dedup_by_key(|example| (example.order, example.label));
    for round in examples.chunks(ROUND) {
        let pairs = round
            .iter()
            .map(|example| (&example.evidence, example.label));
        classifier.learn(&pairs.collect::<Vec<_>>());
    }
    Ok(())
}

/// In a fixed order. The store holds no texts, so a change that the clone lacks teaches nothing.
fn examples(
    job: &Job,
    classifier: &Classifier,
    labelled: Vec<LabelledCommit>,
) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for of_one_project in labelled.chunk_by(|a, b| a.project == b.project) {
        let project = &job.projects[of_one_project[0].project];
        let mut ids = Vec::new();
        let mut labels = Vec::new();
        for wanted in of_one_project {
            if let Some(id) = project.commit_or_copy(&wanted.commit)? {
                ids.push(id);
                labels.push(wanted.label);
            }
        }
        let mut read: Vec<_> = project
            .read_with_branches(&ids)?
            .into_iter()
            .zip(labels)
            .collect();
        // Changes are quickest to find in the order of the history.
        read.sort_by_key(|(commit, _)| (std::cmp::Reverse(commit.committed.seconds), commit.id));
        let commits: Vec<&Commit> = read.iter().map(|(commit, _)| commit).collect();
        let reader = project.change_reader(&*job.progress);
        let observed = observe_each(classifier, &reader, &commits, |evidence| evidence)?;
        for ((commit, label), evidence) in read.iter().zip(observed) {
            examples.push(Example {
                order: short(digest([commit.text()])),
                evidence,
                label: *label,
            });
        }
    }
    job.progress.clear();
    examples.sort_by_key(|example| (example.order, example.label));
    Ok(examples)
}

/// Where a classifier's state is kept. Only a single repository's is: no one store could vouch
/// for a joint one.
struct StateCache<'a> {
    job: &'a Job,
    name: String,
}

impl<'a> StateCache<'a> {
    fn new(job: &'a Job, name: String) -> Self {
        Self { job, name }
    }

    /// Returns whether the cached state had this fingerprint.
    fn restore(&self, classifier: &mut Classifier, fingerprint: &str) -> Result<bool> {
        let [project] = &self.job.projects[..] else {
            return Ok(false);
        };
        let bytes = project
            .store()?
            .cached(&self.job.task, &self.name, fingerprint)?;
        let Some(state) = bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()) else {
            return Ok(false);
        };
        classifier.state = state;
        Ok(true)
    }

    /// Returns the place of the fingerprint that the cached state had, or zero if it had none.
    fn restore_one_of(
        &self,
        classifier: &mut Classifier,
        fingerprints: &[String],
    ) -> Result<usize> {
        let [project] = &self.job.projects[..] else {
            return Ok(0);
        };
        let cached = project
            .store()?
            .cached_fingerprint(&self.job.task, &self.name)?;
        match fingerprints
            .iter()
            .position(|known| Some(known) == cached.as_ref())
        {
            Some(place) if self.restore(classifier, &fingerprints[place])? => Ok(place),
            _ => Ok(0),
        }
    }

    fn save(&self, classifier: &Classifier, fingerprint: &str) -> Result<()> {
        if let [project] = &self.job.projects[..]
            && project.is_writable()
        {
            let state = postcard::to_stdvec(&classifier.state)?;
            project
                .store()?
                .try_to_cache(&self.job.task, &self.name, fingerprint, &state);
        }
        Ok(())
    }
}
