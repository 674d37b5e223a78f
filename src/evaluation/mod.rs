//! Scores labels against reference labels, which are taken to be right. `review`, `train` and the
//! benchmarks use the arithmetic, and `evaluate` uses all of it.

mod agreement;
mod confusion;
mod references;
mod scoreboard;
mod scoring;

pub use agreement::Agreement;
pub use confusion::{ConfusionMatrix, LabelScores};
pub(crate) use references::References;
pub(crate) use scoreboard::{Disagreement, Evaluation, Figures, Skipped};
pub(crate) use scoring::score;

/// Which labels are compared with the reference.
pub(crate) enum Scored {
    /// Each commit's label as it is now, or else a guess.
    Labels,
    /// The classifier's guess, whatever is stored.
    Guesses,
    /// This model's answers, and the labels of the classifier that it taught.
    ModelLabels(String),
    /// Only this model's own answers.
    ModelAnswers(String),
}
