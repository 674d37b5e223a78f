//! Everything that is drawn on a terminal.

pub mod chart;
pub mod layout;
pub mod omissions;
pub mod pager;
pub mod palette;
pub mod progress;
pub mod summary;
pub mod terminal;
