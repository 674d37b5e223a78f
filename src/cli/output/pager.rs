//! Sends long output through git's pager.

use std::io::{IsTerminal, Write};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::terminal::{buffered, to_stdout};
use crate::cli::options::settings::{Settings, Switch};
use crate::history::Git;

/// Writes through git's pager, if standard output is a terminal.
pub fn to_pager<T>(
    git: &Git,
    settings: &Settings,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let Some(pager) = pager(git, settings)? else {
        return to_stdout(fill);
    };
    let mut command = Command::new("sh");
    command.args(["-c", &pager]);
    for (name, usual) in [("LESS", "FRX"), ("LV", "-c")] {
        command.env(name, std::env::var_os(name).unwrap_or(usual.into()));
    }
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    // Ctrl-C is the pager's to handle; dying under it would leave the terminal in disorder.
    ctrlc::set_handler(|| {})?;
    let result = buffered(child.stdin.take().expect("it was piped"), fill);
    child.wait()?;
    result
}

/// The pager's command line, if output is to be paged.
fn pager(git: &Git, settings: &Settings) -> Result<Option<String>> {
    let setting = settings.of_git("pager.label-commits").map(str::parse);
    let is_refused = matches!(setting, Some(Ok(Switch(false))));
    if is_refused || !std::io::stdout().is_terminal() {
        return Ok(None);
    }
    let pager = git.text(["var", "GIT_PAGER"])?;
    Ok((!matches!(pager.as_str(), "" | "cat")).then_some(pager))
}
