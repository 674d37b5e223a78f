//! How slow work tells the user that it is under way.

pub trait Progress: Sync {
    /// `commits` more commits are about to go through `activity`, as in "Counting lines".
    fn expect(&self, activity: &'static str, commits: usize);
    /// This many more commits are through.
    fn advance(&self, commits: usize);
    /// Takes away whatever was drawn. Call it before printing anything.
    fn clear(&self);
}

/// For work that nobody watches.
pub struct Silent;

impl Progress for Silent {
    fn expect(&self, _: &'static str, _: usize) {}
    fn advance(&self, _: usize) {}
    fn clear(&self) {}
}
