//! Seeded random histories, whose changes must be the ones that git finds.

use std::collections::BTreeMap;

use git_label_commits::changes::{MOST_FILES, Status};

use super::*;

/// These sort differently as files and as folders, and any can become the other.
const NAMES: [&str; 8] = ["a", "a.b", "a-b", "a0", "b", "é", "long name", "z"];

#[derive(Clone)]
struct File {
    mode: &'static str,
    lines: Vec<String>,
}

struct Generator {
    random: fastrand::Rng,
    files: BTreeMap<String, File>,
}

impl Generator {
    fn random_lines(&mut self, most: usize) -> Vec<String> {
        let count = self.random.usize(1..=most);
        let line = |_| format!("line {}\n", self.random.u64(..));
        (0..count).map(line).collect()
    }

    /// Puts `file` at a random path, in place of whatever is in its way.
    fn add(&mut self, file: File) {
        let depth = self.random.usize(1..=3);
        let names: Vec<&str> = (0..depth)
            .filter_map(|_| self.random.choice(NAMES))
            .collect();
        let path = names.join("/");
        let is_inside = |inner: &str, outer: &str| inner.starts_with(&format!("{outer}/"));
        self.files
            .retain(|other, _| !is_inside(other, &path) && !is_inside(&path, other));
        self.files.insert(path, file);
    }

    fn edit(&mut self, file: &mut File) {
        let most_edits = if self.random.u8(..10) == 0 { 40 } else { 3 };
        for _ in 0..self.random.usize(1..=most_edits) {
            let start = self.random.usize(..=file.lines.len());
            let end = self.random.usize(start..=file.lines.len().min(start + 3));
            file.lines.splice(start..end, self.random_lines(3));
        }
    }

    fn change_one_file(&mut self) {
        let chosen = self.random.choice(self.files.keys()).cloned();
        let Some(path) = chosen.filter(|_| self.random.u8(..4) > 0) else {
            let lines = self.random_lines(80);
            return self.add(File { mode: "644", lines });
        };
        let mut file = self.files.remove(&path).unwrap();
        match self.random.u8(..20) {
            0 | 1 => return,
            2 | 3 => return self.add(file),
            4..=6 => {
                self.edit(&mut file);
                return self.add(file);
            }
            7 => file.mode = "755",
            8 => file.lines.push("no line end".to_owned()),
            9 => file.lines.insert(0, "\0binary".to_owned()),
            _ => self.edit(&mut file),
        }
        self.files.insert(path, file);
    }

    fn commit(&mut self, number: usize) -> String {
        for _ in 0..self.random.usize(0..6) {
            self.change_one_file();
        }
        let mut stream = commit_header("main", number);
        if number > 10 && self.random.u8(..10) == 0 {
            stream += &format!("merge :{}\n", number - self.random.usize(2..10));
        }
        stream += "deleteall\n";
        for (path, file) in &self.files {
            let contents = file.lines.concat();
            let length = contents.len();
            stream += &format!("M {} inline {path}\ndata {length}\n{contents}\n", file.mode);
        }
        stream
    }
}

fn random_history(seed: u64, commits: usize, init_flags: &str) -> Repo {
    let repo = Sandbox::new().folder("project");
    repo.git(&format!("init -q -b main {init_flags}"));
    repo.git("config core.quotePath false");
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        files: BTreeMap::new(),
    };
    let stream: String = (1..=commits)
        .map(|number| generator.commit(number))
        .collect();
    repo.try_git("fast-import --quiet", stream.as_bytes())
        .exits(0);
    repo
}

/// What `git log` prints about each commit's files.
fn git_log(repo: &Repo, flags: &str) -> Vec<Vec<String>> {
    let log = repo.git(&format!(
        "log --diff-merges=first-parent --format=tformat:@ {flags}"
    ));
    let files = |commit: &str| {
        let lines = commit.lines().filter(|line| !line.is_empty());
        lines.map(str::to_owned).collect()
    };
    log.split('@').skip(1).map(files).collect()
}

fn assert_paths_match(repo: &Repo, opened: &Opened) {
    let table = opened.reader().paths(&opened.targets).unwrap();
    let expected = git_log(repo, "--name-only --no-renames");
    assert_eq!(table.iter().len(), expected.len());
    for (files, expected) in table.iter().zip(expected) {
        let paths: Vec<&str> = files
            .unwrap()
            .iter()
            .map(|&path| table.path(path))
            .collect();
        assert_eq!(paths, expected);
    }
}

fn assert_lines_match(repo: &Repo, opened: &Opened) {
    let table = opened.line_counts();
    let numstat = git_log(repo, "--numstat");
    let names = git_log(repo, "--name-only");
    for ((files, numstat), names) in table.iter().zip(numstat).zip(names) {
        let mut expected = BTreeMap::new();
        for (line, name) in numstat.iter().zip(&names) {
            let mut counts = line.split('\t').map(|count| count.parse().unwrap_or(0));
            expected.insert(
                name.as_str(),
                (counts.next().unwrap(), counts.next().unwrap()),
            );
        }
        let entry = |file: &FileLines| (table.path(file.path), (file.added, file.deleted));
        let found: BTreeMap<_, _> = files.unwrap().iter().map(entry).collect();
        assert_eq!(found, expected);
    }
}

fn assert_summaries_match(repo: &Repo, opened: &Opened) {
    let listing = repo.git("cat-file --batch-all-objects --batch-check");
    let mut sizes = BTreeMap::new();
    for line in listing.lines() {
        let fields: Vec<&str> = line.split(' ').collect();
        sizes.insert(fields[0], fields[2].parse::<i64>().unwrap());
    }
    let size = |id: &str| sizes.get(id).copied().unwrap_or(0);
    let raw = git_log(repo, "--raw --no-abbrev -M100%");
    for (changes, raw) in opened.summaries().into_iter().zip(raw) {
        let mut expected = BTreeMap::new();
        for line in &raw {
            let fields: Vec<&str> = line.split([' ', '\t']).collect();
            let status = match fields[4] {
                "A" => Status::Added,
                "D" => Status::Deleted,
                "M" => Status::Modified,
                _ => Status::Moved,
            };
            let path = line.rsplit('\t').next().unwrap().to_owned();
            expected.insert(path, (status, Some(size(fields[3]) - size(fields[2]))));
        }
        let files = changes.unwrap().files.into_iter();
        let found = files.map(|file| (file.path, (file.status, file.growth)));
        assert_eq!(found.collect::<BTreeMap<_, _>>(), expected);
    }
}

fn assert_matches_git(repo: &Repo) {
    let opened = Opened::new(repo);
    // The second time, everything comes from the caches.
    for _ in 0..2 {
        assert_paths_match(repo, &opened);
        assert_lines_match(repo, &opened);
        assert_summaries_match(repo, &opened);
    }
}

#[test]
fn a_history_that_takes_several_threads() {
    let repo = random_history(1, 600, "");
    repo.git("repack -qadf");
    assert_matches_git(&repo);
}

#[test]
fn sha256_and_deltas_that_name_their_bases() {
    let repo = random_history(2, 120, "--object-format=sha256");
    repo.git("-c repack.useDeltaBaseOffset=false repack -qadf");
    assert_matches_git(&repo);
}

#[test]
fn loose_objects() {
    let repo = random_history(3, 15, "");
    assert_has(&repo.git("count-objects -v"), "in-pack: 0");
    assert_matches_git(&repo);
}

#[test]
fn objects_in_many_packs() {
    let repo = random_history(4, 100, "");
    let objects = repo.git("cat-file --batch-all-objects --batch-check=%(objectname)");
    let objects: Vec<&str> = objects.lines().collect();
    let folder = repo.path.join(".git/objects");
    std::fs::create_dir(folder.join("new")).unwrap();
    for some in objects.chunks(100) {
        let list = some.join("\n") + "\n";
        repo.try_git("pack-objects -q .git/objects/new/pack", list.as_bytes())
            .exits(0);
    }
    std::fs::remove_dir_all(folder.join("pack")).unwrap();
    std::fs::rename(folder.join("new"), folder.join("pack")).unwrap();
    repo.git("multi-pack-index write");
    assert_matches_git(&repo);
}

#[test]
fn a_submodule_is_a_path_without_lines_or_growth() {
    let repo = Repo::new(&[]);
    let id = repo.commit("First", &["library"]);
    repo.git(&format!("update-index --cacheinfo 160000,{id},library"));
    repo.git("commit -q -m Replace");
    repo.git(&format!(
        "update-index --cacheinfo 160000,{},library",
        "1".repeat(40)
    ));
    repo.git("commit -q -m Update");
    let opened = Opened::new(&repo);
    let summaries = opened.summaries();
    assert_eq!(summaries[0], Some(Changes::default()));
    assert_eq!(
        summaries[1].as_ref().unwrap().files[0].status,
        Status::Deleted
    );
    assert_eq!(opened.line_counts().totals(0).unwrap().files, 0);
    let paths = opened.reader().paths(&opened.targets).unwrap();
    assert_eq!(paths.path(paths.files(0).unwrap()[0]), "library");
}

#[test]
fn a_summary_keeps_the_largest_changes_and_sees_a_large_folder_move() {
    let repo = Repo::new(&[]);
    let mut stream = commit_header("main", 1);
    for number in 1..=5_000 {
        let size = if number <= 100 { 1_000 + number } else { 10 };
        stream += &format!("M 644 inline old/{number:04}\ndata {size}\n{number:size$}\n");
    }
    stream += &commit_header("main", 2);
    stream += "R old new\n";
    repo.try_git("fast-import --quiet", stream.as_bytes())
        .exits(0);
    let opened = Opened::new(&repo);
    let summaries = opened.summaries();
    let moved = &summaries[0].as_ref().unwrap().files;
    assert!(moved.len() == MOST_FILES && moved.iter().all(|file| file.status == Status::Moved));
    let added = &summaries[1].as_ref().unwrap().files;
    let growths: Vec<i64> = added.iter().filter_map(|file| file.growth).collect();
    assert_eq!(growths, (1_041..=1_100).rev().collect::<Vec<_>>());
    let totals = opened.line_counts().totals(0).unwrap();
    assert_eq!((totals.files, totals.added, totals.deleted), (5_000, 0, 0));
}

#[test]
fn a_commit_of_ten_billion_files_gets_a_bounded_look() {
    let repo = Repo::new(&[]);
    let make = |command: &str, input: &str| {
        let output = repo.try_git(command, input.as_bytes()).exits(0).stdout;
        output.trim().to_owned()
    };
    let mut entry = format!("100644 blob {}", make("hash-object -w --stdin", "text\n"));
    let mut tree = String::new();
    for _ in 0..10 {
        let listing: String = (0..10).map(|name| format!("{entry}\t{name}\n")).collect();
        tree = make("mktree", &listing);
        entry = format!("040000 tree {tree}");
    }
    let commit = make(&format!("commit-tree {tree}"), "Add everything");
    repo.git(&format!("update-ref HEAD {commit}"));
    let summary = Opened::new(&repo).summaries().remove(0).unwrap();
    assert_eq!(summary.files.len(), MOST_FILES);
}
