//! `git label-commits notes`

use anyhow::Result;
use clap::Args;

use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::{omissions, terminal};
use crate::exchange::{notebook::REFERENCE, notes};
use crate::text::counted;

#[derive(Args)]
pub struct Notes {
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Notes) -> Result<()> {
    let job = arguments.selection.open()?.job;
    let (changed, unlabelled) = notes::write(&job)?;
    omissions::note_left_out(&job, unlabelled);
    terminal::say(&match changed {
        0 => format!("Nothing to change in {REFERENCE}."),
        _ => format!(
            "Wrote {}.\nSee them:   git log --notes=labels\nShare them: git push origin {REFERENCE}",
            counted(changed, "note")
        ),
    })
}
