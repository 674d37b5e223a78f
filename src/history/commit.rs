//! A commit, parsed as leniently as git parses it, so that a malformed one never ends a run.

use std::borrow::Cow;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use jiff::{Timestamp, civil, tz::Offset};
use smallvec::SmallVec;

use super::{Author, ObjectId, message, parse_id, trailers};
use crate::digest::short;

/// The rest of a longer message is ignored.
const LONGEST_MESSAGE: usize = 1 << 20;

pub type Parents = SmallVec<[ObjectId; 1]>;

/// A moment, with the time zone of the person who recorded it.
#[derive(Clone, Copy, Default)]
pub struct Date {
    pub seconds: i64,
    offset_minutes: i32,
}

impl Date {
    fn timestamp(self) -> Timestamp {
        Timestamp::from_second(self.seconds).unwrap_or(Timestamp::UNIX_EPOCH)
    }

    fn offset(self) -> Offset {
        Offset::from_seconds(self.offset_minutes * 60).unwrap_or(Offset::UTC)
    }

    /// The day on that person's own calendar, which is the same for every reader.
    pub fn day(self) -> civil::Date {
        self.offset().to_datetime(self.timestamp()).date()
    }

    /// As in `2024-03-01T12:00:00+01:00`.
    pub fn iso(self) -> String {
        let timestamp = self.timestamp();
        timestamp.display_with_offset(self.offset()).to_string()
    }
}

#[derive(Clone)]
pub struct Commit {
    pub id: ObjectId,
    /// `None` if the commit is malformed.
    pub tree: Option<ObjectId>,
    pub parents: Parents,
    /// `Name <email>`, before the mailmap.
    pub identity: String,
    pub authored: Date,
    /// The committer's date, which orders a walk.
    pub committed: Date,
    /// The date that the selection goes by: the committer's, or the author's under `--date author`.
    pub date: Date,
    pub message: String,
    /// For a merge that stands for its branch, the subjects of the first commits that it brought in.
    pub brought_in: Vec<String>,
    /// For such a merge, every commit that it brought in except other merges, oldest first.
    pub branch: Vec<BranchCommit>,
    /// Whether a shallow clone lacks this commit's parents.
    pub is_cut_off: bool,
}

/// A commit that a merge brought in.
#[derive(Clone)]
pub struct BranchCommit {
    pub id: ObjectId,
    pub parent: Option<ObjectId>,
    /// `Name <email>`, before the mailmap.
    pub identity: String,
    pub authored: Date,
    /// The date that the selection goes by.
    pub date: Date,
    /// The author after the mailmap. It is known if the merge comes from a selection.
    pub author: Option<Arc<Author>>,
}

impl Commit {
    pub fn parse(id: ObjectId, bytes: &[u8]) -> Self {
        let mut tree = None;
        let mut parents = Parents::new();
        let mut author = None;
        let mut committer = None;
        let mut encoding = UTF_8;
        let mut rest = bytes;
        while !rest.is_empty() {
            let end = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            let line = &rest[..end];
            rest = &rest[rest.len().min(end + 1)..];
            if line.is_empty() {
                break;
            } else if let Some(hex) = line.strip_prefix(b"tree ") {
                tree = tree.or_else(|| id_in_header(hex));
            } else if let Some(hex) = line.strip_prefix(b"parent ") {
                // Git ignores a parent that is listed after the author.
                if author.is_none() {
                    parents.extend(id_in_header(hex));
                }
            } else if let Some(value) = line.strip_prefix(b"author ") {
                author.get_or_insert(value);
            } else if let Some(value) = line.strip_prefix(b"committer ") {
                committer.get_or_insert(value);
            } else if let Some(name) = line.strip_prefix(b"encoding ") {
                encoding = encoding_named(name);
            }
        }
        let author = Signature::parse(author.unwrap_or_default());
        let committer = Signature::parse(committer.unwrap_or_default());
        let message = &rest[..rest.len().min(LONGEST_MESSAGE)];
        // Like git, end the message at a NUL.
        let message_end = memchr::memchr(0, message).unwrap_or(message.len());
        Self {
            id,
            tree,
            parents,
            identity: decode(author.identity, encoding),
            authored: author.date,
            committed: committer.date,
            date: committer.date,
            message: decode(message[..message_end].trim_ascii_end(), encoding),
            brought_in: Vec::new(),
            branch: Vec::new(),
            is_cut_off: false,
        }
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    pub fn short_id(&self) -> String {
        self.id.to_string()[..10].to_owned()
    }

    pub fn subject(&self) -> Cow<'_, str> {
        message::subject(&self.message)
    }

    /// What the LLM is asked about, and what the classifier reads. Stored answers are keyed by it.
    pub fn text(&self) -> String {
        message::text_to_label(&self.message, &self.brought_in)
    }

    /// [`Self::text`] and what follows it, so that a secret that straddles the cut is seen whole.
    pub fn uncut_text(&self) -> String {
        message::uncut_text(&self.message, &self.brought_in)
    }

    /// The same for a commit and its copies after a rebase, a cherry-pick, or an amend that
    /// changes only trailers. Stores hold it.
    pub fn change_key(&self) -> i64 {
        self.key_for(&trailers::strip(&self.message))
    }

    /// The key that stores of format 1 hold. For a message without trailers, it is the change key.
    pub fn key_with_trailers(&self) -> i64 {
        self.key_for(message::without_cherry_pick_note(&self.message))
    }

    fn key_for(&self, message: &str) -> i64 {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.authored.seconds.to_le_bytes());
        hasher.update(self.identity.as_bytes());
        hasher.update(b"\n");
        hasher.update(message.as_bytes());
        short(hasher.finalize()) as i64
    }
}

fn id_in_header(hex: &[u8]) -> Option<ObjectId> {
    parse_id(str::from_utf8(hex).ok()?)
}

fn decode(bytes: &[u8], encoding: &'static Encoding) -> String {
    let (text, _had_errors) = encoding.decode_without_bom_handling(bytes);
    text.into_owned()
}

/// Names that iconv knows and the Encoding Standard spells otherwise. Others read as UTF-8.
fn encoding_named(name: &[u8]) -> &'static Encoding {
    match name.to_ascii_lowercase().as_slice() {
        b"latin-1" => encoding_rs::WINDOWS_1252,
        b"cp932" => encoding_rs::SHIFT_JIS,
        b"cp936" => encoding_rs::GBK,
        b"cp949" | b"euckr" => encoding_rs::EUC_KR,
        b"cp950" => encoding_rs::BIG5,
        b"eucjp" => encoding_rs::EUC_JP,
        name => Encoding::for_label(name).map_or(UTF_8, Encoding::output_encoding),
    }
}

/// An author's or a committer's line, as in `Name <email> 1700000000 +0100`.
#[derive(Default)]
struct Signature<'a> {
    identity: &'a [u8],
    date: Date,
}

impl<'a> Signature<'a> {
    /// Whatever is missing reads as empty or zero.
    fn parse(line: &'a [u8]) -> Self {
        let Some(end) = memchr::memrchr(b'>', line) else {
            return Self::default();
        };
        let date = str::from_utf8(&line[end + 1..]).unwrap_or_default();
        let mut fields = date.split_ascii_whitespace();
        let seconds = fields.next().unwrap_or_default().parse().unwrap_or(0);
        let zone: i16 = fields.next().unwrap_or_default().parse().unwrap_or(0);
        let zone = i32::from(zone);
        Self {
            identity: &line[..=end],
            date: Date {
                seconds,
                offset_minutes: zone / 100 * 60 + zone % 100,
            },
        }
    }
}
