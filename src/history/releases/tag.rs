//! What a tag's name says: its family, its version, and whether that version is final.

use smallvec::SmallVec;

/// After a version, these mark a preview. So does `x`, as in `2.3.x`, which names a branch's tip.
const PREVIEW_WORDS: &str = "alpha beta rc cr pre preview prerelease dev devel develop development \
    nightly canary snapshot next milestone ea test testing experimental exp insider insiders \
    unstable edge draft candidate tp wip latest x";
/// These mark one only before a number, as in `2.0a1` or `8.0-m01`. In `3.7a` the letter is a fix.
const PREVIEW_LETTERS: &str = "a b c m";
/// These mark one at the end of what comes before the version, as in `rc-8_22` or `app-nightly-12`.
const PREVIEW_PREFIXES: &str = "alpha beta rc nightly canary snapshot preview prerelease";
/// These mark a final release, or a fix to one.
const FINAL_WORDS: &str = "final release rel ga stable lts esr sp sr p pl patch post hotfix fix \
    security u update r rev";
/// The names of tags that follow the newest build.
const MOVING_NAMES: &str = "latest nightly stable current continuous rolling tip edge head lts";

pub type Version = SmallVec<[u64; 4]>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Final,
    Preview,
    /// A single letter, as in `3.7a`, which some projects put before `3.7` and some after.
    Lettered,
    /// A suffix such as `-jre`, `-2` or `-scripting`, which only the other tags can explain.
    Unknown,
}

pub struct TagName {
    /// What comes before the version, as it is spelled: `ignore-v` in `ignore-v0.4`.
    pub prefix: String,
    pub version: Version,
    pub stage: Stage,
    /// The first word after the version, in lower case.
    pub suffix: String,
}

impl TagName {
    /// `None` for a name without a version.
    pub fn parse(name: &str) -> Option<Self> {
        // What follows a plus describes the build, and not the version.
        let name = match name.rsplit_once('+') {
            Some((before, _)) if before.contains(is_digit) => before,
            _ => name,
        };
        let (prefix, rest) = name.split_at(version_start(name)?);
        let (version, suffix) = split_version(rest);
        let suffix = suffix.to_lowercase();
        let family = family_of(prefix);
        let last_word = family
            .rsplit(['-', '_', '/', '.'])
            .next()
            .unwrap_or_default();
        let is_preview = is_among(PREVIEW_PREFIXES, last_word) || family == "pre";
        Some(Self {
            prefix: prefix.to_owned(),
            version,
            stage: if is_preview {
                Stage::Preview
            } else {
                stage_of(&suffix)
            },
            suffix: words(&suffix).next().unwrap_or_default().to_owned(),
        })
    }

    /// `v1.2` and `1.2` are of one family, and so are `curl-7.9` and `curl_7_9`.
    pub fn family(&self) -> String {
        family_of(&self.prefix)
    }
}

/// Whether a name without a version is that of a preview or of a tag that moves.
pub fn is_provisional(name: &str) -> bool {
    let name = name.to_lowercase();
    words(&name).any(|word| is_among(MOVING_NAMES, word) || is_among(PREVIEW_WORDS, word))
}

fn family_of(prefix: &str) -> String {
    let is_separator = |c: char| !c.is_alphanumeric();
    let prefix = prefix.to_lowercase();
    let family = prefix.trim_end_matches(is_separator);
    match family.strip_suffix('v') {
        Some(rest) if !rest.ends_with(char::is_alphanumeric) => {
            rest.trim_end_matches(is_separator).to_owned()
        }
        _ => family.to_owned(),
    }
}

/// The first number that is not part of a word, as the 4 in `log4j-2.1` is.
fn version_start(name: &str) -> Option<usize> {
    // In `es-2015@1.0` or `api/2/v1.0`, the version is in the last part.
    let last_part = name.rfind(['@', '/']).map_or(0, |at| at + 1);
    let from = if name[last_part..].contains('.') {
        last_part
    } else {
        0
    };
    let starts_number = |&at: &usize| at >= from && !name[..at].ends_with(is_digit);
    let digits = name.match_indices(is_digit).map(|(at, _)| at);
    let mut numbers = digits.filter(starts_number);
    let is_version = |&at: &usize| {
        let before = name[..at].trim_end_matches(['v', 'V']);
        let after = name[at..].trim_start_matches(is_digit);
        let is_dotted = after
            .strip_prefix(['.', '_'])
            .is_some_and(|it| it.starts_with(is_digit));
        is_dotted || !before.ends_with(char::is_alphanumeric)
    };
    numbers.clone().find(is_version).or_else(|| numbers.next())
}

/// A hyphen joins numbers in `2024-03-01`, but starts the suffix in `1.2.0-3`.
fn split_version(mut text: &str) -> (Version, &str) {
    let mut version = Version::new();
    let mut hyphens_join = true;
    loop {
        let end = text.find(|c| !is_digit(c)).unwrap_or(text.len());
        let (number, rest) = text.split_at(end);
        version.push(number.parse().unwrap_or(u64::MAX));
        let joins = |c: char| c == '.' || c == '_' || (c == '-' && hyphens_join);
        match rest.strip_prefix(joins) {
            Some(next) if next.starts_with(is_digit) => text = next,
            _ => return (version, rest),
        }
        hyphens_join &= rest.starts_with('-');
    }
}

fn stage_of(suffix: &str) -> Stage {
    let has_number = suffix.contains(is_digit);
    let first_word = words(suffix).next().unwrap_or_default();
    if words(suffix).any(|word| is_among(PREVIEW_WORDS, word))
        || (has_number && is_among(PREVIEW_LETTERS, first_word))
    {
        Stage::Preview
    } else if suffix.is_empty() || words(suffix).any(|word| is_among(FINAL_WORDS, word)) {
        Stage::Final
    } else if suffix.len() <= 2 && suffix == first_word {
        Stage::Lettered
    } else {
        Stage::Unknown
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphabetic());
    words.filter(|word| !word.is_empty())
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_split_into_family_and_version() {
        let cases: [(&str, &str, &[u64]); 9] = [
            ("v1.2.3+build.5", "", &[1, 2, 3]),
            ("V_10_5_P1", "", &[10, 5]),
            ("curl-8_21_0", "curl", &[8, 21, 0]),
            ("go1.21.0", "go", &[1, 21, 0]),
            ("log4j-2.1", "log4j", &[2, 1]),
            ("libuv-v1.0", "libuv", &[1, 0]),
            ("@scope/es-2015@1.0.0", "@scope/es-2015", &[1, 0, 0]),
            ("2026-08-17.4", "", &[2026, 8, 17, 4]),
            ("r45", "r", &[45]),
        ];
        for (name, family, version) in cases {
            let tag = TagName::parse(name).unwrap();
            assert_eq!(tag.family(), family, "{name}");
            assert_eq!(&tag.version[..], version, "{name}");
            assert_eq!(tag.stage, Stage::Final, "{name}");
        }
    }
}
