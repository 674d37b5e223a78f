//! Scores labels against reference labels, which are taken to be right. It does no I/O.

mod agreement;
mod confusion;

pub use agreement::Agreement;
pub use confusion::{ConfusionMatrix, LabelScores};
