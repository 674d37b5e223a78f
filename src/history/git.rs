//! Runs the `git` program, for what only it knows: settings, revision syntax and locations.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};

/// Variables that would make `git -C DIR` act on another repository than DIR.
const LOCATION_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_INDEX_FILE",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
];

pub const CANNOT_RUN: &str = "cannot run `git`; is it installed and on PATH?";

/// Git in a named folder or, by default, wherever the user's own git command would act.
#[derive(Clone, Default)]
pub struct Git {
    pub folder: Option<PathBuf>,
    /// Read once and shared with clones, since every start of git costs a few milliseconds.
    configuration: Arc<OnceLock<String>>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: Some(folder.to_owned()),
            configuration: Arc::default(),
        }
    }

    pub fn command<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Command {
        let mut command = Command::new("git");
        if let Some(folder) = &self.folder {
            command.arg("-C").arg(folder);
            for variable in LOCATION_VARIABLES {
                command.env_remove(variable);
            }
        }
        // A label belongs to the real commit, and a partial clone must not reach for the network.
        // Versions of git that do not know the first variable are stopped by the second.
        command.arg("--no-replace-objects");
        command.env("GIT_NO_LAZY_FETCH", "1");
        command.env("GIT_ALLOW_PROTOCOL", "none");
        command.args(arguments);
        command
    }

    /// The output of `git config --list --show-scope -z`.
    pub fn configuration(&self) -> Result<&str> {
        if let Some(listing) = self.configuration.get() {
            return Ok(listing);
        }
        let listing = self.text(["config", "--list", "--show-scope", "-z"])?;
        Ok(self.configuration.get_or_init(|| listing))
    }

    /// The value of one of git's own settings, whose `key` is given in lower case.
    pub(super) fn setting(&self, key: &str) -> Result<Option<&str>> {
        let found = self.settings()?.rfind(|&(name, _)| name == key);
        Ok(found.map(|(_, value)| value))
    }

    /// Whether the repository may lack trees or files, which a remote has promised to send.
    pub(super) fn is_partial_clone(&self) -> Result<bool> {
        let is_promise = |key: &str| key.ends_with(".promisor") || key == "extensions.partialclone";
        Ok(self.settings()?.any(|(key, _)| is_promise(key)))
    }

    fn settings(&self) -> Result<impl DoubleEndedIterator<Item = (&str, &str)>> {
        let fields = self.configuration()?.split('\0');
        Ok(fields.filter_map(|field| field.split_once('\n')))
    }

    pub fn text<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Result<String> {
        self.text_for_input(arguments, b"")
    }

    /// Git's output without its last line end, or its own message as the error.
    pub fn text_for_input<S: AsRef<OsStr>>(
        &self,
        arguments: impl IntoIterator<Item = S>,
        input: &[u8],
    ) -> Result<String> {
        let mut command = self.command(arguments);
        // Callers tell some of git's errors apart by their English words.
        command.env("LC_ALL", "C");
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped());
        command.stderr(Stdio::piped());
        let mut child = command.spawn().context(CANNOT_RUN)?;
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin {
                // If git stops reading, its exit status says why.
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        })?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            bail!("{}", message.trim().trim_start_matches("fatal: "));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
    }
}
