//! Times each command as a whole process, beside `git log` on the same repository.
//!
//!     cargo bench --bench speed -- [REPOSITORY | NUMBER_OF_COMMITS]...
//!
//! A repository is cloned first, and is left as it was. A number makes a history of that length.

#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/cli/support/mod.rs"]
mod support;

use std::process::{Command, Stdio};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use support::{MAINTENANCE, NEW, Outcome, Repo, Sandbox, Server, history};
use wait4::Wait4;

const REFERENCE: &str = "log --format=%H%x00%aN%x00%at%x00%B";
const STOPWATCH: &str = "--stopwatch";
const ROUNDS: usize = 5;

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

/// Takes turns with `git log`, so that a busy machine slows both alike.
fn compare(repo: &Repo, name: &str, arguments: &str, prepare: impl Fn()) {
    let round = |_| {
        prepare();
        (
            cost(repo, &format!("label-commits {arguments}")),
            cost(repo, REFERENCE),
        )
    };
    let (ours, gits): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    let (ours, git) = (median(ours), median(gits));
    let (time, memory) = (ours.seconds / git.seconds, ours.megabytes / git.megabytes);
    println!(
        "{name:<22}{:>9.0}{time:>11.2}{:>9.0}{:>9.0}{memory:>11.2}",
        ours.seconds * 1e3,
        ours.cpu_seconds * 1e3,
        ours.megabytes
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
        "{:<22}{:>9}{:>11}{:>9}{:>9}{:>11}",
        "", "ms", "× git log", "CPU ms", "peak MB", "× git log"
    );
    let forget = || drop(std::fs::remove_dir_all(repo.path.join("label-commits")));
    compare(repo, "first run, offline", "", forget);
    compare(repo, "second run", "", || ());
    for arguments in [
        "export",
        "export --format json",
        "report",
        "report --by tag",
        "report --html page.htm",
        "log",
        "explain",
    ] {
        compare(repo, arguments, arguments, || ());
    }
    compare(repo, "notes", "notes", || {
        drop(repo.git("update-ref -d refs/notes/labels"))
    });
    let server = Server::new(|request| request.answer(plausible_label));
    compare(repo, "first run, with an LLM", &server.flags(), forget);
    // By now the store holds a classifier that has learnt, which these must load.
    for arguments in ["HEAD~20..", "explain HEAD", "status", "log -n 20"] {
        compare(repo, arguments, arguments, || ());
    }
    repo.run("export -o labels.json");
    compare(repo, "train", "train trial labels.json", || ());
    compare(repo, "import", "import labels.json", forget);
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
            Ok(count) => sandbox.repo("source", &history(count, 1)).path,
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
