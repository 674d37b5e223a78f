//! A temporary home with repositories in it, shut off from the user's settings, keys and proxies.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

use super::{Change, Server};

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-label-commits");

#[derive(Clone)]
pub struct Sandbox(Arc<TempDir>);

#[derive(Clone)]
pub struct Repo {
    pub sandbox: Sandbox,
    pub path: PathBuf,
    variables: Vec<(String, String)>,
}

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "stdout:\n{}\nstderr:\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn both(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(Arc::new(TempDir::new().unwrap()))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// A folder, which need not be a repository.
    pub fn folder(&self, name: &str) -> Repo {
        let path = self.path().join(name);
        std::fs::create_dir_all(&path).unwrap();
        Repo {
            sandbox: self.clone(),
            path,
            variables: Vec::new(),
        }
    }

    pub fn repo(&self, name: &str, changes: &[Change]) -> Repo {
        let repo = self.folder(name);
        repo.git("init -q -b main");
        repo.add(changes);
        repo
    }
}

fn words(line: &str) -> Vec<String> {
    shell_words::split(line).unwrap()
}

impl Repo {
    pub fn new(changes: &[Change]) -> Self {
        Sandbox::new().repo("project", changes)
    }

    pub fn with(&self, variable: &str, value: &str) -> Self {
        Self {
            variables: [
                &self.variables[..],
                &[(variable.to_owned(), value.to_owned())],
            ]
            .concat(),
            ..self.clone()
        }
    }

    pub fn command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = std::iter::once(Path::new(BINARY).parent().unwrap().to_owned())
            .chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .current_dir(&self.path)
            .env_clear()
            .env("PATH", std::env::join_paths(folders).unwrap());
        command
            .env("HOME", self.sandbox.path())
            .env("GIT_CEILING_DIRECTORIES", self.sandbox.path());
        command.envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("TZ", "UTC"),
            ("LANG", "C.UTF-8"),
            ("GIT_EDITOR", "true"),
        ]);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Author 1")
                .env(format!("GIT_{role}_EMAIL"), "one@example.com");
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Runs git with a line of arguments, quoted as for a shell.
    pub fn try_git(&self, line: &str, input: &[u8]) -> Outcome {
        let mut child = piped(self.command("git").args(words(line)));
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap().into()
        })
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        self.try_git(line, b"")
            .exits(0)
            .stdout
            .trim_end()
            .to_owned()
    }

    /// Runs `git label-commits` with a line of arguments.
    pub fn attempt(&self, line: &str) -> Outcome {
        self.try_git(&format!("label-commits {line}"), b"")
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Outcome {
        self.attempt(line).exits(0)
    }

    /// The message of a command that must fail.
    #[track_caller]
    pub fn error(&self, line: &str) -> String {
        self.attempt(line).exits(1).stderr
    }

    /// Starts the binary itself, so that a signal reaches it and not git.
    pub fn start(&self, line: &str) -> Child {
        piped(self.command(BINARY).args(words(line)))
    }

    /// Labels with the server as the LLM, and returns the summary.
    #[track_caller]
    pub fn ask(&self, server: &Server, line: &str) -> Value {
        self.run(&format!("--json {} {line}", server.flags()))
            .json()
    }

    #[track_caller]
    pub fn rows(&self, line: &str) -> Vec<Value> {
        serde_json::from_str(&self.run(&format!("export --format json {line}")).stdout).unwrap()
    }

    /// One column of the export, newest commit first.
    #[track_caller]
    pub fn column(&self, name: &str, line: &str) -> Vec<String> {
        self.rows(line)
            .iter()
            .map(|row| row[name].as_str().unwrap().to_owned())
            .collect()
    }

    /// Each message's label and source.
    #[track_caller]
    pub fn labels(&self, line: &str) -> BTreeMap<String, (String, String)> {
        let text = |row: &Value, name: &str| row[name].as_str().unwrap().to_owned();
        self.rows(line)
            .iter()
            .map(|row| {
                (
                    text(row, "message"),
                    (text(row, "label"), text(row, "source")),
                )
            })
            .collect()
    }

    /// Commits `changes` to `main`.
    pub fn add(&self, changes: &[Change]) {
        let mut from = self
            .try_git("rev-parse --verify -q main", b"")
            .stdout
            .lines()
            .map(|id| format!("from {id}\n"))
            .collect::<String>();
        let commit = |Change {
                          message,
                          author,
                          seconds,
                          ..
                      }: &Change| {
            let (who, from) = (
                format!("{author} {seconds} +0000"),
                std::mem::take(&mut from),
            );
            format!(
                "commit refs/heads/main\nauthor {who}\ncommitter {who}\ndata {}\n{message}\n{from}\n",
                message.len() + 1
            )
        };
        self.try_git(
            "fast-import --quiet",
            changes.iter().map(commit).collect::<String>().as_bytes(),
        )
        .exits(0);
    }

    /// Commits a change to each of `files`.
    pub fn commit(&self, message: &str, files: &[&str]) -> String {
        for file in files {
            self.write(file, message);
            self.git(&format!("add {file}"));
        }
        self.try_git("commit -q --allow-empty -F -", message.as_bytes())
            .exits(0);
        self.git("rev-parse HEAD")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path.join(name)).unwrap()
    }

    pub fn clone_as(&self, name: &str, flags: &str) -> Repo {
        let clone = self.sandbox.folder(name);
        clone.git(&format!(
            "clone -q {flags} file://{} .",
            self.path.display()
        ));
        clone
    }

    /// Fetches another repository's notes in place of this one's, and imports them.
    pub fn import_notes_of(&self, other: &Repo, line: &str) {
        self.git(&format!(
            "fetch -q {} +refs/notes/labels:refs/notes/labels",
            other.path.display()
        ));
        self.run(&format!("import --notes {line}"));
    }

    /// Gives the newest `count` commits new ids, and prunes the old ones.
    pub fn rewrite(&self, count: usize, flags: &str) {
        self.git(&format!("rebase -q --force-rebase {flags} HEAD~{count}"));
        self.git("reflog expire --expire=now --all");
        self.git("update-ref -d ORIG_HEAD");
        self.git("gc -q --prune=now");
    }

    pub fn store(&self) -> PathBuf {
        self.path.join(".git/label-commits/store.sqlite")
    }

    pub fn forget(&self) {
        std::fs::remove_dir_all(self.store().parent().unwrap()).unwrap();
    }
}

fn piped(command: &mut Command) -> Child {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}
