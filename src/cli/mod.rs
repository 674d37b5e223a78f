//! The command line: arguments, settings, and a file for each command. Only this module prints.

mod arguments;
mod commands;
mod options;
mod output;
mod workspace;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;

use crate::history::UnknownRevision;
use arguments::{Arguments, Command};
use commands::{
    completions, evaluate, explain, export, import, label, log, man, notes, report, review, set,
    status, train,
};
use output::terminal;

// The exit statuses. The last is the one that shells give for Ctrl-C.
const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const UNSETTLED: u8 = 3;
const INTERRUPTED: i32 = 130;

/// Flags or settings that do not go together.
#[derive(Debug)]
struct WrongUsage(String);

impl std::fmt::Display for WrongUsage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongUsage {}

fn wrong_usage<T>(message: impl Into<String>) -> Result<T> {
    Err(WrongUsage(message.into()).into())
}

pub fn main() -> ExitCode {
    let arguments = match Arguments::read() {
        Ok(arguments) => arguments,
        Err(message) => {
            terminal::note(&message);
            return WRONG_USAGE.into();
        }
    };
    let command = arguments.command.unwrap_or(Command::Label(arguments.label));
    run(command).unwrap_or_else(|error| fail(&error))
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Label(arguments) => return label::run(arguments),
        Command::Log(arguments) => log::run(arguments),
        Command::Export(arguments) => export::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Review(arguments) => review::run(arguments),
        Command::Evaluate(arguments) => evaluate::run(arguments),
        Command::Set(arguments) => set::set(arguments),
        Command::Unset(arguments) => set::unset(arguments),
        Command::Status(arguments) => status::run(arguments),
        Command::Import(arguments) => import::run(arguments),
        Command::Notes(arguments) => notes::run(arguments),
        Command::Train(arguments) => train::run(arguments),
        Command::Completions(arguments) => completions::print_script(arguments),
        Command::Complete(arguments) => completions::print_candidates(arguments),
        Command::Man(arguments) => man::run(arguments),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Prints the error, and returns the exit status for it.
fn fail(error: &anyhow::Error) -> ExitCode {
    if error.chain().any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    if let Some(UnknownRevision(word)) = error.downcast_ref()
        && let Some(suggestion) = arguments::mistyped_command(word)
    {
        terminal::note(&format!("error: {suggestion}"));
        return WRONG_USAGE.into();
    }
    terminal::note(&format!("error: {}", with_causes(error)));
    if let Some(advice) = error.downcast_ref().and_then(crate::store::advice) {
        terminal::note(advice);
    }
    if error.is::<WrongUsage>() {
        WRONG_USAGE.into()
    } else {
        FAILED.into()
    }
}

fn with_causes(error: &anyhow::Error) -> String {
    let mut messages = Vec::new();
    for cause in error.chain() {
        messages.push(cause.to_string());
        // SQLite's errors repeat themselves as their own cause.
        if cause.is::<rusqlite::Error>() {
            break;
        }
    }
    messages.join(": ")
}

/// Whether a reader such as `head` has seen enough, which is no failure of ours.
fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let io_error = match cause.downcast_ref().map(csv::Error::kind) {
        Some(csv::ErrorKind::Io(error)) => Some(error),
        _ => cause.downcast_ref::<std::io::Error>(),
    };
    io_error.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
