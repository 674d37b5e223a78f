//! The JSON forms of an export. Besides the labels they carry the facts behind them, so that a
//! clone which imports one derives the same labels and asks nothing again.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;

use super::{Export, Format, Listed, Row, list, time_of};
use crate::changes::{Changes, Target};
use crate::index::RepositoryIndex;
use crate::job::{Batch, Corrections, Job, ModelChoice};
use crate::store::{
    AnswerKey, AssignedLabel, Correction, Decision, ModelTurn, Probabilities, Run, Source,
};
use crate::text::write_json;

#[derive(Serialize)]
struct JsonRow<'a> {
    #[serde(flatten)]
    row: Row<'a>,
    /// Lets an import see that `label` was edited, and is no longer what its source said.
    exported_label: &'a str,
    message: &'a str,
    definition: &'a str,
    version: &'static str,
    classifier: Option<&'a str>,
    /// For the labels that `train` learns from.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Changes>,
    #[serde(flatten)]
    grounds: FactFields<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_facts: Vec<Fact<'a>>,
}

/// What makes a label a fact that holds in any clone.
#[derive(Default, Serialize)]
struct FactFields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<&'a Probabilities>,
    #[serde(skip_serializing_if = "Option::is_none")]
    familiarity: Option<u8>,
    /// Present for a decision or a guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<&'a Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<AnswerKey>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pending: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    twins: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'a str>,
}

/// A fact that is not a row's own label. It has the fields of a row that it needs.
#[derive(Default, Serialize)]
struct Fact<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    repo: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    corrected: Option<String>,
    #[serde(flatten)]
    grounds: FactFields<'a>,
}

/// What one repository's rows have carried so far.
#[derive(Default)]
struct Carried {
    answers: HashSet<AnswerKey>,
    corrections: HashSet<(i64, u32)>,
}

struct Writer<'a> {
    export: &'a Export<'a>,
    job: &'a Job,
    out: &'a mut dyn Write,
    /// For each repository.
    models: &'a [Vec<ModelTurn>],
    carried: Vec<Carried>,
    /// The latest row. It waits, in case it is the last and must take the unlisted facts.
    held_row: Vec<u8>,
}

pub fn write(export: &Export, out: &mut dyn Write) -> Result<usize> {
    let job = export.job;
    let models = job
        .projects
        .iter()
        .map(|project| project.store()?.models(&job.task));
    let models: Vec<_> = models.collect::<Result<_>>()?;
    let mut writer = Writer {
        export,
        job,
        out,
        models: &models,
        carried: job.projects.iter().map(|_| Carried::default()).collect(),
        held_row: Vec::new(),
    };
    let unlabelled = job.each_labelled_batch(export.only, |batch| writer.write_batch(&batch))?;
    let has_all_labels = export.only.is_none() && job.model_choice == ModelChoice::Latest;
    if has_all_labels {
        writer.add_unlisted_facts()?;
    }
    writer.finish()?;
    Ok(unlabelled)
}

impl<'a> Writer<'a> {
    fn write_batch(&mut self, batch: &Batch) -> Result<()> {
        let listed = list(batch);
        let is_taught =
            |listed: &Listed| matches!(listed.assigned.source, Source::Llm | Source::Person);
        let taught = listed.iter().filter(|listed| is_taught(listed));
        let targets: Vec<Target> = taught
            .map(|listed| Target::of(listed.selected.commit))
            .collect();
        let mut changes = batch.changes.summaries(&targets)?.into_iter();
        for listed in &listed {
            let changes = is_taught(listed)
                .then(|| changes.next())
                .flatten()
                .flatten();
            let row = self.row(listed, changes);
            self.start_row()?;
            write_json(&mut self.held_row, &row)?;
        }
        Ok(())
    }

    fn row<'b>(&mut self, listed: &'b Listed, changes: Option<Changes>) -> JsonRow<'b>
    where
        'a: 'b,
    {
        let project = listed.selected.project;
        let mut other_facts = self.model_facts(listed);
        let mut grounds = match listed.assigned.source {
            Source::Person | Source::Rule => FactFields::default(),
            _ => other_facts.remove(0).grounds,
        };
        grounds.change = Some(change_in_hex(listed.selected.grounds.commit.change));
        if let Some(correction) = listed.correction() {
            self.carried[project]
                .corrections
                .insert((correction.commit.change, correction.twins));
            grounds.twins = Some(correction.twins);
            grounds.origin = Some(&self.job.task.origin);
        }
        JsonRow {
            row: listed.row(self.job, Cow::Borrowed),
            exported_label: &self.job.task.labels[listed.assigned.label],
            message: &listed.selected.commit.message,
            definition: &self.job.task.digest,
            version: env!("CARGO_PKG_VERSION"),
            classifier: listed
                .assigned
                .run
                .classifier
                .as_deref()
                .or(self.export.classifier),
            changes,
            grounds,
            other_facts,
        }
    }

    /// What every model and the classifier have said about a commit, the strongest first.
    fn model_facts<'b>(&mut self, listed: &'b Listed) -> Vec<Fact<'b>>
    where
        'a: 'b,
    {
        let project = listed.selected.project;
        let grounds = &listed.selected.grounds;
        let mut facts = Vec::new();
        if let Some(found) = &grounds.text_answer {
            let mut fact = self.label_fact(project, &found.assigned, Some(found.answer.key));
            fact.grounds.pending = found.answer.is_pending;
            facts.push(fact);
        }
        let mut decisions: Vec<&Decision> =
            grounds.decisions.iter().chain(&grounds.guess).collect();
        // The commit's copies repeat its decisions.
        decisions.dedup_by(|a, b| a.assigned == b.assigned);
        for decision in decisions {
            let mut fact = self.label_fact(project, &decision.assigned, decision.answer);
            fact.grounds.run = Some(&decision.assigned.run);
            facts.push(fact);
        }
        facts
    }

    fn label_fact<'b>(
        &mut self,
        project: RepositoryIndex,
        assigned: &'b AssignedLabel,
        answer: Option<AnswerKey>,
    ) -> Fact<'b>
    where
        'a: 'b,
    {
        self.carried[project].answers.extend(answer);
        let model = assigned.run.model.as_deref();
        let used = self.models[project]
            .iter()
            .find(|used| Some(used.name.as_str()) == model);
        Fact {
            label: Some(&self.job.task.labels[assigned.label]),
            source: Some(assigned.source),
            model,
            grounds: FactFields {
                probabilities: Some(&assigned.probabilities).filter(|values| !values.is_empty()),
                familiarity: assigned.familiarity,
                answer,
                turn: used.map(|used| used.turn),
                ..FactFields::default()
            },
            ..Fact::default()
        }
    }

    /// Answers and corrections that no row has carried: those of a stopped run, of another branch,
    /// or of commits that are gone.
    fn add_unlisted_facts(&mut self) -> Result<()> {
        let task = &self.job.task;
        let mut facts = Vec::new();
        for (index, project) in RepositoryIndex::enumerate(&self.job.projects) {
            if !project.is_selected_whole(&self.job.selection)? {
                continue;
            }
            let carried = &self.carried[index];
            let repo = Some(self.job.name_of(index));
            for answer in project.store()?.answers(task)? {
                if !carried.answers.contains(&answer.key) {
                    facts.push(Fact {
                        repo,
                        label: Some(&task.labels[answer.label]),
                        grounds: FactFields {
                            answer: Some(answer.key),
                            pending: answer.is_pending,
                            ..FactFields::default()
                        },
                        ..Fact::default()
                    });
                }
            }
            for correction in Corrections::load(project, task)?.newest_of_each() {
                if !carried
                    .corrections
                    .contains(&(correction.commit.change, correction.twins))
                {
                    facts.extend(
                        self.correction_fact(correction)
                            .map(|fact| Fact { repo, ..fact }),
                    );
                }
            }
        }
        if facts.is_empty() {
            return Ok(());
        }
        if self.held_row.is_empty() {
            self.start_row()?;
            let no_commit = serde_json::json!({"commit": "", "label": "", "task": task.name, "definition": task.digest});
            write_json(&mut self.held_row, &no_commit)?;
        }
        // This reopens the last row's object, to give it one more field.
        self.held_row.pop();
        self.held_row.extend(b",\"unlisted_facts\":");
        write_json(&mut self.held_row, &facts)?;
        self.held_row.push(b'}');
        Ok(())
    }

    /// `None` for a correction whose label the task no longer has.
    fn correction_fact(&self, correction: &Correction) -> Option<Fact<'a>> {
        let task = &self.job.task;
        let label = match &correction.label {
            Some(name) => Some(task.labels[task.label_named(name)?].as_str()),
            None => None,
        };
        Some(Fact {
            commit: Some(hex::encode(correction.commit.id.as_bytes())),
            label,
            source: label.map(|_| Source::Person),
            corrected: time_of(correction),
            grounds: FactFields {
                change: Some(change_in_hex(correction.commit.change)),
                twins: Some(correction.twins),
                origin: Some(&task.origin),
                ..FactFields::default()
            },
            ..Fact::default()
        })
    }

    /// Writes the row that was held, and what comes between it and the next.
    fn start_row(&mut self) -> Result<()> {
        let separator = match (self.export.format, self.held_row.is_empty()) {
            (Format::Json, true) => "[\n",
            (Format::Json, false) => ",\n",
            (_, true) => "",
            (_, false) => "\n",
        };
        self.out.write_all(&self.held_row)?;
        self.held_row.clear();
        Ok(self.out.write_all(separator.as_bytes())?)
    }

    fn finish(self) -> Result<()> {
        let ending = match (self.export.format, self.held_row.is_empty()) {
            (Format::Json, true) => "[]\n",
            (Format::Json, false) => "\n]\n",
            (_, true) => "",
            (_, false) => "\n",
        };
        self.out.write_all(&self.held_row)?;
        Ok(self.out.write_all(ending.as_bytes())?)
    }
}

/// As text, since many readers of JSON round a 64-bit number.
fn change_in_hex(change: i64) -> String {
    hex::encode(change.to_be_bytes())
}
