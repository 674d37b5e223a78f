//! A seeded simulation of the audit policy, with classifiers that are good, useless and
//! confidently wrong. The promise may be missed in at most 5% of runs.

use std::collections::HashMap;

use git_label_commits::cascade::plan::Target;
use git_label_commits::cascade::{
    Decision, Entry, Learner, Oracle, Outcome, Policy, Pool, Promise, Question,
};
use git_label_commits::classifier::{Scores, likeliest};
use git_label_commits::index::{LabelIndex, QuestionIndex};
use statrs::distribution::{Binomial, DiscreteCDF};

#[derive(Clone, Copy, Debug)]
enum Skill {
    /// Calibrated.
    Good,
    /// Says 50% about everything, so every commit ties.
    Useless,
    /// Says 99.9% about everything, and is wrong about this share.
    Smug(f64),
    /// Is most wrong where it is most sure.
    Backwards,
}

/// Its evidence is a message's number and the probability that it gives label 0. It remembers
/// every answer, as a classifier that overfits would.
#[derive(Default)]
struct Parrot(HashMap<usize, usize>);

impl Learner for Parrot {
    type Evidence = (usize, f32);

    fn predict(&self, &(message, p): &Self::Evidence) -> Scores {
        let p = self
            .0
            .get(&message)
            .map_or(p, |&label| [0.9999, 0.0001][label]);
        Scores::from_slice(&[p, 1.0 - p])
    }

    fn learn(&mut self, lessons: &[(&Self::Evidence, LabelIndex)]) {
        self.0.extend(
            lessons
                .iter()
                .map(|(evidence, label)| (evidence.0, label.get())),
        );
    }

    fn warm_up_left(&self) -> usize {
        0
    }
}

struct World {
    /// Each commit's message.
    commits: Vec<usize>,
    beliefs: Vec<f32>,
    truths: Vec<usize>,
    known: Vec<Option<usize>>,
    learner: Parrot,
    /// The messages before this one never get an answer.
    refused: usize,
    random: fastrand::Rng,
    seed: u64,
}

impl World {
    fn new(size: usize, skill: Skill, repeats: bool, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        // With repeats, a few messages make up much of the history.
        let commits = (0..size)
            .map(|place| {
                if repeats {
                    (random.f64().powi(4) * size as f64) as usize
                } else {
                    place
                }
            })
            .collect();
        let (beliefs, truths) = (0..size).map(|_| message(skill, &mut random)).unzip();
        Self {
            commits,
            beliefs,
            truths,
            known: vec![None; size],
            learner: Parrot::default(),
            refused: 0,
            random,
            seed,
        }
    }

    /// Settles `open`. Returns whether it broke a promise, and the commits that got no answer from the LLM.
    fn run(
        &mut self,
        open: &[usize],
        agreement: &str,
        max_asks: Option<usize>,
    ) -> (bool, Vec<usize>) {
        let entry = |&commit: &usize| Entry {
            id: [self.seed, commit as u64]
                .map(u64::to_le_bytes)
                .concat()
                .into(),
            question: QuestionIndex::new(self.commits[commit]),
            is_bot: false,
        };
        let question = |message: usize| Question {
            evidence: (message, self.beliefs[message]),
            known: self.known[message].map(LabelIndex::new),
        };
        let pool = Pool {
            commits: open.iter().map(entry).collect(),
            questions: (0..self.truths.len()).map(question).collect(),
        };
        let promise = Promise::new(agreement.parse().unwrap(), "0.95".parse().unwrap());
        let mut llm = Llm {
            truths: &self.truths,
            known: &mut self.known,
            refused: self.refused,
            asked: 0,
        };
        let Outcome {
            decisions,
            promise: earned,
            unanswered,
            ..
        } = Policy::Audit(promise)
            .run(&pool, &mut self.learner, &mut llm, max_asks)
            .unwrap();
        assert!(
            llm.asked <= max_asks.unwrap_or(open.len())
                && (earned.is_some() || max_asks.is_some() || !unanswered.is_empty())
        );
        let (mut wrong, mut unasked) = (0, Vec::new());
        for (&commit, decision) in open.iter().zip(decisions) {
            if let Decision::Trusted(probabilities) = &decision {
                wrong += usize::from(
                    likeliest(probabilities).0.get() != self.truths[self.commits[commit]],
                );
            }
            unasked.extend((!matches!(decision, Decision::Answered(_))).then_some(commit));
        }
        (
            earned.is_some()
                && wrong
                    > promise
                        .agreement
                        .remainder_of(open.len() - unanswered.len()),
            unasked,
        )
    }

    fn everything(&self) -> Vec<usize> {
        (0..self.commits.len()).collect()
    }
}

/// What the classifier believes about a message, and the truth.
fn message(skill: Skill, random: &mut fastrand::Rng) -> (f32, usize) {
    let doubt = 0.5 * random.f64().powi(6);
    let (doubt, error) = match skill {
        Skill::Good => (doubt, doubt),
        Skill::Useless => (0.5, 0.5),
        Skill::Smug(error) => (0.001, error),
        Skill::Backwards => (doubt / 10.0, if doubt < 0.001 { 0.1 } else { 0.0 }),
    };
    (1.0 - doubt as f32, usize::from(random.f64() < error))
}

struct Llm<'a> {
    truths: &'a [usize],
    known: &'a mut [Option<usize>],
    refused: usize,
    asked: usize,
}

impl Oracle for Llm<'_> {
    fn ask(
        &mut self,
        questions: &[QuestionIndex],
        _: usize,
    ) -> anyhow::Result<Vec<Option<LabelIndex>>> {
        self.asked += questions.len();
        for &question in questions
            .iter()
            .filter(|&&question| question.get() >= self.refused)
        {
            assert!(
                self.known[question]
                    .replace(self.truths[question])
                    .is_none(),
                "asked twice"
            );
        }
        Ok(questions
            .iter()
            .map(|&question| self.known[question].map(LabelIndex::new))
            .collect())
    }
}

/// Fails if a true miss rate of 5% would give so many misses less than once in a thousand times.
#[track_caller]
fn assert_kept(case: &str, runs: u64, is_missed: impl Fn(u64) -> bool) {
    let misses = (0..runs).filter(|&seed| is_missed(seed)).count() as u64;
    assert!(
        misses <= Binomial::new(0.05, runs).unwrap().inverse_cdf(0.999),
        "{case}: {misses} misses in {runs} runs"
    );
}

/// Just over the budget is where an audit is most easily fooled.
const SKILLS: [Skill; 6] = [
    Skill::Good,
    Skill::Useless,
    Skill::Smug(0.036),
    Skill::Smug(0.06),
    Skill::Smug(0.5),
    Skill::Backwards,
];

fn assert_first_runs_keep_it(repeats: bool) {
    for (size, runs) in [(10, 50), (70, 200), (400, 300), (2000, 100), (20_000, 6)] {
        for skill in SKILLS {
            assert_kept(&format!("{size} commits, {skill:?}"), runs, |seed| {
                let mut world = World::new(size, skill, repeats, seed);
                world.run(&world.everything(), "0.97", None).0
            });
        }
    }
}

#[test]
fn the_promise_holds_whatever_the_classifier() {
    assert_first_runs_keep_it(false);
}

#[test]
fn the_promise_holds_with_many_repeated_messages() {
    assert_first_runs_keep_it(true);
}

#[test]
fn the_promise_holds_on_second_runs() {
    type FirstRun = fn(&mut World) -> Vec<usize>;
    let first_runs: [(&str, FirstRun); 4] = [
        ("stricter", |world| {
            world.run(&world.everything(), "0.9", None).1
        }),
        ("after a cap", |world| {
            world.run(&world.everything(), "0.97", Some(80)).1
        }),
        ("after a sample", |world| {
            world.run(&world.everything()[..300], "0.97", None);
            world.everything()[300..].to_vec()
        }),
        // The new model agrees with the old on all that the classifier was taught, and less elsewhere.
        ("another model", |world| {
            for commit in world.run(&world.everything(), "0.97", None).1 {
                world.truths[commit] ^= usize::from(world.random.f64() < 0.05);
            }
            world.known.fill(None);
            world.everything()
        }),
    ];
    for (name, first_run) in first_runs {
        for skill in [Skill::Good, Skill::Smug(0.005), Skill::Smug(0.04)] {
            assert_kept(&format!("{name}, {skill:?}"), 80, |seed| {
                let mut world = World::new(1000, skill, false, seed);
                let open = first_run(&mut world);
                world.run(&open, "0.97", None).0
            });
        }
    }
}

#[test]
fn the_promise_holds_for_the_rest_when_commits_get_no_answer() {
    assert_kept("refusals", 400, |seed| {
        let mut world = World {
            refused: 150,
            ..World::new(1000, Skill::Smug(0.35), false, seed)
        };
        // The refused messages are doubtful, and so all asked about.
        world.beliefs[..150].fill(0.5);
        world.run(&world.everything(), "0.8", None).0
    });
}

#[test]
fn a_good_classifier_saves_most_questions() {
    let mut world = World::new(5000, Skill::Good, false, 1);
    assert!(world.run(&world.everything(), "0.97", None).1.len() > 3300);
}

#[test]
fn the_tolerance_agrees_with_counting_by_hand() {
    // With 2 of 10 wrong, a sample of 8 misses both with probability 1/45, and one of 7 with 3/45.
    let target = Target {
        budget: 1,
        risk: 0.05,
    };
    assert!(target.allows(10, 8, 0) && !target.allows(10, 7, 0));
    // With 3 of 10 wrong, a sample of 8 shows at most one with probability 3/45.
    assert!(target.allows(10, 9, 1) && !target.allows(10, 8, 1));
}
