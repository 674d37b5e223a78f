//! What reaches an LLM: no secrets or addresses, and no more of a commit than the user allowed.
//! Every secret here is made up, and has `FAKE` in it.

use crate::support::*;

const OWN_KEY: &str = "FAKEownkey0123456789abcdef";

fn answering() -> Server {
    Server::new(|request| request.answer_all(NEW))
}

fn with_secrets() -> Repo {
    let messages = [
        format!(
            "Fix CI\n\nUse ghp_FAKE{} and AKIA{}",
            "a1B2".repeat(8),
            "FAKE7QXZ2WLM4RTB"
        ),
        "Point at postgres://app:FAKEhunter2@db.example.com/prod".to_owned(),
        format!(
            "Rotate\n\n-----BEGIN {0}-----\nFAKEb3BlbnNzaC1r\n-----END {0}-----",
            "PRIVATE KEY"
        ),
        "Debug\n\ncurl -H \"Authorization: Bearer FAKEeyJh.eyJz.abc\"\npassword=FAKEs3cret"
            .to_owned(),
        format!("Set {OWN_KEY} in the job"),
        "Fix the crash that FAKE.person@example.com reported".to_owned(),
    ];
    Repo::new(&messages.map(|message| Change::new(&message))).with("KEY", OWN_KEY)
}

#[test]
fn secrets_and_addresses_are_neither_sent_nor_stored() {
    let repo = with_secrets();
    let server = answering();
    let flags = format!("{} --api-key-env KEY", server.flags());
    assert_lacks(&repo.run(&format!("{flags} --dry-run")).both(), "FAKE");
    assert_has(&repo.run(&flags).both(), "8 secrets");

    let asked = server.asked();
    assert_eq!(asked.len(), 6);
    assert_lacks(&asked.concat(), "FAKE");
    assert!(asked.contains(&"Point at postgres://[secret]@db.example.com/prod".to_owned()));
    let store = std::fs::read(repo.store()).unwrap();
    assert_lacks(&String::from_utf8_lossy(&store), "FAKE");

    repo.run(&flags);
    assert_eq!(server.asked().len(), 6);
}

#[test]
fn a_command_is_sent_no_secret_from_its_environment() {
    let repo = with_secrets();
    repo.run("--batch-size 1 --jobs 1 --command 'cat >> prompts; echo maintenance'");
    assert_has(&repo.read("prompts"), "Set [secret] in the job");
    assert_lacks(&repo.read("prompts"), "FAKE");
}

#[test]
fn a_secret_across_the_end_of_a_long_message_is_replaced() {
    let message = format!("Add x\n\n{}FAKE.person@example.com", "word ".repeat(197));
    let server = answering();
    Repo::new(&[Change::new(&message)]).ask(&server, "");
    assert!(server.asked()[0].ends_with("word [email]"));
}

#[test]
fn a_patch_is_sent_without_its_secrets() {
    let repo = Repo::new(&history(1, 1));
    repo.git("reset -q --hard");
    repo.write(
        "app.py",
        "retries = compute_limit(3)\npassword = 'FAKEletmein'\n",
    );
    repo.write(".env", "FAKE_SETTING=on_for_everyone\n");
    repo.git("add -f .");
    repo.commit("Update", &[]);
    let server = answering();
    repo.ask(&server, "--send patch");
    let sent = server.asked().concat();
    assert_has(&sent, "retries = compute_limit(3)");
    assert_has(&sent, "password = '[secret]'");
    assert_lacks(&sent, "FAKE");
}

#[test]
fn a_configured_send_follows_only_the_llm_that_it_was_configured_with() {
    let repo = Repo::new(&[]);
    repo.commit("Update", &["src/billing.rs"]);
    let request = |flags: &str| repo.run(&format!("--dry-run {flags}")).both();
    assert_lacks(&request("--model openai/a"), "billing.rs");

    repo.git("config --global label-commits.send files");
    assert_has(&request("--model openai/a"), "billing.rs");

    repo.git("config --global label-commits.model ollama/small");
    assert_has(&request("--model ollama/large"), "billing.rs");
    assert_lacks(&request("--model openai/a"), "billing.rs");
    assert_has(&request("--model openai/a"), "Ignoring label-commits.send");
    assert_has(&request("--model openai/a --send files"), "billing.rs");
}
