//! The features of how much a commit's files grew, in bytes.

use super::bag::{Bag, Family};
use super::files::File;
use super::message::Message;
use crate::changes::Status;
use crate::changes::roles::Role;

/// The widths of buckets, in doublings. Crossed with a word, growth needs wide ones to be learnt.
const NARROW: f32 = 1.5;
const MEDIUM: f32 = 2.0;
const WIDE: f32 = 4.0;
/// The bucket of no growth. Those of shrinkage lie below it.
const ZERO_BUCKET: f32 = 100.0;

/// `files` are in order, from the largest change down.
pub fn add(bag: &mut Bag, files: &[File], message: &Message) {
    let Some(largest) = files.first() else { return };
    // Sums of only some files would mislead.
    if files.iter().any(|file| file.growth.is_none()) {
        return;
    }
    bag.add(Family::HasGrowth, [], 0.25);
    Magnitude::of_files(files).add(bag, Family::Growth, 0, NARROW, 0.25);
    for role in Role::ALL {
        let mut of_role = files.iter().filter(|file| file.role == role).peekable();
        if of_role.peek().is_some() {
            Magnitude::of_files(of_role).add(bag, Family::RoleGrowth, role as u64, NARROW, 0.32);
        }
    }

    let parts = [largest.role as u64, largest.status as u64];
    bag.add(Family::LargestFile, parts, 0.25);
    let growth = Magnitude::of_files([largest]);
    growth.add(
        bag,
        Family::ExtensionAndGrowth,
        largest.extension,
        WIDE,
        0.16,
    );

    let sources: Vec<&File> = files
        .iter()
        .filter(|file| file.role == Role::Source)
        .collect();
    if !sources.is_empty() {
        add_with_message(bag, Magnitude::of_files(sources.iter().copied()), message);
        add_with_words(bag, net_growth(sources.iter().copied()), message);
        add_companions(bag, files);
        add_balance(bag, &sources);
        add_parts(bag, &sources);
    }
}

/// The source's growth has to speak for a short message, and means more after some verbs.
fn add_with_message(bag: &mut Bag, growth: Magnitude, message: &Message) {
    let word_count = message.sentence_words.len() + message.body_words.len();
    let length = word_count.min(6) as u64 / 3;
    growth.add(bag, Family::LengthAndGrowth, length, MEDIUM, 0.25);
    for stem in message.leading_stems() {
        growth.add(bag, Family::VerbAndGrowth, stem, WIDE, 0.16);
    }
}

fn add_with_words(bag: &mut Bag, bytes: i64, message: &Message) {
    let size = match bytes {
        ..0 => 0,
        0..300 => 1,
        300.. => 2,
    };
    let value = 0.25 / (message.sentence_words.len() as f32 + 1.0).sqrt();
    for word in message.sentence_words.iter().take(10) {
        bag.add(Family::WordAndGrowth, [word.stem, size], value);
    }
}

/// New behaviour tends to come with tests, and with text for its users, in proportion to its code.
fn add_companions(bag: &mut Bag, files: &[File]) {
    let bucket_of = |roles: &[Role]| {
        let of_roles = files.iter().filter(|file| roles.contains(&file.role));
        Magnitude::of_files(of_roles).rounded()
    };
    let source = bucket_of(&[Role::Source]);
    let tests = bucket_of(&[Role::Tests]);
    let text = bucket_of(&[Role::Docs, Role::Translations]);
    bag.add(Family::SourceAndTestGrowth, [source, tests], 0.16);
    bag.add(Family::SourceAndTextGrowth, [source, text], 0.16);
}

/// Code that was moved about shrinks some files as it grows others.
fn add_balance(bag: &mut Bag, sources: &[&File]) {
    let growths = sources.iter().filter_map(|file| file.growth);
    let gain: i64 = growths.clone().map(|growth| growth.max(0)).sum();
    let loss: i64 = growths.map(|growth| -growth.min(0)).sum();
    let buckets = [Magnitude::of(gain).rounded(), Magnitude::of(loss).rounded()];
    bag.add(Family::GainAndLoss, buckets, 0.16);
    let eighths = if loss == 0 {
        8
    } else {
        8 * gain / (gain + loss)
    };
    bag.add(Family::ShareOfGain, [eighths as u64], 0.25);
}

fn add_parts(bag: &mut Bag, sources: &[&File]) {
    for status in [Status::Added, Status::Modified] {
        let of_status = sources.iter().copied().filter(|file| file.status == status);
        Magnitude::of_files(of_status).add(bag, Family::StatusGrowth, status as u64, MEDIUM, 0.2);
    }
    for rank in 0..2 {
        let growth = Magnitude::of_files(sources.get(rank).copied());
        growth.add(bag, Family::RankedGrowth, rank as u64, MEDIUM, 0.16);
    }
}

fn net_growth<'a>(files: impl IntoIterator<Item = &'a File<'a>>) -> i64 {
    files.into_iter().filter_map(|file| file.growth).sum()
}

/// A signed logarithm of growth: how often eight bytes must double to reach it.
#[derive(Clone, Copy)]
struct Magnitude {
    doublings: f32,
}

impl Magnitude {
    fn of(bytes: i64) -> Self {
        let size = libm::log2f(1.0 + bytes.unsigned_abs() as f32 / 8.0);
        Self {
            doublings: size * bytes.signum() as f32,
        }
    }

    fn of_files<'a>(files: impl IntoIterator<Item = &'a File<'a>>) -> Self {
        Self::of(net_growth(files))
    }

    fn rounded(self) -> u64 {
        (self.doublings / 2.5 + ZERO_BUCKET + 0.5) as u64
    }

    /// Shares `value` between the two nearest buckets, so that one more byte never makes a leap.
    fn add(self, bag: &mut Bag, family: Family, context: u64, width: f32, value: f32) {
        let position = self.doublings / width + ZERO_BUCKET;
        let lower = position as u64;
        let upper_share = position - lower as f32;
        bag.add(family, [context, lower], value * (1.0 - upper_share));
        if upper_share > 0.0 {
            bag.add(family, [context, lower + 1], value * upper_share);
        }
    }
}
