//! Who owns each file, by the rules that GitHub documents for `CODEOWNERS`.
//!
//! The patterns form a tree with one path component on each edge, so a lookup costs about as much
//! with thousands of rules as with ten.

use anyhow::Result;
use foldhash::HashMap;
use gix_attributes::glob::wildmatch;
use smallvec::SmallVec;

use super::Repository;

/// GitHub uses the first of these that exists.
pub const LOCATIONS: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
/// GitHub does not load a larger file.
const LARGEST_FILE: u64 = 3 << 20;

#[derive(Default)]
pub struct Owners {
    root: Node,
    /// The numbers of the lines that GitHub would skip as invalid, counted from 1.
    pub skipped_lines: Vec<usize>,
}

#[derive(Clone)]
struct Rule {
    line: usize,
    owners: Vec<String>,
}

/// What may follow the components that lead here.
#[derive(Default)]
struct Node {
    by_name: HashMap<String, Node>,
    by_wildcard: Wildcards,
    /// What follows `**`, which stands for any number of folders.
    at_any_depth: Option<Box<Node>>,
    /// The last rule for a file that ends here, and the last for the files in a folder that does.
    for_file: Option<Rule>,
    for_folder: Option<Rule>,
}

/// Components with wildcards, found by their longest plain end so that few need to be tried.
#[derive(Default)]
struct Wildcards {
    by_prefix: HashMap<Vec<u8>, HashMap<String, Node>>,
    by_suffix: HashMap<Vec<u8>, HashMap<String, Node>>,
    /// The lengths of those prefixes and suffixes.
    lengths: Vec<usize>,
}

impl Owners {
    /// The rules at `HEAD`, if there is such a file.
    pub fn read(repository: &Repository) -> Result<Option<Self>> {
        for path in LOCATIONS {
            if let Some(bytes) = repository.file_at_head(path, LARGEST_FILE)? {
                return Ok(Some(Self::parse(&String::from_utf8_lossy(&bytes))));
            }
        }
        Ok(None)
    }

    pub fn parse(text: &str) -> Self {
        let mut rules = Self::default();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (line, text) in (1..).zip(text.split(['\n', '\r'])) {
            let text = text.trim_start();
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let (pattern, rest) = split_after_pattern(text);
            match owners_in(rest) {
                Some(owners) if is_valid(pattern) => rules.add(pattern, Rule { line, owners }),
                _ => rules.skipped_lines.push(line),
            }
        }
        rules
    }

    /// The owners of the file at `path`, from the last rule that matches it. There may be none.
    pub fn of(&self, path: &str) -> &[String] {
        let components: SmallVec<[&str; 12]> = path.split('/').collect();
        let rule = self.root.last_match(&components);
        rule.map_or(&[], |rule| &rule.owners)
    }

    fn add(&mut self, pattern: &str, rule: Rule) {
        let components = pattern.split('/').filter(|part| !part.is_empty());
        let mut components: Vec<&str> = components.collect();
        // As in `.gitignore`, only a slash before the end ties a pattern to the top folder.
        if !pattern.trim_end_matches('/').contains('/') {
            components.insert(0, "**");
        }
        components.dedup_by(|next, previous| *next == "**" && *previous == "**");
        // Unlike in `.gitignore`, `docs/*` does not reach into the folders that it matches.
        let matches_folders = !pattern.ends_with("/*");
        let matches_files = !pattern.ends_with('/');
        if pattern == "/" {
            return;
        }
        if components.last() == Some(&"**") {
            components.push("*");
        }
        let mut node = &mut self.root;
        for component in components {
            node = node.child(component);
        }
        if matches_folders {
            node.for_folder = Some(rule.clone());
        }
        if matches_files {
            node.for_file = Some(rule);
        }
    }
}

impl Node {
    fn child(&mut self, component: &str) -> &mut Self {
        if component == "**" {
            self.at_any_depth.get_or_insert_default()
        } else if component.contains(is_special) {
            self.by_wildcard.child(component)
        } else {
            self.by_name.entry(component.to_owned()).or_default()
        }
    }

    fn last_match<'a>(&'a self, components: &[&str]) -> Option<&'a Rule> {
        let Some((name, rest)) = components.split_first() else {
            return self.for_file.as_ref();
        };
        let mut last = self.for_folder.as_ref();
        if let Some(node) = self.by_name.get(*name) {
            last = later(last, node.last_match(rest));
        }
        for node in self.by_wildcard.matching(name.as_bytes()) {
            last = later(last, node.last_match(rest));
        }
        if let Some(node) = &self.at_any_depth {
            for skipped in 0..components.len() {
                last = later(last, node.last_match(&components[skipped..]));
            }
        }
        last
    }
}

impl Wildcards {
    fn child(&mut self, glob: &str) -> &mut Node {
        let prefix = glob.split(is_special).next().unwrap_or_default();
        let suffix = glob.rsplit(is_special).next().unwrap_or_default();
        let (index, end) = if prefix.len() > suffix.len() {
            (&mut self.by_prefix, prefix)
        } else {
            (&mut self.by_suffix, suffix)
        };
        if !self.lengths.contains(&end.len()) {
            self.lengths.push(end.len());
        }
        let globs = index.entry(end.into()).or_default();
        globs.entry(glob.to_owned()).or_default()
    }

    fn matching(&self, name: &[u8]) -> SmallVec<[&Node; 2]> {
        let mut nodes = SmallVec::new();
        for &length in self.lengths.iter().filter(|&&length| length <= name.len()) {
            let by_prefix = self.by_prefix.get(&name[..length]);
            let by_suffix = self.by_suffix.get(&name[name.len() - length..]);
            for (glob, node) in by_prefix.into_iter().chain(by_suffix).flatten() {
                if wildmatch(glob.as_str().into(), name.into(), wildmatch::Mode::empty()) {
                    nodes.push(node);
                }
            }
        }
        nodes
    }
}

fn later<'a>(one: Option<&'a Rule>, other: Option<&'a Rule>) -> Option<&'a Rule> {
    one.into_iter().chain(other).max_by_key(|rule| rule.line)
}

fn is_special(character: char) -> bool {
    matches!(character, '*' | '?' | '\\')
}

/// Each character that no backslash escapes, with its position.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut follows_backslash = false;
    text.char_indices().filter(move |&(_, character)| {
        let is_escaped = follows_backslash;
        follows_backslash = character == '\\' && !is_escaped;
        !is_escaped
    })
}

fn split_after_pattern(line: &str) -> (&str, &str) {
    let blank = unescaped(line).find(|(_, character)| character.is_ascii_whitespace());
    line.split_at(blank.map_or(line.len(), |(position, _)| position))
}

/// GitHub has no negation, no character ranges, and no way to escape a leading `#`.
fn is_valid(pattern: &str) -> bool {
    let has_range = unescaped(pattern).any(|(_, character)| matches!(character, '[' | ']'));
    !has_range && !pattern.starts_with('!') && !pattern.starts_with(r"\#")
}

/// The owners before any comment. `None` if one is not `@user`, `@org/team` or an address.
fn owners_in(text: &str) -> Option<Vec<String>> {
    let before_comment = text.split('#').next().unwrap_or_default();
    let mut owners: Vec<String> = Vec::new();
    for owner in before_comment.split_whitespace() {
        let (_, name) = owner.split_once('@')?;
        if name.is_empty() || name.contains(['@', ',']) {
            return None;
        }
        if !owners.iter().any(|known| known.eq_ignore_ascii_case(owner)) {
            owners.push(owner.to_owned());
        }
    }
    Some(owners)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_github_documents() {
        // Each pattern, the files that it matches, and some that it does not.
        let cases = [
            ("*", "a|a/b/c", ""),
            ("*.js", "a.js|x/y/a.js|lib.js/a", "a.JS|a.json"),
            (
                "/build/logs/",
                "build/logs/a/b",
                "x/build/logs/a|build/logs",
            ),
            ("docs/*", "docs/a.md", "docs/x/a.md|x/docs/a.md|docs"),
            ("/*", "a", "a/b"),
            ("apps/", "apps/a|x/apps/y/a", "apps|x/apps|myapps/a"),
            ("**/logs", "logs/a|x/y/logs/a|x/logs", "x/logs2"),
            ("/apps/github", "apps/github|apps/github/a", "apps/github2"),
            ("a/**/b", "a/b|a/x/y/b/c", "x/a/b"),
            ("a/**", "a/b|a/b/c", "a"),
            ("/src/*/test?.c", "src/x/test1.c", "src/x/y/test1.c"),
            ("*test*", "x/a_test_b", "x/tes"),
            (r"my\ docs/", "my docs/a", "my/a"),
            (r"app/\[id\]/", "app/[id]/a", "app/i/a"),
            ("c#/", "c#/a", "c/a"),
        ];
        for (pattern, matched, unmatched) in cases {
            let owners = Owners::parse(&format!("{pattern} @a"));
            for path in matched.split('|') {
                assert_eq!(owners.of(path), ["@a"], "{pattern} on {path}");
            }
            for path in unmatched.split_terminator('|') {
                assert!(owners.of(path).is_empty(), "{pattern} on {path}");
            }
        }
    }

    #[test]
    fn the_last_valid_match_wins() {
        let text = "# Owners\r\n/apps/a.js @early\r* @all\n*.js @js x@example.com #@not\n\
                    /apps/github\n!*.js @x\n*.[jt]s @x\n\\#a @x\n*.js nobody";
        let owners = Owners::parse(text);
        assert_eq!(owners.of("#a"), ["@all"]);
        assert_eq!(owners.of("apps/a.js"), ["@js", "x@example.com"]);
        assert!(owners.of("apps/github/a.js").is_empty());
        assert_eq!(owners.skipped_lines, [6, 7, 8, 9]);
    }
}
