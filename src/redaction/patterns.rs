//! Finds secrets by the syntax around them: private keys, URLs, headers and command lines.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::Regex;

use super::{regex, values};

struct Rule {
    /// The pattern is compiled and tried only on a text that has one of these, in any letter case.
    keywords: &'static [&'static str],
    /// Whichever of its groups takes part in a match is the secret.
    pattern: &'static str,
    /// A further check on that group.
    accepts: fn(&str) -> bool,
}

const RULES: [Rule; 11] = [
    // A private key, whole or without one of its ends. Its lines may be quoted or escaped.
    Rule {
        keywords: &["private key-", "private key block-", "private key -"],
        pattern: r#"(?x)
            ( -*BEGIN [A-Z0-9\x20]* PRIVATE\x20KEY [A-Z\x20]* -+
              (?: (?s:.*?) END [A-Z0-9\x20]* PRIVATE\x20KEY [A-Z\x20]* -+
                | (?: (?: [\s"',>+-] | \\[nr] )* (?: [A-Za-z0-9+/=]{8,} | [A-Za-z-]+:\x20.* ) )+ ) )
            | ( [A-Za-z0-9+/]{12} (?: [A-Za-z0-9+/=]* ["',]* (?: \r?\n | \\n ) [\s"'>+-]* )+
                -+END [A-Z0-9\x20]* PRIVATE\x20KEY [A-Z\x20]* -+ )"#,
        accepts: has_key_material,
    },
    // A URL's user and password. The password may hold an `@`, or a `/` if it is no port number.
    Rule {
        keywords: &["@"],
        pattern: r#"(?x) ://
            ( [^\s/:"'<>]* : (?: [^\s/"<>]+ | [0-9]* [^\s/@"<>0-9] [^\s@"<>]* ) ) @ [A-Za-z0-9\[$%{]"#,
        accepts: has_real_password,
    },
    // A token in place of a URL's user.
    Rule {
        keywords: &["@"],
        pattern: r"://([A-Za-z0-9_.~%+=-]{12,}):?@",
        accepts: values::has_generated_run,
    },
    // The connection strings of Go's MySQL driver and of Oracle, which have no `://`.
    Rule {
        keywords: &["@tcp(", "@unix(", "oracle:thin:"],
        pattern: r"[A-Za-z0-9_]:(\S+)@(?:tcp|unix)\(|oracle:thin:[A-Za-z0-9_]+/([^\s@]+)@",
        accepts: is_real,
    },
    // Whoever knows a webhook's address can post to it.
    Rule {
        keywords: &["hooks.", "/webhook", "/hook/"],
        pattern: r"(?x)
            (?: hooks\.[a-z]+\.com/[a-z]+ | [a-z]\.[a-z]{2,}/ (?:[a-z0-9_-]+/)* (?: webhook(?:s|b2)? | hook ) )
            / ( [A-Za-z0-9_/@-]{16,} )",
        accepts: values::has_generated_run,
    },
    // The code that OAuth sends back in a URL.
    Rule {
        keywords: &["?code=", "&code="],
        pattern: r"[?&]code=([A-Za-z0-9_.%/=-]{16,})",
        accepts: values::has_generated_run,
    },
    // A Telegram bot's token.
    Rule {
        keywords: &[":aa"],
        pattern: r"([0-9]{6,}:AA[A-Za-z0-9_-]{30,})",
        accepts: is_real,
    },
    // An Authorization header, with or without a scheme.
    Rule {
        keywords: &["authorization"],
        pattern: r#"(?x)
            (?i-u:authorization) [\\"'\]]* \x20* (?: => | [:=,] ) [\x20\\"'`]*
            (?: (?i-u: bearer | basic | token | bot | api-?key | negotiate | ntlm | oauth | ssws ) \x20+ )?
            ( [A-Za-z0-9_.~+/=:-]{6,} )"#,
        accepts: is_header_secret,
    },
    // Cookies, which stand in for a login.
    Rule {
        keywords: &["cookie:"],
        pattern: r#"(?i-u:cookie): *((?:[A-Za-z0-9_.-]+=[^\s;"']*;? ?)*[A-Za-z0-9_.-]+=[^\s;"']+)"#,
        accepts: values::has_generated_run,
    },
    // `curl -u user:password`.
    Rule {
        keywords: &[" -u", "-user"],
        pattern: r#" (?:-[uU] ?|--(?:proxy-)?user[ =])["']?([A-Za-z0-9_.@$-]+:[^\s"'`]{4,})"#,
        accepts: has_real_password,
    },
    // The one-letter flags that take a password.
    Rule {
        keywords: &[" -p", " -a "],
        pattern: r#"(?x)
            (?: (?: mysql | mariadb ) .*? \x20-p
              | (?: sshpass | docker\x20login | mongo ) (?: \x20.*? | [a-z]+\x20.*? )?? \x20-p \x20?
              | redis-cli (?: \x20-\S+ (?: \x20\S+ )? )*? \x20-a \x20 )
            ["']? ( [^\s"'`]{4,} )"#,
        accepts: is_real,
    },
];

/// Searches for all the rules' keywords at once.
struct Prefilter {
    keywords: AhoCorasick,
    /// For each keyword, the position of its rule in [`RULES`].
    rule_positions: Vec<usize>,
}

static PREFILTER: LazyLock<Prefilter> = LazyLock::new(|| {
    let mut keywords = Vec::new();
    let mut rule_positions = Vec::new();
    for (position, rule) in RULES.iter().enumerate() {
        keywords.extend(rule.keywords);
        rule_positions.resize(keywords.len(), position);
    }
    let keywords = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .build::<_, &&str>(keywords)
        .expect("the list is small");
    Prefilter {
        keywords,
        rule_positions,
    }
});

static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut was_tried = [false; RULES.len()];
    for keyword in PREFILTER.keywords.find_overlapping_iter(text) {
        let position = PREFILTER.rule_positions[keyword.pattern()];
        if was_tried[position] {
            continue;
        }
        was_tried[position] = true;
        let rule = &RULES[position];
        let pattern = COMPILED[position].get_or_init(|| regex(rule.pattern));
        for groups in pattern.captures_iter(text) {
            let secret = groups.iter().skip(1).flatten().next();
            if let Some(secret) = secret
                && (rule.accepts)(secret.as_str())
            {
                found.push(secret.range());
            }
        }
    }
}

/// A sentence about keys can name both ends of one, with nothing between them.
fn has_key_material(block: &str) -> bool {
    block.contains('\n') || values::has_generated_run(block)
}

fn is_real(value: &str) -> bool {
    !values::is_placeholder(value)
}

/// Whether `user:password` is more than an example of the form.
fn has_real_password(credentials: &str) -> bool {
    let (user, password) = credentials.split_once(':').unwrap_or_default();
    let is_example =
        user.starts_with("user") && ["pass", "passwd", "password", "pwd"].contains(&password);
    // Docker's `-u 1000:1000` is a user and a group.
    let is_numbers = credentials
        .split(':')
        .all(|part| part.parse::<u32>().is_ok());
    let is_url = password.starts_with("//");
    is_real(password) && !is_url && !is_example && !is_numbers
}

/// Prose also has words after "Authorization:", so the value must not look like one.
fn is_header_secret(value: &str) -> bool {
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    let has_both_cases = capitals >= 3 && value.contains(char::is_lowercase);
    let is_base64 = value.ends_with('=') || (has_both_cases && !value.contains('-'));
    let is_unusual = values::is_unlike_a_word(value) || values::has_generated_run(value);
    is_real(value) && (is_base64 || is_unusual)
}
