//! Gets labels for many texts: concurrent batches, retries, and splitting around a bad commit.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Result, bail};

use super::backend::{Backend, Exchange};
use super::failure::{Failure, Obstacle};
use super::limiter::RequestLimiter;
use super::prompt::{self, Disclosure, Prompt};
use super::retries::{FailedAttempts, MOST_UNREADABLE_REPLIES};
use super::{Pace, Route, UNPOISONED, batches, reply};
use crate::index::LabelIndex;
use crate::task::Task;
use crate::usage::Usage;

/// The run stops asking once this many commits in a row have got no answer.
const MOST_UNANSWERED_IN_A_ROW: usize = 120;
/// A service that is down should stop the run after three batches, however small they are.
const UNANSWERED_PER_OUTAGE: usize = MOST_UNANSWERED_IN_A_ROW / 3;
const BYTES_PER_TOKEN: usize = 4;
/// The number, quotes and punctuation around each label in a reply.
const BYTES_AROUND_LABEL: usize = 8;
const LONGEST_QUOTED_REPLY: usize = 100;

/// What one request brought. A text is known by its place in the list that was asked about.
pub struct Receipt {
    pub asked: Vec<usize>,
    pub labels: Vec<(usize, LabelIndex)>,
    pub usage: Usage,
}

pub struct Llm<'a> {
    pub model: String,
    task: &'a Task,
    disclosure: Disclosure,
    backend: Box<dyn Backend>,
    pace: Pace,
    limiter: RequestLimiter,
    health: Mutex<Health>,
}

/// How the service has done so far in this run.
#[derive(Default)]
struct Health {
    has_replied: bool,
    unanswered_in_a_row: usize,
    last_problem: Option<String>,
}

/// What the threads of one call to [`Llm::ask`] share.
struct Round<'a> {
    texts: &'a [&'a str],
    batches: Vec<Range<usize>>,
    next_batch: AtomicUsize,
    keep: Mutex<&'a mut (dyn FnMut(Receipt) -> Result<()> + Send)>,
}

impl<'a> Llm<'a> {
    pub fn new(task: &'a Task, route: Route, pace: Pace) -> Result<Self> {
        Ok(Self {
            model: route.model(),
            task,
            disclosure: Disclosure::Message,
            backend: route.backend(pace.timeout)?,
            pace,
            limiter: RequestLimiter::new(pace.jobs),
            health: Mutex::default(),
        })
    }

    /// Words the prompt for texts that show this much of their commits.
    pub fn with_disclosure(self, disclosure: Disclosure) -> Self {
        Self { disclosure, ..self }
    }

    pub fn disclosure(&self) -> Disclosure {
        self.disclosure
    }

    /// This run's keys, which must not be sent as part of a commit's text.
    pub fn own_secrets(&self) -> Vec<String> {
        self.backend.secrets().values().to_vec()
    }

    /// Fails if a key is missing, or would be sent in the clear.
    pub fn check_ready(&self) -> Result<()> {
        self.backend.check_ready()
    }

    /// Why the last commit that got no answer got none.
    pub fn last_problem(&self) -> Option<String> {
        self.health().last_problem.clone()
    }

    /// The first request about `texts`, as it would be sent.
    pub fn show(&self, texts: &[&str]) -> Option<String> {
        let first_batch = self.batches(texts).into_iter().next()?;
        let prompt = self.prompt(&texts[first_batch]);
        Some(self.backend.show(&prompt))
    }

    /// Roughly what asking about `texts` would use.
    pub fn estimate(&self, texts: &[&str]) -> Usage {
        let all_labels: usize = self.task.labels.iter().map(String::len).sum();
        let bytes_per_answer = all_labels / self.task.labels.len() + BYTES_AROUND_LABEL;
        let mut usage = Usage::default();
        for batch in self.batches(texts) {
            let prompt = self.prompt(&texts[batch]);
            let input_bytes = prompt.bytes() + prompt.schema.to_string().len();
            usage.add(Usage {
                requests: 1,
                input_tokens: input_bytes / BYTES_PER_TOKEN,
                output_tokens: prompt.count * bytes_per_answer / BYTES_PER_TOKEN,
                cost: None,
            });
        }
        usage
    }

    /// Asks about all of `texts`. Each request's receipt goes to `keep` before its thread sends
    /// another, so a run that is killed loses only the requests that were under way.
    pub fn ask(
        &self,
        texts: &[&str],
        keep: &mut (dyn FnMut(Receipt) -> Result<()> + Send),
    ) -> Result<()> {
        let round = Round {
            texts,
            batches: self.batches(texts),
            next_batch: AtomicUsize::new(0),
            keep: Mutex::new(keep),
        };
        let thread_count = self.pace.jobs.min(round.batches.len());
        std::thread::scope(|scope| {
            let mut threads = Vec::new();
            for _ in 0..thread_count {
                threads.push(scope.spawn(|| self.ask_until_no_batch_is_left(&round)));
            }
            for thread in threads {
                thread.join().expect("asking does not panic")?;
            }
            Ok(())
        })
    }

    fn ask_until_no_batch_is_left(&self, round: &Round) -> Result<()> {
        loop {
            let position = round.next_batch.fetch_add(1, Ordering::Relaxed);
            let Some(batch) = round.batches.get(position) else {
                return Ok(());
            };
            if let Err(error) = self.ask_batch(round, batch.clone().collect()) {
                self.limiter.stop();
                return Err(error);
            }
        }
    }

    /// Asks about the texts at the places in `unanswered`, until each has a label or the attempts
    /// run out. An error means that the whole run should stop.
    fn ask_batch(&self, round: &Round, mut unanswered: Vec<usize>) -> Result<()> {
        let mut failed = FailedAttempts::default();
        let mut delay = Duration::ZERO;
        while self.limiter.start_request(delay) {
            match self.request(round, &mut unanswered, &failed)? {
                Ok(_) if unanswered.is_empty() => break,
                Ok(reply) => {
                    failed.unreadable_replies += 1;
                    if reply::is_blank(&reply) {
                        failed.blank_replies += 1;
                    }
                    if failed.unreadable_replies == MOST_UNREADABLE_REPLIES {
                        self.give_up(unanswered.len(), self.describe_unreadable(&reply));
                        break;
                    }
                    delay = Duration::ZERO;
                }
                Err(Failure::Retry(retry)) => {
                    delay = retry.wait.unwrap_or(failed.back_off());
                    if !failed.allow_another_after(retry.obstacle) {
                        return self.give_up_on_service(retry.reason, &failed);
                    }
                }
                Err(Failure::Split(reason)) if unanswered.len() == 1 => {
                    self.give_up(1, reason);
                    break;
                }
                Err(Failure::Split(_)) => {
                    let second_half = unanswered.split_off(unanswered.len() / 2);
                    self.ask_batch(round, unanswered)?;
                    return self.ask_batch(round, second_half);
                }
                Err(Failure::Stop(reason)) => bail!(reason),
            }
        }
        Ok(())
    }

    /// Sends one request, has its receipt kept, and takes what it answered out of `unanswered`.
    /// The outer error is a failure to keep the receipt.
    fn request(
        &self,
        round: &Round,
        unanswered: &mut Vec<usize>,
        failed: &FailedAttempts,
    ) -> Result<Result<String, Failure>> {
        let texts: Vec<&str> = unanswered.iter().map(|&place| round.texts[place]).collect();
        let prompt = self.prompt(&texts);
        let Exchange { reply, usage } = self.backend.send(&prompt, failed.blank_replies);
        match &reply {
            Err(Failure::Retry(retry)) if retry.obstacle == Obstacle::RateLimit => {
                let pause = retry.wait.unwrap_or(failed.back_off());
                self.limiter.end_rate_limited_request(pause);
            }
            _ => self.limiter.end_request(),
        }

        let mut receipt = Receipt {
            asked: unanswered.clone(),
            labels: Vec::new(),
            usage,
        };
        if let Ok(reply) = &reply {
            self.health().has_replied = true;
            unanswered.clear();
            let labels = reply::parse(self.task, reply, &texts);
            for (&place, label) in receipt.asked.iter().zip(labels) {
                match label {
                    Some(label) => receipt.labels.push((place, label)),
                    None => unanswered.push(place),
                }
            }
        }
        if !receipt.labels.is_empty() {
            self.health().unanswered_in_a_row = 0;
        }
        let mut keep = round.keep.lock().expect(UNPOISONED);
        keep(receipt)?;
        Ok(reply)
    }

    fn describe_unreadable(&self, reply: &str) -> String {
        let quoted = self.backend.secrets().quote(reply);
        let start: String = quoted.chars().take(LONGEST_QUOTED_REPLY).collect();
        let last = if start.is_empty() {
            "was empty".to_owned()
        } else if reply::is_blank(reply) {
            format!("had reasoning and no final answer: '{start}'")
        } else {
            format!("was '{start}'")
        };
        format!("{MOST_UNREADABLE_REPLIES} replies gave no label; the last {last}")
    }

    /// A service that never replied is probably set up wrongly, so that fails the run. One that
    /// went down midway leaves the run with what it has.
    fn give_up_on_service(&self, reason: String, failed: &FailedAttempts) -> Result<()> {
        if !self.health().has_replied {
            let attempts = failed.total();
            bail!("{reason}\nGave up after {attempts} attempts; run this again once it answers");
        }
        self.give_up(UNANSWERED_PER_OUTAGE, reason);
        Ok(())
    }

    /// Leaves some commits without an answer, and stops the run if that keeps happening.
    fn give_up(&self, commits: usize, reason: String) {
        let mut health = self.health();
        health.last_problem = Some(reason);
        health.unanswered_in_a_row += commits;
        if health.unanswered_in_a_row >= MOST_UNANSWERED_IN_A_ROW {
            self.limiter.stop();
        }
    }

    fn batches(&self, texts: &[&str]) -> Vec<Range<usize>> {
        let instructions = prompt::instructions(self.task, self.disclosure);
        let room = self
            .backend
            .prompt_bytes()
            .saturating_sub(instructions.len());
        batches::divide(texts, self.pace.batch_size, room)
    }

    fn prompt(&self, texts: &[&str]) -> Prompt {
        Prompt::new(self.task, self.disclosure, texts)
    }

    fn health(&self) -> MutexGuard<'_, Health> {
        self.health.lock().expect(UNPOISONED)
    }
}
