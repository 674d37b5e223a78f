//! Runs that are killed, interrupted, or started twice.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use crate::support::{server::recorded, *};

fn signal(name: &str, process: &str) -> bool {
    Command::new("sh")
        .args(["-c", &format!("kill -{name} {process} 2>/dev/null")])
        .status()
        .unwrap()
        .success()
}

fn finish(child: Child) -> Outcome {
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_hundred_kills_cost_only_the_requests_in_flight() {
    const JOBS: usize = 3;
    let changes = history(700, 8);
    let (repo, reference) = (Repo::new(&changes), Server::knowing(&changes, Change::work));
    let pace = format!("--batch-size 8 --jobs {JOBS}");
    repo.ask(&reference, &pace);
    let (expected, mut random) = (repo.rows(""), fastrand::Rng::with_seed(1));
    for _ in 0..100 {
        repo.forget();
        let server = Server::knowing(&changes, Change::work);
        let mut child = repo.start(&format!("{} {pace}", server.flags()));
        // The ends of the range catch the store being created, and the labels being committed.
        let requests = random
            .usize(..reference.request_count() + 20)
            .saturating_sub(10)
            .min(reference.request_count());
        wait_until(|| server.request_count() >= requests);
        std::thread::sleep(Duration::from_micros(
            random.u64(..if requests == 0 { 30_000 } else { 12_000 }),
        ));
        child.kill().unwrap();
        child.wait().unwrap();
        repo.ask(&server, &pace);
        assert!(repo.rows("") == expected);
        assert!(server.asked().len() <= reference.asked().len() + 8 * JOBS);
    }
}

#[test]
fn ctrl_c_stops_the_children_and_says_what_was_saved() {
    let repo = Repo::new(&history(3, 1));
    repo.write("ask", "if [ -e once ] && [ ! -e child ]; then sleep 1000 & echo $! > pid; mv pid child; wait; fi; touch once; echo maintenance");
    let flags = "--command 'sh ask' --batch-size 1 --jobs 1 --json";
    let run = repo.start(flags);
    wait_until(|| repo.path.join("child").exists());
    assert!(signal("INT", &run.id().to_string()));
    assert_has(
        &finish(run).exits(130).stderr,
        "Interrupted. Saved 1 new answer",
    );
    // Where nothing reaps orphans, a dead one stays listed.
    let is_zombie = || {
        std::fs::read_to_string(format!("/proc/{}/stat", repo.read("child").trim()))
            .is_ok_and(|stat| stat.contains(") Z"))
    };
    wait_until(|| is_zombie() || !signal("0", repo.read("child").trim()));
    let summary = repo.run(flags).json();
    assert_eq!([&summary["reclaimed"], &summary["asked"]], [1, 2]);
}

#[test]
fn a_second_run_waits_while_readers_do_not() {
    let changes = history(600, 9);
    let (repo, label_of, gate) = (
        Repo::new(&changes),
        recorded(&changes, Change::work),
        Arc::new(RwLock::new(())),
    );
    repo.run("");
    repo.git("worktree add -q ../other");
    let (shut, waiting) = (gate.write().unwrap(), gate.clone());
    let server = Server::new(move |request| {
        drop(waiting.read());
        request.answer(&label_of)
    });
    let first = repo.start(&server.flags());
    wait_until(|| server.request_count() > 0);
    let mut second = repo.sandbox.folder("other").start(&server.flags());
    assert_has(
        &BufReader::new(second.stderr.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap(),
        "Waiting for another run",
    );
    assert_eq!(repo.column("source", ""), ["guess"; 600]);
    repo.run("set HEAD new");
    drop(shut);
    finish(first).exits(0);
    assert_has(&finish(second).exits(0).stdout, "Asked test nothing");
    assert_eq!(
        server.asked().into_iter().collect::<HashSet<_>>().len(),
        server.asked().len()
    );
    assert_eq!(repo.column("source", "-n 1"), ["person"]);
}

#[test]
fn first_runs_at_once_share_one_store() {
    let repo = Repo::new(&history(50, 1));
    let runs: Vec<Child> = (0..6).map(|_| repo.start("--json")).collect();
    assert_eq!(
        runs.into_iter()
            .map(|run| finish(run).exits(0).json()["labelled"].as_u64().unwrap())
            .sum::<u64>(),
        50
    );
}
