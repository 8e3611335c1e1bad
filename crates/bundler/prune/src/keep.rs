//! What to keep beyond what is known to be used.

use crate::study::UnitId;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Keep {
    pub extent: Extent,
    /// The pruned units that are put back, because rustc's errors on an earlier draft named them.
    pub restored: BTreeSet<UnitId>,
    /// Whether a trait's method that must exist, but is never instantiated, gets a stub for a body.
    pub has_stubs: bool,
    /// The methods that get their bodies back, because rustc found a call of their stubs.
    pub restored_bodies: BTreeSet<UnitId>,
}

/// How much of the libraries stays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// What rustc has shown to be used.
    #[default]
    Used,
    /// Also each impl whose trait and types are all in use. No other impl can matter.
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
