//! Replays labelled histories through the real binary, and prints what each policy asks and gets right.
//!
//!     cargo bench --bench agreement -- [--runs N] [--task kind] [--slow] [--ranges N] FILE.jsonl...
//!
//! A file has a row for each commit, with `message` and `label`. It may have `changes`, as in a
//! JSON export, and `date` or `time`. Its labels are the task's, or kinds that the task covers.

mod coverage;
mod history;
mod replay;
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/cli/support/mod.rs"]
mod support;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use git_label_commits::evaluation::ConfusionMatrix;
use git_label_commits::index::LabelIndex;
use git_label_commits::task::{Task, lookup};

use coverage::Coverage;
use history::LabelledCommit;
use support::Repo;

/// What the default policy promises.
const AGREEMENT: f64 = 0.97;
const RECALL: f64 = 0.8;
/// The label whose recall is shown, which should be the rarer one.
const FIRST_LABEL: LabelIndex = LabelIndex::new(0);

#[derive(Parser)]
struct Arguments {
    /// Without any, a made-up history is used, which shows only that the benchmark works
    files: Vec<PathBuf>,
    /// Repeat each history under other commit ids, and so other draws
    #[arg(long, default_value_t = 1)]
    runs: usize,
    #[arg(long, default_value = "work")]
    task: String,
    /// Answer at a hosted model's pace
    #[arg(long)]
    slow: bool,
    /// Label each history in this many ranges, one after another
    #[arg(long, default_value_t = 1)]
    ranges: usize,
    #[arg(long, hide = true)]
    bench: bool,
}

/// One policy, and its sums over all runs.
struct Trial<'a> {
    name: &'static str,
    flags: &'static str,
    arguments: &'a Arguments,
    task: &'a Task,
    matrix: ConfusionMatrix,
    asked: u64,
    tokens: u64,
    seconds: f64,
    runs: usize,
    runs_under_agreement: usize,
    runs_under_recall: usize,
    overall: Coverage,
    quarters: Coverage,
}

impl<'a> Trial<'a> {
    fn new(
        name: &'static str,
        flags: &'static str,
        arguments: &'a Arguments,
        task: &'a Task,
    ) -> Self {
        Self {
            name,
            flags,
            arguments,
            task,
            matrix: ConfusionMatrix::new(task.labels.len()),
            asked: 0,
            tokens: 0,
            seconds: 0.0,
            runs: 0,
            runs_under_agreement: 0,
            runs_under_recall: 0,
            overall: Coverage::default(),
            quarters: Coverage::default(),
        }
    }

    fn task_flag(&self) -> String {
        format!("--task {}", shell_words::quote(&self.arguments.task))
    }

    /// Labels the repository, which holds `commits` under `ids`.
    fn label(&mut self, repo: &Repo, commits: &[LabelledCommit], ids: &[String]) {
        let server = replay::server(commits, self.task, self.arguments.slow);
        let start = Instant::now();
        for range in 1..=self.arguments.ranges {
            let tip = &ids[(ids.len() * range).div_ceil(self.arguments.ranges) - 1];
            let line = format!("{tip} {} {}", self.task_flag(), self.flags);
            let summary = repo.ask(&server, &line);
            let count = |field: &str| summary[field].as_u64().unwrap();
            self.asked += count("asked");
            self.tokens += count("input_tokens") + count("output_tokens");
        }
        self.seconds += start.elapsed().as_secs_f64();
    }

    fn score(&mut self, repo: &Repo, commits: &[LabelledCommit], ids: &[String]) {
        let references: HashMap<&str, LabelIndex> = (ids.iter().zip(commits))
            .map(|(id, commit)| (id.as_str(), commit.label))
            .collect();
        let mut matrix = ConfusionMatrix::new(self.task.labels.len());
        for row in repo.rows(&self.task_flag()) {
            let reference = references[row["commit"].as_str().unwrap()];
            let label = self.task.label_named(row["label"].as_str().unwrap());
            matrix.add(reference, label.unwrap());
            self.matrix.add(reference, label.unwrap());
        }
        assert_eq!(matrix.agreement().total, commits.len());
        let recall = matrix.scores(FIRST_LABEL).recall.unwrap_or(1.0);
        self.runs += 1;
        self.runs_under_agreement += usize::from(matrix.agreement().rate() < AGREEMENT);
        self.runs_under_recall += usize::from(recall < RECALL);

        let line = format!("report --by quarter --format json {}", self.task_flag());
        let report = repo.run(&line).json();
        self.overall.add(&report["overall"], commits);
        self.quarters.add_quarters(&report, commits);
    }

    fn print_row(&self) {
        let agreement = self.matrix.agreement();
        let asked = self.asked as f64 / agreement.total as f64;
        let recall = self.matrix.scores(FIRST_LABEL).recall.unwrap_or(1.0);
        let repeats = self.arguments.runs;
        let cells = [
            format!("{:.1}%", 100.0 * asked),
            format!("{:.2}%", 100.0 * agreement.rate()),
            format!("{:.3}", self.matrix.kappa().unwrap_or(f64::NAN)),
            format!("{:.1}%", 100.0 * recall),
            format!("{}", self.tokens / repeats as u64),
            format!("{:.1}", self.seconds / repeats as f64),
            format!("{} of {}", self.runs_under_agreement, self.runs),
            format!("{} of {}", self.runs_under_recall, self.runs),
        ];
        print_cells(self.name, &cells);
    }
}

fn print_cells(name: &str, cells: &[impl AsRef<str>]) {
    print!("{name:<16}");
    for cell in cells {
        print!("{:>11}", cell.as_ref());
    }
    println!();
}

fn main() {
    let mut arguments = Arguments::parse();
    if lookup::is_path(&arguments.task) {
        // The binary runs in another folder.
        let path = std::path::absolute(&arguments.task).unwrap();
        arguments.task = path.display().to_string();
    }
    let task = lookup::find(&arguments.task, &[]).unwrap();
    let read = |path: &PathBuf| history::read(path, &task);
    let mut histories: Vec<Vec<LabelledCommit>> = arguments.files.iter().map(read).collect();
    if histories.is_empty() {
        histories.push(history::made_up(&task));
    }

    let trial = |name, flags| Trial::new(name, flags, &arguments, &task);
    let mut trials = vec![
        trial("audit (default)", ""),
        trial("threshold", "--policy threshold"),
        trial("ask everything", "--agreement 1"),
    ];
    if task.covers_kinds() {
        trials.push(trial("no LLM", "--offline"));
    }
    for salt in 0..arguments.runs {
        for commits in &histories {
            let (repo, ids) = history::build_repository(commits, salt);
            for trial in &mut trials {
                trial.label(&repo, commits, &ids);
                trial.score(&repo, commits, &ids);
                repo.forget();
            }
        }
    }

    let headings = "asked,agreement,kappa,recall,tokens,seconds,under 97%,under 80%";
    print_cells("", &headings.split(',').collect::<Vec<_>>());
    trials.iter().for_each(Trial::print_row);
    let audit = &trials[0];
    println!("\nThe audit's intervals held the true share");
    println!("  overall:     {}", audit.overall);
    println!("  by quarter:  {}", audit.quarters);
}
