//! `--command`, and the `llm` program.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[test]
fn a_command_gets_the_instructions_and_then_the_commits() {
    let repo = Repo::new(&[Change::new("Add $(touch pwned) `touch pwned`; touch pwned")]);
    repo.run("--command 'cat > prompt; echo Maintenance'");
    let prompt = repo.read("prompt");
    assert_has(&prompt, "- new development: Gives users");
    assert_eq!(
        prompt.lines().last().unwrap(),
        r#"{"1":"Add $(touch pwned) `touch pwned`; touch pwned"}"#
    );
    assert!(!repo.path.join("pwned").exists());
    assert_eq!(
        repo.labels("").into_values().next().unwrap(),
        (MAINTENANCE.into(), "llm".into())
    );
}

#[test]
fn the_llm_program_is_called_so_that_parallel_calls_cannot_race() {
    let repo = Repo::new(&history(1, 1));
    let script = "#!/bin/sh\nprintf '%s ' \"$@\" > arguments\ncat > /dev/null\necho 'Token usage: 1,200 input, 8 output' >&2\necho '{\"1\": \"maintenance\"}'\n";
    std::fs::set_permissions(
        repo.write("bin/llm", script),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let path = format!(
        "{}/bin:{}",
        repo.path.display(),
        std::env::var("PATH").unwrap()
    );
    let said = Outcome::from(
        repo.with("PATH", &path)
            .start("--model llm/local")
            .wait_with_output()
            .unwrap(),
    )
    .exits(0)
    .stdout;
    assert_has(&said, "1,208 tokens");
    assert_has(
        &repo.read("arguments"),
        "-m local --no-stream -n -d :memory:",
    );
    assert_has(&repo.read("arguments"), "--schema {");
}

#[test]
fn a_command_that_fails_floods_or_hangs_is_reported() {
    let repo = Repo::new(&history(2, 1));
    assert_has(&repo.error("--command no-such-program"), "not found");
    assert_has(
        &repo.error("--command 'echo out of cheese >&2; exit 1'"),
        "out of cheese",
    );
    assert_has(
        &repo.error("--command 'echo Not logged in; echo a warning >&2; exit 1'"),
        "a warning; Not logged in",
    );
    assert_has(&repo.error("--command yes"), "over the limit of 1 MiB");
    assert_has(
        &repo.error("--command 'sleep 1000' --timeout 1"),
        "did not answer in time",
    );
    assert!(repo.rows("").is_empty());
}

#[test]
fn an_echo_of_the_prompt_is_no_answer() {
    let repo = Repo::new(&[
        Change::new("Routine maintenance"),
        Change::new("This is new development"),
    ]);
    repo.attempt("--command cat").exits(3);
    assert_eq!(repo.column("source", ""), ["guess"; 2]);
}
