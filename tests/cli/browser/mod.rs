//! The HTML report, in a real browser.

mod driver;
mod exploring;
mod reading;

use crate::support::*;
use crate::weighing::{labelled, moving_history};
use driver::Browser;

const MARKUP: &str =
    "</script><img src=x onerror=\"document.title='pwned'\"><b>bold</b> &amp; <!--";

/// 480 commits over two years, in two folders with owners, with a release every 30 commits.
fn project(sandbox: &Sandbox, name: &str) -> Repo {
    let repo = labelled(sandbox, name, &moving_history());
    for release in 1..16 {
        repo.git(&format!("tag v1.{release} HEAD~{}", 480 - 30 * release));
    }
    repo.write(
        "CODEOWNERS",
        "src/ @org/core\ndocs/ @zelda zelda@example.com\n",
    );
    repo.git("add CODEOWNERS");
    repo.git("commit -q --author 'owners[bot] <bot@example.com>' -m Owners");
    repo
}

/// Writes the page with these flags, and opens it.
fn opened(repo: &Repo, flags: &str) -> Browser {
    let mut browser = Browser::start(repo);
    browser.show(repo, flags);
    browser
}

impl Browser {
    fn show(&mut self, repo: &Repo, flags: &str) {
        repo.run(&format!("report --html page.html {flags}"));
        self.open(repo, "page.html");
    }
}

#[test]
fn markup_stays_text_and_the_page_asks_for_nothing() {
    let hostile = Change {
        author: "Zed\"'&onload=x <z@example.com>".to_owned(),
        ..Change::new(MARKUP)
    };
    let repo = Sandbox::new().repo("<i>project", &[history(100, 1), vec![hostile]].concat());
    repo.git("tag v1<u>x HEAD~9");
    repo.run("");
    let mut browser = opened(&repo, "--with-authors --with-commits --tags v*");
    browser.click("[data-table=author] tbody th", "Zed");
    assert_eq!(browser.texts("#rows .subject"), [MARKUP]);
    browser.click("[data-table=release] tbody th", "v1<u>x");
    assert_has(&browser.text("#tooltip"), "v1<u>x");
    assert_has(&browser.text("#found"), "92 commits found");
    assert_eq!(browser.text("h1"), "Where the work goes in <i>project");
    let strays = "document.querySelectorAll('img, u, h1 i, td b').length";
    assert_eq!(browser.evaluate(strays), 0);
    browser
        .requests
        .retain(|address| !address.starts_with("data:"));
    assert_eq!(browser.requests.len(), 1, "{:?}", browser.requests);
}

#[test]
fn by_default_the_page_names_no_person_and_quotes_no_commit() {
    let repo = project(&Sandbox::new(), "project");
    repo.git("remote add origin https://github.com/zelda/project");
    repo.commit("Help\n\nCo-authored-by: Zelda <z@example.com>", &[]);
    repo.run("");
    repo.run("report --html page.html --exclude-author Zelda --by trailer:Co-authored-by");
    let page = repo.read("page.html");
    for public in [
        "@org/core",
        "(individuals)",
        "with Co-authored-by",
        "some authors",
    ] {
        assert_has(&page, public);
    }
    for private in [
        "Ann",
        "zelda",
        "Zelda",
        "Work on",
        "://",
        &repo.git("rev-parse HEAD"),
    ] {
        assert_lacks(&page, private);
    }
    repo.run("report --html page.html --with-commits");
    assert_lacks(&repo.read("page.html"), "Ann");
    repo.run("report --html page.html --with-authors");
    assert_has(&repo.read("page.html"), "@zelda");
}
