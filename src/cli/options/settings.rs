//! Settings: a flag, else `git config label-commits.<name>`, else the default.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Result, anyhow, bail};

use crate::cli::wrong_usage;
use crate::history::Git;

const SECTION: &str = "label-commits.";

/// Every setting, with its default as `status` shows it.
pub const ALL: [(&str, &str); 25] = [
    ("task", "work"),
    ("classifier", "builtin"),
    ("model", ""),
    ("base-url", ""),
    ("api", "openai"),
    ("api-key-env", ""),
    ("header", ""),
    ("allow-http", "false"),
    ("command", ""),
    ("offline", "false"),
    ("batch-size", "40"),
    ("jobs", "8"),
    ("timeout", "120"),
    ("max-asks", ""),
    ("policy", "audit"),
    ("agreement", "0.97"),
    ("confidence", "0.95"),
    ("threshold", "0.92"),
    ("explore", "0.05"),
    ("first-parent", "false"),
    ("exclude-author", ""),
    ("sample", ""),
    ("bots", ""),
    ("include-bots", "false"),
    ("tags", ""),
];

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub value: String,
    /// As in `global` or `local`.
    pub scope: String,
}

impl Entry {
    /// Git's own keys are in camel case, so `batchSize` is taken for `batch-size`.
    pub fn sets(&self, name: &str) -> bool {
        self.key
            .strip_prefix(SECTION)
            .is_some_and(|own| own.replace('-', "") == name.replace('-', ""))
    }
}

/// The configuration that git sees in each of a job's repositories.
pub struct Settings(Vec<Vec<Entry>>);

impl Settings {
    pub fn read<'a>(places: impl IntoIterator<Item = &'a Git>) -> Result<Self> {
        let read = |git: &Git| {
            let listing = git.text(["config", "--list", "--show-scope", "-z"])?;
            let fields: Vec<&str> = listing.split('\0').collect();
            let entry = |&[scope, setting]: &[&str; 2]| {
                // A key without a value is true.
                let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
                Entry {
                    key: key.to_owned(),
                    value: value.to_owned(),
                    scope: scope.to_owned(),
                }
            };
            Ok(fields.as_chunks().0.iter().map(entry).collect())
        };
        Ok(Self(places.into_iter().map(read).collect::<Result<_>>()?))
    }

    /// The first repository's entries, from the weakest to the strongest.
    pub fn entries(&self) -> &[Entry] {
        &self.0[0]
    }

    /// One of git's own settings.
    pub fn of_git(&self, key: &str) -> Option<&str> {
        self.entries()
            .iter()
            .rfind(|entry| entry.key == key)
            .map(|entry| entry.value.as_str())
    }

    /// Every value of a setting. An empty one clears those before it, as it does for git.
    pub fn list(&self, name: &str) -> Result<Vec<&str>> {
        self.agreed(name, |values| values)
    }

    /// The values of a setting in the narrowest scope that has any.
    pub fn nearest_list(&self, name: &str) -> Result<Vec<&str>> {
        let (mut values, set) = (self.list(name)?, || {
            self.entries().iter().rev().filter(|entry| entry.sets(name))
        });
        let nearest = set()
            .take_while(|entry| Some(&entry.scope) == set().next().map(|last| &last.scope))
            .count();
        values.drain(..values.len().saturating_sub(nearest));
        Ok(values)
    }

    /// The configuration up to the scope that sets `name`, without the narrower ones.
    pub fn as_of(&self, name: &str) -> Self {
        let until_its_scope = |entries: &Vec<Entry>| {
            let scope = entries
                .iter()
                .rfind(|entry| entry.sets(name))
                .map(|entry| &entry.scope);
            let end = entries
                .iter()
                .rposition(|entry| Some(&entry.scope) == scope)
                .map_or(0, |last| last + 1);
            entries[..end].to_vec()
        };
        Self(self.0.iter().map(until_its_scope).collect())
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.chosen(name, None)
    }

    /// A sentence for each key in our section that is no setting.
    pub fn typos(&self) -> impl Iterator<Item = String> {
        let is_unknown = |entry: &&Entry| {
            entry.key.starts_with(SECTION) && !ALL.iter().any(|(name, _)| entry.sets(name))
        };
        self.entries()
            .iter()
            .filter(is_unknown)
            .map(|entry| format!("{} is not a setting, and is ignored.", entry.key))
    }

    /// One repository's choice of model must not send another's messages away, so all must agree.
    fn agreed<'a, T: PartialEq>(
        &'a self,
        name: &str,
        choose: impl Fn(Vec<&'a str>) -> T,
    ) -> Result<T> {
        let chosen = |entries: &'a Vec<Entry>| {
            let values: Vec<&str> = entries
                .iter()
                .filter(|entry| entry.sets(name))
                .map(|entry| entry.value.as_str())
                .collect();
            choose(
                values
                    .rsplit(|value| value.is_empty())
                    .next()
                    .unwrap_or_default()
                    .to_vec(),
            )
        };
        let first = chosen(&self.0[0]);
        if self.0[1..].iter().any(|entries| chosen(entries) != first) {
            bail!(
                "the repositories disagree on {SECTION}{name}; choose one value with `git -c {SECTION}{name}=VALUE label-commits ...`"
            );
        }
        Ok(first)
    }

    /// The flag's value or the configured one, if there is either.
    pub fn chosen<T: FromStr<Err: Display>>(
        &self,
        name: &str,
        flag: Option<T>,
    ) -> Result<Option<T>> {
        if flag.is_some() {
            return Ok(flag);
        }
        let parse = |value: &str| {
            value.parse().or_else(|error| {
                wrong_usage(format!("the setting {SECTION}{name} is '{value}': {error}"))
            })
        };
        self.agreed(name, |values| values.last().copied())?
            .map(parse)
            .transpose()
    }

    /// The same, or else the default.
    pub fn value<T: FromStr<Err: Display>>(&self, name: &str, flag: Option<T>) -> Result<T> {
        let default = ALL
            .iter()
            .find(|setting| setting.0 == name)
            .map_or("", |setting| setting.1);
        self.chosen(name, flag)?.map_or_else(
            || default.parse().map_err(|error| anyhow!("{name}: {error}")),
            Ok,
        )
    }

    pub fn switch(&self, name: &str, flag: bool) -> Result<bool> {
        Ok(self.value(name, flag.then_some(Switch(true)))?.0)
    }
}

/// True or false, in any of git's spellings.
pub struct Switch(pub bool);

impl FromStr for Switch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        git2::Config::parse_bool(text)
            .map(Self)
            .map_err(|_| "expected true or false")
    }
}
