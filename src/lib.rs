//! The library behind `git label-commits`. `docs/architecture.md` is its map.
//!
//! It is public for the binary, the tests and the benchmarks, and is not a stable interface.

pub mod cascade;
pub mod changes;
pub mod classifier;
pub mod cli;
pub mod digest;
pub mod draw;
pub mod evaluation;
pub mod exchange;
mod files;
pub mod fraction;
pub mod history;
pub mod index;
mod job;
pub mod llm;
pub mod progress;
pub mod redaction;
mod report;
pub mod shares;
mod store;
pub mod task;
mod text;
mod usage;
