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
    let is_refused = matches!(
        settings.of_git("pager.label-commits").map(str::parse),
        Some(Ok(Switch(false)))
    );
    let pager = (std::io::stdout().is_terminal() && !is_refused)
        .then(|| git.text(["var", "GIT_PAGER"]))
        .transpose()?;
    let Some(pager) = pager.filter(|pager| !matches!(pager.as_str(), "" | "cat")) else {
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
