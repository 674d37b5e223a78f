//! A setting between 0 and 1, held exactly so that the audit's budget is integer arithmetic.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

const MILLION: u64 = 1_000_000;
const EXPECTED: &str = "expected a number from 0 to 1, or a percentage such as 97%";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "f64", try_from = "f64")]
pub struct Fraction {
    millionths: u64,
}

impl Fraction {
    pub const ZERO: Self = Self { millionths: 0 };

    pub fn value(self) -> f64 {
        self.millionths as f64 / MILLION as f64
    }

    /// `floor((1 − self) · count)`.
    pub fn remainder_of(self, count: usize) -> usize {
        ((MILLION - self.millionths) * count as u64 / MILLION) as usize
    }

    /// The most items that can stand beside `count` others, if those are to be at least this share
    /// of them all: `floor(count · (1 − self) / self)`. For a share of zero, there is no limit.
    pub fn remainder_beside(self, count: usize) -> usize {
        let scaled = (MILLION - self.millionths) * count as u64;
        let remainder = scaled.checked_div(self.millionths);
        remainder.map_or(usize::MAX, |remainder| remainder as usize)
    }
}

impl From<Fraction> for f64 {
    fn from(fraction: Fraction) -> f64 {
        fraction.value()
    }
}

impl TryFrom<f64> for Fraction {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        if !(0.0..=1.0).contains(&value) {
            return Err(EXPECTED);
        }
        Ok(Self {
            millionths: (value * MILLION as f64).round() as u64,
        })
    }
}

impl FromStr for Fraction {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, unit) = match text.strip_suffix('%') {
            Some(number) => (number, 100.0),
            None => (text, 1.0),
        };
        let number: f64 = number.trim().parse().or(Err(EXPECTED))?;
        Self::try_from(number / unit)
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}%", self.millionths as f64 / (MILLION / 100) as f64)
    }
}

#[test]
fn the_budget_is_exact_where_floats_round_down() {
    let agreement: Fraction = "0.9".parse().unwrap();
    assert_eq!(agreement.remainder_of(10), 1);
    assert_eq!("97%".parse::<Fraction>().unwrap().remainder_of(133), 3);
    assert_eq!(agreement.remainder_beside(9), 1);
    assert!("97".parse::<Fraction>().is_err());
}
