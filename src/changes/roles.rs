//! What a file is for, going by its path.
//!
//! The built-in classifier was trained on these roles, so retrain it after a large change here.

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

/// The outermost folder that has a role decides, except that vendored and generated files are so
/// wherever they lie.
fn role_of_folders(folders: &str) -> Option<Role> {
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

fn extension_role(extension: &str) -> Role {
    match extension {
        "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "inl" | "cu" | "m" | "mm"
        | "s" | "asm" | "rs" | "go" | "zig" | "nim" | "d" | "v" | "sv" | "vhd" | "swift"
        | "java" | "kt" | "scala" | "groovy" | "clj" | "cljs" | "cs" | "fs" | "vb" | "dart"
        | "py" | "pyx" | "pyi" | "rb" | "php" | "inc" | "pl" | "pm" | "lua" | "tcl" | "r"
        | "jl" | "ex" | "exs" | "erl" | "hs" | "ml" | "mli" | "elm" | "el" | "lisp" | "scm"
        | "vim" | "pas" | "f" | "f90" | "cr" | "sol" | "gd" | "bsl" | "os" | "js" | "jsx"
        | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "coffee" | "vue" | "svelte" | "astro" | "html"
        | "htm" | "css" | "scss" | "sass" | "less" | "styl" | "twig" | "erb" | "haml" | "slim"
        | "hbs" | "ejs" | "pug" | "jsp" | "ftl" | "tpl" | "tmpl" | "phtml" | "cshtml" | "razor"
        | "heex" | "j2" | "xaml" | "qml" | "ui" | "wxml" | "sql" | "prisma" | "proto"
        | "graphql" | "thrift" | "y" | "l" | "glsl" | "hlsl" | "wgsl" | "tf" | "sh" | "bash"
        | "zsh" | "fish" | "ps1" | "bat" | "cmd" | "awk" => Role::Source,
        "md" | "mdx" | "markdown" | "rst" | "adoc" | "asciidoc" | "rdoc" | "pod" | "org"
        | "textile" | "tex" | "texi" | "pdf" | "docx" | "odt" | "rtf" | "1" | "3" | "5" | "7"
        | "8" => Role::Docs,
        "po" | "pot" | "mo" | "xlf" | "xliff" | "arb" | "strings" | "stringsdict" | "xcstrings"
        | "qm" | "lang" => Role::Translations,
        "mk" | "mak" | "cmake" | "am" | "ac" | "m4" | "gradle" | "kts" | "sbt" | "bazel"
        | "bzl" | "gn" | "gyp" | "nix" | "cabal" | "gemspec" | "podspec" | "nuspec" | "csproj"
        | "fsproj" | "vbproj" | "vcxproj" | "vcproj" | "sln" | "props" | "targets" | "spec"
        | "dockerfile" | "iss" | "nsi" | "iml" => Role::Build,
        _ => Role::Other,
    }
}

fn is_generated(name: &str, stem: &str, extension: &str) -> bool {
    const STEM_ENDINGS: &[&str] = &[
        ".min",
        "-min",
        ".bundle",
        "-lock",
        ".lock",
        ".pb",
        ".pb.gw",
        "_pb",
        "_pb2",
        "_pb2_grpc",
        ".gen",
        "_gen",
        ".generated",
        "_generated",
        ".designer",
        ".freezed",
        ".g",
    ];
    matches!(
        extension,
        "lock" | "lockb" | "lockfile" | "snap" | "golden" | "pyc"
    ) || matches!(
        name,
        "go.sum" | "go.work.sum" | "npm-shrinkwrap.json" | "package.resolved"
    ) || ends_with_any(name, &[".js.map", ".css.map"])
        || ends_with_any(stem, STEM_ENDINGS)
        || name.starts_with("zz_generated")
}

fn is_build_file(name: &str, stem: &str, extension: &str) -> bool {
    let first_part = name.split('.').next().unwrap_or_default();
    let is_known = match name {
        "package.json"
        | "composer.json"
        | "bower.json"
        | "deno.json"
        | "lerna.json"
        | "renovate.json"
        | "cargo.toml"
        | "build.rs"
        | "go.mod"
        | "go.work"
        | "pom.xml"
        | "build.xml"
        | "pyproject.toml"
        | "setup.py"
        | "setup.cfg"
        | "tox.ini"
        | "manifest.in"
        | "cmakelists.txt"
        | "meson.build"
        | "build.zig"
        | "build.sh"
        | "build"
        | "workspace"
        | "configure"
        | "mix.exs"
        | "pubspec.yaml"
        | "package.swift"
        | "gradle.properties"
        | "pnpm-workspace.yaml"
        | "chart.yaml"
        | "version"
        | "codeowners" => true,
        _ => matches!(
            first_part,
            "makefile"
                | "gnumakefile"
                | "justfile"
                | "rakefile"
                | "gemfile"
                | "podfile"
                | "pipfile"
                | "dockerfile"
                | "containerfile"
                | "docker-compose"
                | "jenkinsfile"
                | "vagrantfile"
                | "gruntfile"
                | "gulpfile"
                | "gradlew"
                | "tsconfig"
                | "webpack"
                | "appveyor"
                | "azure-pipelines"
                | "codecov"
                | "phpunit"
                | "phpstan"
        ),
    };
    let is_tool_setting = name.starts_with('.') && !name.starts_with(".env");
    let is_script_setting = stem.ends_with(".config") && matches!(extension, "js" | "mjs" | "cjs");
    is_known
        || is_tool_setting
        || is_script_setting
        || stem.starts_with("requirements") && matches!(extension, "txt" | "in")
}

fn is_test_file(original_name: &str, stem: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "_test",
        "_tests",
        "-test",
        ".test",
        "_unittest",
        "_spec",
        ".spec",
        ".cy",
        "_bench",
    ];
    // Only the capital tells `ParserTest` from `latest`.
    let original_stem = original_name.split('.').next().unwrap_or_default();
    matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || stem.starts_with("test-")
        || ends_with_any(stem, ENDINGS)
        || ends_with_any(original_stem, &["Test", "Tests"])
}

fn is_document(stem: &str) -> bool {
    let first_word = stem.split(['.', '-', '_']).next().unwrap_or_default();
    matches!(
        first_word,
        "readme"
            | "changelog"
            | "changes"
            | "news"
            | "history"
            | "license"
            | "licence"
            | "copying"
            | "notice"
            | "authors"
            | "contributors"
            | "contributing"
            | "credits"
            | "thanks"
            | "todo"
            | "install"
            | "faq"
            | "maintainers"
    ) || stem.contains("releasenotes")
}

/// Java's `messages_de.properties` and .NET's `Strings.de.resx`.
fn is_message_bundle(stem: &str, extension: &str) -> bool {
    let parts = match extension {
        "properties" => stem.split_once('_'),
        "resx" => stem.rsplit_once('.'),
        _ => None,
    };
    parts.is_some_and(|(_, suffix)| is_locale(suffix))
}

fn may_hold_translations(stem: &str, extension: &str) -> bool {
    let is_script = matches!(extension, "js" | "ts") && stem != "index";
    extension_role(extension) == Role::Other
        || matches!(extension, "php" | "ftl")
        || is_script
        || is_locale(stem)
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
