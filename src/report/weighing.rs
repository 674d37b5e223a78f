//! The three ways to weigh a commit.

use serde::Serialize;

use crate::text::counted;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Weighing {
    #[default]
    Commits,
    Days,
    Lines,
}

impl Weighing {
    pub const ALL: [Self; 3] = [Self::Commits, Self::Days, Self::Lines];

    pub fn name(self) -> &'static str {
        match self {
            Self::Commits => "commits",
            Self::Days => "days",
            Self::Lines => "lines",
        }
    }

    /// As in `1,200 lines`.
    pub fn counted(self, amount: f64) -> String {
        let unit = self.name().trim_end_matches('s');
        // A part of a commit or of a day must not be shown as none.
        if amount > 0.0 && amount < 0.95 {
            return format!("{:.1} {unit}s", amount.max(0.1));
        }
        counted(amount.round() as usize, unit)
    }

    pub fn definition(self) -> &'static str {
        match self {
            Self::Commits => "Each commit counts once.",
            Self::Days => {
                "Each day on which an author wrote a commit counts once, split equally between \
                 that day's commits."
            }
            Self::Lines => {
                "Lines added and deleted, without generated, vendored and translation files, and \
                 at most 1,000 a commit."
            }
        }
    }
}
