//! The progress bars, and what Ctrl-C does while the LLM is being asked.
//!
//! Both bars draw on standard error, and only if that is a terminal.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::INTERRUPTED;
use crate::cli::output::terminal;
use crate::job::llm_run::AskingProgress;
use crate::progress::Progress;
use crate::text::counted;

const TICK: Duration = Duration::from_millis(120);
/// Work that ends sooner than this shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(200);

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

/// For work on commits, such as reading their changes.
#[derive(Default)]
pub struct CommitBar {
    activity: Mutex<Option<Activity>>,
}

struct Activity {
    name: &'static str,
    bar: ProgressBar,
    started: Instant,
    is_shown: bool,
}

impl CommitBar {
    fn activity(&self) -> MutexGuard<'_, Option<Activity>> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for CommitBar {
    fn expect(&self, name: &'static str, commits: usize) {
        let mut current = self.activity();
        match &*current {
            // The work comes in batches while the history is still being read, so its end is unknown.
            Some(activity) if activity.name == name => {
                activity
                    .bar
                    .set_style(style("{spinner} {msg}: {human_pos} commits"));
            }
            _ => {
                let bar = ProgressBar::with_draw_target(
                    Some(commits as u64),
                    ProgressDrawTarget::hidden(),
                );
                bar.set_style(style(
                    "{msg} {wide_bar} {human_pos} of {human_len} commits, ETA {eta}",
                ));
                bar.set_message(name);
                *current = Some(Activity {
                    name,
                    bar,
                    started: Instant::now(),
                    is_shown: false,
                });
            }
        }
    }

    fn advance(&self, commits: usize) {
        let mut current = self.activity();
        let Some(activity) = current.as_mut() else {
            return;
        };
        if !activity.is_shown && activity.started.elapsed() >= DELAY {
            activity.bar.set_draw_target(ProgressDrawTarget::stderr());
            activity.is_shown = true;
        }
        activity.bar.inc(commits as u64);
    }

    fn clear(&self) {
        *self.activity() = None;
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// For the questions to the LLM.
#[derive(Clone)]
pub struct AskingBar {
    bar: ProgressBar,
    saved: Arc<AtomicUsize>,
}

impl AskingBar {
    /// From now on, Ctrl-C stops the LLM's programs and says what was saved.
    pub fn start() -> Result<Self> {
        let started = Self {
            bar: ProgressBar::hidden(),
            saved: Arc::default(),
        };
        let interrupted = started.clone();
        ctrlc::set_handler(move || {
            crate::llm::command::stop_all();
            interrupted.finish();
            terminal::note(&format!("Interrupted. {}", interrupted.what_was_saved()));
            std::process::exit(INTERRUPTED);
        })?;
        Ok(started)
    }

    pub fn has_saved(&self) -> bool {
        self.saved.load(SeqCst) > 0
    }

    pub fn what_was_saved(&self) -> String {
        let saved = counted(self.saved.load(SeqCst), "new answer");
        format!("Saved {saved}; run the same command to go on from there.")
    }
}

impl AskingProgress for AskingBar {
    fn expect(&self, now: usize, later: usize) {
        let is_first = self.bar.length().is_none();
        self.bar
            .set_length(self.bar.position() + (now + later) as u64);
        if is_first {
            self.bar.set_style(style(
                "{wide_bar} {human_pos} asked of about {human_len}, ETA {eta}",
            ));
            self.bar.reset_eta();
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(TICK);
        }
    }

    fn saved(&self, answers: usize) {
        self.saved.fetch_add(answers, SeqCst);
        self.bar.inc(answers as u64);
    }

    fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
