//! Several repositories as one job.

use crate::support::*;

#[test]
fn one_job_asks_less_than_three_and_each_repository_keeps_its_own() {
    let (sandbox, histories) = (Sandbox::new(), [1, 2, 3].map(|seed| history(800, seed)));
    let repos = [0, 1, 2].map(|place| {
        sandbox.repo(
            &format!("all/{}", ["a", "b", "c"][place]),
            &histories[place],
        )
    });
    let (top, server) = (
        sandbox.folder("all"),
        Server::knowing(&histories.concat(), Change::work),
    );
    let apart: u64 = repos
        .iter()
        .map(|repo| repo.ask(&server, "")["asked"].as_u64().unwrap())
        .sum();
    repos.iter().for_each(Repo::forget);

    // What a shell makes of `--repo *`.
    top.write("README", "");
    let (glob, before) = ("--repo README a b c", server.asked().len());
    let said = top.run(&format!("{} {glob}", server.flags()));
    assert_has(&said.stdout, "of the 2,400 commits that this run settled");
    assert_has(&said.stdout, "The promise covers the job as a whole");
    assert_has(&said.stderr, "Skipping README");
    assert!(((server.asked().len() - before) as u64) < apart);
    for repo in &repos {
        assert_eq!(repo.ask(&server, "")["kept"], 800);
    }
    assert_lacks(
        &String::from_utf8_lossy(&std::fs::read(repos[0].store()).unwrap()),
        "(#2",
    );
    assert_eq!(
        top.column("repo", "--repo c --repo a --repo a --sample 2"),
        ["a", "a", "c", "c"]
    );
    assert_eq!(
        top.run(&format!("log {glob} -n 1")).stdout.lines().count(),
        3
    );
    assert_eq!(
        top.run(&format!("report --by repo --format json {glob}"))
            .json()["groups"][1]["name"],
        "b"
    );
}

#[test]
fn a_sample_is_weighted_by_each_repositorys_size() {
    let sandbox = Sandbox::new();
    sandbox.repo("one/app", &history(900, 1));
    sandbox.repo("two/app", &history(100, 2));
    let server = Server::new(|request| {
        request.answer(|message| {
            if message.contains("(#2") {
                NEW
            } else {
                MAINTENANCE
            }
            .to_owned()
        })
    });
    let summary = sandbox.folder(".").ask(
        &server,
        "--repo one/app --repo two/app --sample 20 --agreement 1",
    );
    assert_eq!(summary["overall"]["shares"][0]["share"], 0.1);
    assert_eq!(
        [
            &summary["repositories"][0]["name"],
            &summary["repositories"][1]["name"]
        ],
        ["one/app", "two/app"]
    );
}

#[test]
fn one_repositorys_model_is_not_consent_for_another() {
    let (repo, server) = (
        Repo::new(&history(2, 1)),
        Server::new(|request| request.answer_all(NEW)),
    );
    repo.sandbox.repo("secret", &history(2, 2));
    repo.git("config label-commits.model test");
    repo.git(&format!("config label-commits.base-url {}", server.url));
    assert_has(
        &repo.error("--repo . --repo ../secret"),
        "the repositories disagree",
    );
    repo.run("--repo ../secret");
    assert_eq!(server.request_count(), 0);
}
