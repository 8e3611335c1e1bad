//! What to keep beyond what is known to be used.

use crate::study::UnitId;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Keep {
    pub extent: Extent,
    /// The units that [`mend`](crate::mend::mend) has picked.
    pub restored: BTreeSet<UnitId>,
    /// Whether a trait's method that must exist, but is never instantiated, gets a stub for a body.
    pub has_stubs: bool,
    /// The methods whose stubs turned out to be reached.
    pub restored_bodies: BTreeSet<UnitId>,
}

/// How much of the libraries stays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    #[default]
    Used,
    /// Also each impl whose trait and types are all in use, which is each that can matter.
    AllImpls,
    /// Also each macro call, constant and function that may have an impl inside, and each impl for
    /// a type that only inference may name.
    HiddenImpls,
    Everything,
}

impl Extent {
    pub fn wider(self) -> Option<Extent> {
        [Extent::AllImpls, Extent::HiddenImpls, Extent::Everything]
            .into_iter()
            .find(|&it| it > self)
    }
}
