//! The flags that several commands share, and the settings behind them.

pub mod llm_flags;
pub mod policy_flags;
pub mod route;
pub mod scope;
pub mod selection_flags;
pub mod settings;
