//! Completions in the real shells, after `git label-commits`, and the manual pages.

use std::path::Path;

use crate::support::{sandbox::BINARY, *};

const CASES: [(&str, &str); 7] = [
    ("expo", "export"),
    ("export --form", "export --format"),
    ("report --by qu", "report --by quarter"),
    ("--agree", "--agreement"),
    ("topi", "topic/search"),
    ("set v1.", "set v1.0.0"),
    ("log v1.0.0..topi", "log v1.0.0..topic/search"),
];

/// Installs a shell's script where its header says, and checks that `completions/` has the same.
fn prepared(shell: &str, folder: &str, file: &str) -> Repo {
    let repo = Repo::new(&history(1, 1));
    repo.git("branch topic/search");
    repo.git("tag v1.0.0");
    let script = repo.run(&format!("completions {shell}")).stdout;
    let kept =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("completions")).unwrap();
    assert!(
        kept.flatten()
            .any(|entry| std::fs::read_to_string(entry.path()).unwrap() == script)
    );
    assert_has(&script, &format!("~/{folder}/{file}"));
    repo.write(&format!("../{folder}/{file}"), script);
    repo
}

/// Types each case and a tab into an interactive shell, then has it print the line that it made.
fn assert_completes(repo: &Repo, shell: &str, setup: &str, cases: &[(&str, &str)]) {
    let mut command = repo.command(shell);
    command.env("TERM", "dumb");
    let mut session = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    session
        .send_line(&format!("{setup}; echo re''ady"))
        .unwrap();
    session.exp_string("ready").unwrap();
    for (typed, completed) in cases {
        session
            .send_line(&format!(
                "git label-commits {typed}\t\u{1}echo go''t \u{5} en''d"
            ))
            .unwrap();
        session.exp_string("got git label-commits ").unwrap();
        assert_eq!(session.exp_string("end").unwrap().trim(), *completed);
    }
    session.send_line("exit").unwrap();
}

#[test]
fn bash_completes_through_gits_completion() {
    let repo = prepared(
        "bash",
        ".local/share/bash-completion/completions",
        "git-label-commits",
    );
    repo.git("branch odd$(false);name");
    let cases = [
        &CASES[..],
        &[
            ("odd", "odd$(false);name"),
            ("report --by=qu", "report --by=quarter"),
        ],
    ]
    .concat();
    assert_completes(
        &repo,
        "bash",
        "source /usr/share/bash-completion/bash_completion",
        &cases,
    );
}

#[test]
fn zsh_completes_through_gits_completion() {
    let repo = prepared("zsh", ".zfunc", "_git-label-commits");
    repo.write("../.zshrc", "");
    assert_completes(
        &repo,
        "zsh",
        "bindkey -e; fpath+=(~/.zfunc); autoload -U compinit; compinit -u",
        &CASES,
    );
}

#[test]
fn fish_completes_through_gits_completion() {
    let repo = prepared("fish", ".config/fish/conf.d", "git-label-commits.fish");
    for (typed, completed) in CASES {
        let output = repo
            .command("fish")
            .args(["-c", &format!("complete -C 'git label-commits {typed}'")])
            .output()
            .unwrap();
        let candidates = Outcome::from(output).exits(0).stdout;
        assert_eq!(
            candidates.split(['\t', '\n']).next(),
            completed.rsplit(' ').next(),
            "{candidates}"
        );
    }
}

#[test]
fn the_manual_is_installed_where_git_help_finds_it() {
    let repo = Repo::new(&[]);
    let bin = repo.sandbox.folder("prefix/bin");
    assert!(
        bin.command("cp")
            .args([BINARY, "."])
            .status()
            .unwrap()
            .success()
    );
    let repo = repo.with(
        "PATH",
        &format!("{}:{}", bin.path.display(), std::env::var("PATH").unwrap()),
    );
    repo.run("man --install");
    assert!(
        bin.path
            .join("../share/man/man1/git-label-commits-report.1")
            .exists()
    );
    assert_has(&repo.run("--help").stdout, "header");
    let short = repo.run("-h").stdout;
    assert!(
        short.lines().count() < 70
            && short
                .rsplit("\n\n")
                .next()
                .unwrap()
                .starts_with("Examples:"),
        "{short}"
    );
}
