//! The HTML report, in a real browser. `CHROMIUM` names it, if it is not `chromium` on PATH.

use std::os::unix::fs::MetadataExt;

use crate::support::*;

const MARKUP: &str =
    "</script><img src=x onerror=\"document.title='pwned'\"><b>bold</b> &amp; <!--";

/// The document after the page's scripts, and then `probe`, have run.
fn rendered(repo: &Repo, probe: &str) -> String {
    let page = repo.write(
        "probed.html",
        repo.read("page.html").replace(
            "</body>",
            &format!("<script type=\"module\">{probe}</script></body>"),
        ),
    );
    let mut browser = repo.command(&std::env::var("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
            .split(' '),
    );
    browser.args([
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--dump-dom",
    ]);
    // Chromium will not start as root with its sandbox on.
    browser.args((repo.path.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    let output = browser
        .arg(format!("--user-data-dir={}/profile", repo.path.display()))
        .arg(format!("file://{}", page.display()))
        .output();
    Outcome::from(output.expect("this test needs chromium"))
        .exits(0)
        .stdout
}

fn project() -> Repo {
    let hostile = Change {
        author: "Zed\"'&onload=x <z@example.com>".to_owned(),
        ..Change::new(MARKUP)
    };
    let repo = Sandbox::new().repo("<i>project", &[history(400, 1), vec![hostile]].concat());
    repo.git("tag v1<u>x HEAD~9");
    repo.run("");
    repo
}

#[test]
fn markup_stays_text_and_the_list_can_be_searched() {
    let repo = project();
    repo.run("report --html page.html --with-authors --with-commits");
    let probe = "const before = rows.children.length; query.value = 'ONERROR bold'; query.dispatchEvent(new Event('input'));
        const strays = document.querySelectorAll('img, u, h1 i, td b').length + performance.getEntriesByType('resource').length;
        document.body.dataset.probe = `${before} rows, then ${rows.children.length}; ${strays} strays`;";
    let document = rendered(&repo, probe);
    assert_has(&document, "data-probe=\"200 rows, then 1; 0 strays\"");
    assert_has(
        &document,
        "<title>Where the work goes: &lt;i&gt;project</title>",
    );
    assert_has(&document, "<td>&lt;/script&gt;&lt;img src=x onerror=");
    assert_has(&document, "v1&lt;u&gt;x");
}

#[test]
fn by_default_the_page_names_no_person_and_quotes_no_commit() {
    let repo = project();
    repo.run("report --html page.html");
    let page = repo.read("page.html");
    for section in ["trend", "volume", "by-release", "words"] {
        assert_has(&page, &format!("id=\"{section}\""));
    }
    for private in ["Author 1", "Zed", "onerror", "(#1", "://", "<script"] {
        assert_lacks(&page, private);
    }
}
