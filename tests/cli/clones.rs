//! Clones.
