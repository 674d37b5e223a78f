//! How often two sets of labels are the same, and how far that rate can be trusted.

use std::fmt;

use crate::shares::Z;
use crate::text::{percent, percent_range};

/// A count of comparisons. It can be collected from whether each one agreed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    pub agreed: usize,
    pub total: usize,
}

impl Agreement {
    pub fn add(&mut self, agrees: bool) {
        self.agreed += usize::from(agrees);
        self.total += 1;
    }

    pub fn disagreed(self) -> usize {
        self.total - self.agreed
    }

    /// The share that agreed. It is not a number if nothing was compared.
    pub fn rate(self) -> f64 {
        self.agreed as f64 / self.total as f64
    }

    /// Wilson's 95% interval for the rate, which stays sensible near 100% and for small counts.
    pub fn interval(self) -> (f64, f64) {
        let agreed = self.agreed as f64;
        let total = self.total as f64;
        let variance = agreed * (total - agreed) / total;
        let centre = agreed + Z * Z / 2.0;
        let margin = Z * (variance + Z * Z / 4.0).sqrt();
        let low = (centre - margin) / (total + Z * Z);
        let high = (centre + margin) / (total + Z * Z);
        (low.max(0.0), high.min(1.0))
    }
}

impl FromIterator<bool> for Agreement {
    fn from_iter<I: IntoIterator<Item = bool>>(comparisons: I) -> Self {
        let mut agreement = Self::default();
        for agrees in comparisons {
            agreement.add(agrees);
        }
        agreement
    }
}

/// As in `90.0% (95% interval 74.4–96.5%)`.
impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rate = percent(self.rate());
        let interval = percent_range(self.interval());
        write!(f, "{rate} (95% interval {interval})")
    }
}

#[test]
fn the_interval_is_wilsons() {
    let most: Agreement = (0..30).map(|place| place < 27).collect();
    assert_eq!(most.to_string(), "90.0% (95% interval 74.4–96.5%)");
    let all: Agreement = [true; 10].into_iter().collect();
    assert_eq!(all.to_string(), "100.0% (95% interval 72.2–100.0%)");
}
