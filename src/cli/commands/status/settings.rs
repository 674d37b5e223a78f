//! The part of `status` that shows each setting, and where its value came from.

use std::io::Write;

use anyhow::Result;

use crate::cli::options::settings::{self, Entry, Settings};
use crate::cli::output::layout::paragraph;
use crate::llm::endpoint::shown_variable;
use crate::llm::without_credentials;
use crate::text::inert;

/// Settings whose values add up, where for the others the last one wins.
const LISTS: [&str; 2] = ["header", "exclude-author"];
const HIDDEN: &str = "[hidden]";

/// A setting that a flag of this very command has given.
pub struct Flag<'a> {
    pub setting: &'static str,
    pub value: Option<&'a str>,
}

pub fn print(out: &mut dyn Write, settings: &Settings, flags: &[Flag]) -> Result<()> {
    for (name, default) in settings::ALL {
        let flag = flags.iter().find(|flag| flag.setting == name);
        let mut configured: Vec<&Entry> = settings
            .entries()
            .iter()
            .filter(|entry| entry.sets(name))
            .collect();
        if !LISTS.contains(&name) {
            configured = configured.pop().into_iter().collect();
        }
        if let Some(value) = flag.and_then(|flag| flag.value) {
            print_line(out, name, value, "flag")?;
        } else if configured.is_empty() {
            print_line(out, name, default, "default")?;
        } else {
            for entry in configured {
                let origin = format!("git config, {}", entry.scope);
                print_line(out, name, &without_secrets(name, &entry.value), &origin)?;
            }
        }
    }
    settings.typos().try_for_each(|typo| paragraph(out, &typo))
}

fn print_line(out: &mut dyn Write, name: &str, value: &str, origin: &str) -> Result<()> {
    let value = if value.is_empty() {
        "-".into()
    } else {
        inert(value)
    };
    Ok(writeln!(out, "{name:<15} {value:<28} {origin}")?)
}

fn without_secrets(name: &str, value: &str) -> String {
    match name {
        _ if value.is_empty() => String::new(),
        "base-url" => without_credentials(value),
        "api-key-env" => shown_variable(value).to_owned(),
        "header" => match value.split_once('=') {
            Some((header, variable)) if !header.contains([' ', ':']) => {
                format!("{header}={}", shown_variable(variable))
            }
            _ => HIDDEN.to_owned(),
        },
        // A key can stand anywhere in a command line.
        "command" => HIDDEN.to_owned(),
        _ => value.to_owned(),
    }
}
