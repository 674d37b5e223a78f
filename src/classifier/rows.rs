//! How a row of a model's weights is laid out in bytes.

/// The largest weight of a row is this many of the row's own steps.
const MOST_STEPS: f32 = 7.0;
/// Added to a weight's steps, so that half a byte holds them without a sign.
const OFFSET: i8 = 8;

#[derive(Clone, Copy)]
pub enum Layout {
    /// A signed byte for each weight, as in the first version of the model.
    Bytes,
    /// A byte for the size of the row's step, then half a byte for each weight. The row's first half
    /// is in the low bits, and its second half in the high bits. That is as accurate as whole bytes,
    /// and leaves room for twice the features.
    HalfBytes,
}

impl Layout {
    pub fn row_bytes(self, width: usize) -> usize {
        match self {
            Self::Bytes => width,
            Self::HalfBytes => 1 + width.div_ceil(2),
        }
    }

    /// The row in `bytes`, with each of its numbers multiplied by `factor`.
    #[inline]
    pub fn row(self, bytes: &[u8], factor: f32) -> Row<'_> {
        match self {
            Self::Bytes => Row {
                numbers: bytes,
                factor,
            },
            Self::HalfBytes => Row {
                numbers: &bytes[1..],
                factor: factor * f32::from(bytes[0]),
            },
        }
    }

    #[inline]
    pub fn add(self, row: &Row, sums: &mut [f32]) {
        match self {
            Self::Bytes => add_each(sums, row, |byte| byte as i8),
            Self::HalfBytes => {
                let (first, second) = sums.split_at_mut(row.numbers.len());
                add_each(first, row, |pair| (pair & 0xf) as i8 - OFFSET);
                add_each(second, row, |pair| (pair >> 4) as i8 - OFFSET);
            }
        }
    }
}

pub struct Row<'a> {
    numbers: &'a [u8],
    factor: f32,
}

#[inline]
fn add_each(sums: &mut [f32], row: &Row, number_in: impl Fn(u8) -> i8) {
    for (sum, &byte) in sums.iter_mut().zip(row.numbers) {
        *sum += row.factor * f32::from(number_in(byte));
    }
}

/// Rows in the layout [`Layout::HalfBytes`].
pub struct Encoded {
    pub bytes: Vec<u8>,
    /// What the number 1 in a row is worth.
    pub unit: f32,
}

pub fn encode(rows: &[f32], width: usize) -> Encoded {
    let unit = largest(rows) / MOST_STEPS / f32::from(u8::MAX);
    let mut bytes = Vec::new();
    for row in rows.chunks_exact(width) {
        let units_per_step = (largest(row) / MOST_STEPS / unit).ceil() as u8;
        let step = unit * f32::from(units_per_step);
        let half_byte = |weight: f32| ((weight / step).round() as i8 + OFFSET) as u8;
        let (first, second) = row.split_at(width.div_ceil(2));
        bytes.push(units_per_step);
        for (position, &weight) in first.iter().enumerate() {
            let partner = second.get(position).copied().unwrap_or_default();
            bytes.push(half_byte(weight) | half_byte(partner) << 4);
        }
    }
    Encoded { bytes, unit }
}

fn largest(weights: &[f32]) -> f32 {
    let sizes = weights.iter().map(|weight| weight.abs());
    sizes.fold(f32::EPSILON, f32::max)
}

#[test]
fn rows_of_odd_width_come_back_to_within_half_a_step() {
    let rows = [0.7, -0.7, 0.0, 0.31, -0.12, 0.01, 0.02, -0.07, 0.0, 0.04];
    let encoded = encode(&rows, 5);
    let encoded_rows = encoded.bytes.chunks_exact(Layout::HalfBytes.row_bytes(5));
    assert_eq!(encoded_rows.len(), 2);
    for (row, bytes) in rows.chunks(5).zip(encoded_rows) {
        let mut sums = [0.0; 5];
        let layout = Layout::HalfBytes;
        layout.add(&layout.row(bytes, encoded.unit), &mut sums);
        for (weight, sum) in row.iter().zip(sums) {
            assert!((weight - sum).abs() < largest(row) / 13.0, "{sums:?}");
        }
    }
}
