//! What a file is for, going by its path.
//!
//! The built-in classifier was trained on these roles, so retrain it after a large change here.

mod folders;
mod names;

use folders::role_of_folders;
use names::{
    extension_role, is_build_file, is_document, is_generated, is_message_bundle, is_test_file,
    may_hold_translations,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Source,
    Tests,
    Docs,
    /// Building, packaging, dependencies, CI and the settings of tools.
    Build,
    Translations,
    /// Written by a tool: lock files, minified code, snapshots and the like.
    Generated,
    /// A copy of another project.
    Vendored,
    /// Data, settings, pictures and whatever else is left.
    Other,
}

impl Role {
    /// In the order of their declaration.
    pub const ALL: [Self; 8] = [
        Self::Source,
        Self::Tests,
        Self::Docs,
        Self::Build,
        Self::Translations,
        Self::Generated,
        Self::Vendored,
        Self::Other,
    ];
}

/// The role of the file at `path`, which is relative to the repository's root.
pub fn role(path: &str) -> Role {
    let (folders, original_name) = path.rsplit_once('/').unwrap_or(("", path));
    let mut buffer = [0; LONGEST_NAME];
    let name = lower_case(original_name, &mut buffer);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let by_extension = extension_role(extension);
    let by_folder = role_of_folders(folders);

    if by_folder == Some(Role::Vendored) {
        return Role::Vendored;
    }
    if by_folder == Some(Role::Generated) || is_generated(name, stem, extension) {
        return Role::Generated;
    }
    if by_extension == Role::Translations || is_message_bundle(stem, extension) {
        return Role::Translations;
    }
    if by_folder == Some(Role::Tests) {
        return Role::Tests;
    }
    if is_build_file(name, stem, extension) {
        return Role::Build;
    }
    if by_extension == Role::Source && is_test_file(original_name, stem) {
        return Role::Tests;
    }
    match by_folder {
        // Beside the translations there is often the code that loads them.
        Some(Role::Translations) if by_extension == Role::Docs => Role::Docs,
        Some(Role::Translations) if !may_hold_translations(stem, extension) => by_extension,
        Some(Role::Build) if by_extension == Role::Docs => Role::Docs,
        Some(role) => role,
        None if by_extension == Role::Other && is_document(stem) => Role::Docs,
        None => by_extension,
    }
}

/// Only the end of a longer name is read.
const LONGEST_NAME: usize = 64;

fn lower_case<'a>(name: &str, buffer: &'a mut [u8; LONGEST_NAME]) -> &'a str {
    let start = name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME));
    let end_of_name = &name.as_bytes()[start..];
    let copy = &mut buffer[..end_of_name.len()];
    copy.copy_from_slice(end_of_name);
    copy.make_ascii_lowercase();
    str::from_utf8(copy).unwrap_or_default()
}

/// Such as `de`, `pt-br` or `zh_cn`.
fn is_locale(name: &str) -> bool {
    let language = name.split(['-', '_']).next().unwrap_or_default();
    language.len() == 2 && name.len() <= 7 && language.bytes().all(|b| b.is_ascii_lowercase())
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    // Comparing the last byte first spares most calls to compare the rest.
    let last = name.as_bytes().last();
    let fits = |ending: &&str| ending.as_bytes().last() == last && name.ends_with(ending);
    endings.iter().any(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_get_their_roles() {
        let cases = [
            (Role::Source, "src/latest.rs app/i18n/loader.go a/deps/b.c"),
            (Role::Source, "src/main/java/com/example/vendor/Shop.java"),
            (
                Role::Tests,
                "tests/a.json a_test.go A/ParserTest.cs a.spec.ts",
            ),
            (
                Role::Docs,
                "README docs/conf.py .github/SECURITY.md a/b.rst",
            ),
            (
                Role::Build,
                "Makefile.am .github/a.yml a/package.json .npmrc",
            ),
            (
                Role::Translations,
                "po/de.po a/locales/fr.json a_de.properties",
            ),
            (Role::Translations, "res/values-pt-rBR/strings.xml"),
            (
                Role::Generated,
                "Cargo.lock a/pnpm-lock.yaml a.min.js a.pb.go",
            ),
            (
                Role::Vendored,
                "deps/lua/a.c tests/vendor/a.js vendor/README",
            ),
            (Role::Other, "logo.png res/values-night/a.xml é"),
        ];
        for (expected, paths) in cases {
            for path in paths.split(' ') {
                assert_eq!(role(path), expected, "{path}");
            }
        }
        assert_eq!(role(&format!("{}.rs", "é".repeat(99))), Role::Source);
    }
}
