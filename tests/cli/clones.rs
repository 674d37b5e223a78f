//! Three clones do things at random, beside a model of what each of them should know.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use fastrand::Rng;

use crate::support::*;

const COMMITS: usize = 60;
const STEPS: usize = 30;
const TASK: &str = "--task ../task.toml";
const LABELS: [&str; 2] = ["yes", "no"];
const DEFINITION: &str = "[labels]\nyes = 'A feature.'\nno = 'Anything else.'\n\
    [kinds]\nyes = ['feature']\nno = ['fix', 'performance', 'refactor', 'docs', 'test', 'build', 'other']\n";
const RULES: [&str; 3] = [
    "",
    "[[rules]]\nlabel = 'no'\nsubject = '(?i)fix'",
    "[[rules]]\nlabel = 'yes'\nsubject = '.'",
];

/// A clone, and what it should know.
struct TrackedClone {
    repo: Repo,
    /// The model and the text of each answer.
    answers: HashSet<(String, String)>,
    /// For a commit's distance from `HEAD`, the step of its newest correction and the label, if any.
    corrections: BTreeMap<usize, (usize, Option<&'static str>)>,
}

struct World {
    clones: Vec<TrackedClone>,
    server: Server,
    /// The number of the first request that the server is to refuse, which stops a run.
    refused_from: Arc<AtomicUsize>,
    random: Rng,
    step: usize,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut changes = history(COMMITS, seed);
        changes
            .iter_mut()
            .step_by(9)
            .for_each(|change| change.message = "wip".to_owned());
        let origin = Repo::new(&changes);
        origin.write("../task.toml", DEFINITION);
        let clone = |name| TrackedClone {
            repo: origin.clone_as(name, ""),
            answers: HashSet::new(),
            corrections: BTreeMap::new(),
        };
        let refused_from = Arc::new(AtomicUsize::new(usize::MAX));
        let limit = refused_from.clone();
        let server = Server::new(move |request| {
            if request.number >= limit.load(SeqCst) {
                return Reply::new(401, "");
            }
            // Like a real model, it does not always agree with itself.
            let is_odd = (request.body["model"] == "b") != (request.number % 7 == 0);
            request.answer(|text| LABELS[usize::from(text.contains("Add") == is_odd)].to_owned())
        });
        Self {
            clones: ["one", "two", "three"].map(clone).into(),
            server,
            refused_from,
            random: Rng::with_seed(seed),
            step: 0,
        }
    }

    fn take_step(&mut self) {
        self.step += 1;
        let clone = self.random.usize(..3);
        let other = (clone + self.random.usize(1..3)) % 3;
        match self.random.u8(..12) {
            0 | 1 => self.ask(clone, None),
            2 => self.ask(clone, Some(2)),
            3 => drop(self.clones[clone].repo.run(TASK)),
            4 | 5 => self.correct(clone),
            6 => self.withdraw(clone),
            7 => {
                let flags = ["", "--signoff"][self.random.usize(..2)];
                self.clones[clone]
                    .repo
                    .rewrite(self.random.usize(1..12), flags);
            }
            8 => {
                let rules = RULES[self.random.usize(..RULES.len())];
                self.clones[clone]
                    .repo
                    .write("../task.toml", format!("{DEFINITION}{rules}"));
            }
            _ => self.share(clone, other),
        }
        self.check_corrections(clone);
        self.check_corrections(other);
    }

    /// Runs with either model, and checks that it asks nothing that the clone knows.
    fn ask(&mut self, clone: usize, stop_after: Option<usize>) {
        let model = ["a", "b"][self.random.usize(..2)];
        let selection = ["", "-n 15", "HEAD~20", "--policy threshold"][self.random.usize(..4)];
        let first = self.server.request_count();
        let refused_from = stop_after.map_or(usize::MAX, |requests| first + requests);
        self.refused_from.store(refused_from, SeqCst);
        let line = format!(
            "{} {TASK} --model {model} --batch-size 5 --jobs 1 {selection}",
            self.server.flags()
        );
        let clone = &mut self.clones[clone];
        let outcome = clone.repo.attempt(&line);
        outcome.exits(i32::from(self.server.request_count() > refused_from));
        for request in &self.server.requests()[first..] {
            for text in &request.messages {
                let question = (model.to_owned(), text.clone());
                assert!(
                    !clone.answers.contains(&question),
                    "step {}: asked again: {question:?}",
                    self.step
                );
                clone
                    .answers
                    .extend((request.number < refused_from).then_some(question));
            }
        }
    }

    fn correct(&mut self, clone: usize) {
        let back = self.random.usize(..4);
        let label = LABELS[self.random.usize(..2)];
        let clone = &mut self.clones[clone];
        clone.repo.run(&format!("set HEAD~{back} {label} {TASK}"));
        clone.corrections.insert(back, (self.step, Some(label)));
    }

    fn withdraw(&mut self, clone: usize) {
        let clone = &mut self.clones[clone];
        let standing = clone
            .corrections
            .iter_mut()
            .find(|(_, (_, label))| label.is_some());
        if let Some((back, correction)) = standing {
            clone.repo.run(&format!("unset HEAD~{back} {TASK}"));
            *correction = (self.step, None);
        }
    }

    fn share(&mut self, from: usize, to: usize) {
        let [from, to] = self.clones.get_disjoint_mut([from, to]).unwrap();
        if self.random.bool() {
            from.repo.run(&format!("export -o ../labels.json {TASK}"));
            to.repo.run(&format!("import ../labels.json {TASK}"));
        } else {
            // Notes that were fetched may know more than the store, which the model does not follow.
            from.repo.git("update-ref -d refs/notes/labels");
            if from
                .repo
                .run(&format!("notes {TASK}"))
                .stdout
                .contains("Share them")
            {
                to.repo.import_notes_of(&from.repo, TASK);
            }
        }
        to.answers.extend(from.answers.iter().cloned());
        for (&back, &theirs) in &from.corrections {
            let ours = to.corrections.entry(back).or_insert(theirs);
            *ours = theirs.max(*ours);
        }
    }

    fn check_corrections(&self, clone: usize) {
        let clone = &self.clones[clone];
        let newest = clone.repo.git("rev-list -4 HEAD");
        let rows = clone.repo.rows(&format!("-n 4 {TASK}"));
        for (back, id) in newest.lines().enumerate() {
            let row = rows
                .iter()
                .find(|row| row["commit"] == id && row["source"] == "person");
            let found = row.map(|row| row["label"].as_str().unwrap());
            let expected = clone.corrections.get(&back).and_then(|&(_, label)| label);
            assert_eq!(found, expected, "step {}, HEAD~{back}", self.step);
        }
    }

    /// What users see, without the ids, which differ after a rebase.
    fn labels(&self, clone: usize) -> Vec<String> {
        let rows = self.clones[clone].repo.rows(TASK);
        let fields = ["subject", "label", "source", "model", "confidence"];
        rows.iter()
            .map(|row| fields.map(|field| row[field].to_string()).join(" "))
            .collect()
    }
}

fn try_seed(seed: u64) {
    let mut world = World::new(seed);
    for _ in 0..STEPS {
        world.take_step();
    }
    for (one, other) in [(0, 1), (1, 2), (0, 2)] {
        world.share(one, other);
        world.share(other, one);
        assert_eq!(world.labels(one), world.labels(other), "seed {seed}");
    }
}

/// `SEEDS=100 cargo test clones` tries more.
#[test]
fn nothing_is_asked_twice_the_later_correction_wins_and_clones_come_to_agree() {
    let seeds = std::env::var("SEEDS").map_or(3, |count| count.parse().unwrap());
    (1..=seeds).for_each(try_seed);
}
