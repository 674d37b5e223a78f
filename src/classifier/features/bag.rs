//! Gives features their keys, and collects each one once.

use foldhash::{HashSet, HashSetExt};

use super::Feature;

/// Keeps the same word or number apart when it plays different parts. A family's number goes into
/// the keys that trained models hold, so add new families at the end, and remove none.
#[derive(Clone, Copy)]
pub enum Family {
    Anywhere = 1,
    FirstPrefix,
    Prefix,
    PrefixAndVerb,
    Verb,
    FirstTwo,
    Last,
    Pair,
    VerbAndWord,
    Object,
    VerbAndObject,
    VerbAndPreposition,
    LaterVerb,
    Start,
    Ending,
    Shape,
    Body,
    BodyVerb,
    SubjectLength,
    BodyLength,
    Letters,
    OpeningLetters,
    HasPaths,
    Roles,
    FileCount,
    RoleCount,
    StatusCount,
    VerbAndRoles,
    Extension,
    FolderWord,
    NameWord,
    AddedNameWord,
    AddedExtension,
    SharedWords,
    Renamed,
    SourceFolderCount,
    SourceExtensionCount,
    HasGrowth,
    Growth,
    RoleGrowth,
    LargestFile,
    ExtensionAndGrowth,
    LengthAndGrowth,
    VerbAndGrowth,
    GainAndLoss,
    ShareOfGain,
    StatusGrowth,
    RankedGrowth,
    WholeSubject,
    CharacterCount,
    NamesFile,
    WordAndGrowth,
    SourceAndTestGrowth,
    SourceAndTextGrowth,
}

impl Family {
    pub fn key<const N: usize>(self, parts: [u64; N]) -> u32 {
        let hash = parts.into_iter().fold(self as u64, mix);
        (hash >> 32) as u32
    }
}

/// Folds `part` into a hash. Trained models depend on it, so it cannot be a library's.
pub fn mix(state: u64, part: u64) -> u64 {
    let spread = (state.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (spread ^ (spread >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Few commits have more features than this.
const USUAL_ROOM: usize = 224;

/// Each feature counts once: with raw counts, a few long messages wreck the weights.
pub struct Bag {
    list: Vec<Feature>,
    keys: HashSet<u32>,
}

impl Bag {
    pub fn new() -> Self {
        Self {
            list: Vec::with_capacity(USUAL_ROOM),
            keys: HashSet::with_capacity(USUAL_ROOM),
        }
    }

    #[inline]
    pub fn add<const N: usize>(&mut self, family: Family, parts: [u64; N], value: f32) {
        let key = family.key(parts);
        if self.keys.insert(key) {
            self.list.push(Feature { key, value });
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn into_list(self) -> Vec<Feature> {
        self.list
    }
}
