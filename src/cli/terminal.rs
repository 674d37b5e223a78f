//! Where output goes, and in what colours.

use std::io::{BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use console::{Alignment, Style, Term};

use super::settings::{Settings, Switch};
use crate::history::Git;
use crate::job::{Job, Project};
use crate::text::{counted, inert, inert_lines};

/// The nearest of a terminal's colours to Okabe and Ito's colour-blind-safe palette.
const COLOURS: [u8; 8] = [32, 214, 36, 175, 117, 166, 185, 246];
const USUAL_WIDTH: usize = 80;

#[derive(Clone, Copy)]
pub struct Palette {
    pub has_colour: bool,
}

impl Palette {
    pub fn new(settings: &Settings) -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let has_colour = match settings
            .of_git("color.ui")
            .map(str::to_lowercase)
            .as_deref()
        {
            _ if is_set("NO_COLOR") => false,
            Some("always") => true,
            Some(choice) if choice == "never" || matches!(choice.parse(), Ok(Switch(false))) => {
                false
            }
            _ => {
                std::io::stdout().is_terminal()
                    && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
            }
        };
        Self { has_colour }
    }

    fn paint(self, style: Style, text: &str) -> String {
        if self.has_colour {
            style.force_styling(true).apply_to(text).to_string()
        } else {
            text.to_owned()
        }
    }

    pub fn label(self, label: usize, text: &str) -> String {
        self.paint(Style::new().color256(COLOURS[label % COLOURS.len()]), text)
    }

    pub fn dim(self, text: &str) -> String {
        self.paint(Style::new().dim(), text)
    }

    pub fn bold(self, text: &str) -> String {
        self.paint(Style::new().bold(), text)
    }
}

pub fn width() -> usize {
    let from_environment = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    from_environment
        .or_else(|| Some(Term::stdout().size_checked()?.1.into()))
        .unwrap_or(USUAL_WIDTH)
        .clamp(20, 1000)
}

/// `text`, made harmless, and cut to at most `width` columns.
pub fn clipped(text: &str, width: usize) -> String {
    console::truncate_str(&inert(text), width.max(1), "…").into_owned()
}

/// The same, and padded to that width.
pub fn column(text: &str, width: usize) -> String {
    console::pad_str(&clipped(text, width), width, Alignment::Left, None).into_owned()
}

pub fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> usize {
    texts
        .into_iter()
        .map(|text| console::measure_text_width(&inert(text.as_ref())))
        .max()
        .unwrap_or(0)
}

/// Writes prose, broken into lines that fit.
pub fn paragraph(out: &mut dyn Write, text: &str) -> Result<()> {
    Ok(writeln!(
        out,
        "{}",
        textwrap::fill(
            &inert_lines(text),
            textwrap::Options::new(width())
                .break_words(false)
                .word_splitter(textwrap::WordSplitter::NoHyphenation)
        )
    )?)
}

/// Says something on standard error. If that is closed, there is nobody to tell.
pub fn note(message: &str) {
    let _ = writeln!(std::io::stderr(), "{}", inert_lines(message));
}

/// Says something on standard output.
pub fn say(message: &str) -> Result<()> {
    to_stdout(|out| Ok(writeln!(out, "{}", inert_lines(message))?))
}

pub fn note_unlabelled(job: &Job, count: usize) {
    if count > 0 {
        let commits = counted(count, "selected commit");
        note(&format!(
            "Left out: {commits} with no label for the task '{}'. `git label-commits` labels them.",
            job.task.name
        ));
    }
}

/// Says what a list of commits lacks.
pub fn note_left_out(job: &Job, unlabelled: usize) {
    note_unlabelled(job, unlabelled);
    for Project { repository, .. } in job
        .projects
        .iter()
        .filter(|project| project.repository.is_shallow())
    {
        note(&format!(
            "{} is a shallow clone, so its history is cut.",
            repository.name
        ));
    }
}

pub fn to_stdout<T>(fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    buffered(std::io::stdout().lock(), fill)
}

fn buffered<T>(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let result = fill(&mut out);
    if result.is_ok() {
        out.flush()?;
    }
    // After an error, a header that is still in the buffer should not be printed.
    drop(out.into_parts());
    result
}

/// Writes all of the file or none of it. Without a path, or for `-`, writes to standard output.
pub fn to_file<T>(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    match path.filter(|&path| path != Path::new("-")) {
        Some(path) => crate::files::write_whole(path, fill),
        None => to_stdout(fill),
    }
}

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
