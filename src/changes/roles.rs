//! What a file is for, going by its path.
