//! Where the work goes: shares with their intervals, by period, release, author, directory or
//! repository, as numbers and as a page.

pub mod census;
mod grouping;
pub mod page;
pub mod table;
mod trend;
pub mod words;

pub use grouping::{Breakdown, Grouping};
