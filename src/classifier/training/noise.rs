//! A fixed sequence of numbers that look random, for starting weights, shuffling and dropout.
//! Training needs hundreds of millions, which is too many for [`crate::draw`].

use crate::classifier::features::mix;

pub struct Noise {
    counter: u64,
}

impl Noise {
    /// Each stream is independent of the others.
    pub fn new(stream: u8) -> Self {
        Self {
            counter: u64::from(stream) << 48,
        }
    }

    fn bits(&mut self) -> u64 {
        self.counter += 1;
        mix(mix(0, self.counter), 0)
    }

    /// A number in [0, 1).
    pub fn fraction(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn around_zero(&mut self, spread: f32) -> f32 {
        (2.0 * self.fraction() - 1.0) * spread
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for position in 1..items.len() {
            let other = (self.bits() >> 16) % (position as u64 + 1);
            items.swap(position, other as usize);
        }
    }
}
