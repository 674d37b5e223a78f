//! Asks through another program. Commit messages reach it only on standard input.

use std::io::{Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::{Backend, Exchange, Failure, LARGEST_REPLY, Prompt, Secrets, Usage};

const POLL: Duration = Duration::from_millis(5);
/// What a shell exits with when it cannot find or run a program.
const NOT_RUN: [i32; 2] = [126, 127];

static STOPPING: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Kills every program that is running, with its own children, and lets no more start.
pub fn stop_all() {
    STOPPING.store(true, SeqCst);
    let deadline = Instant::now() + Duration::from_millis(500);
    while RUNNING.load(SeqCst) > 0 && Instant::now() < deadline {
        std::thread::sleep(POLL);
    }
}

enum Kind {
    Shell(String),
    Llm {
        model: String,
        takes_schema: AtomicBool,
    },
}

pub struct Program {
    kind: Kind,
    timeout: Duration,
    secrets: Secrets,
}

struct Output {
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

impl Program {
    pub(super) fn shell(line: String, timeout: Duration) -> Self {
        Self {
            secrets: Secrets::in_environment().and_those_in(&line),
            kind: Kind::Shell(line),
            timeout,
        }
    }

    pub(super) fn llm(model: String, timeout: Duration) -> Self {
        Self {
            kind: Kind::Llm {
                model,
                takes_schema: AtomicBool::new(true),
            },
            timeout,
            secrets: Secrets::in_environment(),
        }
    }

    /// The command and its standard input.
    fn invocation(&self, prompt: &Prompt) -> (Command, String) {
        match &self.kind {
            Kind::Shell(line) => {
                // Git for Windows puts its own `sh` on the PATH of the commands that it starts.
                let mut command = Command::new("sh");
                command.args(["-c", line]);
                (
                    command,
                    format!("{}\n\n{}\n", prompt.instructions, prompt.commits),
                )
            }
            Kind::Llm {
                model,
                takes_schema,
            } => {
                let mut command = Command::new("llm");
                // With `-n` alone, parallel calls race to create the log's database.
                command.args([
                    "-m",
                    model,
                    "--no-stream",
                    "-n",
                    "-d",
                    ":memory:",
                    "-u",
                    "-s",
                    &prompt.instructions,
                ]);
                if takes_schema.load(SeqCst) {
                    command.args(["--schema", &prompt.schema.to_string()]);
                }
                (command, format!("{}\n", prompt.commits))
            }
        }
    }

    fn run(&self, prompt: &Prompt) -> Result<Output, Failure> {
        let (mut command, input) = self.invocation(prompt);
        let name = command.get_program().to_string_lossy().into_owned();
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        RUNNING.fetch_add(1, SeqCst);
        let output = match (!STOPPING.load(SeqCst)).then(|| command.spawn()) {
            Some(Ok(mut child)) => {
                let output = self.supervise(child.as_mut(), input);
                // Also ends whatever it left running in the background.
                let _ = child.kill();
                output
            }
            Some(Err(error)) => Err(Failure::Stop(format!(
                "cannot run `{name}`: {error}\nCheck that it is installed and on PATH"
            ))),
            None => Err(Failure::Stop("interrupted".into())),
        };
        RUNNING.fetch_sub(1, SeqCst);
        while STOPPING.load(SeqCst) {
            // Whoever called `stop_all` is about to end the process, and has the last word.
            std::thread::park();
        }
        output
    }

    fn supervise(&self, child: &mut dyn ChildWrapper, input: String) -> Result<Output, Failure> {
        let deadline = Instant::now() + self.timeout;
        if let Some(mut stdin) = child.stdin().take() {
            std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        let (sender, finished) = mpsc::channel();
        collect(child.stdout().take(), 0, sender.clone());
        collect(child.stderr().take(), 1, sender);
        let (mut streams, mut status) = ([None, None], None);
        while Instant::now() < deadline && !STOPPING.load(SeqCst) {
            match finished.recv_timeout(POLL) {
                Ok((0, bytes)) if bytes.len() as u64 > LARGEST_REPLY => {
                    return Err(Failure::Stop(
                        "the command's reply is over the limit of 1 MiB\nIt should print only the labels"
                            .into(),
                    ));
                }
                Ok((stream, bytes)) => {
                    streams[stream] = Some(String::from_utf8_lossy(&bytes).into_owned())
                }
                Err(mpsc::RecvTimeoutError::Disconnected) => std::thread::sleep(POLL / 5),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
            if status.is_none()
                && let Ok(Some(exit)) = child.try_wait()
            {
                status = Some(exit);
                // A child of its own could hold the pipes open for ever.
                let _ = child.start_kill();
            }
            if let (Some(status), [Some(stdout), Some(stderr)]) = (status, &streams) {
                return Ok(Output {
                    status,
                    stdout: stdout.clone(),
                    stderr: stderr.clone(),
                });
            }
        }
        Err(Failure::Unreachable(
            "the command did not answer in time; --timeout allows longer".into(),
        ))
    }

    fn failure(&self, output: &Output) -> Failure {
        // A traceback ends with its cause.
        let tail = &output.stderr[output
            .stderr
            .ceil_char_boundary(output.stderr.len().saturating_sub(500))..];
        let reason = format!(
            "the command failed ({}): {}",
            output.status,
            self.secrets.quote(tail)
        );
        let permanent = [
            "Error code: 401",
            "Error code: 403",
            "Error code: 404",
            "insufficient_quota",
            "Unknown model",
            "No key found",
        ];
        if output
            .status
            .code()
            .is_some_and(|code| NOT_RUN.contains(&code))
            || permanent.iter().any(|sign| tail.contains(sign))
        {
            return Failure::Stop(format!(
                "{reason}\nCheck that it works when you run it yourself"
            ));
        }
        Failure::Unreachable(reason)
    }
}

/// Reads a stream on its own thread. Standard output is handed over once it passes the limit;
/// standard error is only cut there.
fn collect(
    pipe: Option<impl Read + Send + 'static>,
    stream: usize,
    sender: mpsc::Sender<(usize, Vec<u8>)>,
) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe
            .by_ref()
            .take(LARGEST_REPLY + 1)
            .read_to_end(&mut bytes);
        let _ = sender.send((stream, bytes));
        std::io::copy(&mut pipe, &mut std::io::sink())
    });
}

/// Reads `Token usage: 1,200 input, 85 output`, which `llm -u` prints.
fn reported_tokens(stderr: &str) -> Option<(usize, usize)> {
    let (input, rest) = stderr
        .split_once("Token usage: ")?
        .1
        .split_once(" input, ")?;
    let number = |text: &str| text.replace(',', "").parse().ok();
    number(input).zip(number(rest.split_once(" output")?.0))
}

impl Backend for Program {
    fn send(&self, prompt: &Prompt) -> Exchange {
        let mut output = self.run(prompt);
        if let Kind::Llm { takes_schema, .. } = &self.kind
            && output
                .as_ref()
                .is_ok_and(|output| output.stderr.contains("does not support schemas"))
        {
            takes_schema.store(false, SeqCst);
            output = self.run(prompt);
        }
        let (input_tokens, output_tokens) = output
            .as_ref()
            .ok()
            .and_then(|output| reported_tokens(&output.stderr))
            .unwrap_or_default();
        let reply = output.and_then(|output| {
            if output.status.success() {
                Ok(output.stdout)
            } else {
                Err(self.failure(&output))
            }
        });
        Exchange {
            reply,
            usage: Usage {
                requests: 1,
                input_tokens,
                output_tokens,
                cost: None,
            },
        }
    }

    fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn show(&self, prompt: &Prompt) -> String {
        let (command, input) = self.invocation(prompt);
        let command = match self.kind {
            Kind::Shell(_) => "your command".to_owned(),
            Kind::Llm { .. } => format!("{command:?}"),
        };
        format!("Standard input of {command}:\n\n{}", input.trim_end())
    }
}
