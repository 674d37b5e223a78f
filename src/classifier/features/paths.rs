//! The features of which files a commit touched, and of what happened to each.

use smallvec::SmallVec;

use super::bag::{Bag, Family};
use super::files::File;
use super::message::Message;
use super::words::{self, Word};
use crate::changes::roles::Role;
use crate::changes::{MOST_FILES, Status};

/// The words of this many paths are read, and so many of the last words of each.
const PATHS_READ: usize = 4;
const FOLDER_WORDS_READ: usize = 5;
const NAME_WORDS_READ: usize = 4;

pub fn add(bag: &mut Bag, files: &[File], message: &Message) {
    if files.is_empty() {
        return;
    }
    bag.add(Family::HasPaths, [], 0.25);
    bag.add(Family::FileCount, [count_bucket(files.len())], 0.25);
    add_roles(bag, files, message);
    add_spread(bag, files);
    let largest = &files[..files.len().min(PATHS_READ)];
    add_words(bag, largest, message);
    add_naming(bag, largest, message);
    if has_edited_move(files) {
        bag.add(Family::Renamed, [], 0.25);
    }
}

/// 0, 1, 2, 3 to 4, 5 to 8, and so on.
fn count_bucket(count: usize) -> u64 {
    match count {
        0 => 0,
        _ => u64::from(count.next_power_of_two().ilog2()) + 1,
    }
}

fn bit(role: Role) -> u64 {
    1 << role as u64
}

fn add_roles(bag: &mut Bag, files: &[File], message: &Message) {
    let mut touched = 0;
    for role in Role::ALL {
        let of_role = files.iter().filter(|file| file.role == role);
        let count = of_role.clone().count();
        // That no source was touched says more than any other absence.
        if count > 0 || role == Role::Source {
            bag.add(Family::RoleCount, [role as u64, count_bucket(count)], 0.25);
        }
        if count == 0 {
            continue;
        }
        touched |= bit(role);
        for status in [Status::Added, Status::Deleted, Status::Moved] {
            let count = of_role.clone().filter(|file| file.status == status).count();
            if count > 0 {
                let parts = [role as u64, status as u64, count_bucket(count)];
                bag.add(Family::StatusCount, parts, 0.25);
            }
        }
    }
    bag.add(Family::Roles, [touched], 0.25);

    // Beside source, only tests and docs change what a verb means.
    if touched & bit(Role::Source) != 0 {
        touched &= bit(Role::Source) | bit(Role::Tests) | bit(Role::Docs);
    }
    for stem in message.leading_stems() {
        bag.add(Family::VerbAndRoles, [stem, touched], 0.16);
    }
}

/// A feature tends to reach across folders and languages, and a fix to stay in one.
fn add_spread(bag: &mut Bag, files: &[File]) {
    let sources = files.iter().filter(|file| file.role == Role::Source);
    let folders = distinct_count(sources.clone().map(|file| file.folder));
    let extensions = distinct_count(sources.map(|file| file.extension));
    bag.add(Family::SourceFolderCount, [count_bucket(folders)], 0.16);
    bag.add(
        Family::SourceExtensionCount,
        [count_bucket(extensions)],
        0.16,
    );
}

fn distinct_count<T: Ord>(items: impl Iterator<Item = T>) -> usize {
    let mut items: SmallVec<[T; MOST_FILES]> = items.collect();
    items.sort_unstable();
    items.dedup();
    items.len()
}

fn add_words(bag: &mut Bag, files: &[File], message: &Message) {
    let scale = 1.0 / (files.len() as f32).sqrt();
    let is_in_subject = |word: &Word| message.subject_words().any(|other| other.stem == word.stem);
    let mut shared_with_folders = 0;
    let mut shared_with_names = 0;
    let mut shared_with_added_names = 0;
    for file in files {
        let is_added = file.status == Status::Added;
        bag.add(Family::Extension, [file.extension], 0.2 * scale);
        if is_added {
            bag.add(Family::AddedExtension, [file.extension], 0.16 * scale);
        }
        for word in words::split(file.folder)
            .iter()
            .rev()
            .take(FOLDER_WORDS_READ)
        {
            bag.add(Family::FolderWord, [word.stem], 0.12 * scale);
            shared_with_folders += u64::from(is_in_subject(word));
        }
        for word in words::split(file.stem).iter().rev().take(NAME_WORDS_READ) {
            bag.add(Family::NameWord, [word.stem], 0.16 * scale);
            shared_with_names += u64::from(is_in_subject(word));
            if is_added {
                bag.add(Family::AddedNameWord, [word.stem], 0.12 * scale);
                shared_with_added_names += u64::from(is_in_subject(word));
            }
        }
    }
    let shared = [
        shared_with_folders,
        shared_with_names,
        shared_with_added_names,
    ];
    for (place, count) in shared.into_iter().enumerate() {
        bag.add(Family::SharedWords, [place as u64, count.min(2)], 0.12);
    }
}

/// A subject such as "Update page.tsx" says nothing that the paths do not.
fn add_naming(bag: &mut Bag, files: &[File], message: &Message) {
    let names_file = files
        .iter()
        .any(|file| message.sentence.contains(file.name));
    let length = message.sentence_words.len().min(5) as u64;
    bag.add(Family::NamesFile, [u64::from(names_file), length], 0.2);
}

/// A file that was both moved and edited shows as one deleted and one added, with the same stem.
fn has_edited_move(files: &[File]) -> bool {
    let stems_of = |status: Status| {
        let of_status = files.iter().filter(move |file| file.status == status);
        of_status.map(|file| file.stem)
    };
    let was_added = |stem: &str| stems_of(Status::Added).any(|added| added == stem);
    stems_of(Status::Deleted).any(was_added)
}
