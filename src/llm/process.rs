//! Runs a program with a deadline and a limit on its output, and leaves no child of it behind.

use std::io::{Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::backend::LARGEST_REPLY;
use super::failure::{Failure, Obstacle};

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// Once both streams have closed, the program is about to exit.
const POLL_INTERVAL_AT_EXIT: Duration = Duration::from_millis(1);
const LONGEST_WAIT_TO_STOP: Duration = Duration::from_millis(500);

static IS_STOPPING: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// All that a program wrote to one stream.
enum Written {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

/// Kills every program that is running, with its own children, and lets no more start.
pub fn stop_all() {
    IS_STOPPING.store(true, SeqCst);
    let deadline = Instant::now() + LONGEST_WAIT_TO_STOP;
    while RUNNING.load(SeqCst) > 0 && Instant::now() < deadline {
        std::thread::sleep(POLL_INTERVAL);
    }
}

pub fn run(command: Command, input: String, timeout: Duration) -> Result<Output, Failure> {
    RUNNING.fetch_add(1, SeqCst);
    let output = spawn(command).and_then(|mut child| {
        let output = supervise(child.as_mut(), input, timeout);
        // This also ends whatever it left running in the background.
        let _ = child.kill();
        output
    });
    RUNNING.fetch_sub(1, SeqCst);
    // Whoever called `stop_all` is about to end the process, and should have the last word.
    while IS_STOPPING.load(SeqCst) {
        std::thread::park();
    }
    output
}

/// Starts `command` in a group of its own, so that its children can be killed with it.
fn spawn(mut command: Command) -> Result<Box<dyn ChildWrapper>, Failure> {
    if IS_STOPPING.load(SeqCst) {
        return Err(Failure::Stop("interrupted".into()));
    }
    let name = command.get_program().to_string_lossy().into_owned();
    command.stdin(Stdio::piped());
    command.stdout(Stdio::piped());
    command.stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn().map_err(|error| {
        Failure::Stop(format!(
            "cannot run `{name}`: {error}\nCheck that it is installed and on PATH"
        ))
    })
}

/// Feeds the program its input, and waits until it has exited and both streams have been read.
fn supervise(
    child: &mut dyn ChildWrapper,
    input: String,
    timeout: Duration,
) -> Result<Output, Failure> {
    let deadline = Instant::now() + timeout;
    if let Some(mut stdin) = child.stdin().take() {
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
    let (sender, receiver) = mpsc::channel();
    read_in_background(child.stdout().take(), Written::Stdout, sender.clone());
    read_in_background(child.stderr().take(), Written::Stderr, sender);

    let mut stdout = None;
    let mut stderr = None;
    let mut status = None;
    while Instant::now() < deadline && !IS_STOPPING.load(SeqCst) {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Ok(Written::Stdout(bytes)) if bytes.len() as u64 > LARGEST_REPLY => {
                return Err(Failure::Stop(
                    "the command's reply is over the limit of 1 MiB\n\
                     It should print only the labels"
                        .into(),
                ));
            }
            Ok(Written::Stdout(bytes)) => stdout = Some(bytes),
            Ok(Written::Stderr(bytes)) => stderr = Some(bytes),
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(POLL_INTERVAL_AT_EXIT),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if status.is_none()
            && let Ok(Some(exit)) = child.try_wait()
        {
            status = Some(exit);
            // A child of its own could hold the pipes open for ever.
            let _ = child.start_kill();
        }
        if let Some(status) = status
            && let Some(stdout) = &stdout
            && let Some(stderr) = &stderr
        {
            return Ok(Output {
                status,
                stdout: String::from_utf8_lossy(stdout).into_owned(),
                stderr: String::from_utf8_lossy(stderr).into_owned(),
            });
        }
    }
    Err(Failure::retry(
        Obstacle::Unreachable,
        "the command did not answer in time; --timeout allows longer",
    ))
}

/// Sends what a stream holds once it ends or passes the limit. The rest is read and dropped, so
/// that the program does not block on a full pipe.
fn read_in_background(
    pipe: Option<impl Read + Send + 'static>,
    stream: fn(Vec<u8>) -> Written,
    sender: Sender<Written>,
) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let mut limited = pipe.by_ref().take(LARGEST_REPLY + 1);
        let _ = limited.read_to_end(&mut bytes);
        let _ = sender.send(stream(bytes));
        std::io::copy(&mut pipe, &mut std::io::sink())
    });
}
