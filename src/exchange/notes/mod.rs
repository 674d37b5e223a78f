//! Labels as git notes. A commit's note has a line for each task, for people to read. The facts
//! behind the lines are in files beside the notes, which git keeps but does not show.

mod facts_file;
mod line;
mod reading;
mod tree;
mod writing;

pub use reading::read;
pub use tree::REFERENCE;
pub use writing::write;
