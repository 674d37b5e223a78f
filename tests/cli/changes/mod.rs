//! What commits changed, read through the library from real repositories.

mod against_git;
mod caching;
mod describing;
mod failures;
mod weights;

use git_label_commits::changes::{Changes, FileLines, FileTable, Reader, Target};
use git_label_commits::history::{Git, Repository, parse_id};
use git_label_commits::progress::Silent;

use crate::support::*;

/// A repository with all the commits behind its `HEAD`, the newest first.
struct Opened {
    repository: Repository,
    targets: Vec<Target>,
}

impl Opened {
    fn new(repo: &Repo) -> Self {
        let repository = Repository::open(Git::at(&repo.path)).unwrap();
        let mut targets = Vec::new();
        for id in repo.git("rev-list HEAD").lines() {
            let commit = repository.read(parse_id(id).unwrap()).unwrap();
            targets.push(Target::of(&commit));
        }
        Self {
            repository,
            targets,
        }
    }

    fn reader(&self) -> Reader<'_> {
        Reader::new(&self.repository, &Silent)
    }

    fn summaries(&self) -> Vec<Option<Changes>> {
        self.reader().summaries(&self.targets).unwrap()
    }

    fn line_counts(&self) -> FileTable<FileLines> {
        self.reader().line_counts(&self.targets).unwrap()
    }

    fn uncounted(&self) -> usize {
        self.reader().uncounted(&self.targets)
    }
}

/// `count` distinct lines.
fn lines(word: &str, count: usize) -> String {
    let line = |number| format!("{word} number {number}\n");
    (0..count).map(line).collect()
}

fn commit_all(repo: &Repo) {
    repo.git("add --all --force");
    repo.git("commit -q --allow-empty -m Change");
}

/// A history in which each commit adds a line to one file.
fn growing_file(commits: usize) -> Repo {
    let repo = Repo::new(&[]);
    let mut stream = String::new();
    for number in 1..=commits {
        let contents = lines("line", number);
        stream += &commit_header("main", number);
        stream += &format!(
            "M 644 inline src/file.c\ndata {}\n{contents}\n",
            contents.len()
        );
    }
    repo.try_git("fast-import --quiet", stream.as_bytes())
        .exits(0);
    repo.git("config uploadpack.allowFilter true");
    repo
}

/// The start of a commit in a stream for `git fast-import`.
fn commit_header(branch: &str, number: usize) -> String {
    format!(
        "commit refs/heads/{branch}\nmark :{number}\n\
         committer A <a@example.com> {} +0000\ndata 7\nChange\n",
        1_700_000_000 + number
    )
}
