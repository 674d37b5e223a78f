//! A made-up history, a classifier of a chosen skill, and an LLM that knows the truth.

use std::collections::HashMap;

use git_label_commits::cascade::{
    AnswerSource, Learner, Outcome, Policy, Pool, PoolCommit, Promise, Question, Settlement,
};
use git_label_commits::classifier::{Scores, likeliest};
use git_label_commits::evaluation::ConfusionMatrix;
use git_label_commits::index::{LabelIndex, QuestionIndex};

/// One distinct text.
#[derive(Clone)]
pub struct Message {
    /// The classifier's probabilities, until it learns the answer.
    pub belief: Scores,
    pub truth: LabelIndex,
    /// Whether the LLM never answers about it.
    pub is_refused: bool,
    pub known: Option<LabelIndex>,
}

impl Message {
    pub fn new(belief: &[f64], truth: usize) -> Self {
        Self {
            belief: belief.iter().map(|&chance| chance as f32).collect(),
            truth: LabelIndex::new(truth),
            is_refused: false,
            known: None,
        }
    }
}

/// It remembers every answer and learns nothing else, as a classifier that overfits would.
struct MemorisingLearner {
    label_count: usize,
    answers: HashMap<QuestionIndex, LabelIndex>,
}

struct Evidence {
    message: QuestionIndex,
    belief: Scores,
}

impl Learner for MemorisingLearner {
    type Evidence = Evidence;

    fn predict(&self, evidence: &Evidence) -> Scores {
        let Some(&answer) = self.answers.get(&evidence.message) else {
            return evidence.belief.clone();
        };
        let mut certain = Scores::from_elem(0.0001, self.label_count);
        certain[answer] = 0.9999;
        certain
    }

    fn learn(&mut self, examples: &[(&Evidence, LabelIndex)]) {
        for &(evidence, label) in examples {
            self.answers.insert(evidence.message, label);
        }
    }

    fn warm_up_left(&self) -> usize {
        0
    }

    fn label_count(&self) -> usize {
        self.label_count
    }
}

struct Llm<'a> {
    messages: &'a mut [Message],
    asked: usize,
}

impl AnswerSource for Llm<'_> {
    fn ask(
        &mut self,
        questions: &[QuestionIndex],
        _more: usize,
    ) -> anyhow::Result<Vec<Option<LabelIndex>>> {
        self.asked += questions.len();
        let mut answers = Vec::new();
        for &question in questions {
            let message = &mut self.messages[question];
            assert!(message.known.is_none(), "asked twice");
            message.known = (!message.is_refused).then_some(message.truth);
            answers.push(message.known);
        }
        Ok(answers)
    }
}

pub struct World {
    /// Each commit's message.
    commits: Vec<QuestionIndex>,
    pub messages: Vec<Message>,
    learner: MemorisingLearner,
    pub random: fastrand::Rng,
    seed: u64,
    /// What the next run's pool gets for its field of this name.
    pub earlier_answers: Vec<usize>,
}

/// What came of a run.
pub struct Run {
    pub promise: Option<Promise>,
    /// Whether the agreement or the recall is under what was promised.
    pub is_broken: bool,
    pub asked: usize,
    /// The commits that did not end with the LLM's answer.
    pub not_answered: Vec<usize>,
    /// The truth against the labels that the run decided.
    pub matrix: ConfusionMatrix,
}

impl World {
    pub fn new(size: usize, seed: u64, message: impl Fn(&mut fastrand::Rng) -> Message) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let messages: Vec<Message> = (0..size).map(|_| message(&mut random)).collect();
        let learner = MemorisingLearner {
            label_count: messages[0].belief.len(),
            answers: HashMap::new(),
        };
        Self {
            commits: QuestionIndex::all(size).collect(),
            messages,
            learner,
            random,
            seed,
            earlier_answers: Vec::new(),
        }
    }

    /// Lets a few messages make up much of the history.
    pub fn repeat_messages(&mut self) {
        let size = self.messages.len() as f64;
        for message in &mut self.commits {
            *message = QuestionIndex::new((self.random.f64().powi(4) * size) as usize);
        }
    }

    pub fn all_commits(&self) -> Vec<usize> {
        (0..self.commits.len()).collect()
    }

    pub fn run_all(&mut self, wanted: Promise) -> Run {
        self.run(&self.all_commits(), wanted, None)
    }

    pub fn run(&mut self, open: &[usize], wanted: Promise, max_asks: Option<usize>) -> Run {
        let pool = self.pool(open);
        let mut llm = Llm {
            messages: &mut self.messages,
            asked: 0,
        };
        let outcome = Policy::Audit(wanted)
            .run(&pool, &mut self.learner, &mut llm, max_asks)
            .unwrap();
        let asked = llm.asked;
        assert!(asked <= max_asks.unwrap_or(open.len()));
        assert!(outcome.promise.is_some() || outcome.capped || !outcome.unanswered.is_empty());
        self.judge(open, &outcome, asked)
    }

    fn pool(&self, open: &[usize]) -> Pool<Evidence> {
        let mut pool = Pool {
            earlier_answers: self.earlier_answers.clone(),
            ..Pool::default()
        };
        for &commit in open {
            let id = [self.seed, commit as u64].map(u64::to_le_bytes);
            pool.commits.push(PoolCommit {
                id: id.as_flattened().into(),
                question: self.commits[commit],
                is_bot: false,
            });
        }
        for (index, message) in QuestionIndex::enumerate(&self.messages) {
            let evidence = Evidence {
                message: index,
                belief: message.belief.clone(),
            };
            pool.questions.push(Question {
                evidence,
                known: message.known,
            });
        }
        pool
    }

    fn judge(&self, open: &[usize], outcome: &Outcome, asked: usize) -> Run {
        let mut matrix = ConfusionMatrix::new(self.learner.label_count);
        let mut not_answered = Vec::new();
        for (&commit, decision) in open.iter().zip(&outcome.decisions) {
            let truth = self.messages[self.commits[commit]].truth;
            match decision {
                Settlement::Answered(label) => matrix.add(truth, *label),
                Settlement::Trusted(probabilities) => matrix.add(truth, likeliest(probabilities).0),
                Settlement::Guessed(_) => {}
            }
            if !matches!(decision, Settlement::Answered(_)) {
                not_answered.push(commit);
            }
        }
        let is_broken = |promise| breaks(promise, &matrix);
        Run {
            promise: outcome.promise,
            is_broken: outcome.promise.is_some_and(is_broken),
            asked,
            not_answered,
            matrix,
        }
    }
}

fn breaks(promise: Promise, matrix: &ConfusionMatrix) -> bool {
    let agreement = matrix.agreement();
    if agreement.disagreed() > promise.agreement.remainder_of(agreement.total) {
        return true;
    }
    let Some(label) = promise.recall_label else {
        return false;
    };
    let support = matrix.scores(label).support;
    let missed = support - matrix.row(label)[label];
    let found_earlier = promise.found_earlier.unwrap_or(0);
    missed > promise.least_recall().remainder_of(support + found_earlier)
}
