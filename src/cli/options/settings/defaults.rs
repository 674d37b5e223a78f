//! The one table of settings and their defaults, which lookups, `status` and the help all read.

/// Each setting's name and default. An empty default means that the setting is off until it is set.
pub const ALL: [(&str, &str); 29] = [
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
    ("send", "message"),
    ("reasoning", ""),
    ("batch-size", "40"),
    ("jobs", "8"),
    ("timeout", "120"),
    ("max-asks", ""),
    ("policy", "audit"),
    ("agreement", "0.97"),
    ("recall", "0.8"),
    ("confidence", "0.95"),
    ("threshold", "0.92"),
    ("explore", "0.05"),
    ("date", "committer"),
    ("first-parent", "false"),
    ("exclude-author", ""),
    ("sample", ""),
    ("bots", ""),
    ("include-bots", "false"),
    ("tags", ""),
];

/// Panics if there is no such setting, since the name comes from our code and never from a user.
pub fn default_of(setting: &str) -> &'static str {
    for (name, default) in ALL {
        if name == setting {
            return default;
        }
    }
    panic!("'{setting}' is missing from the table of settings")
}

/// A flag's help, followed by the default of its setting.
///
/// Such a flag cannot have clap's own `default_value`, because that would hide `git config`.
pub fn help_with_default(setting: &str, help: &str) -> String {
    format!("{help} [default: {}]", default_of(setting))
}
