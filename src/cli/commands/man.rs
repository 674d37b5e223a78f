//! `git label-commits man`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};

use crate::cli::arguments::Arguments;
use crate::cli::output::terminal;

#[derive(Args)]
pub struct Man {
    /// Put the pages where `man` and `git label-commits --help` find them
    #[arg(long)]
    install: bool,
    /// Install in this folder [default: ../share/man/man1 from the program]
    #[arg(long, value_name = "DIR", requires = "install")]
    dir: Option<PathBuf>,
}

pub fn run(arguments: Man) -> Result<()> {
    if !arguments.install {
        let page = clap_mangen::Man::new(Arguments::command());
        return terminal::to_stdout(|out| Ok(page.render(out)?));
    }
    let folder = match arguments.dir {
        Some(folder) => folder,
        None => folder_beside_program()?,
    };
    let shown = folder.display();
    install(&folder)
        .with_context(|| format!("cannot write to {shown}; choose another folder with --dir"))?;
    terminal::say(&format!(
        "Installed the manual in {shown}. Read it with `git label-commits --help`."
    ))
}

/// For each `PREFIX/bin` on PATH, man searches `PREFIX/share/man`.
fn folder_beside_program() -> Result<PathBuf> {
    let program = std::env::current_exe()?;
    let prefix = program
        .ancestors()
        .nth(2)
        .context("the program is in no bin folder")?;
    Ok(prefix.join("share/man/man1"))
}

fn install(folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    clap_mangen::generate_to(Arguments::command(), folder)
}
