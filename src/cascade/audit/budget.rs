//! How many mistakes a promise leaves room for. `docs/promise.md` derives these bounds.

use crate::cascade::Promise;
use crate::cascade::pool::Pool;
use crate::cascade::run_state::Status;
use crate::index::LabelIndex;

/// The label whose recall is promised when a task has more than two.
pub const FIRST_LABEL: LabelIndex = LabelIndex::new(0);

/// The kinds of mistake that an audit can count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    /// Any label other than the LLM's.
    Wrong,
    /// Another label on a commit that the LLM gives the first label.
    Missed,
}

impl Mistake {
    /// Whether giving `label` to a commit that the LLM calls `answer` is such a mistake.
    pub fn is_made(self, label: LabelIndex, answer: LabelIndex) -> bool {
        label != answer && (self == Self::Wrong || answer == FIRST_LABEL)
    }
}

/// The most mistakes of one kind that may be left among the trusted labels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    pub mistake: Mistake,
    pub most: usize,
}

/// How many commits have each label, which is what the room for missed ones depends on.
#[derive(Clone)]
pub struct LabelCounts {
    /// The commits that have the label from the LLM, and so have it rightly.
    answered: Vec<usize>,
    /// The commits that have it from the classifier. Before the end, these are estimates.
    pub trusted: Vec<f64>,
}

impl LabelCounts {
    /// Counts the answers, and no trusted label yet.
    pub fn of_answers<E>(pool: &Pool<E>, statuses: &[Status], label_count: usize) -> Self {
        let earlier = LabelIndex::all(label_count).map(|label| pool.earlier_answers_of(label));
        let mut answered: Vec<usize> = earlier.collect();
        for commit in &pool.commits {
            if let Status::Answered(label) = statuses[commit.question] {
                answered[label] += 1;
            }
        }
        Self {
            answered,
            trusted: vec![0.0; label_count],
        }
    }

    /// The counts if the LLM confirmed every trusted label.
    pub fn confirmed(&self) -> Self {
        let labels = LabelIndex::all(self.answered.len());
        Self {
            answered: labels.map(|label| self.labelled(label)).collect(),
            trusted: vec![0.0; self.answered.len()],
        }
    }

    /// The counts if no trusted label could be relied on.
    pub fn without_trusted(&self) -> Self {
        Self {
            answered: self.answered.clone(),
            trusted: vec![0.0; self.answered.len()],
        }
    }

    /// The rarer of two labels, or the first of more.
    pub fn recall_label(&self) -> LabelIndex {
        let second = LabelIndex::new(1);
        if self.answered.len() == 2 && self.labelled(second) < self.labelled(FIRST_LABEL) {
            second
        } else {
            FIRST_LABEL
        }
    }

    fn labelled(&self, label: LabelIndex) -> usize {
        self.answered[label] + self.trusted[label] as usize
    }

    /// The most commits of the recall's label that may be missed.
    fn most_missed(&self, promise: Promise) -> usize {
        let found = self.answered[self.recall_label()];
        promise.least_recall().remainder_beside(found)
    }

    /// The most labels that may be wrong, in whatever way, for the recall to hold.
    pub fn most_wrong(&self, promise: Promise) -> usize {
        let labelled = self.labelled(self.recall_label());
        // With more wrong than are labelled, it could be that none of them is right.
        let beside_labelled = promise.least_recall().remainder_beside(labelled);
        beside_labelled.min(labelled).max(self.most_missed(promise))
    }

    /// The budgets that an audit must establish for a promise about `commits` commits.
    pub fn budgets(&self, promise: Promise, commits: usize) -> Vec<Budget> {
        let for_agreement = promise.agreement.remainder_of(commits);
        let for_recall = self.most_wrong(promise);
        let wrong = |most| Budget {
            mistake: Mistake::Wrong,
            most,
        };
        if for_agreement <= for_recall || self.answered.len() == 2 {
            return vec![wrong(for_agreement.min(for_recall))];
        }
        // Among many labels, most mistakes do not touch the first. It is far cheaper to count
        // those that do on their own than to hold all of them to the smaller budget.
        let missed = Budget {
            mistake: Mistake::Missed,
            most: self.most_missed(promise),
        };
        vec![wrong(for_agreement), missed]
    }

    /// Whether the promise is true of `commits` commits whose mistakes are within all of `left`.
    pub fn keep(&self, promise: Promise, commits: usize, left: &[Budget]) -> bool {
        let keeps_agreement = |budget: &Budget| {
            budget.mistake == Mistake::Wrong
                && budget.most <= promise.agreement.remainder_of(commits)
        };
        let keeps_recall = |budget: &Budget| match budget.mistake {
            Mistake::Wrong => budget.most <= self.most_wrong(promise),
            Mistake::Missed => budget.most <= self.most_missed(promise),
        };
        left.iter().any(keeps_agreement) && left.iter().any(keeps_recall)
    }
}

#[test]
fn the_budget_keeps_the_recall_however_the_mistakes_fall() {
    for percent in [10, 30, 50, 80, 95, 100] {
        let recall = format!("{percent}%").parse().unwrap();
        let promise = Promise {
            recall: Some(recall),
            ..Promise::new(recall, recall)
        };
        for (answered, trusted) in [(0, 0), (0, 40), (3, 9), (20, 0), (20, 60)] {
            let counts = LabelCounts {
                answered: vec![answered, 1000],
                trusted: vec![trusted as f64, 0.0],
            };
            let wrong = counts.most_wrong(promise);
            for given_wrongly in 0..=wrong.min(trusted) {
                let found = answered + trusted - given_wrongly;
                let missed = wrong - given_wrongly;
                assert!(100 * found >= percent * (found + missed));
            }
        }
    }
}
