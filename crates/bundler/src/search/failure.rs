//! The ways in which a plan can fail. Each says what was found; what follows is the policy's affair.

use cargo_metadata::Edition;
use ninebit_link::Rewrites;
use ninebit_program::{Diagnostic, Error, ReadingFailure};
use ninebit_prune::{OtherWorlds, UnitId};
use ninebit_syntax::CrateId;
use std::collections::BTreeSet;

#[derive(Debug)]
pub enum Failure {
    /// A crate does not compile, or does something else, as it was loaded.
    Crate(CrateId, Diagnostic),
    /// A proc macro's output means something else as it was pasted into this crate.
    Paste(CrateId, Diagnostic),
    /// A crate that was set aside as a proc macro's neighbour is needed after all.
    Neighbour,
    /// The code in use tells apart worlds that were not studied. These are all that it needs.
    NewWorlds(OtherWorlds),
    /// Code in use cannot be checked here, so it cannot be moved from its edition, which the judge has.
    Uncheckable(Edition, Diagnostic),
    /// The draft has no stubs, and is too large, in doubt or refused. Bodies that never run may be why.
    IdleBodies,
    /// The draft has code that cannot be bundled.
    Objection(Diagnostic),
    /// The stubs of these methods are reached.
    StubsReached(BTreeSet<UnitId>),
    /// The draft's errors name these pruned impls.
    MissingImpls(BTreeSet<UnitId>, Diagnostic),
    /// The judge's crates have their own copy of this inlined crate, and the two do not fit together.
    SharedCrate(CrateId),
    /// Code does not mean in the file's edition what it did in its own. These rewrites, if any, may
    /// mend it.
    Edition(Rewrites, Diagnostic),
    /// The draft does not compile, or does something else, for no cause that is known.
    Unexplained(Unexplained),
    /// Any other error: of the machine, of the program itself, or a refusal by the judge's build.
    Fatal(Error),
}

#[derive(Clone, Debug)]
pub struct Unexplained {
    pub diagnostic: Diagnostic,
    /// The library that has the failing code, if its macro calls were written out.
    pub written_out: Option<CrateId>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Fatal(error)
    }
}

impl From<ReadingFailure> for Failure {
    fn from(failure: ReadingFailure) -> Failure {
        match failure {
            ReadingFailure::Crate(krate, diagnostic) => Failure::Crate(krate, diagnostic),
            ReadingFailure::Paste(krate, diagnostic) => Failure::Paste(krate, diagnostic),
            ReadingFailure::Neighbour => Failure::Neighbour,
            ReadingFailure::Fatal(error) => Failure::Fatal(error),
        }
    }
}

impl Failure {
    /// What the user would be told of it.
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Failure::Crate(_, diagnostic)
            | Failure::Paste(_, diagnostic)
            | Failure::Uncheckable(_, diagnostic)
            | Failure::Objection(diagnostic)
            | Failure::MissingImpls(_, diagnostic)
            | Failure::Edition(_, diagnostic)
            | Failure::Unexplained(Unexplained { diagnostic, .. }) => Some(diagnostic),
            Failure::Neighbour | Failure::NewWorlds(_) | Failure::IdleBodies => None,
            Failure::StubsReached(_) | Failure::SharedCrate(_) | Failure::Fatal(_) => None,
        }
    }
}
