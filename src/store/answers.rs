//! The LLM's answers, and what they cost.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use super::{Store, labels::position};
use crate::draw::digest;
use crate::index::LabelIndex;
use crate::task::{LabelledText, Task};
use crate::usage::Usage;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AnswerKey([u8; 32]);

impl AnswerKey {
    pub fn new(task: &Task, model: &str, text: &str) -> Self {
        Self(digest([&task.digest, model, text]).into())
    }
}

pub struct Answer<'a> {
    pub key: AnswerKey,
    pub text: &'a str,
    pub label: LabelIndex,
}

impl Store {
    /// The stored label, and whether the run that got it has ended.
    pub fn answer(&self, task: &Task, key: AnswerKey) -> Result<Option<(LabelIndex, bool)>> {
        let mut query = self
            .connection
            .prepare_cached("SELECT label, lesson IS NOT NULL FROM answers WHERE key = ?")?;
        Ok(query
            .query_row([key.0], |row| {
                Ok((
                    LabelIndex::new(position(row, 0, task.labels.len())?),
                    row.get(1)?,
                ))
            })
            .optional()?)
    }

    /// Keeps answers that have just arrived. They stay pending until their run ends, so that a
    /// run that was killed can be replayed from the same start.
    pub fn put_pending(&self, task: &Task, answers: &[Answer]) -> Result<()> {
        self.put_answers(task, answers, None)
    }

    /// Keeps answers as the newest lesson.
    pub fn put_lesson(&self, task: &Task, answers: &[Answer]) -> Result<()> {
        self.put_answers(task, answers, Some(self.newest_lesson(task)? + 1))
    }

    fn put_answers(&self, task: &Task, answers: &[Answer], lesson: Option<i64>) -> Result<()> {
        let mut upsert = self.connection.prepare_cached(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
             SET label = excluded.label, lesson = excluded.lesson WHERE lesson IS NULL OR label != excluded.label",
        )?;
        let mut sorted: Vec<&Answer> = answers.iter().collect();
        sorted.sort_by_key(|answer| answer.key.0);
        for answer in sorted {
            upsert.execute(params![
                answer.key.0,
                task.digest,
                answer.text,
                answer.label.get() as i64,
                lesson
            ])?;
        }
        Ok(())
    }

    pub fn newest_lesson(&self, task: &Task) -> Result<i64> {
        let query = "SELECT coalesce(max(lesson), 0) FROM answers WHERE definition = ?";
        Ok(self
            .connection
            .query_row(query, [&task.digest], |row| row.get(0))?)
    }

    /// Every answer of a run that has ended, with the number of its lesson.
    pub fn answered_lessons(&self, task: &Task) -> Result<Vec<(i64, LabelledText)>> {
        let mut query = self.connection.prepare(
            "SELECT lesson, text, label FROM answers WHERE definition = ? AND lesson IS NOT NULL",
        )?;
        let read = |row: &rusqlite::Row| {
            Ok((
                row.get(0)?,
                LabelledText {
                    text: row.get(1)?,
                    changes: None,
                    label: LabelIndex::new(position(row, 2, task.labels.len())?),
                },
            ))
        };
        Ok(query
            .query_map([&task.digest], read)?
            .collect::<Result<_, _>>()?)
    }

    pub fn add_spending(&self, model: &str, usage: Usage) -> Result<()> {
        self.connection.execute(
            "INSERT INTO spending VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET requests = requests + ?2,
             input_tokens = input_tokens + ?3, output_tokens = output_tokens + ?4, cost = coalesce(cost + ?5, cost, ?5)",
            params![model, usage.requests as i64, usage.input_tokens as i64, usage.output_tokens as i64, usage.cost],
        )?;
        Ok(())
    }

    /// What each model has been used for here, over all tasks.
    pub fn spending(&self) -> Result<Vec<(String, Usage)>> {
        let mut query = self
            .connection
            .prepare("SELECT * FROM spending ORDER BY model")?;
        let read = |row: &rusqlite::Row| {
            let count = |column| position(row, column, usize::MAX);
            Ok((
                row.get(0)?,
                Usage {
                    requests: count(1)?,
                    input_tokens: count(2)?,
                    output_tokens: count(3)?,
                    cost: row.get(4)?,
                },
            ))
        };
        Ok(query.query_map([], read)?.collect::<Result<_, _>>()?)
    }
}
