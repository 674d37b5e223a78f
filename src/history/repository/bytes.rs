//! Finds where two versions of an object start to differ.

/// They are compared this many bytes at a time, which the compiler does in a few instructions.
const STRIDE: usize = 32;

/// How many bytes both start with.
pub fn common_prefix(first: &[u8], second: &[u8]) -> usize {
    let (first_strides, _) = first.as_chunks::<STRIDE>();
    let (second_strides, _) = second.as_chunks::<STRIDE>();
    let length = STRIDE * count_equal(first_strides.iter(), second_strides.iter());
    length + count_equal(first[length..].iter(), second[length..].iter())
}

/// How many bytes both end with.
pub fn common_suffix(first: &[u8], second: &[u8]) -> usize {
    let (_, first_strides) = first.as_rchunks::<STRIDE>();
    let (_, second_strides) = second.as_rchunks::<STRIDE>();
    let length = STRIDE * count_equal(first_strides.iter().rev(), second_strides.iter().rev());
    let first_rest = first[..first.len() - length].iter().rev();
    let second_rest = second[..second.len() - length].iter().rev();
    length + count_equal(first_rest, second_rest)
}

fn count_equal<I: Iterator<Item: PartialEq>>(first: I, second: I) -> usize {
    let pairs = first.zip(second);
    pairs.take_while(|(first, second)| first == second).count()
}
