//! A type for each kind of index, so that one kind cannot pass for another.

/// Declares a type that indexes a `TiVec`.
#[macro_export]
macro_rules! id_type {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(usize);

        impl From<usize> for $name {
            fn from(index: usize) -> $name {
                $name(index)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> usize {
                id.0
            }
        }
    };
}

id_type! {
    /// A crate of a program. Its id is greater than that of each crate that it depends on.
    CrateId
}

id_type! {
    /// A module of any crate, in [`Scopes`](crate::Scopes).
    ModuleId
}
