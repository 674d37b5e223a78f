//! What a file's name says about its role. Names, stems and extensions are in lower case.

use super::{Role, ends_with_any, is_locale};

pub fn extension_role(extension: &str) -> Role {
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

pub fn is_generated(name: &str, stem: &str, extension: &str) -> bool {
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

pub fn is_build_file(name: &str, stem: &str, extension: &str) -> bool {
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

pub fn is_test_file(original_name: &str, stem: &str) -> bool {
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

pub fn is_document(stem: &str) -> bool {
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
pub fn is_message_bundle(stem: &str, extension: &str) -> bool {
    let parts = match extension {
        "properties" => stem.split_once('_'),
        "resx" => stem.rsplit_once('.'),
        _ => None,
    };
    parts.is_some_and(|(_, suffix)| is_locale(suffix))
}

pub fn may_hold_translations(stem: &str, extension: &str) -> bool {
    let is_script = matches!(extension, "js" | "ts") && stem != "index";
    extension_role(extension) == Role::Other
        || matches!(extension, "php" | "ftl")
        || is_script
        || is_locale(stem)
}
