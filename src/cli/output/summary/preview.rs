//! A dry run, in words.

use std::io::Write;

use anyhow::Result;

use super::vague_messages;
use crate::cli::output::layout::paragraph;
use crate::job::llm_run::{Expected, Preview};
use crate::text::{counted, inert_lines, number};

pub fn print(out: &mut dyn Write, preview: &Preview, model: &str) -> Result<()> {
    let selected = counted(preview.commits, "commit");
    let open = number(preview.open);
    let opening = format!(
        "Dry run with {model}: nothing was sent or changed. Of {selected}, {open} would be settled."
    );
    paragraph(out, &opening)?;
    writeln!(out, "  Questions  {}", range(preview.questions))?;
    writeln!(out, "  Requests   {}", range(preview.requests))?;
    writeln!(out, "  Tokens     {}", range(preview.tokens))?;
    if let Some(questions) = preview.questions_without_recall {
        paragraph(
            out,
            &format!(
                "With --recall 0, it would ask {} questions.",
                range(questions)
            ),
        )?;
    }
    if preview.questions.least < preview.questions.most {
        paragraph(
            out,
            "An LLM that often disagrees with the classifier is asked more. --max-asks sets a hard limit.",
        )?;
    }
    if let Some(share) = preview.vague {
        paragraph(out, &vague_messages(share))?;
    }
    if let Some(request) = &preview.request {
        writeln!(out, "\nOne request, as it would be sent:\n")?;
        writeln!(out, "{}", inert_lines(request))?;
    }
    Ok(())
}

fn range(expected: Expected) -> String {
    match expected.least == expected.most {
        true => number(expected.least),
        false => format!("{} to {}", number(expected.least), number(expected.most)),
    }
}
