//! One file for each command: its own flags, and what it does.

pub mod completions;
pub mod evaluate;
pub mod explain;
pub mod export;
pub mod import;
pub mod label;
pub mod log;
pub mod man;
pub mod notes;
pub mod report;
pub mod review;
pub mod set;
pub mod status;
pub mod train;
