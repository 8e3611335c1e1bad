//! The crates of a program, and how they depend on each other.

use crate::krate::{Crate, Fingerprint, Placement};
use crate::target::Target as Judge;
use cargo_metadata::Edition;
use ninebit_syntax::{CrateId, Origin};
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use typed_index_collections::TiVec;

#[derive(Clone)]
pub struct Program<'w> {
    /// Each crate comes after those it depends on, so the binary is last.
    pub crates: TiVec<CrateId, Crate<'w>>,
    pub judge: Option<&'w Judge>,
    /// Where cargo put what it built.
    pub library_dirs: BTreeSet<PathBuf>,
    /// The comparison of a bundle with its program is itself tested, on pairs of programs that
    /// differ. These are the pairs in which it sees no difference with this rustc. If there are
    /// any, it is not trusted.
    pub missed_pairs: Vec<String>,
}

/// The crates in which each macro is expanded, by the origin of its name.
#[derive(Default)]
pub struct Callers(pub HashMap<Origin, BTreeSet<CrateId>>);

impl Callers {
    /// The crates in which a macro of the crate `owner` is expanded, given the origin of its
    /// `name`. A plain `crate`, `cfg` or `env!` in its body refers to those. If none is known, it
    /// is the owner.
    pub fn of(&self, name: Origin, owner: CrateId) -> Vec<CrateId> {
        self.0.get(&name).map_or(vec![owner], |callers| callers.iter().copied().collect())
    }
}

impl Program<'_> {
    pub fn binary(&self) -> CrateId {
        CrateId::from(self.crates.len() - 1)
    }

    /// All the crates but the binary.
    pub fn libraries(&self) -> impl DoubleEndedIterator<Item = CrateId> + use<> {
        (0..self.crates.len() - 1).map(CrateId::from)
    }

    /// Whether the crate is a library whose code goes into the bundle.
    pub fn is_inlined_library(&self, id: CrateId) -> bool {
        self.crates[id].is_inlined() && id != self.binary()
    }

    /// Whether anything but the binary goes into the bundle.
    pub fn has_libraries(&self) -> bool {
        self.libraries().any(|library| self.crates[library].placement == Placement::Bundled)
    }

    /// The crates whose macros a crate may call.
    pub fn macro_sources(&self, krate: CrateId) -> impl Iterator<Item = CrateId> {
        self.crates[krate].below.iter().copied().filter(|&other| self.crates[other].has_macros())
    }

    /// Whether the word may be in a crate's code: in its own files, or in a macro that it calls.
    pub fn may_mention(&self, krate: CrateId, word: &str) -> bool {
        let mut sources = [krate].into_iter().chain(self.macro_sources(krate));
        sources.any(|source| self.crates[source].vocabulary.mentions(word))
    }

    /// The crates that expanded macros may name in a crate, with their [aliases](Fingerprint::alias).
    pub fn aliases(&self, krate: CrateId) -> impl Iterator<Item = (String, CrateId)> {
        self.macro_sources(krate).map(|other| (self.crates[other].fingerprint.alias(), other))
    }

    /// The editions that the file may have. The first is the judge's nearest to the solution's own.
    /// A newer one of the judge's follows only if some crate is newer than the first, and an older
    /// one only if some crate is older.
    pub fn editions(&self) -> Vec<Edition> {
        // The file has at least edition 2018, since the `use` paths that stand in for crates need
        // that.
        let own = self.crates[self.binary()].edition().max(Edition::E2018);
        let Some(judge) = self.judge else { return vec![own] };
        let first = judge.edition_for(own);
        let is_toward_a_crate = |other: &Edition| {
            let side = other.cmp(&first);
            side.is_ne() && self.crates.iter().any(|krate| krate.edition().cmp(&first) == side)
        };
        let others = judge.editions.iter().copied().filter(is_toward_a_crate);
        [first].into_iter().chain(others).collect()
    }

    /// The crate that was compiled as one file of this name.
    pub fn crate_of_file(&self, file: &str) -> Option<CrateId> {
        let fingerprint = Fingerprint::of_file(file)?;
        self.crates.position(|krate| krate.fingerprint == fingerprint)
    }

    /// Whether the judge provides the crate, or one that depends on it.
    pub fn is_on_judge(&self, krate: CrateId) -> bool {
        self.provided().any(|(_, it)| it == krate || self.crates[it].below.contains(&krate))
    }

    /// The crates that the judge provides, under the names that it gives them.
    pub fn provided(&self) -> impl Iterator<Item = (String, CrateId)> {
        let provided =
            self.crates.iter_enumerated().filter(|(_, it)| it.placement == Placement::Provided);
        provided.map(|(id, krate)| (krate.name(), id))
    }
}
