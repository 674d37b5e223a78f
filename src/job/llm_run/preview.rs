//! A dry run: what a run with an LLM would ask.

use anyhow::Result;
use serde::Serialize;

use super::LlmRun;
use super::gathering::OpenText;
use crate::cascade::ROUND;
use crate::job::{Job, JobClassifier};

/// The size of a request is read off this many likely questions.
const ESTIMATED_FROM: usize = 2000;

/// A run has up to four rounds that are not full, and each is spread over eight requests.
const MOST_SPARE_REQUESTS: usize = 4 * 7;

/// The least and the most that a run is expected to need of something.
#[derive(Clone, Copy, Serialize)]
#[serde(into = "[usize; 2]")]
pub struct Expected {
    pub least: usize,
    pub most: usize,
}

impl From<Expected> for [usize; 2] {
    fn from(expected: Expected) -> Self {
        [expected.least, expected.most]
    }
}

#[derive(Serialize)]
pub struct Preview {
    pub commits: usize,
    pub open: usize,
    pub questions: Expected,
    /// The questions with `--recall 0`, where the recall costs any.
    pub questions_without_recall: Option<Expected>,
    pub requests: Expected,
    pub tokens: Expected,
    pub vague: Option<f64>,
    pub request: Option<String>,
}

impl LlmRun<'_> {
    pub fn preview(&self, job: &Job, learner: &JobClassifier) -> Result<Preview> {
        let work = self.gather(job, &learner.classifier)?;
        let forecast = self.policy.forecast(&work.pool, &learner.classifier);

        let with_texts = work.pool.questions.iter().zip(&work.texts);
        let pending = with_texts
            .filter(|(question, text)| question.known.is_none() && text.pending.is_some());
        let pending = pending.count();
        let to_send = |wanted: usize| {
            wanted
                .min(self.max_asks.unwrap_or(wanted))
                .saturating_sub(pending)
        };
        let expected = |least, most| Expected {
            least: to_send(least),
            most: to_send(most),
        };
        let questions = expected(forecast.fewest, forecast.most);

        let likely = forecast
            .likely
            .iter()
            .map(|&question| &work.texts[question]);
        let unanswered = likely.filter(|text| text.pending.is_none());
        let sample: Vec<&OpenText> = unanswered
            .take(questions.most.min(ESTIMATED_FROM))
            .collect();
        let sample = self.read_texts(job, &sample)?;
        let sample: Vec<&str> = sample.iter().map(|sent| sent.text.as_str()).collect();
        let usage = self.llm.estimate(&sample);
        let scaled =
            |amount: usize, questions: usize| (amount * questions).div_ceil(sample.len().max(1));

        let spare_requests = match questions.least == questions.most {
            true => 0,
            false => MOST_SPARE_REQUESTS + questions.most / ROUND,
        };
        let spare_tokens = spare_requests * self.llm.estimate(&[""]).tokens();
        Ok(Preview {
            commits: work.labels.commits.len(),
            open: work.open.len(),
            questions,
            questions_without_recall: forecast
                .without_recall
                .map(|[least, most]| expected(least, most)),
            requests: Expected {
                least: scaled(usage.requests, questions.least),
                most: scaled(usage.requests, questions.most) + spare_requests,
            },
            tokens: Expected {
                least: scaled(usage.tokens(), questions.least) * 4 / 5,
                most: scaled(usage.tokens(), questions.most) * 6 / 5 + spare_tokens,
            },
            vague: work.vague_share,
            request: self.llm.show(&sample),
        })
    }
}
