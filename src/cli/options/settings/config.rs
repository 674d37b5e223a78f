//! The configuration that git sees in one repository.

use std::str::FromStr;

use anyhow::Result;

use crate::history::Git;

/// What the keys of our settings start with.
pub const SECTION: &str = "label-commits.";

/// One line of `git config --list`.
pub struct Entry {
    pub key: String,
    pub value: String,
    /// Where it was set, as in `global` or `local`.
    pub scope: String,
}

impl Entry {
    /// Whether this entry is for our setting `name`. Git's own keys are in camel case, so
    /// `batchSize`, which git lists as `batchsize`, is taken for `batch-size`.
    pub fn sets(&self, name: &str) -> bool {
        match self.key.strip_prefix(SECTION) {
            Some(key) => without_hyphens(key).eq(without_hyphens(name)),
            None => false,
        }
    }
}

fn without_hyphens(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&character| character != '-')
}

/// Reads every entry, from the broadest scope to the narrowest. A later entry overrides an earlier.
pub fn read(git: &Git) -> Result<Vec<Entry>> {
    let listing = git.configuration()?;
    let mut fields = listing.split('\0');
    let mut entries = Vec::new();
    while let Some(scope) = fields.next()
        && let Some(key_and_value) = fields.next()
    {
        // Git takes a key without a value to be true.
        let (key, value) = key_and_value
            .split_once('\n')
            .unwrap_or((key_and_value, "true"));
        entries.push(Entry {
            key: key.to_owned(),
            value: value.to_owned(),
            scope: scope.to_owned(),
        });
    }
    Ok(entries)
}

/// The entries for the setting `name` that are in force. An empty value clears those before it,
/// as it does for git's own lists.
pub fn in_force<'a>(entries: &'a [Entry], name: &str) -> Vec<&'a Entry> {
    let mut found = Vec::new();
    for entry in entries.iter().filter(|entry| entry.sets(name)) {
        if entry.value.is_empty() {
            found.clear();
        } else {
            found.push(entry);
        }
    }
    found
}

/// The entries of the narrowest scope that sets `name`, and of all broader scopes.
pub fn up_to_scope_of<'a>(entries: &'a [Entry], name: &str) -> &'a [Entry] {
    let Some(setter) = entries.iter().rfind(|entry| entry.sets(name)) else {
        return &[];
    };
    let narrower = entries.iter().rev();
    let narrower = narrower.take_while(|entry| entry.scope != setter.scope);
    &entries[..entries.len() - narrower.count()]
}

/// True or false, in any of git's spellings.
pub struct Switch(pub bool);

impl FromStr for Switch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(Self(true)),
            "false" | "no" | "off" | "" => Ok(Self(false)),
            other => match other.parse::<i64>() {
                Ok(number) => Ok(Self(number != 0)),
                Err(_) => Err("expected true or false"),
            },
        }
    }
}
