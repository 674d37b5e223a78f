//! Labels and facts leaving and entering a store: exports, imports, git notes, and examples for
//! `train`.

pub mod examples;
pub mod export;
pub mod hashes;
pub mod import;
pub mod notes;
pub mod records;
mod sheet;
