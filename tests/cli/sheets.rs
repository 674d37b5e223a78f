//! `import` of files as people really save them.

use crate::support::*;

/// Puts the ids of the two newest commits in place of `{a}` and `{b}`, or short ones for `{A}` and `{B}`.
fn filled(repo: &Repo, text: &str) -> String {
    let [a, b] = ["HEAD", "HEAD~1"].map(|revision| repo.git(&format!("rev-parse {revision}")));
    text.replace("{a}", &a)
        .replace("{b}", &b)
        .replace("{A}", &a[..8].to_uppercase())
        .replace("{B}", &b[..7])
}

#[test]
fn every_spelling_gives_the_same_labels() {
    let repo = Repo::new(&history(3, 1));
    let clean = filled(&repo, "hash,label\n{a},new development\n{b},maintenance\n");
    let mut files: Vec<Vec<u8>> = [
        "{a},new development\n{b},maintenance",
        "\u{feff}commit,label\r\n{a},new development\r\n{b},maintenance\r\n",
        "commit,label\r{a},new development\r{b},maintenance\r",
        "sep=;\nCommit;Label\n{A};New Development\n{B};MAINTENANCE\n",
        "Labels, by commit, for March\n\n Label \t SHA \tNote\n\t\t\nnew-development\t{a}\t\"two\nlines\"\n\nmaintenance \t {b}\n",
        "Our labels\nmaintenance;{b};;\nnew_development;{a};;\n;;;\n",
        "\"hash\", \"label\"\n\"{a}\", \"new development\"\nhash,label\n'{B},maintenance\n{a},New development\n",
        "{a} new development\n{b} maintenance\n",
        "{\"hash\": \"{a}\", \"label\": \"New development\"}\r\n\r\n{\"commit\": \"{B}\", \"label\": \"maintenance\"}",
    ]
    .map(|text| filled(&repo, text).into_bytes())
    .into();
    files.push(
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
    );
    files.push(
        [
            filled(
                &repo,
                "hash,label,note\n{b},maintenance\n{a},new development,caf",
            )
            .as_bytes(),
            b"\xe9",
        ]
        .concat(),
    );
    for file in files {
        repo.write("labels.txt", &file);
        let said = repo.attempt("import labels.txt --source person").both();
        assert_eq!(
            repo.column("label", ""),
            [NEW, MAINTENANCE],
            "{said}{}",
            String::from_utf8_lossy(&file)
        );
        repo.forget();
    }
}

#[test]
fn an_unclear_file_names_the_line_and_imports_nothing() {
    let repo = Repo::new(&history(1500, 1));
    let mut ids: Vec<String> = repo
        .git("rev-list HEAD")
        .lines()
        .map(str::to_owned)
        .collect();
    ids.sort();
    let ambiguous = &ids
        .windows(2)
        .find(|pair| pair[0][..4] == pair[1][..4] && pair[0].starts_with('a'))
        .unwrap()[0][..4];
    let numeric = ids
        .iter()
        .find(|id| id.starts_with('0') && id[..7].parse::<u32>().is_ok())
        .unwrap()[..7]
        .trim_start_matches('0');
    for (row, cause) in [
        (
            "1.23457E+11,maintenance",
            "line 4: the hash '1.23457E+11' was turned into a number",
        ),
        (
            "\"4,5E+67\",maintenance",
            "line 4: the hash '4,5E+67' was turned into a number",
        ),
        ("123457000000,maintenance", "was turned into a number"),
        (&format!("{numeric},maintenance"), "lost its leading zeros"),
        (&format!("{ambiguous},maintenance"), "is ambiguous"),
        ("{b},upkeep", "line 4: 'upkeep' is not a label"),
        // Prefixes are for typing: another tool's `m` could mean anything.
        ("{b},m", "line 4: 'm' is not a label"),
        ("{a},maintenance", "but 'new development' on line 2"),
        (",maintenance", "line 4: the row has a label but no hash"),
        ("HEAD,maintenance", "line 4: 'HEAD' is not a commit's hash"),
        (
            "{b},maintenance,\"a note\n{a},maintenance",
            "line 4: a quotation mark is not closed",
        ),
    ] {
        repo.write(
            "labels.csv",
            filled(
                &repo,
                &format!("hash,label\r\n{{a}},new development\r\n\r\n{row}\r\n"),
            ),
        );
        assert_has(&repo.error("import labels.csv --source llm"), cause);
    }
    for (text, cause) in [
        ("{a},maintenance", "pass --source"),
        ("a,b\n1,2", "found no header"),
        ("", "the file is empty"),
        (
            "hash,label,source,confidence\n{a},new development,guess,n/a",
            "needs its `confidence`",
        ),
        ("hash,label,Label\n", "two columns"),
        ("[{\"commit\": 1}]", "line 1"),
    ] {
        repo.write("labels.csv", filled(&repo, text));
        assert_has(&repo.error("import labels.csv"), cause);
    }
    assert!(repo.rows("").is_empty());
}

#[test]
fn foreign_hashes_are_counted_and_an_llms_labels_are_not_asked_again() {
    let repo = Repo::new(&history(3, 1));
    repo.write(
        "labels.csv",
        filled(
            &repo,
            &format!(
                "{{a}},maintenance\n{},maintenance\nabcdef1,maintenance\n{{b}},\n",
                "f".repeat(40)
            ),
        ),
    );
    let said = repo.run("import labels.csv --source llm").stdout;
    assert_has(
        &said,
        "Imported 1 label for the task 'work'. Skipped 2 rows whose commits are from other repositories. Skipped 1 row with no label.",
    );
    assert_eq!(
        repo.ask(&Server::new(|request| request.answer_all(NEW)), "")["asked"],
        2
    );
}
