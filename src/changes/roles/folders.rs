//! What a path's folders say about its role.

use super::{LONGEST_NAME, Role, ends_with_any, is_locale, lower_case};

/// The outermost folder that has a role decides, except that vendored and generated files are so
/// wherever they lie.
pub fn role_of_folders(folders: &str) -> Option<Role> {
    let mut buffer = [0; LONGEST_NAME];
    let mut outermost = None;
    let mut is_in_package = false;
    for (depth, folder) in folders.split('/').enumerate() {
        let folder = lower_case(folder, &mut buffer);
        // Below these, folders spell out a package's name, as in `java/com/example/vendor`.
        is_in_package |= matches!(folder, "java" | "kotlin" | "scala") && depth > 0;
        if is_in_package {
            continue;
        }
        match folder_role(folder, depth) {
            Some(role @ (Role::Vendored | Role::Generated)) => return Some(role),
            role => outermost = outermost.or(role),
        }
    }
    outermost
}

fn folder_role(folder: &str, depth: usize) -> Option<Role> {
    let is_at_root = depth == 0;
    let role = match folder {
        "vendor" | "vendors" | "vendored" | "_vendor" | "third_party" | "third-party"
        | "thirdparty" | "3rdparty" | "3rd_party" | "3rd-party" | "node_modules"
        | "bower_components" | "site-packages" | "godeps" | ".yarn" => Role::Vendored,
        "deps" | "external" | "externals" | "extern" | "pods" | "carthage" if is_at_root => {
            Role::Vendored
        }
        "generated" | "__generated__" | "_generated" | "autogen" | "__snapshots__" | "dist"
        | "__pycache__" => Role::Generated,
        "test" | "tests" | "__tests__" | "__test__" | "__mocks__" | "spec" | "specs"
        | "testing" | "testdata" | "test_data" | "test-data" | "testsuite" | "unittest"
        | "unittests" | "fixtures" | "__fixtures__" | "e2e" | "cypress" | "androidtest"
        | "bench" | "benches" | "benchmark" | "benchmarks" | "fuzz" | "selftests" => Role::Tests,
        "t" if is_at_root => Role::Tests,
        "doc" | "docs" | "documentation" | "man" | "manual" | "examples" | "example"
        | "samples" | "tutorials" | "changelog" | "changelogs" | "changelog.d" | ".changeset"
        | "release-notes" | "releasenotes" | "newsfragments" => Role::Docs,
        "website" | "site" | "wiki" | "demo" | "demos" | "guides" if is_at_root => Role::Docs,
        ".github" | ".gitlab" | ".circleci" | ".buildkite" | ".ci" | ".devcontainer" | ".husky"
        | ".vscode" | ".idea" | ".mvn" | ".cargo" | "debian" | "packaging" | "cmake" | "m4"
        | "gradle" | "buildsrc" => Role::Build,
        "ci" | "build" | "docker" | "deploy" | "hack" | "release" if is_at_root => Role::Build,
        "locale" | "locales" | "_locales" | "i18n" | "l10n" | "lang" | "langs" | "language"
        | "languages" | "translation" | "translations" | "localization" | "po" => {
            Role::Translations
        }
        _ if folder.ends_with(".lproj") => Role::Translations,
        _ if folder.ends_with(".xcodeproj") => Role::Build,
        _ if folder.strip_prefix("values-").is_some_and(is_locale) => Role::Translations,
        _ if ends_with_any(folder, &[".tests", ".test", "-tests", "_tests", "-test"]) => {
            Role::Tests
        }
        _ => return None,
    };
    Some(role)
}
