//! How much a model may reason before it answers.

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Off,
    Minimal,
    Low,
    Medium,
    High,
    /// The request says nothing about reasoning, so the model does what it usually does.
    Unstated,
}
