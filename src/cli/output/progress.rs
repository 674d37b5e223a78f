//! The progress bar, and what Ctrl-C does while the LLM is being asked.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::INTERRUPTED;
use crate::cli::output::terminal;
use crate::job::Progress;
use crate::text::counted;

/// Draws on standard error, and only if that is a terminal.
pub struct Bar {
    bar: ProgressBar,
    saved: Arc<AtomicUsize>,
}

impl Bar {
    pub fn start() -> Result<Self> {
        let bar = ProgressBar::no_length()
            .with_style(ProgressStyle::with_template("{spinner} Reading commits")?);
        bar.enable_steady_tick(Duration::from_millis(120));
        let saved = Arc::new(AtomicUsize::new(0));
        let interrupted = Self {
            bar: bar.clone(),
            saved: saved.clone(),
        };
        ctrlc::set_handler(move || {
            crate::llm::command::stop_all();
            interrupted.bar.finish_and_clear();
            terminal::note(&format!("Interrupted. {}", interrupted.what_was_saved()));
            std::process::exit(INTERRUPTED);
        })?;
        Ok(Self { bar, saved })
    }

    pub fn has_saved(&self) -> bool {
        self.saved.load(SeqCst) > 0
    }

    pub fn what_was_saved(&self) -> String {
        format!(
            "Saved {}; run the same command to go on from there.",
            counted(self.saved.load(SeqCst), "new answer")
        )
    }
}

impl Progress for Bar {
    fn expect(&self, now: usize, later: usize) {
        if self.bar.length().is_none() {
            let template = "{wide_bar} {human_pos} asked of about {human_len}, ETA {eta}";
            self.bar
                .set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            self.bar.reset_eta();
        }
        self.bar
            .set_length(self.bar.position() + (now + later) as u64);
    }

    fn saved(&self, answers: usize) {
        self.saved.fetch_add(answers, SeqCst);
        self.bar.inc(answers as u64);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
