//! Why a request failed, in terms of what the run should do about it.

use std::time::Duration;

pub enum Failure {
    /// The same request may work later.
    Retry(Retry),
    /// Something in this batch is the cause.
    Split(String),
    /// No request will work until the user acts.
    Stop(String),
}

pub struct Retry {
    pub obstacle: Obstacle,
    pub reason: String,
    /// How long the server asked us to wait, if it did.
    pub wait: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// Nothing is listening, time ran out, or the program failed.
    Unreachable,
    ServerError,
    RateLimit,
}

impl Failure {
    pub fn retry(obstacle: Obstacle, reason: impl Into<String>) -> Self {
        Self::Retry(Retry {
            obstacle,
            reason: reason.into(),
            wait: None,
        })
    }
}
