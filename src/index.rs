//! Positions in the program's lists. Each kind of list has its own type of position, so that one
//! cannot be passed for another.

macro_rules! index_type {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(u32);

        impl $name {
            pub const fn new(position: usize) -> Self {
                Self(position as u32)
            }

            pub const fn get(self) -> usize {
                self.0 as usize
            }

            /// Every position in a list of `length`.
            pub fn all(length: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
                (0..length).map(Self::new)
            }

            /// Each of `items` with its position.
            pub fn enumerate<T>(
                items: impl IntoIterator<Item = T>,
            ) -> impl Iterator<Item = (Self, T)> {
                (0..).map(Self::new).zip(items)
            }
        }

        indexes!($name, [T], T, T);
        indexes!($name, Vec<T>, T, T);
        indexes!($name, smallvec::SmallVec<A>, A::Item, A: smallvec::Array);
    };
}

macro_rules! indexes {
    ($name:ident, $list:ty, $item:ty, $($parameter:tt)+) => {
        impl<$($parameter)+> std::ops::Index<$name> for $list {
            type Output = $item;

            fn index(&self, position: $name) -> &$item {
                &self[position.get()]
            }
        }

        impl<$($parameter)+> std::ops::IndexMut<$name> for $list {
            fn index_mut(&mut self, position: $name) -> &mut $item {
                &mut self[position.get()]
            }
        }
    };
}

index_type! {
    /// One of a task's labels.
    LabelIndex
}

index_type! {
    /// One of a job's repositories.
    RepositoryIndex
}

index_type! {
    /// One of the commits that a policy decides, or that a run or a report counts.
    CommitIndex
}

index_type! {
    /// One of the distinct texts that a policy can ask about.
    QuestionIndex
}

index_type! {
    /// One of the distinct paths in a table of changed files.
    PathIndex
}

index_type! {
    /// One of the authors in a report.
    AuthorIndex
}

index_type! {
    /// One of the groups that a report divides its commits into.
    GroupIndex
}
