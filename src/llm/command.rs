//! Asks through another program. Commit messages reach it only on standard input.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub use super::process::stop_all;

use super::backend::{Backend, Exchange};
use super::failure::{Failure, Obstacle};
use super::process::{self, Output};
use super::prompt::Prompt;
use super::secrets::Secrets;
use crate::usage::Usage;

/// What a shell exits with when it cannot find or run a program.
const COULD_NOT_RUN: [i32; 2] = [126, 127];
/// What programs print when trying again would not help.
const PERMANENT_ERRORS: &[&str] = &[
    "Error code: 401",
    "Error code: 403",
    "Error code: 404",
    "insufficient_quota",
    "Unknown model",
    "No key found",
    "Invalid API key",
    "Not logged in",
];
/// How much of each stream a failure shows. It is the end, since a traceback ends with its cause.
const SHOWN_BYTES: usize = 500;

pub(super) struct Program {
    kind: Kind,
    timeout: Duration,
    secrets: Secrets,
}

enum Kind {
    Shell(String),
    /// Simon Willison's `llm`.
    Llm {
        model: String,
        takes_schema: AtomicBool,
    },
}

impl Program {
    pub fn shell(line: String, timeout: Duration) -> Self {
        let mut secrets = Secrets::in_environment();
        secrets.add_those_in_command_line(&line);
        Self {
            kind: Kind::Shell(line),
            timeout,
            secrets,
        }
    }

    pub fn llm(model: String, timeout: Duration) -> Self {
        let takes_schema = AtomicBool::new(true);
        Self {
            kind: Kind::Llm {
                model,
                takes_schema,
            },
            timeout,
            secrets: Secrets::in_environment(),
        }
    }

    fn command(&self, prompt: &Prompt, blank_replies: usize) -> Command {
        match &self.kind {
            Kind::Shell(line) => {
                // Git for Windows puts its own `sh` on the PATH of the commands that it starts.
                let mut command = Command::new("sh");
                command.args(["-c", line]);
                command
            }
            Kind::Llm {
                model,
                takes_schema,
            } => {
                let mut command = Command::new("llm");
                command.args(["-m", model, "--no-stream"]);
                // With `-n` alone, parallel calls race to create the log's database.
                command.args(["-n", "-d", ":memory:"]);
                command.args(["-u", "-s", &prompt.instructions]);
                if takes_schema.load(Relaxed) && blank_replies == 0 {
                    command.args(["--schema", &prompt.schema.to_string()]);
                }
                command
            }
        }
    }

    fn input(&self, prompt: &Prompt) -> String {
        match self.kind {
            Kind::Shell(_) => format!("{}\n\n{}\n", prompt.instructions, prompt.commits),
            Kind::Llm { .. } => format!("{}\n", prompt.commits),
        }
    }

    fn run(&self, prompt: &Prompt, blank_replies: usize) -> Result<Output, Failure> {
        let run_once = || {
            let command = self.command(prompt, blank_replies);
            process::run(command, self.input(prompt), self.timeout)
        };
        let output = run_once()?;
        if let Kind::Llm { takes_schema, .. } = &self.kind
            && output.stderr.contains("does not support schemas")
        {
            takes_schema.store(false, Relaxed);
            return run_once();
        }
        Ok(output)
    }

    /// Shows both streams, because some programs print a failed login on standard output.
    fn failure(&self, output: &Output) -> Failure {
        let mut printed = Vec::new();
        for stream in [&output.stderr, &output.stdout] {
            let start = stream.ceil_char_boundary(stream.len().saturating_sub(SHOWN_BYTES));
            let quoted = self.secrets.quote(&stream[start..]);
            if !quoted.is_empty() {
                printed.push(quoted);
            }
        }
        let printed = if printed.is_empty() {
            "it printed nothing".to_owned()
        } else {
            printed.join("; ")
        };
        let reason = format!("the command failed ({}): {printed}", output.status);
        let could_not_run = COULD_NOT_RUN.contains(&output.status.code().unwrap_or_default());
        if could_not_run || PERMANENT_ERRORS.iter().any(|error| printed.contains(error)) {
            return Failure::Stop(format!(
                "{reason}\nCheck that it works when you run it yourself"
            ));
        }
        Failure::retry(Obstacle::Unreachable, reason)
    }
}

impl Backend for Program {
    fn send(&self, prompt: &Prompt, blank_replies: usize) -> Exchange {
        let mut usage = Usage {
            requests: 1,
            ..Usage::default()
        };
        let reply = self.run(prompt, blank_replies).and_then(|output| {
            usage.add(reported_usage(&output.stderr).unwrap_or_default());
            if !output.status.success() {
                return Err(self.failure(&output));
            }
            Ok(output.stdout)
        });
        Exchange { reply, usage }
    }

    fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn show(&self, prompt: &Prompt) -> String {
        let command = match self.kind {
            // The line may hold a key.
            Kind::Shell(_) => "your command".to_owned(),
            Kind::Llm { .. } => format!("{:?}", self.command(prompt, 0)),
        };
        let input = self.input(prompt);
        format!("Standard input of {command}:\n\n{}", input.trim_end())
    }
}

/// Reads `Token usage: 1,200 input, 85 output`, which `llm -u` prints.
fn reported_usage(stderr: &str) -> Option<Usage> {
    let (_, counts) = stderr.split_once("Token usage: ")?;
    let (input, rest) = counts.split_once(" input, ")?;
    let (output, _) = rest.split_once(" output")?;
    Some(Usage {
        input_tokens: input.replace(',', "").parse().ok()?,
        output_tokens: output.replace(',', "").parse().ok()?,
        ..Usage::default()
    })
}
