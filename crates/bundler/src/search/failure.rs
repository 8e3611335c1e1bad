//! The ways in which a plan can fail. Each says what was found; `policy` says what follows.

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
    /// A crate is needed that was set aside, because only a proc macro seemed to use it.
    Neighbour,
    /// The code in use differs under `cfg`s with which it was not studied. These are all the worlds
    /// that it needs.
    NewWorlds(OtherWorlds),
    /// Code in use cannot be compiled here, so it cannot be moved safely from this edition, which the
    /// judge also has.
    Uncheckable(Edition, Diagnostic),
    /// The draft is over the size limit.
    DraftTooLarge,
    /// The draft has code that may do something else than the program.
    DraftInDoubt(Diagnostic),
    /// The draft has code that cannot be bundled.
    DraftRefused(Diagnostic),
    /// The draft calls these methods, whose bodies were replaced by stubs.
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
    /// The library that has the failing code, if the bundler has expanded that library's macro calls.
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
    /// What the user would be told of this failure.
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Failure::Crate(_, diagnostic)
            | Failure::Paste(_, diagnostic)
            | Failure::Uncheckable(_, diagnostic)
            | Failure::DraftInDoubt(diagnostic)
            | Failure::DraftRefused(diagnostic)
            | Failure::MissingImpls(_, diagnostic)
            | Failure::Edition(_, diagnostic)
            | Failure::Unexplained(Unexplained { diagnostic, .. }) => Some(diagnostic),
            Failure::Neighbour | Failure::NewWorlds(_) | Failure::DraftTooLarge => None,
            Failure::StubsReached(_) | Failure::SharedCrate(_) | Failure::Fatal(_) => None,
        }
    }
}
