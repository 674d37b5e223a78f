//! Weighing.
