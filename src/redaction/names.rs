//! Judges from a variable's, field's or flag's name what it is likely to hold.

/// What a name says about its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    /// A person may have chosen the value, so even a plain word can be secret.
    Password,
    /// A secret that a machine made.
    Token,
    /// Perhaps a secret, as with `key` or `token_url`. Only the value can tell.
    Unclear,
}

/// Every name that [`what_it_holds`] accepts has one of these in it, in some letter case.
pub const KEYWORDS: &[&str] = &[
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "auth",
    "credential",
    "sig",
    "salt",
    "sess",
    "bearer",
    "_pat",
    "senha",
    "contraseña",
    "пароль",
    "Пароль",
    "密码",
    "密碼",
    "密钥",
    "パスワード",
    "비밀번호",
];

const PASSWORD_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "requirepass",
    "masterauth",
];
const PASSWORD_WORDS: &[&str] = &[
    "pwd",
    "pw",
    "passe",
    "senha",
    "contraseña",
    "пароль",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
];
const TOKEN_ENDINGS: &[&str] = &[
    "secret",
    "token",
    "apikey",
    "secretkey",
    "accesskey",
    "密钥",
];
const TOKEN_WORDS: &[&str] = &["credential", "credentials", "bearer", "pat"];
/// The words that make a following `key` a secret one.
const KINDS_OF_KEY: &[&str] = &[
    "api",
    "access",
    "account",
    "admin",
    "app",
    "auth",
    "client",
    "deploy",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "service",
    "signing",
    "subscription",
];
const UNCLEAR_WORDS: &[&str] = &[
    "key",
    "auth",
    "pass",
    "sig",
    "signature",
    "salt",
    "session",
    "sessionid",
    "jsessionid",
    "phpsessid",
    "secrets",
    "tokens",
    "passwords",
];
/// Words at the end of a name that only say which secret it is, or how it is written.
const QUALIFIERS: &[&str] = &[
    "prod",
    "production",
    "staging",
    "dev",
    "test",
    "live",
    "old",
    "new",
    "value",
    "base",
    "b",
];

/// Whether an environment variable or a flag with this name should be taken to hold a secret.
pub fn names_a_secret(name: &str) -> bool {
    let is_clear = matches!(what_it_holds(name), Some(Holds::Password | Holds::Token));
    is_clear || name.to_uppercase().ends_with("KEY")
}

pub fn what_it_holds(name: &str) -> Option<Holds> {
    let all_words = words(name);
    let mut from_end = all_words.iter().map(String::as_str).rev();
    let last = from_end.find(|word| !QUALIFIERS.contains(word))?;
    let before_last = from_end.next();
    if is_password_word(last) {
        return Some(Holds::Password);
    }
    // Alone, `pass` is more often what a test or a compiler does.
    if last == "pass" && before_last.is_some() {
        return Some(Holds::Password);
    }
    let is_secret_key =
        last == "key" && before_last.is_some_and(|word| KINDS_OF_KEY.contains(&word));
    if is_secret_key || is_token_word(last) {
        return Some(Holds::Token);
    }
    let is_suggestive = |word: &String| {
        is_password_word(word) || is_token_word(word) || UNCLEAR_WORDS.contains(&word.as_str())
    };
    all_words
        .iter()
        .any(is_suggestive)
        .then_some(Holds::Unclear)
}

fn is_password_word(word: &str) -> bool {
    PASSWORD_WORDS.contains(&word) || PASSWORD_ENDINGS.iter().any(|end| word.ends_with(end))
}

fn is_token_word(word: &str) -> bool {
    TOKEN_WORDS.contains(&word) || TOKEN_ENDINGS.iter().any(|end| word.ends_with(end))
}

/// The words of a name in snake, kebab or camel case, in lower case and without digits.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut previous = ' ';
    for character in name.chars() {
        if previous.is_lowercase() && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(character);
        previous = character;
    }
    let parts = spaced.split(|character: char| !character.is_alphabetic());
    let parts = parts.filter(|part| !part.is_empty());
    parts.map(str::to_lowercase).collect()
}
