//! Stage 5: removes what the solution does not use.
//!
//! rustc has told what each unit uses, so [`select`] only follows that. It cannot tell which trait
//! impls are needed, though. Those with instantiated code stay, and the idle ones go; where the
//! result does not compile, [`mend`] puts some back. [`cut`] edits the text, and [`tidy`] removes
//! the imports and macro rules that rustc then calls unused.

mod cut;
mod imports;
mod mend;
mod route;
mod select;
mod selection;
mod tidy;

pub use cut::cut;
pub use mend::mend;
pub use route::route;
pub use selection::Selection;
pub use tidy::{TIDY_LINTS, tidy};

use crate::study::Id;
use std::collections::{BTreeMap, BTreeSet};

/// What to keep beyond what is known to be used.
#[derive(Clone, Default)]
pub struct Plan {
    /// By crate, where that is more than [`Scope::Used`].
    pub scopes: BTreeMap<usize, Scope>,
    /// The units that [`mend`] has put back.
    pub restored: BTreeSet<Id>,
    /// Whether a trait's method that must exist, but is never instantiated, gets a stub for a body.
    pub has_stubs: bool,
    /// The methods whose stubs turned out to be reached.
    pub restored_bodies: BTreeSet<Id>,
}

/// How much of a crate stays.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    #[default]
    Used,
    /// Also each impl whose trait and types are all in use, which is each that can matter.
    AllImpls,
    /// Also each macro call, constant and function that may have an impl inside, and each impl for
    /// a type that only inference may name.
    HiddenImpls,
    Everything,
}

impl Plan {
    pub fn scope(&self, krate: usize) -> Scope {
        self.scopes.get(&krate).copied().unwrap_or_default()
    }

    pub fn widen(&mut self, krate: usize, scope: Scope) {
        self.scopes.insert(krate, scope.max(self.scope(krate)));
    }
}
