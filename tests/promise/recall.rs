//! The promised recall. A run counts as broken if it misses either the recall or the agreement.

use fastrand::Rng;
use git_label_commits::index::LabelIndex;

use crate::world::{Message, Run, World};
use crate::{assert_kept, promise};

/// What a classifier makes of a rare label. Each field is a share of all commits.
#[derive(Clone, Copy, Debug, Default)]
struct Skill {
    /// These have the label, and the classifier is sure of it.
    sure: f64,
    /// These have it, and the classifier suspects so.
    suspected: f64,
    /// These have it, and look just like the commits that do not.
    hidden: f64,
    /// These do not have it, though the classifier is sure that they do.
    imagined: f64,
    /// With more than two labels, these are mistaken for another of the common ones.
    confused: f64,
}

/// A message of a task with `label_count` labels, of which `rare` is the rare one.
fn message(skill: Skill, label_count: usize, rare: usize, random: &mut Rng) -> Message {
    let common = usize::from(rare == 0);
    let mut draw = random.f64();
    let mut is_among = |share: f64| {
        draw -= share;
        draw < 0.0
    };
    let (chance, truth) = if is_among(skill.sure) {
        (0.9999, rare)
    } else if is_among(skill.suspected) {
        (0.4, rare)
    } else if is_among(skill.hidden) {
        (0.001, rare)
    } else if is_among(skill.imagined) {
        (0.9999, common)
    } else if is_among(skill.confused) {
        (0.001, label_count - 1)
    } else {
        (0.001, common)
    };
    let mut belief = vec![0.0; label_count];
    belief[rare] = chance;
    belief[common] = 1.0 - chance;
    Message::new(&belief, truth)
}

fn world(size: usize, skill: Skill, label_count: usize, seed: u64) -> World {
    // Of two labels, either may be the rare one.
    let rare = usize::from(label_count == 2 && seed % 2 == 1);
    World::new(size, seed, |random| {
        message(skill, label_count, rare, random)
    })
}

/// Most of these find just under 80%, where an audit is most easily fooled.
fn skills() -> Vec<Skill> {
    let shares = [
        // sure, suspected, hidden, imagined
        [0.0, 0.04, 0.013, 0.0],
        [0.04, 0.0, 0.013, 0.0],
        [0.02, 0.02, 0.02, 0.0],
        [0.03, 0.0, 0.01, 0.03],
        [0.0, 0.0, 0.005, 0.025],
        [0.0, 0.0, 0.02, 0.0],
        [0.1, 0.0, 0.029, 0.0],
    ];
    let skill = |[sure, suspected, hidden, imagined]: [f64; 4]| Skill {
        sure,
        suspected,
        hidden,
        imagined,
        confused: 0.0,
    };
    shares.map(skill).to_vec()
}

#[test]
fn it_holds_for_the_rarer_of_two_labels() {
    for (size, runs) in [(100, 100), (1500, 200)] {
        for skill in skills() {
            assert_kept(&format!("{size} commits, {skill:?}"), runs, |seed| {
                world(size, skill, 2, seed).run_all(promise("0.97", "0.8"))
            });
        }
    }
}

#[test]
fn it_holds_together_with_the_agreement_for_the_first_of_more_labels() {
    for mut skill in skills() {
        skill.confused = 0.025;
        assert_kept(&format!("{skill:?}"), 150, |seed| {
            world(1500, skill, 3, seed).run_all(promise("0.97", "0.8"))
        });
    }
}

#[test]
fn it_holds_with_repeated_messages_and_refusals() {
    for skill in skills() {
        assert_kept(&format!("{skill:?}"), 100, |seed| {
            let mut world = world(1500, skill, 2, seed);
            world.repeat_messages();
            for message in &mut world.messages[1400..] {
                message.is_refused = true;
            }
            world.run_all(promise("0.97", "0.8"))
        });
    }
}

/// The budget is planned on a count that the audit then shows to be far too high.
#[test]
fn it_holds_when_the_label_turns_out_rarer_than_planned() {
    let skill = Skill {
        sure: 0.02,
        hidden: 0.012,
        imagined: 0.1,
        ..Skill::default()
    };
    for recall in ["0.3", "0.8"] {
        assert_kept(recall, 200, |seed| {
            world(1500, skill, 2, seed).run_all(promise("0.8", recall))
        });
    }
}

/// Runs until a cap, by when the label's plain commits are all found, and then runs on.
fn run_after_a_cap(skill: Skill, seed: u64) -> Run {
    let mut world = world(1500, skill, 2, seed);
    let capped = world.run(&world.all_commits(), promise("0.97", "0.8"), Some(100));
    let answers_of = |label| capped.matrix.scores(label).support;
    world.earlier_answers = LabelIndex::all(2).map(answers_of).collect();
    world.run(&capped.not_answered, promise("0.97", "0.8"), None)
}

#[test]
fn earlier_answers_count_towards_it() {
    let mut skill = Skill {
        suspected: 0.05,
        ..Skill::default()
    };
    let run = run_after_a_cap(skill, 0);
    assert!(run.promise.unwrap().found_earlier.is_some());
    assert!(run.asked < 500, "{}", run.asked);
    skill.hidden = 0.016;
    assert_kept("after a cap", 200, |seed| run_after_a_cap(skill, seed));
}

#[test]
fn without_a_recall_the_rare_label_is_lost() {
    let skill = Skill {
        suspected: 0.015,
        hidden: 0.01,
        ..Skill::default()
    };
    let found = |recall| {
        let run = world(10_000, skill, 2, 0).run_all(promise("0.97", recall));
        run.matrix.scores(LabelIndex::new(0)).recall.unwrap()
    };
    assert!(found("0") < 0.8);
    assert!(found("0.8") >= 0.8);
}

#[test]
fn the_promise_names_the_label_that_ended_rarer() {
    let skill = Skill {
        suspected: 0.05,
        ..Skill::default()
    };
    for rare in LabelIndex::all(2) {
        let run = world(2000, skill, 2, rare.get() as u64).run_all(promise("0.97", "0.8"));
        assert_eq!(run.promise.unwrap().recall_label, Some(rare));
        assert!(run.asked < 700, "{}", run.asked);
    }
}

#[test]
fn mistakes_among_other_labels_do_not_count_against_the_recall() {
    let skill = Skill {
        sure: 0.01,
        suspected: 0.02,
        confused: 0.012,
        ..Skill::default()
    };
    let run = world(10_000, skill, 3, 0).run_all(promise("0.97", "0.8"));
    assert!(run.asked < 2500, "{}", run.asked);
}

#[test]
fn only_asking_about_everything_shows_that_a_label_is_absent() {
    let run = world(1000, Skill::default(), 2, 0).run_all(promise("0.97", "0.8"));
    assert_eq!(run.asked, 1000);
}
