//! Gets labels for many messages: concurrent batches, retries, and splitting around a bad commit.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use anyhow::{Result, bail};

use super::gate::Gate;
use super::{Backend, Disclosure, Failure, Pace, Prompt, Route, Usage, batches, prompt, reply};
use crate::index::LabelIndex;
use crate::task::Task;

const WELL_FORMED_ATTEMPTS: u32 = 5;
const UNREACHABLE_ATTEMPTS: u32 = 3;
const TRANSIENT_ATTEMPTS: u32 = 6;
const RATE_LIMITED_ATTEMPTS: u32 = 20;
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(16);
/// The run stops asking once this many commits in a row have got no answer.
const PATIENCE: usize = 120;

/// What one request brought: labels by their place in the list that was asked about, and the bill.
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
    gate: Gate,
    has_replied: AtomicBool,
    failures_in_a_row: AtomicUsize,
    last_problem: Mutex<Option<String>>,
}

type Keep<'a> = Mutex<&'a mut (dyn FnMut(Receipt) -> Result<()> + Send)>;

impl<'a> Llm<'a> {
    pub fn new(task: &'a Task, route: Route, pace: Pace) -> Result<Self> {
        Ok(Self {
            model: route.model(),
            task,
            disclosure: Disclosure::Message,
            backend: route.backend(pace.timeout)?,
            pace,
            gate: Gate::new(pace.jobs),
            has_replied: AtomicBool::new(false),
            failures_in_a_row: AtomicUsize::new(0),
            last_problem: Mutex::new(None),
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

    pub fn check_ready(&self) -> Result<()> {
        self.backend.check_ready()
    }

    /// Why the last commit that got no answer got none.
    pub fn last_problem(&self) -> Option<String> {
        self.last_problem.lock().ok()?.clone()
    }

    fn batches(&self, texts: &[&str]) -> Vec<std::ops::Range<usize>> {
        let room = self
            .backend
            .prompt_bytes()
            .saturating_sub(prompt::instructions(self.task, self.disclosure).len());
        batches::divide(texts, self.pace.batch_size, room)
    }

    /// The first request about `texts`, as it would be sent.
    pub fn show(&self, texts: &[&str]) -> Option<String> {
        Some(self.backend.show(&Prompt::new(
            self.task,
            self.disclosure,
            &texts[self.batches(texts).first()?.clone()],
        )))
    }

    /// What asking about `texts` would use, at the usual four bytes a token.
    pub fn estimate(&self, texts: &[&str]) -> Usage {
        let label_bytes =
            self.task.labels.iter().map(String::len).sum::<usize>() / self.task.labels.len();
        let mut usage = Usage::default();
        for batch in self.batches(texts) {
            let prompt = Prompt::new(self.task, self.disclosure, &texts[batch]);
            let input_tokens = (prompt.bytes() + prompt.schema.to_string().len()) / 4;
            usage.add(Usage {
                requests: 1,
                input_tokens,
                output_tokens: prompt.count * (label_bytes + 8) / 4,
                cost: None,
            });
        }
        usage
    }

    /// Asks about all of `texts`. Each request's receipt goes to `keep` before its thread sends another.
    pub fn ask(
        &self,
        texts: &[&str],
        keep: &mut (dyn FnMut(Receipt) -> Result<()> + Send),
    ) -> Result<()> {
        let (batches, next, keep) = (self.batches(texts), AtomicUsize::new(0), Mutex::new(keep));
        let work = || {
            while let Some(batch) = batches.get(next.fetch_add(1, SeqCst)) {
                self.settle(texts, batch.clone().collect(), &keep)
                    .inspect_err(|_| self.gate.shut())?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.pace.jobs.min(batches.len()))
                .map(|_| scope.spawn(work))
                .collect();
            workers.into_iter().try_for_each(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    /// Asks about one batch until each commit has a label, or the attempts run out.
    fn settle(&self, texts: &[&str], mut missing: Vec<usize>, keep: &Keep) -> Result<()> {
        let [
            mut malformed,
            mut unreachable,
            mut transient,
            mut rate_limited,
        ] = [0; 4];
        let mut delay = Duration::ZERO;
        while !missing.is_empty() && self.gate.enter(std::mem::take(&mut delay)) {
            let batch: Vec<&str> = missing.iter().map(|&place| texts[place]).collect();
            let exchange = self
                .backend
                .send(&Prompt::new(self.task, self.disclosure, &batch));
            let back_off = LONGEST_BACK_OFF
                .min(FIRST_BACK_OFF * (1 << (unreachable + transient + rate_limited)));
            self.gate.leave(match exchange.reply {
                Err(Failure::Retry {
                    wait,
                    is_rate_limit: true,
                    ..
                }) => Some(wait.unwrap_or(back_off)),
                _ => None,
            });
            let found = exchange
                .reply
                .as_ref()
                .map(|reply| reply::parse(self.task, reply, &batch))
                .unwrap_or_default();
            let labels: Vec<(usize, LabelIndex)> = missing
                .iter()
                .zip(found)
                .filter_map(|(&place, label)| Some((place, label?)))
                .collect();
            let asked = missing.clone();
            missing.retain(|place| labels.iter().all(|(answered, _)| answered != place));
            if !labels.is_empty() {
                self.failures_in_a_row.store(0, SeqCst);
            }
            keep.lock()
                .expect("no thread panics while it holds the lock")(Receipt {
                asked,
                labels,
                usage: exchange.usage,
            })?;

            let (reason, wait, failed, attempts) = match exchange.reply {
                Ok(reply) => {
                    self.has_replied.store(true, SeqCst);
                    malformed += 1;
                    if malformed == WELL_FORMED_ATTEMPTS && !missing.is_empty() {
                        let last: String = self
                            .backend
                            .secrets()
                            .quote(&reply)
                            .chars()
                            .take(100)
                            .collect();
                        self.abandon(
                            missing.len(),
                            format!("{WELL_FORMED_ATTEMPTS} replies gave no label; the last was '{last}'"),
                        );
                        break;
                    }
                    continue;
                }
                Err(Failure::Stop(reason)) => bail!(reason),
                Err(Failure::Split(reason)) if missing.len() == 1 => {
                    self.abandon(1, reason);
                    break;
                }
                Err(Failure::Split(_)) => {
                    let second_half = missing.split_off(missing.len() / 2);
                    return [missing, second_half]
                        .into_iter()
                        .try_for_each(|half| self.settle(texts, half, keep));
                }
                Err(Failure::Unreachable(reason)) => {
                    (reason, None, &mut unreachable, UNREACHABLE_ATTEMPTS)
                }
                Err(Failure::Retry {
                    reason,
                    wait,
                    is_rate_limit: true,
                }) => (reason, wait, &mut rate_limited, RATE_LIMITED_ATTEMPTS),
                Err(Failure::Retry { reason, wait, .. }) => {
                    (reason, wait, &mut transient, TRANSIENT_ATTEMPTS)
                }
            };
            *failed += 1;
            if *failed == attempts {
                if !self.has_replied.load(SeqCst) {
                    bail!(
                        "{reason}\nGave up after {failed} attempts; run this again once it answers"
                    );
                }
                // A service that is down should use up our patience quickly, whatever the batch size.
                self.abandon(PATIENCE / 3, reason);
                break;
            }
            delay = wait.unwrap_or(back_off);
        }
        Ok(())
    }

    fn abandon(&self, commits: usize, reason: String) {
        if let Ok(mut problem) = self.last_problem.lock() {
            *problem = Some(reason);
        }
        if self.failures_in_a_row.fetch_add(commits, SeqCst) + commits >= PATIENCE {
            self.gate.shut();
        }
    }
}
