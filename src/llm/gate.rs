//! Admits requests: fewer at once under a rate limit, and none during a pause or after a stop.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

struct State {
    allowed: usize,
    active: usize,
    /// Successes since `allowed` last changed.
    streak: usize,
    paused_until: Instant,
    is_shut: bool,
}

pub struct Gate {
    state: Mutex<State>,
    changed: Condvar,
    most: usize,
}

const UNPOISONED: &str = "no thread panics while it holds the lock";

impl Gate {
    pub fn new(most: usize) -> Self {
        let state = State {
            allowed: most,
            active: 0,
            streak: 0,
            paused_until: Instant::now(),
            is_shut: false,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            most,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(UNPOISONED)
    }

    /// Waits for a turn, and at least for `delay`. Returns false if the gate is shut instead.
    pub fn enter(&self, delay: Duration) -> bool {
        let earliest = Instant::now() + delay;
        let mut state = self.state();
        while !state.is_shut {
            let wait = earliest
                .max(state.paused_until)
                .saturating_duration_since(Instant::now());
            state = if !wait.is_zero() {
                self.changed.wait_timeout(state, wait).expect(UNPOISONED).0
            } else if state.active >= state.allowed {
                self.changed.wait(state).expect(UNPOISONED)
            } else {
                state.active += 1;
                return true;
            };
        }
        false
    }

    /// Ends a turn. A rate limit halves the requests at once and pauses them all; a run of
    /// other results wins one back.
    pub fn leave(&self, pause: Option<Duration>) {
        let mut state = self.state();
        state.active -= 1;
        state.streak += 1;
        if let Some(pause) = pause {
            (state.allowed, state.streak) = ((state.allowed / 2).max(1), 0);
            state.paused_until = state.paused_until.max(Instant::now() + pause);
        } else if state.streak > state.allowed {
            (state.allowed, state.streak) = (self.most.min(state.allowed + 1), 0);
        }
        self.changed.notify_all();
    }

    pub fn shut(&self) {
        self.state().is_shut = true;
        self.changed.notify_all();
    }
}
