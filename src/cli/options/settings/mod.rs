//! Settings: a flag, else `git config label-commits.<name>`, else the default.

mod config;
mod defaults;

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::ValueEnum;
use rayon::prelude::*;

pub use config::{Entry, Switch};
pub use defaults::{ALL, help_with_default};

use crate::cli::wrong_usage;
use crate::history::Git;
use config::SECTION;
use defaults::default_of;

/// The configuration that git sees in each of a job's repositories.
pub struct Settings {
    /// One list of entries for each repository. There is always at least one.
    configs: Arc<[Vec<Entry>]>,
    /// If this names a setting, then scopes narrower than the one that sets it are hidden.
    up_to_scope_of: Option<&'static str>,
}

impl Settings {
    pub fn read<'a>(places: impl IntoIterator<Item = &'a Git>) -> Result<Self> {
        let places: Vec<&Git> = places.into_iter().collect();
        let configs: Vec<Vec<Entry>> = match places[..] {
            // Most jobs have one repository, and should not wait for threads to start.
            [only] => vec![config::read(only)?],
            _ => places
                .into_par_iter()
                .map(config::read)
                .collect::<Result<_>>()?,
        };
        Ok(Self {
            configs: configs.into(),
            up_to_scope_of: None,
        })
    }

    /// The settings as the scope that sets `name` sees them. This tells what else the user had
    /// chosen when they set it, before a repository or `git -c` overrode those choices.
    pub fn as_of(&self, name: &'static str) -> Self {
        Self {
            configs: Arc::clone(&self.configs),
            up_to_scope_of: Some(name),
        }
    }

    /// The first repository's entries, from the weakest to the strongest.
    pub fn entries(&self) -> &[Entry] {
        self.visible(&self.configs[0])
    }

    /// One of git's own settings.
    pub fn of_git(&self, key: &str) -> Option<&str> {
        let entry = self.entries().iter().rfind(|entry| entry.key == key)?;
        Some(&entry.value)
    }

    /// The flag's value, else the configured one, else the default.
    pub fn value<T: FromStr<Err: Display>>(&self, name: &str, flag: Option<T>) -> Result<T> {
        match self.chosen(name, flag)? {
            Some(value) => Ok(value),
            None => parse(name, default_of(name)),
        }
    }

    /// The flag's value, else the configured one, if there is either.
    pub fn chosen<T: FromStr<Err: Display>>(
        &self,
        name: &str,
        flag: Option<T>,
    ) -> Result<Option<T>> {
        if flag.is_some() {
            return Ok(flag);
        }
        match self.agreed(name, last_value)? {
            Some(text) => parse(name, text).map(Some),
            None => Ok(None),
        }
    }

    /// The configured value, as it was written.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.chosen(name, None)
    }

    /// A setting that is true or false. Its flag can only turn it on.
    pub fn switch(&self, name: &str, flag: bool) -> Result<bool> {
        if flag {
            return Ok(true);
        }
        let Switch(is_on) = self.value(name, None)?;
        Ok(is_on)
    }

    /// A setting that is one of a few names: the flag's, else the configured one, else the default.
    pub fn variant<T: ValueEnum>(&self, name: &str, flag: Option<T>) -> Result<T> {
        if let Some(variant) = flag {
            return Ok(variant);
        }
        let text: String = self.value(name, None)?;
        let ignore_case = true;
        match T::from_str(&text, ignore_case) {
            Ok(variant) => Ok(variant),
            Err(_) => wrong_usage(format!(
                "the setting {SECTION}{name} cannot be '{text}'; its values are {}",
                variant_names::<T>().join(", ")
            )),
        }
    }

    /// Every value of a setting that can be given several times.
    pub fn list(&self, name: &str) -> Result<Vec<&str>> {
        self.agreed(name, all_values)
    }

    /// The values of such a setting in the narrowest scope that has any.
    pub fn nearest_list(&self, name: &str) -> Result<Vec<&str>> {
        self.agreed(name, values_in_narrowest_scope)
    }

    /// A sentence for each key in our section that is no setting.
    pub fn typos(&self) -> impl Iterator<Item = String> {
        let unknown = self.entries().iter().filter(|entry| is_typo(entry));
        unknown.map(|entry| format!("{} is not a setting, and is ignored.", entry.key))
    }

    fn visible<'a>(&self, entries: &'a [Entry]) -> &'a [Entry] {
        match self.up_to_scope_of {
            Some(name) => config::up_to_scope_of(entries, name),
            None => entries,
        }
    }

    /// What `pick` makes of the entries for `name`. It must be the same in every repository, since
    /// one repository's choice of model must not send another's messages away.
    fn agreed<'a, T: PartialEq>(&'a self, name: &str, pick: fn(&[&'a Entry]) -> T) -> Result<T> {
        let first = pick(&config::in_force(self.entries(), name));
        for entries in &self.configs[1..] {
            let other = pick(&config::in_force(self.visible(entries), name));
            if other != first {
                bail!(
                    "the repositories disagree on {SECTION}{name}; choose one value with \
                     `git -c {SECTION}{name}=VALUE label-commits ...`"
                );
            }
        }
        Ok(first)
    }
}

fn last_value<'a>(entries: &[&'a Entry]) -> Option<&'a str> {
    Some(&entries.last()?.value)
}

fn all_values<'a>(entries: &[&'a Entry]) -> Vec<&'a str> {
    entries.iter().map(|entry| entry.value.as_str()).collect()
}

fn values_in_narrowest_scope<'a>(entries: &[&'a Entry]) -> Vec<&'a str> {
    let mut scopes = entries.chunk_by(|earlier, later| earlier.scope == later.scope);
    all_values(scopes.next_back().unwrap_or_default())
}

fn is_typo(entry: &Entry) -> bool {
    let is_known = ALL.iter().any(|(name, _)| entry.sets(name));
    entry.key.starts_with(SECTION) && !is_known
}

fn parse<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<T> {
    match text.parse() {
        Ok(value) => Ok(value),
        Err(error) => wrong_usage(format!("the setting {SECTION}{name} is '{text}': {error}")),
    }
}

fn variant_names<T: ValueEnum>() -> Vec<String> {
    let values = T::value_variants().iter().filter_map(T::to_possible_value);
    values.map(|value| value.get_name().to_owned()).collect()
}
