//! Limits how many requests are under way at once, and adapts that to a service's rate limit.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::UNPOISONED;

pub struct RequestLimiter {
    state: Mutex<State>,
    /// Wakes the threads that are waiting to send, whenever `state` changes.
    changed: Condvar,
    /// The user's `--jobs`, which the limit never exceeds.
    highest_limit: usize,
}

struct State {
    /// How many requests may be under way at present.
    limit: usize,
    under_way: usize,
    /// The requests that were not rate-limited since `limit` last changed.
    accepted_in_a_row: usize,
    paused_until: Instant,
    is_stopped: bool,
}

impl RequestLimiter {
    pub fn new(highest_limit: usize) -> Self {
        let state = State {
            limit: highest_limit,
            under_way: 0,
            accepted_in_a_row: 0,
            paused_until: Instant::now(),
            is_stopped: false,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            highest_limit,
        }
    }

    /// Waits at least `delay`, and then until another request may be sent. Returns false if the
    /// run has stopped. Otherwise the caller must report how its request ended.
    pub fn start_request(&self, delay: Duration) -> bool {
        let end_of_delay = Instant::now() + delay;
        let mut state = self.state();
        while !state.is_stopped {
            let earliest = end_of_delay.max(state.paused_until);
            let wait = earliest.saturating_duration_since(Instant::now());
            if !wait.is_zero() {
                (state, _) = self.changed.wait_timeout(state, wait).expect(UNPOISONED);
            } else if state.under_way >= state.limit {
                state = self.changed.wait(state).expect(UNPOISONED);
            } else {
                state.under_way += 1;
                return true;
            }
        }
        false
    }

    /// Ends a request that met no rate limit. Enough of those raise the limit again by one.
    pub fn end_request(&self) {
        let mut state = self.state();
        state.under_way -= 1;
        state.accepted_in_a_row += 1;
        if state.accepted_in_a_row > state.limit {
            state.limit = self.highest_limit.min(state.limit + 1);
            state.accepted_in_a_row = 0;
        }
        self.changed.notify_all();
    }

    /// Ends a request that met a rate limit. That halves our limit, and pauses every thread.
    pub fn end_rate_limited_request(&self, pause: Duration) {
        let mut state = self.state();
        state.under_way -= 1;
        state.limit = (state.limit / 2).max(1);
        state.accepted_in_a_row = 0;
        state.paused_until = state.paused_until.max(Instant::now() + pause);
        self.changed.notify_all();
    }

    /// Lets no more requests start.
    pub fn stop(&self) {
        self.state().is_stopped = true;
        self.changed.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(UNPOISONED)
    }
}
