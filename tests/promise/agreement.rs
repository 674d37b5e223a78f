//! The promised agreement, with no recall to tighten the audit.

use git_label_commits::index::LabelIndex;

use crate::world::{Message, World};
use crate::{assert_kept, promise};

#[derive(Clone, Copy, Debug)]
enum Skill {
    Calibrated,
    /// Says 50% about everything, so every commit ties.
    Useless,
    /// Says 99.9% about everything, and is wrong about this share.
    Overconfident(f64),
    /// Is most wrong where it is most sure.
    Backwards,
}

/// An audit is most easily fooled by a classifier that is just over the budget.
const SKILLS: [Skill; 6] = [
    Skill::Calibrated,
    Skill::Useless,
    Skill::Overconfident(0.036),
    Skill::Overconfident(0.06),
    Skill::Overconfident(0.5),
    Skill::Backwards,
];

fn world(size: usize, skill: Skill, seed: u64) -> World {
    World::new(size, seed, |random| {
        let difficulty = 0.5 * random.f64().powi(6);
        let (doubt, error) = match skill {
            Skill::Calibrated => (difficulty, difficulty),
            Skill::Useless => (0.5, 0.5),
            Skill::Overconfident(error) => (0.001, error),
            Skill::Backwards if difficulty < 0.001 => (difficulty / 10.0, 0.1),
            Skill::Backwards => (difficulty / 10.0, 0.0),
        };
        Message::new(&[1.0 - doubt, doubt], usize::from(random.f64() < error))
    })
}

fn assert_first_runs_keep_it(has_repeats: bool) {
    for (size, runs) in [(10, 50), (70, 200), (400, 300), (2000, 100), (20_000, 6)] {
        for skill in SKILLS {
            assert_kept(&format!("{size} commits, {skill:?}"), runs, |seed| {
                let mut world = world(size, skill, seed);
                if has_repeats {
                    world.repeat_messages();
                }
                world.run_all(promise("0.97", "0"))
            });
        }
    }
}

#[test]
fn it_holds_whatever_the_classifier() {
    assert_first_runs_keep_it(false);
}

#[test]
fn it_holds_with_many_repeated_messages() {
    assert_first_runs_keep_it(true);
}

/// `first_run` returns the commits that it leaves for the second.
fn assert_second_runs_keep_it(first_run: fn(&mut World) -> Vec<usize>) {
    let skills = [
        Skill::Calibrated,
        Skill::Overconfident(0.005),
        Skill::Overconfident(0.04),
    ];
    for skill in skills {
        assert_kept(&format!("{skill:?}"), 80, |seed| {
            let mut world = world(1000, skill, seed);
            let open = first_run(&mut world);
            world.run(&open, promise("0.97", "0"), None)
        });
    }
}

#[test]
fn it_holds_after_a_looser_promise() {
    assert_second_runs_keep_it(|world| world.run_all(promise("0.9", "0")).not_answered);
}

#[test]
fn it_holds_after_a_capped_run() {
    assert_second_runs_keep_it(|world| {
        let capped = world.run(&world.all_commits(), promise("0.97", "0"), Some(80));
        capped.not_answered
    });
}

#[test]
fn it_holds_after_a_run_on_part_of_the_history() {
    assert_second_runs_keep_it(|world| {
        let commits = world.all_commits();
        world.run(&commits[..300], promise("0.97", "0"), None);
        commits[300..].to_vec()
    });
}

#[test]
fn it_holds_for_a_model_that_differs_only_where_the_first_was_not_asked() {
    assert_second_runs_keep_it(|world| {
        world.run_all(promise("0.97", "0"));
        for message in &mut world.messages {
            let was_asked = message.known.take().is_some();
            if !was_asked && world.random.f64() < 0.05 {
                message.truth = LabelIndex::new(1 - message.truth.get());
            }
        }
        world.all_commits()
    });
}

#[test]
fn it_holds_for_the_rest_when_commits_get_no_answer() {
    assert_kept("refusals", 400, |seed| {
        let mut world = world(1000, Skill::Overconfident(0.35), seed);
        for message in &mut world.messages[..150] {
            message.is_refused = true;
            // They are doubtful, so that all of them are asked about.
            message.belief.fill(0.5);
        }
        world.run_all(promise("0.8", "0"))
    });
}

#[test]
fn a_good_classifier_saves_most_questions() {
    let run = world(5000, Skill::Calibrated, 1).run_all(promise("0.97", "0"));
    assert!(run.asked < 1700, "{}", run.asked);
}
