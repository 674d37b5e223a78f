//! Everything that is drawn on a terminal.

pub mod chart;
pub mod commit_list;
pub mod layout;
pub mod omissions;
pub mod pager;
pub mod palette;
pub mod progress;
pub mod report_text;
pub mod summary;
pub mod terminal;
