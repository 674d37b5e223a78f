//! Measures offline guesses on repositories held out of training.

fn main() {}
