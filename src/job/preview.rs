//! A dry run: what a run with an LLM would ask.

use anyhow::Result;
use serde::Serialize;

use super::Job;
use super::models::JobClassifier;
use super::settling::{Gathered, Settling};
use crate::cascade::ROUND;

/// The size of a request is read off this many likely questions.
const ESTIMATED_FROM: usize = 2000;

/// What a run would do. Each pair is the least and the most that it expects.
#[derive(Serialize)]
pub struct Preview {
    pub commits: usize,
    pub open: usize,
    pub questions: [usize; 2],
    pub requests: [usize; 2],
    pub tokens: [usize; 2],
    pub request: Option<String>,
}

impl Settling<'_> {
    pub fn preview(&self, job: &Job, learnt: &JobClassifier) -> Result<Preview> {
        let Gathered {
            ledger,
            pool,
            messages,
            ..
        } = self.gather(job, &learnt.classifier)?;
        let forecast = self.policy.forecast(&pool, &learnt.classifier);
        let unknown = messages
            .iter()
            .zip(&pool.questions)
            .filter(|(_, question)| question.known.is_none());
        let pending = unknown
            .filter(|(message, _)| message.pending.is_some())
            .count();
        let questions = [forecast.fewest, forecast.most].map(|count| {
            count
                .min(self.max_asks.unwrap_or(count))
                .saturating_sub(pending)
        });
        let likely = forecast
            .likely
            .iter()
            .map(|&question| &messages[question])
            .filter(|message| message.pending.is_none());
        let texts: Vec<&str> = likely
            .take(questions[1].min(ESTIMATED_FROM))
            .map(|message| message.text.as_str())
            .collect();
        let usage = self.llm.estimate(&texts);
        let scaled =
            |amount: usize, questions: usize| (amount * questions).div_ceil(texts.len().max(1));
        // Each round can end on a request that is not full.
        let spare_requests = if questions[0] == questions[1] {
            0
        } else {
            2 + questions[1] / ROUND
        };
        Ok(Preview {
            commits: ledger.summary.commits + pool.commits.len(),
            open: pool.commits.len(),
            questions,
            requests: [
                scaled(usage.requests, questions[0]),
                scaled(usage.requests, questions[1]) + spare_requests,
            ],
            tokens: [
                scaled(usage.tokens(), questions[0]) * 4 / 5,
                scaled(usage.tokens(), questions[1]) * 6 / 5,
            ],
            request: self.llm.show(&texts),
        })
    }
}
