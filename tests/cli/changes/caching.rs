//! The caches may be absent, damaged, shared or out of reach, and the results stay the same.

use std::os::unix::fs::PermissionsExt;

use super::*;

const LINES_CACHE: &str = ".git/label-commits/lines.cache";

#[test]
fn only_new_commits_are_counted() {
    let repo = growing_file(5);
    let opened = Opened::new(&repo);
    assert_eq!(opened.uncounted(), 5);
    opened.reader().line_counts(&opened.targets[2..]).unwrap();
    assert_eq!(opened.uncounted(), 2);
    let cached = opened.reader().cached_line_counts(&opened.targets);
    let is_known: Vec<bool> = cached.iter().map(|files| files.is_some()).collect();
    assert_eq!(is_known, [false, false, true, true, true]);
    let reader = opened.reader();
    let totals: Vec<_> = (0..5).map(|position| cached.totals(position)).collect();
    assert_eq!(reader.cached_totals(&opened.targets), totals);
    let counts = reader.line_counts(&opened.targets).unwrap();
    assert_eq!(opened.reader().cached_line_counts(&opened.targets), counts);
}

#[test]
fn a_read_only_reader_creates_nothing() {
    let repo = growing_file(60);
    let opened = Opened::new(&repo);
    let reader = Reader::read_only(&opened.repository, &Silent);
    let summaries = reader.summaries(&opened.targets).unwrap();
    let counts = reader.line_counts(&opened.targets).unwrap();
    assert!(!opened.repository.state_folder().exists());
    assert_eq!(summaries, opened.summaries());
    assert_eq!(counts, opened.line_counts());
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let repo = growing_file(3);
    repo.write(".git/label-commits", "a file in the folder's place");
    assert_eq!(Opened::new(&repo).line_counts().totals(0).unwrap().added, 1);
}

#[test]
fn damage_at_any_byte_is_repaired() {
    let repo = growing_file(3);
    let opened = Opened::new(&repo);
    opened.reader().line_counts(&opened.targets[1..]).unwrap();
    let expected = opened.line_counts();
    let whole = std::fs::read(repo.path.join(LINES_CACHE)).unwrap();
    for position in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[position] ^= 1 << (position % 8);
        for damaged in [&flipped, &whole[..position]] {
            repo.write(LINES_CACHE, damaged);
            assert_eq!(opened.line_counts(), expected, "at byte {position}");
            assert_eq!(opened.uncounted(), 0, "at byte {position}");
        }
    }
}

#[test]
fn readers_that_write_at_once_lose_nothing() {
    let repo = growing_file(80);
    let opened = Opened::new(&repo);
    std::thread::scope(|scope| {
        for targets in opened.targets.chunks(5) {
            scope.spawn(|| opened.reader().line_counts(targets).unwrap());
        }
    });
    assert_eq!(opened.uncounted(), 0);
}

#[test]
fn what_a_clone_lacked_is_read_once_it_has_been_fetched() {
    let origin = growing_file(70);
    let whole = Opened::new(&origin);
    let refetch = "fetch -q --refetch --no-filter";
    for (name, flags, fetch) in [
        ("blobless", "--filter=blob:none", refetch),
        ("treeless", "--filter=tree:0", refetch),
        ("shallow", "--depth 60", "fetch -q --unshallow"),
    ] {
        let clone = origin.clone_as(name, &format!("--no-checkout {flags}"));
        let objects = clone.git("count-objects -v");
        let partial = Opened::new(&clone);
        let growth = |changes: Changes| changes.files[0].growth;
        let oldest = partial.summaries().pop().unwrap().map(growth);
        assert_eq!(oldest, (name == "blobless").then_some(None), "{name}");
        assert_eq!(partial.line_counts().iter().last(), Some(None), "{name}");
        assert_eq!(clone.git("count-objects -v"), objects, "{name} fetched");

        clone.git(fetch);
        let fetched = Opened::new(&clone);
        assert_eq!(fetched.summaries(), whole.summaries(), "{name}");
        assert_eq!(fetched.line_counts(), whole.line_counts(), "{name}");
    }
}

#[test]
fn a_missing_picture_does_not_make_a_commits_lines_unknown() {
    let origin = growing_file(1);
    origin.write("logo.png", [0; 5_000]);
    origin.write("notes.txt", lines("note", 3));
    commit_all(&origin);
    let clone = origin.clone_as("small", "--no-checkout --filter=blob:limit=1k");
    assert_eq!(
        Opened::new(&clone).line_counts().totals(0).unwrap().added,
        3
    );
}

#[test]
fn a_missing_lock_file_leaves_a_commit_its_weight_but_not_its_size() {
    let origin = growing_file(1);
    origin.git("reset -q --hard");
    origin.write("yarn.lock", lines("package", 500));
    origin.write("notes.txt", lines("note", 3));
    commit_all(&origin);
    let clone = origin.clone_as("small", "--no-checkout --filter=blob:limit=1k");
    let opened = Opened::new(&clone);
    let counts = opened.line_counts();
    assert_eq!(
        opened.reader().weights(&counts).unwrap().weight(0),
        Some(3.0)
    );
    assert_eq!(counts.totals(0), None);
    assert_eq!(opened.uncounted(), 1);
}

#[test]
fn a_graft_is_not_answered_from_the_cache() {
    let repo = growing_file(3);
    assert_eq!(Opened::new(&repo).line_counts().totals(0).unwrap().added, 1);
    let graft = format!(
        "{} {}\n",
        repo.git("rev-parse @"),
        repo.git("rev-parse @~2")
    );
    repo.write(".git/info/grafts", graft);
    assert_eq!(Opened::new(&repo).line_counts().totals(0).unwrap().added, 2);
}

#[test]
fn the_folder_and_its_files_follow_core_shared_repository() {
    for (setting, mask, folder_mode, file_mode) in [
        ("group", 0o2770, 0o2770, 0o660),
        ("1", 0o2770, 0o2770, 0o660),
        ("everybody", 0o2775, 0o2775, 0o664),
        ("0640", 0o7777, 0o2750, 0o640),
        ("0600", 0o7777, 0o700, 0o600),
    ] {
        let repo = growing_file(1);
        repo.git(&format!("config core.sharedRepository {setting}"));
        Opened::new(&repo).line_counts();
        let mode = |path| {
            repo.path
                .join(path)
                .metadata()
                .unwrap()
                .permissions()
                .mode()
        };
        assert_eq!(mode(".git/label-commits") & mask, folder_mode, "{setting}");
        assert_eq!(mode(LINES_CACHE) & mask, file_mode, "{setting}");
    }
}

#[test]
fn the_caches_of_a_partial_clone_do_not_grow_with_each_run() {
    let clone = growing_file(9).clone_as("partial", "--no-checkout --filter=blob:none --depth 5");
    let opened = Opened::new(&clone);
    let count_and_measure = || {
        opened.line_counts();
        let files = opened.repository.state_folder().read_dir().unwrap();
        let sizes = files.map(|file| file.unwrap().metadata().unwrap().len());
        sizes.sum::<u64>()
    };
    assert_eq!(count_and_measure(), count_and_measure());
}
