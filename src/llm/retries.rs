//! Counts one batch's failed attempts, and says how long to wait before the next.

use std::time::Duration;

use super::failure::Obstacle;

pub const MOST_UNREADABLE_REPLIES: usize = 5;
const MOST_WHILE_UNREACHABLE: u32 = 3;
const MOST_SERVER_ERRORS: u32 = 6;
const MOST_RATE_LIMITS: u32 = 20;
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(16);

/// Each obstacle has its own count, so that a long rate limit leaves attempts for other trouble.
#[derive(Default)]
pub struct FailedAttempts {
    /// Replies that left some commit without a label.
    pub unreadable_replies: usize,
    /// Those of them that had no final answer at all.
    pub blank_replies: usize,
    unreachable: u32,
    server_errors: u32,
    rate_limits: u32,
}

impl FailedAttempts {
    /// How long to wait if the attempt now under way fails. It doubles with each failure.
    pub fn back_off(&self) -> Duration {
        let doubled = FIRST_BACK_OFF * 2_u32.pow(self.total());
        doubled.min(LONGEST_BACK_OFF)
    }

    /// Counts a request that met `obstacle`, and returns whether another may be tried.
    pub fn allow_another_after(&mut self, obstacle: Obstacle) -> bool {
        let (count, most) = match obstacle {
            Obstacle::Unreachable => (&mut self.unreachable, MOST_WHILE_UNREACHABLE),
            Obstacle::ServerError => (&mut self.server_errors, MOST_SERVER_ERRORS),
            Obstacle::RateLimit => (&mut self.rate_limits, MOST_RATE_LIMITS),
        };
        *count += 1;
        *count < most
    }

    /// The requests that brought no reply.
    pub fn total(&self) -> u32 {
        self.unreachable + self.server_errors + self.rate_limits
    }
}
