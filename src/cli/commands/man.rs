//! `git label-commits man`

use std::path::PathBuf;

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
        return terminal::to_stdout(|out| {
            Ok(clap_mangen::Man::new(Arguments::command()).render(out)?)
        });
    }
    // For each `PREFIX/bin` on PATH, man searches `PREFIX/share/man`.
    let beside_program = || {
        anyhow::Ok(
            std::env::current_exe()?
                .ancestors()
                .nth(2)
                .context("the program is in no bin folder")?
                .join("share/man/man1"),
        )
    };
    let folder = arguments.dir.map_or_else(beside_program, Ok)?;
    let install = || {
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
    };
    install().with_context(|| {
        format!(
            "cannot write to {}; choose another folder with --dir",
            folder.display()
        )
    })?;
    terminal::say(&format!(
        "Installed the manual in {}. Read it with `git label-commits --help`.",
        folder.display()
    ))
}
