//! Measures offline guesses on repositories held out of training, and the range of their shares.
//!
//! Usage: cargo bench --bench guesses -- TRAINING.jsonl
//!
//! The file is the one that the built-in model is trained on. Each repository is guessed by a model
//! that was trained without it. Only rows picked at random are scored, since only they have natural
//! shares: those are the rows with no `training_weight`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use git_label_commits::classifier::guess_range::{CALIBRATED, GuessSums, RangeSettings};
use git_label_commits::classifier::network::Network;
use git_label_commits::classifier::training::{Example, train};
use git_label_commits::classifier::{Classifier, Scores, likeliest};
use git_label_commits::draw::Draws;
use git_label_commits::evaluation::Agreement;
use git_label_commits::exchange::examples::Examples;
use git_label_commits::index::LabelIndex;
use git_label_commits::task::Task;

const FOLDS: u64 = 5;
/// Smaller groups stand for a report's rows, such as a month's or an author's.
const GROUP_SIZES: [usize; 3] = [10, 50, usize::MAX];

struct Guess {
    probabilities: Scores,
    familiarity: u8,
    reference: LabelIndex,
}

/// One way of guessing, with what it gave for each repository.
struct Trial {
    task: Task,
    reads_changes: bool,
    repositories: Vec<Vec<Guess>>,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let Some(path) = arguments.find(|argument| argument != "--bench") else {
        eprintln!("Give a training file: cargo bench --bench guesses -- TRAINING.jsonl");
        return Ok(());
    };
    let kind = builtin_task("kind")?;
    let mut examples = Examples::default();
    examples.add_file(&kind, &PathBuf::from(path))?;

    let mut trials = Vec::new();
    for name in ["work", "kind"] {
        for reads_changes in [true, false] {
            trials.push(Trial {
                task: builtin_task(name)?,
                reads_changes,
                repositories: Vec::new(),
            });
        }
    }
    for fold in 0..FOLDS {
        guess_fold(&kind, &examples, fold, &mut trials)?;
    }
    for trial in &trials {
        print_trial(trial);
    }
    print_other_settings(&trials[0]);
    Ok(())
}

fn builtin_task(name: &str) -> Result<Task> {
    Task::builtin(name).context("the task is not built in")
}

fn guess_fold(kind: &Task, examples: &Examples, fold: u64, trials: &mut [Trial]) -> Result<()> {
    let draws = Draws::new("folds");
    let mut training: Vec<&Example> = Vec::new();
    let mut held_out: Vec<Vec<&Example>> = Vec::new();
    for (name, of_repository) in &examples.by_repository {
        if draws.bits(name.as_bytes()) % FOLDS == fold {
            let random = of_repository.iter().filter(|example| example.weight == 1.0);
            held_out.push(random.collect());
        } else {
            training.extend(of_repository);
        }
    }
    let model = train(&kind.labels, &training, None)?;

    for trial in trials {
        let network = Network::from_file_contents(model.clone())?;
        let classifier = Classifier::new(&trial.task, Some(network));
        let meanings = trial
            .task
            .meanings_of(&kind.labels)
            .context("no meanings")?;
        let guess = |example: &&Example| {
            let changes = example.changes.as_ref().filter(|_| trial.reads_changes);
            let evidence = classifier.observe(&example.text, changes);
            Guess {
                probabilities: classifier.predict(&evidence),
                familiarity: evidence.familiarity(),
                reference: meanings[example.label],
            }
        };
        let start = Instant::now();
        for of_repository in &held_out {
            trial
                .repositories
                .push(of_repository.iter().map(guess).collect());
        }
        let count: usize = held_out.iter().map(Vec::len).sum();
        eprintln!(
            "fold {fold}: {:.1?} a guess",
            start.elapsed() / count.max(1) as u32
        );
    }
    Ok(())
}

fn print_trial(trial: &Trial) {
    let mut agreement = Agreement::default();
    let mut loss = 0.0;
    for guess in trial.repositories.iter().flatten() {
        let (label, _) = likeliest(&guess.probabilities);
        agreement.add(label == guess.reference);
        loss -= f64::from(guess.probabilities[guess.reference]).ln();
    }
    let evidence = if trial.reads_changes {
        "with"
    } else {
        "without"
    };
    let mean_loss = loss / agreement.total as f64;
    let task = &trial.task;
    println!(
        "\n{}, {evidence} changes: {agreement}, log loss {mean_loss:.4}",
        task.name
    );
    println!(
        "{:<16}{:>18}{:>18}{:>18}",
        "range held", "groups of 10", "groups of 50", "repositories"
    );
    for (label, name) in LabelIndex::enumerate(&task.labels) {
        print!("{name:<16}");
        for size in GROUP_SIZES {
            print!("{:>18}", describe_ranges(trial, label, size, CALIBRATED));
        }
        println!();
    }
}

/// The table from which [`CALIBRATED`] is chosen.
fn print_other_settings(trial: &Trial) {
    println!("\nOther settings, on whole repositories:");
    for unfamiliar_lean in [0.0, 0.25, 0.5, 1.0] {
        print!("unfamiliar_lean {unfamiliar_lean}, lean");
        for lean in [0.35, 0.375, 0.4, 0.425] {
            let settings = RangeSettings {
                lean,
                unfamiliar_lean,
                ..CALIBRATED
            };
            let ranges = describe_ranges(trial, LabelIndex::new(0), usize::MAX, settings);
            print!("   {lean}: {ranges}");
        }
        println!();
    }
}

/// How often the range held the reference share in groups of `size`, and its mean margin in points.
fn describe_ranges(
    trial: &Trial,
    label: LabelIndex,
    size: usize,
    settings: RangeSettings,
) -> String {
    let mut held = Agreement::default();
    let mut margins = 0.0;
    for group in trial
        .repositories
        .iter()
        .flat_map(|guesses| guesses.chunks(size))
    {
        let mut sums = GuessSums::default();
        let mut error = 0.0;
        for guess in group {
            let probabilities = guess.probabilities.iter().copied().map(f64::from);
            sums.add(probabilities, guess.familiarity, 1.0);
            error += f64::from(guess.probabilities[label]) - f64::from(guess.reference == label);
        }
        let margin = sums.margin_under(settings, label);
        held.add(error.abs() <= margin);
        margins += margin / group.len() as f64;
    }
    let mean_margin = 100.0 * margins / held.total as f64;
    format!("{:.1}% ±{mean_margin:.1}", 100.0 * held.rate())
}
