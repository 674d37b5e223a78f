//! Adds facts. This is a union: adding the same facts again, or in another order, changes nothing.

use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::params;

use super::tasks::DefinitionId;
use super::{Answer, CommitId, Decision, Facts, ModelTurn, PastLabel, Run, Source, Store};
use crate::task::Task;

const ADD_DECISION: &str = "INSERT OR IGNORE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)";

/// A commit has one guess: that of the later run.
const ADD_GUESS: &str = "
    INSERT INTO guesses VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET run = excluded.run, label = excluded.label,
        probabilities = excluded.probabilities, familiarity = excluded.familiarity
    WHERE (SELECT number, record FROM runs WHERE id = excluded.run)
        > (SELECT number, record FROM runs WHERE id = guesses.run)";

/// Two clones can get different answers to one text. Both then keep the same one.
const ADD_ANSWER: &str = "
    INSERT INTO answers VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
    SET label = min(label, ?3), is_pending = min(is_pending, ?4)";

const ADD_MODEL: &str =
    "INSERT INTO models VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET turn = max(turn, ?3)";

/// Looks each run up once, though thousands of labels share it.
struct RunIds<'a> {
    store: &'a Store,
    definition: DefinitionId,
    known: HashMap<*const Run, i64>,
}

impl<'a> RunIds<'a> {
    fn new(store: &'a Store, definition: DefinitionId) -> Self {
        let known = HashMap::default();
        Self {
            store,
            definition,
            known,
        }
    }

    fn of(&mut self, run: &Arc<Run>) -> Result<i64> {
        if let Some(&id) = self.known.get(&Arc::as_ptr(run)) {
            return Ok(id);
        }
        let id = self.store.run_id(self.definition, run)?;
        self.known.insert(Arc::as_ptr(run), id);
        Ok(id)
    }
}

impl Store {
    /// Call it within a transaction. Returns how many commits gained a decision, a guess or a
    /// correction.
    pub fn add(&self, task: &Task, facts: &Facts) -> Result<usize> {
        let definition = self.register(task)?;
        if facts.is_empty() {
            return Ok(0);
        }
        self.connection
            .execute("UPDATE revision SET number = number + 1", [])?;
        self.add_models(definition, &facts.models)?;
        self.add_answers(definition, &facts.answers)?;

        let mut corrected: HashSet<&CommitId> = HashSet::default();
        for correction in &facts.corrections {
            if self.add_correction(task, correction)? {
                corrected.insert(&correction.commit.id);
            }
        }
        let mut decided = self.add_decisions(definition, &facts.decisions)?;
        decided.retain(|id| !corrected.contains(id));
        Ok(corrected.len() + decided.len())
    }

    /// Call it within a transaction. Returns how many were new.
    pub fn add_past_labels(&self, task: &Task, labels: &[PastLabel]) -> Result<usize> {
        let definition = self.register(task)?;
        let mut run_ids = RunIds::new(self, definition);
        let mut insert = self
            .connection
            .prepare_cached("INSERT OR IGNORE INTO past_labels VALUES (?, ?, ?, ?)")?;
        let mut added = 0;
        for past in labels {
            let run = run_ids.of(&past.run)?;
            added += insert.execute(params![
                definition,
                past.change,
                past.label.get() as i64,
                run
            ])?;
        }
        Ok(added)
    }

    fn add_models(&self, definition: DefinitionId, models: &[ModelTurn]) -> Result<()> {
        let mut upsert = self.connection.prepare_cached(ADD_MODEL)?;
        for model in models {
            upsert.execute(params![definition, model.name, model.turn])?;
        }
        Ok(())
    }

    fn add_answers(&self, definition: DefinitionId, answers: &[Answer]) -> Result<()> {
        let mut upsert = self.connection.prepare_cached(ADD_ANSWER)?;
        let mut sorted = answers.to_vec();
        sorted.sort_unstable();
        for answer in sorted {
            let label = answer.label.get() as i64;
            upsert.execute(params![definition, answer.key.0, label, answer.is_pending])?;
        }
        Ok(())
    }

    /// Returns the commits that gained one, each once.
    fn add_decisions<'a>(
        &self,
        definition: DefinitionId,
        decisions: &'a [Decision],
    ) -> Result<Vec<&'a CommitId>> {
        // SQLite writes several times faster in the order of its key.
        let mut sorted: Vec<(i64, &Decision)> = Vec::with_capacity(decisions.len());
        sorted.extend(
            decisions
                .iter()
                .map(|decision| (decision.commit.change, decision)),
        );
        sorted.sort_unstable_by_key(|&(change, decision)| (change, &decision.commit.id));

        let mut add_decision = self.connection.prepare_cached(ADD_DECISION)?;
        let mut add_guess = self.connection.prepare_cached(ADD_GUESS)?;
        let mut run_ids = RunIds::new(self, definition);
        let mut answered_by_run: HashMap<i64, i64> = HashMap::default();
        let mut gainers = Vec::new();
        for (change, decision) in sorted {
            let assigned = &decision.assigned;
            let id = decision.commit.id.as_bytes();
            let run = run_ids.of(&assigned.run)?;
            let label = assigned.label.get() as i64;
            let probabilities = assigned.probabilities.to_bytes();
            let probabilities = probabilities.as_slice();
            let added = if assigned.source == Source::Guess {
                let familiarity = assigned.familiarity;
                add_guess.execute((
                    definition,
                    change,
                    id,
                    run,
                    label,
                    probabilities,
                    familiarity,
                ))?
            } else {
                let source = assigned.source as i64;
                let answer = decision.answer.map(|key| key.0);
                add_decision.execute((
                    definition,
                    change,
                    id,
                    run,
                    source,
                    label,
                    probabilities,
                    answer,
                ))?
            };
            if added > 0 {
                gainers.push(&decision.commit.id);
            }
            if added > 0 && assigned.source == Source::Llm {
                *answered_by_run.entry(run).or_default() += 1;
            }
        }
        for (run, answered) in answered_by_run {
            let update = "UPDATE runs SET answered = answered + ? WHERE id = ?";
            self.connection.execute(update, [answered, run])?;
        }
        gainers.dedup();
        Ok(gainers)
    }
}
