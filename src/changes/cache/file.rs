//! A cache's file: a run of blocks, to which any process may add one.
//!
//! A block is a header, the keys of its commits, and a body. Readers take no lock. They stop at a
//! block that is cut short, and pass over a body whose checksum is wrong, so a kill, a full disk or
//! damage only means that some commits are read again.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Result, ensure};

/// Change it whenever a block's layout, or the way in which its contents are worked out, changes.
const FORMAT: u64 = u64::from_le_bytes(*b"changes2");
const WORD_BYTES: u64 = 8;
/// The format, the number of keys, the body's length and the checksum.
const HEADER_WORDS: u64 = 4;

/// A block whose body has not been read.
pub struct StoredBlock {
    pub keys: Vec<u64>,
    body_start: u64,
    body_length: u64,
    checksum: u64,
}

impl StoredBlock {
    fn end(&self) -> u64 {
        self.body_start + self.body_length
    }

    pub fn read_body(&self, path: &Path) -> Result<Vec<u8>> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(self.body_start))?;
        let mut body = vec![0; usize::try_from(self.body_length)?];
        file.read_exact(&mut body)?;
        ensure!(checksum(&self.keys, &body) == self.checksum, "damaged");
        Ok(body)
    }
}

/// The blocks before the first that cannot be read.
pub fn list_blocks(file: &File) -> Result<Vec<StoredBlock>> {
    let file_length = file.metadata()?.len();
    let mut reader = BufReader::new(file);
    let mut blocks = Vec::new();
    let mut start = 0;
    while let Ok(block) = read_block(&mut reader, start, file_length) {
        reader.seek_relative(i64::try_from(block.body_length)?)?;
        start = block.end();
        blocks.push(block);
    }
    Ok(blocks)
}

fn read_block(reader: &mut impl Read, start: u64, file_length: u64) -> Result<StoredBlock> {
    let [format, key_count, body_length, checksum] = read_words(reader, HEADER_WORDS)?[..] else {
        unreachable!("a header has four words");
    };
    ensure!(format == FORMAT, "another format");
    ensure!(key_count.max(body_length) < file_length, "damaged");
    let body_start = start + (HEADER_WORDS + key_count) * WORD_BYTES;
    ensure!(body_start + body_length <= file_length, "cut short");
    Ok(StoredBlock {
        keys: read_words(reader, key_count)?,
        body_start,
        body_length,
        checksum,
    })
}

/// Adds a block to a file that was just opened, in place of whatever follows its last good one.
pub fn append_block(mut file: File, keys: &[u64], body: &[u8]) -> Result<()> {
    let header = [
        FORMAT,
        keys.len() as u64,
        body.len() as u64,
        checksum(keys, body),
    ];
    let block = [&bytes_of(&header), &bytes_of(keys), body].concat();
    file.lock()?;
    let end = list_blocks(&file)?.last().map_or(0, StoredBlock::end);
    file.set_len(end)?;
    file.seek(SeekFrom::Start(end))?;
    Ok(file.write_all(&block)?)
}

fn checksum(keys: &[u64], body: &[u8]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&bytes_of(keys));
    hasher.update(body);
    crate::digest::short(hasher.finalize())
}

fn bytes_of(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn read_words(reader: &mut impl Read, count: u64) -> Result<Vec<u64>> {
    let mut bytes = vec![0; usize::try_from(count * WORD_BYTES)?];
    reader.read_exact(&mut bytes)?;
    let (words, _) = bytes.as_chunks();
    Ok(words.iter().copied().map(u64::from_le_bytes).collect())
}
