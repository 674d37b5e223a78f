//! Splits text into hashed words without allocating for each.

/// A word, as hashes of its lower-case letters. Every run of digits reads as `0`.
#[derive(Clone, Copy)]
pub struct Word {
    /// Without an English inflection, so that *add*, *adds* and *added* meet.
    pub stem: u64,
    /// The first five bytes.
    pub start: u64,
    /// The last three bytes of a long word.
    pub ending: Option<u64>,
}

/// FNV-1a. Trained models depend on it, so it cannot be a library's unspecified hash.
pub const fn hash(bytes: &[u8]) -> u64 {
    let mut state = 0xcbf2_9ce4_8422_2325_u64;
    let mut i = 0;
    while i < bytes.len() {
        state = (state ^ bytes[i] as u64).wrapping_mul(0x100_0000_01b3);
        i += 1;
    }
    state
}

const LONGEST_WORD: usize = 32;

#[derive(Default)]
struct Spelling {
    bytes: [u8; LONGEST_WORD],
    length: usize,
}

impl Spelling {
    fn push(&mut self, letter: char) {
        if self.length + letter.len_utf8() <= LONGEST_WORD {
            self.length += letter.encode_utf8(&mut self.bytes[self.length..]).len();
        }
    }

    fn finish(&mut self, words: &mut Vec<Word>) {
        let word = &self.bytes[..std::mem::take(&mut self.length)];
        if !word.is_empty() {
            words.push(Word {
                stem: hash(stem(word)),
                start: hash(&word[..word.len().min(5)]),
                ending: (word.len() > 5).then(|| hash(&word[word.len() - 3..])),
            });
        }
    }
}

fn stem(word: &[u8]) -> &[u8] {
    let stem = match word {
        [.., b's', b's'] => word,
        [stem @ .., b'i', b'n', b'g'] | [stem @ .., b'e', b'd' | b's'] if stem.len() >= 3 => stem,
        [stem @ .., b's' | b'e'] => stem,
        _ => word,
    };
    if stem.len() >= 3 { stem } else { word }
}

/// Scripts from here on (Chinese, Japanese, Korean) are read a character at a time.
pub const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// The words of `text`. camelCase is split, and every `--flag` is the same word.
pub fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::with_capacity(text.len().div_ceil(4));
    let mut spelling = Spelling::default();
    for chunk in text.split_ascii_whitespace() {
        if is_flag(chunk) {
            spelling.push('-');
        } else {
            split_chunk(chunk, &mut spelling, &mut words);
        }
        spelling.finish(&mut words);
    }
    words
}

/// Leaves the chunk's last word unfinished in `spelling`.
fn split_chunk(chunk: &str, spelling: &mut Spelling, words: &mut Vec<Word>) {
    let mut previous = ' ';
    for letter in chunk.chars() {
        if letter.is_ascii_lowercase() {
            spelling.push(letter);
        } else if letter.is_ascii_digit() {
            if !previous.is_ascii_digit() {
                spelling.push('0');
            }
        } else if !letter.is_alphabetic() {
            spelling.finish(words);
        } else if letter >= FIRST_IDEOGRAPH {
            spelling.finish(words);
            spelling.push(letter);
            spelling.finish(words);
        } else {
            if letter.is_uppercase() && previous.is_lowercase() {
                spelling.finish(words);
            }
            for lower in letter.to_lowercase() {
                spelling.push(lower);
            }
        }
        previous = letter;
    }
}

pub fn is_flag(chunk: &str) -> bool {
    match chunk.as_bytes() {
        [b'`' | b'\'' | b'"' | b'(', b'-', b'-', first, ..] | [b'-', b'-', first, ..] => {
            first.is_ascii_alphabetic()
        }
        _ => false,
    }
}
