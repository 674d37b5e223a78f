//! A commit, parsed as leniently as git parses it, so that a malformed one never ends a run.

use std::borrow::Cow;

use crate::history::ObjectId;
use encoding_rs::{Encoding, UTF_8};
use jiff::{Timestamp, civil, tz::Offset};
use smallvec::SmallVec;

use super::message;
use crate::draw::short;

/// The rest of a longer message is ignored.
const LONGEST_MESSAGE: usize = 1 << 20;

pub type Parents = SmallVec<[ObjectId; 1]>;

/// A commit's date, in the committer's own time zone.
#[derive(Clone, Copy, Default)]
pub struct Date {
    pub seconds: i64,
    offset_minutes: i32,
}

impl Date {
    fn parts(self) -> (Timestamp, Offset) {
        let offset = Offset::from_seconds(self.offset_minutes * 60).unwrap_or(Offset::UTC);
        (
            Timestamp::from_second(self.seconds).unwrap_or(Timestamp::UNIX_EPOCH),
            offset,
        )
    }

    pub fn day(self) -> civil::Date {
        let (timestamp, offset) = self.parts();
        offset.to_datetime(timestamp).date()
    }

    /// As in `2024-03-01T12:00:00+01:00`.
    pub fn iso(self) -> String {
        let (timestamp, offset) = self.parts();
        timestamp.display_with_offset(offset).to_string()
    }
}

pub struct Commit {
    pub id: ObjectId,
    pub parents: Parents,
    /// `Name <email>`, before the mailmap.
    pub identity: String,
    pub author_seconds: i64,
    pub date: Date,
    pub message: String,
    /// For a merge that stands for its branch, the subjects of the commits that it brought in.
    pub brought_in: Vec<String>,
    /// Whether a shallow clone lacks this commit's parents.
    pub is_cut_off: bool,
}

impl Commit {
    pub fn parse(id: ObjectId, bytes: &[u8]) -> Self {
        let (mut parents, mut author, mut committer, mut encoding) =
            (Parents::new(), None, None, UTF_8);
        let mut rest = bytes;
        while !rest.is_empty() {
            let end = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            let line = &rest[..end];
            rest = &rest[rest.len().min(end + 1)..];
            if line.is_empty() {
                break;
            } else if let Some(hex) = line.strip_prefix(b"parent ").filter(|_| author.is_none()) {
                parents.extend(str::from_utf8(hex).ok().and_then(super::parse_id));
            } else if let Some(value) = line.strip_prefix(b"author ") {
                author.get_or_insert(value);
            } else if let Some(value) = line.strip_prefix(b"committer ") {
                committer.get_or_insert(value);
            } else if let Some(name) = line.strip_prefix(b"encoding ") {
                encoding = encoding_named(name);
            }
        }
        let decode = |bytes| encoding.decode_without_bom_handling(bytes).0;
        let (identity, authored) = split_signature(author.unwrap_or_default());
        let message = &rest[..rest.len().min(LONGEST_MESSAGE)];
        let message = &message[..memchr::memchr(0, message).unwrap_or(message.len())];
        Self {
            id,
            parents,
            identity: decode(identity).into_owned(),
            author_seconds: authored.seconds,
            date: split_signature(committer.unwrap_or_default()).1,
            message: decode(message.trim_ascii_end()).into_owned(),
            brought_in: Vec::new(),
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

    /// What the LLM is sent, and what the classifier reads.
    pub fn text(&self) -> String {
        message::text_to_label(&self.message, &self.brought_in)
    }

    /// The same for a commit and its copies after a rebase or a cherry-pick. Stores hold it.
    pub fn change_key(&self) -> i64 {
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(&self.author_seconds.to_le_bytes())
            .update(self.identity.as_bytes())
            .update(b"\n");
        short(
            hasher
                .update(message::without_cherry_pick_note(&self.message).as_bytes())
                .finalize(),
        ) as i64
    }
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

/// Splits `Name <email> 1700000000 +0100`. Whatever is missing reads as empty or zero.
fn split_signature(line: &[u8]) -> (&[u8], Date) {
    let Some(end) = memchr::memrchr(b'>', line) else {
        return (b"", Date::default());
    };
    let mut fields = str::from_utf8(&line[end + 1..])
        .unwrap_or_default()
        .split_ascii_whitespace();
    let seconds = fields
        .next()
        .and_then(|field| field.parse().ok())
        .unwrap_or(0);
    let zone = i32::from(
        fields
            .next()
            .and_then(|field| field.parse::<i16>().ok())
            .unwrap_or(0),
    );
    (
        &line[..=end],
        Date {
            seconds,
            offset_minutes: zone / 100 * 60 + zone % 100,
        },
    )
}
