//! What the LLM is told about a commit's changes.

use super::*;

fn description(repo: &Repo, with_excerpt: bool) -> String {
    let opened = Opened::new(repo);
    let described = opened.reader().describe(&opened.targets[..1], with_excerpt);
    described.unwrap().remove(0).unwrap()
}

/// The description of a commit that changes one file's text from `old` to `new`.
fn describe_edit(old: &str, new: &str) -> String {
    let repo = Repo::new(&[]);
    for text in [old, new] {
        repo.write("settings.txt", text);
        commit_all(&repo);
    }
    description(&repo, true)
}

#[test]
fn the_most_telling_paths_and_lines_come_first() {
    let repo = Repo::new(&[]);
    repo.write("src/main.rs", "fn main() {\n    old();\n}\n");
    repo.write("src/before.rs", lines("moved", 5));
    repo.write("gone.md", "Gone\n");
    commit_all(&repo);
    repo.write(
        "src/main.rs",
        "use std::io;\nfn main() {\n    if new() {\n    }\n}\n",
    );
    repo.git("mv src/before.rs src/after.rs");
    repo.git("rm -q gone.md");
    repo.write("README.md", lines("Read", 4));
    repo.write("Cargo.lock", lines("lock", 900));
    repo.write("logo.png", "\0picture");
    repo.write("vendor/a.c", lines("copied", 20));
    commit_all(&repo);
    let paths = "Changed files:\n\
                 modified src/main.rs +3 -1\n\
                 added README.md +4 -0\n\
                 renamed src/after.rs\n\
                 added Cargo.lock +900 -0\n\
                 deleted gone.md +0 -1\n\
                 added logo.png\n\
                 and 1 more file";
    assert_eq!(description(&repo, false), paths);
    let excerpt = "Some changed lines of src/main.rs:\n- old();\n+ if new() {\n\
                   Some changed lines of README.md:\n\
                   + Read number 0\n+ Read number 1\n+ Read number 2\n+ Read number 3\n\
                   Some changed lines of gone.md:\n- Gone";
    assert_eq!(description(&repo, true), format!("{paths}\n{excerpt}"));
}

#[test]
fn the_excerpt_is_short_and_its_lines_are_whole() {
    let long_line = format!("setting = {}\n", "word ".repeat(100));
    let new = long_line + &lines("new", 300);
    let old = lines("old", 300);
    let text = describe_edit(&old, &new);
    let quoted: Vec<&str> = text
        .lines()
        .filter(|line| line.starts_with(['+', '-']))
        .collect();
    assert!((450..=500).contains(&quoted.join("\n").len()), "{text}");
    let added = quoted.iter().filter(|line| line.starts_with('+')).count();
    assert_eq!((3 * added + quoted.len() / 2) / quoted.len(), 2);
    for line in quoted {
        assert_has(&format!("{old}{new}"), &format!("{}\n", &line[2..]));
    }
    assert_lacks(&text, "setting =");
}

#[test]
fn files_that_hold_secrets_are_never_quoted() {
    let repo = Repo::new(&[]);
    let paths = ".env app/.env.production prod.env .envrc server.key tls/site.PEM id_ed25519 \
                 .aws/config deploy/secrets/db.yaml config/credentials.yml.enc .npmrc .netrc \
                 terraform.tfstate.backup prod.auto.tfvars release.keystore client_secret.json \
                 .git-credentials kubeconfig .htpasswd";
    for path in paths.split(' ') {
        repo.write(path, "do not show\n");
        commit_all(&repo);
        let expected = format!("Changed files:\nadded {path} +1 -0");
        assert_eq!(description(&repo, true), expected);
    }
    repo.write(".env", lines("kept", 9) + "do not show\n");
    commit_all(&repo);
    repo.git("mv .env example.txt");
    repo.write("example.txt", lines("kept", 9));
    commit_all(&repo);
    assert_eq!(
        description(&repo, true),
        "Changed files:\nrenamed example.txt +0 -1"
    );
}

#[test]
fn a_line_that_its_surroundings_mark_as_a_secret_is_not_quoted() {
    for form in [
        "-----BEGIN RSA PRIVATE KEY-----\nfirst\nVALUE\n-----END RSA PRIVATE KEY-----\n",
        "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\nfirst\nVALUE\n-----END PGP PRIVATE KEY BLOCK-----\n",
        "password: |\n  first\n  VALUE\n",
        "- name: DB_PASSWORD\n  value: VALUE\n",
        "API_KEY = (\n    'first'\n    'VALUE'\n)\n",
    ] {
        let old = form.replace("VALUE", "hidden1") + "between\nport 1\n";
        let new = form.replace("VALUE", "hidden2") + "between\nport 2\n";
        let text = describe_edit(&old, &new);
        assert_lacks(&text, "hidden");
        assert_has(&text, "- port 1\n+ port 2");
    }
    let manifest = "kind: Secret\ndata:\n  user: first\n  other: hidden\n";
    assert_lacks(&describe_edit("", manifest), "hidden");
}

#[test]
fn a_rebase_leaves_the_text_as_it_was() {
    let repo = Repo::new(&[]);
    let body = lines("line", 20);
    repo.write("a.c", &body);
    commit_all(&repo);
    repo.git("checkout -q -b topic");
    repo.write("a.c", body.replace("line number 15", "changed line"));
    commit_all(&repo);
    let before = description(&repo, true);
    repo.git("checkout -q main");
    repo.write("a.c", lines("earlier", 7) + &body);
    commit_all(&repo);
    repo.git("rebase -q main topic");
    assert_has(&before, "+ changed line");
    assert_eq!(description(&repo, true), before);
}
