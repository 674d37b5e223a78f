//! Times each command as a whole process, beside `git log` on the same repository.
//!
//!     cargo bench --bench speed -- [REPOSITORY | NUMBER_OF_COMMITS]...
//!
//! A repository is cloned first, and is left as it was. A number makes a history of that length.

#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/cli/support/mod.rs"]
mod support;

use std::fmt::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use support::{MAINTENANCE, NEW, Outcome, Repo, Sandbox, Server, history};
use wait4::Wait4;

/// What git itself takes to list the same facts.
const LOG: &str = "log --format=%H%x00%aN%x00%at%x00%B";
const LOG_RAW: &str = "log --format=%H%x00%aN%x00%at%x00%B --raw --no-renames";
const LOG_NUMSTAT: &str = "log --format=%H --numstat";
const STOPWATCH: &str = "--stopwatch";
const ROUNDS: usize = 3;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    megabytes: f64,
}

/// A child's peak memory counts its parent's, so a fresh, small copy of this program starts git.
fn cost(repo: &Repo, arguments: &str) -> Cost {
    let output = repo
        .command(&std::env::current_exe().unwrap().to_string_lossy())
        .args([STOPWATCH, arguments])
        .output()
        .unwrap();
    serde_json::from_str(&Outcome::from(output).exits(0).stdout).unwrap()
}

fn time_git(arguments: &str) -> Cost {
    let mut command = Command::new("git");
    command
        .args(arguments.split_whitespace())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let start = Instant::now();
    let used = command.spawn().unwrap().wait4().unwrap();
    assert!(used.status.success(), "git {arguments} failed");
    let cpu_seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Cost {
        seconds: start.elapsed().as_secs_f64(),
        cpu_seconds,
        megabytes: used.rusage.maxrss as f64 / 1e6,
    }
}

fn median(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    costs[costs.len() / 2]
}

/// Takes turns with git, so that a busy machine slows both alike. `prepare` runs before each turn.
fn compare(repo: &Repo, name: &str, arguments: &str, reference: &str, prepare: impl Fn()) {
    let rounds = if reference == LOG_NUMSTAT { 1 } else { ROUNDS };
    let mut ours = Vec::new();
    let mut gits = Vec::new();
    for _ in 0..rounds {
        prepare();
        ours.push(cost(repo, &format!("label-commits {arguments}")));
        gits.push(cost(repo, reference));
    }
    let ours = median(ours);
    let git = median(gits);
    let flags = reference.split(' ').nth(2).unwrap_or_default();
    println!(
        "{name:<36}{:>9.0}{:>9.0}{:>9.0}{:>9.2}{:>9.2}  git log {flags}",
        ours.seconds * 1e3,
        ours.cpu_seconds * 1e3,
        ours.megabytes,
        ours.seconds / git.seconds,
        ours.megabytes / git.megabytes,
    );
}

/// A stand-in for an LLM, which goes by a few words and disagrees with itself now and then.
fn plausible_label(message: &str) -> String {
    let subject = message.lines().next().unwrap_or_default().to_lowercase();
    let is_new = ["support", "allow", "implement", "option", "feat"]
        .iter()
        .any(|word| subject.contains(word));
    let is_odd = blake3::hash(message.as_bytes()).as_bytes()[0] < 4;
    if is_new != is_odd { NEW } else { MAINTENANCE }.to_owned()
}

fn measure(repo: &Repo) {
    println!(
        "{:<36}{:>9}{:>9}{:>9}{:>9}{:>9}",
        "", "ms", "CPU ms", "peak MB", "× time", "× MB"
    );
    let state = repo.path.join("label-commits");
    let forget = || drop(std::fs::remove_dir_all(&state));
    let compare_each = |commands: &[&str]| {
        for arguments in commands {
            compare(repo, arguments, arguments, LOG, || ());
        }
    };
    compare(repo, "first run, offline", "", LOG_RAW, forget);
    compare(repo, "second run", "", LOG, || ());
    compare(
        repo,
        "first count of lines",
        "report --weigh lines",
        LOG_NUMSTAT,
        || (),
    );
    compare_each(&[
        "export",
        "export --format json",
        "log",
        "log --largest-first",
        "report",
        "report --weigh days --by author",
        "report --weigh lines --by dir",
        "report --by dir --by year",
        "report --by tag",
        "report --by trailer:Co-authored-by",
        "report --grep fix --invert-grep",
        "report --html page.htm",
        "explain",
    ]);
    let forget_notes = || drop(repo.git("update-ref -d refs/notes/labels"));
    compare(repo, "notes", "notes", LOG, forget_notes);

    let server = Server::new(|request| request.answer(plausible_label));
    compare(
        repo,
        "first run, with an LLM",
        &server.flags(),
        LOG_RAW,
        forget,
    );
    // By now the store holds a classifier that has learnt, which these must load.
    compare_each(&["HEAD~20..", "explain HEAD", "status", "log -n 20"]);
    repo.run("export -o labels.json");
    compare_each(&["evaluate labels.json", "train trial labels.json"]);
    compare(
        repo,
        "import labels.json",
        "import labels.json",
        LOG,
        forget,
    );
}

/// Each commit rewrites one of 400 small files, in 20 folders.
fn made_up_repository(sandbox: &Sandbox, commits: usize) -> Repo {
    let mut stream = String::new();
    for (number, change) in history(commits, 1).into_iter().enumerate() {
        let person = format!("{} {} +0000", change.author, change.seconds);
        let message = change.message;
        let path = format!("part{}/file{}.c", number % 20, number / 20 % 20);
        let text = format!("int version = {number};\n").repeat(1 + number % 7);
        writeln!(stream, "commit refs/heads/main\ncommitter {person}").unwrap();
        writeln!(stream, "data {}\n{message}", message.len()).unwrap();
        writeln!(stream, "M 644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
    }
    let repo = sandbox.repo("source", &[]);
    repo.try_git("fast-import --quiet", stream.as_bytes())
        .exits(0);
    repo
}

fn main() {
    let mut subjects: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let [flag, arguments] = &subjects[..]
        && flag == STOPWATCH
    {
        return println!("{}", serde_json::to_string(&time_git(arguments)).unwrap());
    }
    if subjects.is_empty() {
        subjects = vec!["5000".to_owned(), "50000".to_owned()];
    }
    for subject in subjects {
        let sandbox = Sandbox::new();
        let source = match subject.parse() {
            Ok(count) => made_up_repository(&sandbox, count).path,
            Err(_) => std::path::absolute(&subject).unwrap(),
        };
        let repo = sandbox.folder("subject.git");
        repo.git(&format!(
            "clone -q --bare {} .",
            shell_words::quote(&source.to_string_lossy())
        ));
        println!("\n{subject}: {} commits", repo.git("rev-list --count HEAD"));
        measure(&repo);
    }
}
