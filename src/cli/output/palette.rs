//! Whether output is coloured, and in what colours.

use std::io::IsTerminal;

use console::Style;

use crate::cli::options::settings::{Settings, Switch};
use crate::index::LabelIndex;

/// The nearest of a terminal's colours to Okabe and Ito's colour-blind-safe palette.
const COLOURS: [u8; 8] = [32, 214, 36, 175, 117, 166, 185, 246];

#[derive(Clone, Copy)]
pub struct Palette {
    pub has_colour: bool,
}

impl Palette {
    pub fn new(settings: &Settings) -> Self {
        let choice = settings.of_git("color.ui").unwrap_or("auto").to_lowercase();
        let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let is_off = choice == "never" || matches!(choice.parse(), Ok(Switch(false)));
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let can_show_colour = std::io::stdout().is_terminal() && !is_dumb;
        let has_colour = !is_refused && !is_off && (choice == "always" || can_show_colour);
        Self { has_colour }
    }

    fn paint(self, style: Style, text: &str) -> String {
        if self.has_colour {
            style.force_styling(true).apply_to(text).to_string()
        } else {
            text.to_owned()
        }
    }

    pub fn label(self, label: LabelIndex, text: &str) -> String {
        self.paint(
            Style::new().color256(COLOURS[label.get() % COLOURS.len()]),
            text,
        )
    }

    pub fn dim(self, text: &str) -> String {
        self.paint(Style::new().dim(), text)
    }

    pub fn bold(self, text: &str) -> String {
        self.paint(Style::new().bold(), text)
    }
}
