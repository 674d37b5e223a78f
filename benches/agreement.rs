//! Replays labelled histories through the real binary, and prints what each policy asks and gets right.
//!
//!     cargo bench --bench agreement -- [--runs N] [--task kind] [--slow] [--ranges N] FILE.jsonl...
//!
//! A file has a row for each commit, with `message` and `label`, and `date` or `time` if the
//! shares are to be checked. Labels may be those of the task or, for `work`, those of `kind`.

#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/cli/support/mod.rs"]
mod support;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;
use git_label_commits::history::message::text_to_label;
use git_label_commits::task::{Task, lookup};
use serde_json::Value;
use support::{Change, Repo, Server};

/// A hosted model's pace.
const SECONDS_PER_REQUEST: f64 = 1.5;
const SECONDS_PER_OUTPUT_TOKEN: f64 = 0.01;

#[derive(Parser)]
struct Arguments {
    /// Without any, a made-up history is used, which shows only that the benchmark works
    files: Vec<PathBuf>,
    /// Repeat each history under other commit ids, and so other draws
    #[arg(long, default_value_t = 1)]
    runs: i64,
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

/// Sums over runs.
#[derive(Default)]
struct Totals {
    commits: usize,
    wrong: usize,
    asked: u64,
    tokens: u64,
    seconds: f64,
    runs: usize,
    misses: usize,
    overall: Coverage,
    quarters: Coverage,
}

/// How often the first label's interval held its true share.
#[derive(Default)]
struct Coverage {
    intervals: usize,
    held: usize,
    margins: f64,
}

impl Coverage {
    fn add<'a>(&mut self, estimate: &Value, changes: impl Iterator<Item = &'a Change>) {
        let share = &estimate["shares"][0];
        let Some((low, high)) = share["low"].as_f64().zip(share["high"].as_f64()) else {
            return;
        };
        let (count, total) = changes.fold((0.0, 0.0), |(count, total), change| {
            (
                count + f64::from(share["label"] == *change.kind),
                total + 1.0,
            )
        });
        self.intervals += 1;
        // Reports round to six places.
        self.held += usize::from((low - 1e-6..=high + 1e-6).contains(&(count / total)));
        self.margins += (high - low) / 2.0;
    }
}

impl std::fmt::Display for Coverage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let intervals = self.intervals as f64;
        write!(
            f,
            "{:.1}% of {intervals}, ±{:.2} points on average",
            100.0 * self.held as f64 / intervals,
            100.0 * self.margins / intervals
        )
    }
}

fn read(path: &Path) -> Vec<Change> {
    let change = |line: &str| {
        let row: Value = serde_json::from_str(line).unwrap();
        let date = || {
            Some(
                row["date"]
                    .as_str()?
                    .parse::<jiff::Timestamp>()
                    .ok()?
                    .as_second(),
            )
        };
        let change = Change::new(row["message"].as_str().expect("each row needs a message"));
        let kind = row["label"]
            .as_str()
            .expect("each row needs a label")
            .to_owned();
        Change {
            kind,
            seconds: row["time"].as_i64().or_else(date).unwrap_or(change.seconds),
            ..change
        }
    };
    let mut changes: Vec<Change> = std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(change)
        .collect();
    changes.sort_by_key(|change| change.seconds);
    changes
}

/// Puts the task's label in place of each kind.
fn relabel(changes: &mut [Change], task: &Task) {
    for change in changes
        .iter_mut()
        .filter(|change| task.label_named(&change.kind).is_none())
    {
        assert!(
            task.name == "work",
            "'{}' is not a label of the task",
            change.kind
        );
        change.kind = change.work().to_owned();
    }
}

fn replay(changes: &[Change], is_slow: bool) -> Server {
    let labels: HashMap<String, String> = changes
        .iter()
        .map(|change| (text_to_label(&change.message, &[]), change.kind.clone()))
        .collect();
    Server::new(move |request| {
        let answer = request.labels(|text| labels[text].clone()).to_string();
        let seconds =
            SECONDS_PER_REQUEST + SECONDS_PER_OUTPUT_TOKEN * answer.len().div_ceil(4) as f64;
        std::thread::sleep(Duration::from_secs_f64(if is_slow { seconds } else { 0.0 }));
        request.say(&answer)
    })
}

fn quarter(change: &Change) -> String {
    let day =
        jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::from_second(change.seconds).unwrap());
    format!("{}-Q{}", day.year(), (day.month() + 2) / 3)
}

fn run(totals: &mut Totals, arguments: &Arguments, changes: &[Change], flags: &str) {
    let (repo, server) = (Repo::new(changes), replay(changes, arguments.slow));
    let task = format!("--task {}", shell_words::quote(&arguments.task));
    let start = Instant::now();
    for range in (0..arguments.ranges).rev() {
        let summary = repo.ask(
            &server,
            &format!(
                "HEAD~{} {task} {flags}",
                changes.len() * range / arguments.ranges
            ),
        );
        totals.asked += summary["asked"].as_u64().unwrap();
        totals.tokens +=
            summary["input_tokens"].as_u64().unwrap() + summary["output_tokens"].as_u64().unwrap();
    }
    totals.seconds += start.elapsed().as_secs_f64();
    let wrong = repo
        .column("label", &task)
        .iter()
        .rev()
        .zip(changes)
        .filter(|(label, change)| **label != change.kind)
        .count();
    totals.commits += changes.len();
    totals.wrong += wrong;
    totals.runs += 1;
    totals.misses += usize::from(100 * wrong > 3 * changes.len());
    let report = repo
        .run(&format!("report --by quarter --format json {task}"))
        .json();
    totals.overall.add(&report["overall"], changes.iter());
    let quarters: Vec<String> = changes.iter().map(quarter).collect();
    for group in report["groups"].as_array().unwrap() {
        totals.quarters.add(
            group,
            changes
                .iter()
                .zip(&quarters)
                .filter(|(_, name)| group["name"] == **name)
                .map(|(change, _)| change),
        );
    }
}

fn main() {
    let mut arguments = Arguments::parse();
    if lookup::is_path(&arguments.task) {
        arguments.task = std::path::absolute(&arguments.task)
            .unwrap()
            .display()
            .to_string();
    }
    let task = lookup::find(&arguments.task, &[]).unwrap();
    let mut histories: Vec<Vec<Change>> = arguments.files.iter().map(|path| read(path)).collect();
    if histories.is_empty() {
        histories.push(support::history(3000, 1));
    }
    histories
        .iter_mut()
        .for_each(|changes| relabel(changes, &task));
    println!(
        "{:<16}{:>8}{:>11}{:>11}{:>9}{:>12}",
        "", "asked", "agreement", "tokens", "seconds", "under 97%"
    );
    let offline = task.is_builtin.then_some(("no LLM", "--offline"));
    for (name, flags) in offline.into_iter().chain([
        ("ask everything", "--agreement 1"),
        ("threshold", "--policy threshold"),
        ("audit (default)", ""),
    ]) {
        let mut totals = Totals::default();
        for (salt, changes) in (0..arguments.runs)
            .flat_map(|salt| histories.iter().map(move |changes| (salt, changes)))
        {
            let salted: Vec<Change> = changes
                .iter()
                .map(|change| Change {
                    author: format!("Author <{salt}@example.com>"),
                    ..change.clone()
                })
                .collect();
            run(&mut totals, &arguments, &salted, flags);
        }
        let Totals {
            commits,
            wrong,
            asked,
            tokens,
            seconds,
            runs,
            misses,
            overall,
            quarters,
        } = totals;
        let (asked, agreement) = (
            100.0 * asked as f64 / commits as f64,
            100.0 - 100.0 * wrong as f64 / commits as f64,
        );
        let (tokens, seconds) = (
            tokens / arguments.runs as u64,
            seconds / arguments.runs as f64,
        );
        println!(
            "{name:<16}{asked:>7.1}%{agreement:>10.2}%{tokens:>11}{seconds:>9.1}{:>12}",
            format!("{misses} of {runs}")
        );
        if flags.is_empty() {
            println!(
                "\nThe audit's intervals held the true share\n  overall:     {overall}\n  by quarter:  {quarters}"
            );
        }
    }
}
