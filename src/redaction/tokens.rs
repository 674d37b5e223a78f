//! Finds the tokens that give themselves away, by an issuer's prefix or by looking random.
//!
//! The prefixes follow the rule set of gitleaks (<https://github.com/gitleaks/gitleaks>), with a
//! few newer issuers added. Its exact lengths are not required here: a token that was cut short or
//! wrapped still tells too much, and issuers change their lengths.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::values;

/// Prefixes that little else starts with, separated by spaces.
const DISTINCT_PREFIXES: &str = "\
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ \
    glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- gloas- glsoat- glagent- GR1348941 \
    AKIA ASIA ABIA ACCA ABSK bedrock-api-key- AIza ya29. GOCSPX- LTAI \
    sk- gsk_ xai- pplx- hf_ api_org_ r8_ nvapi- \
    xoxa- xoxb- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- \
    sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_ sq0atp- sq0csp- FLWSECK \
    shpat_ shpca_ shppa_ shpss_ shippo_live_ shippo_test_ duffel_live_ duffel_test_ EZAK EZTK \
    npm_ pypi- rubygems_ CLOJARS_ dckr_pat_ AKCp cmVmd \
    doo_v1_ dop_v1_ dor_v1_ HRKU- fo1_ fm1a_ fm1r_ fm2_ tk-us- sbp_ sb_secret_ nfp_ tskey- \
    pscale_tkn_ pscale_oauth_ pscale_pw_ hvs. hvb. dp.pt. dp.st. ops_eyJ AGE-SECRET-KEY-1 \
    glc_ glsa_ sntrys_ sntryu_ dt0c01. NRAK- sgp_ sqp_ squ_ sha256~ \
    SG. xkeysib- PMAK- lin_api_ ntn_ rdme_ ATATT figd_ fio-u- pnu_ p8e- eyJ ZXlK";
const SHORTEST_AFTER_DISTINCT_PREFIX: usize = 12;

/// Prefixes that ordinary names have too, so they count only before a long unbroken run.
const COMMON_PREFIXES: &str = "dapi pul- ico- key- secret_ SK API- EAA 4b1d";
const SHORTEST_RUN_AFTER_COMMON_PREFIX: usize = 26;

/// More than a name has, even with a date in it.
const MANY_DIGITS: usize = 9;
const SHORTEST_TOKEN: usize = 16;
/// Without a prefix, a shorter run is more likely to be the id of something.
const SHORTEST_UNMARKED_TOKEN: usize = 32;
/// Digests look as random as keys, but lock files and fingerprints say what they are.
const DIGEST_NAMES: &[&str] = &["sha1", "sha256", "sha384", "sha512", "h1:", "base64,"];

static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let prefixes = DISTINCT_PREFIXES
        .split(' ')
        .chain(COMMON_PREFIXES.split(' '));
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(prefixes)
        .expect("the list is small")
});

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut start = 0;
    for run in text.as_bytes().split(|&byte| !is_token_byte(byte)) {
        if run.len() >= SHORTEST_TOKEN {
            // A full stop after a token ends the sentence.
            let word = text[start..start + run.len()].trim_end_matches('.');
            let end = start + word.len();
            if let Some(offset) = start_of_prefixed_token(word) {
                found.push(start + offset..end);
            } else if is_unmarked_token(&text[..start], word) {
                found.push(start..end);
            }
        }
        start += run.len() + 1;
    }
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+' | b'/' | b'~')
}

/// Where in `word` a token with a known prefix starts. It may follow a path or a diff's `+`.
fn start_of_prefixed_token(word: &str) -> Option<usize> {
    for prefix in PREFIXES.find_iter(word) {
        if word[..prefix.start()].ends_with(char::is_alphanumeric) {
            continue;
        }
        let name = &word[prefix.range()];
        let rest = &word[prefix.end()..];
        let is_token = if COMMON_PREFIXES.split(' ').any(|common| common == name) {
            let run = values::unbroken_runs(rest).next().unwrap_or_default();
            run.len() >= SHORTEST_RUN_AFTER_COMMON_PREFIX && values::has_digit(run)
        } else {
            let up_to_slash = rest.split('/').next().unwrap_or_default();
            rest.len() >= SHORTEST_AFTER_DISTINCT_PREFIX && is_no_name(up_to_slash)
        };
        if is_token {
            return Some(prefix.start());
        }
    }
    None
}

/// Tells what follows a token's prefix from the rest of a name such as `npm_config_registry`.
fn is_no_name(rest: &str) -> bool {
    let digits = rest.bytes().filter(u8::is_ascii_digit).count();
    digits >= MANY_DIGITS || values::has_generated_run(rest) || values::is_long_run(rest)
}

/// Whether `word` is a key of no known issuer, or a line from the middle of a private key.
fn is_unmarked_token(before: &str, word: &str) -> bool {
    if word.len() < SHORTEST_UNMARKED_TOKEN || !values::is_random(word) {
        return false;
    }
    // Links are full of random ids, and their secret parts have rules of their own.
    let attached = before
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    let whole = format!("{attached}{word}").to_ascii_lowercase();
    !whole.contains("://") && !DIGEST_NAMES.iter().any(|name| whole.contains(name))
}
