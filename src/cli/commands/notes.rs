//! `git label-commits notes`

use anyhow::Result;
use clap::Args;

use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::{omissions, terminal};
use crate::exchange::notes::{self, REFERENCE};
use crate::text::counted;

#[derive(Args)]
pub struct Notes {
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(arguments: Notes) -> Result<()> {
    let mut job = arguments.selection.open()?.job;
    let written = notes::write(&mut job)?;
    omissions::note_left_out(&job, written.unlabelled);
    let outcome = match written.notes {
        0 if written.has_new_facts => "No note changed, but the facts behind them did.".to_owned(),
        0 => return terminal::say(&format!("Nothing to change in {REFERENCE}.")),
        count => format!("Wrote {}.", counted(count, "note")),
    };
    terminal::say(&format!(
        "{outcome}\nSee them:   git log --notes=labels\nShare them: git push origin {REFERENCE}"
    ))
}
