//! Asks rustc what uses what, and which functions the program instantiates.
//!
//! A crate's [`outline`] divides it into [`unit`](mod@unit)s. In each world, every crate is
//! compiled by itself and in its own edition ([`compile`]), from a copy with [`marks`] in it and
//! without its [`uncheckable`] items. So nothing has to fit into one file until it is known to be
//! needed. The warnings and the IR of those compilations give the [`facts`] about each unit.

mod classify;
mod compile;
mod facts;
#[cfg(test)]
mod fixture;
mod marks;
mod outline;
mod probes;
mod shapes;
mod uncheckable;
mod unit;

pub use facts::{Facts, Part, UnitFacts};
pub use outline::Outline;
pub use shapes::shapes;
pub use unit::{Role, Unit, UnitId, UnitIndex};

use cargo_metadata::Edition;
use marks::Marked;
use ninebit_ir::{Listing, Place};
use ninebit_load::{Expansion, Loaded};
use ninebit_program::{CompiledCrates, Files, Program, Result, Texts, World};
use ninebit_syntax::{CrateId, Source, Spot, conditions_around};
use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use typed_index_collections::TiVec;
use uncheckable::UncheckableItems;

ninebit_syntax::id_type! {
    /// One of the worlds of a [`Study`].
    WorldId
}

impl WorldId {
    pub const FIRST: WorldId = WorldId(0);
}

pub struct Study<'w> {
    pub program: Program<'w>,
    pub texts: Texts,
    pub files: Files,
    pub expansion: Expansion,
    /// The first world, and those of the `others` that compile here.
    pub worlds: TiVec<WorldId, StudiedWorld>,
    pub others: OtherWorlds,
    /// The rest of the `others`.
    pub failed_worlds: Vec<FailedWorld>,
    /// The edition that each lint is for, if the file may have several.
    lint_editions: HashMap<String, Edition>,
    /// Filled in only when the solution is known to reach the crate, since most crates are never
    /// looked into.
    outlines: TiVec<CrateId, OnceLock<Opened>>,
    facts: TiVec<CrateId, OnceLock<Facts>>,
}

/// A world in which the program does not compile here, even without its uncheckable items.
pub struct FailedWorld {
    pub world: World,
    /// rustc's first error.
    pub error: String,
}

/// A crate that has been divided into units.
struct Opened {
    outline: Outline,
    marked: Marked,
}

/// Which worlds are studied beside the first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OtherWorlds {
    pub worlds: Vec<World>,
    /// The crates that are compiled for those. Any other keeps its build of the first world.
    pub crates: BTreeSet<CrateId>,
}

/// The program as compiled in one world.
#[derive(Default)]
pub struct StudiedWorld {
    pub world: World,
    pub uncheckable: UncheckableItems,
    pub compiled: CompiledCrates,
    /// The crates that end up in the executable: those that some code names.
    pub linked: BTreeSet<CrateId>,
    pub listings: Vec<Listing>,
    /// The functions of the loaded crates that are instantiated: those that `main` can reach in the IR.
    pub functions: Vec<Function>,
}

pub struct Function {
    pub symbol: String,
    pub unit: UnitId,
}

/// The methods that take a crate panic unless that crate is in `texts`.
impl<'w> Study<'w> {
    /// A study of no world yet.
    pub fn new(Loaded { program, texts, files, expansion }: Loaded<'w>) -> Study<'w> {
        let outlines = empty_cells(&program);
        let facts = empty_cells(&program);
        Study {
            program,
            texts,
            files,
            expansion,
            worlds: TiVec::new(),
            others: OtherWorlds::default(),
            failed_worlds: Vec::new(),
            lint_editions: HashMap::new(),
            outlines,
            facts,
        }
    }

    pub fn source(&self, krate: CrateId) -> &Source {
        &self.texts[&krate].source
    }

    pub fn outline(&self, krate: CrateId) -> &Outline {
        &self.open(krate).outline
    }

    pub fn unit(&self, id: UnitId) -> &Unit {
        &self.outline(id.krate).units[id.unit]
    }

    pub fn facts(&self, krate: CrateId) -> Result<&Facts> {
        match self.facts[krate].get() {
            Some(facts) => Ok(facts),
            None => Facts::gather(self, krate).map(|it| self.facts[krate].get_or_init(|| it)),
        }
    }

    /// Whether rustc links the crate in some world.
    pub fn is_in_executable(&self, krate: CrateId) -> bool {
        self.worlds.iter().any(|world| world.linked.contains(&krate))
    }

    /// The functions that are instantiated in any world.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.worlds.iter().flat_map(|world| &world.functions)
    }

    /// The crate that a function's `place` in the IR is in, and the offset of that line in the
    /// crate's text. It is `None` for a crate that was not loaded.
    pub fn locate(&self, place: &Place) -> Option<(CrateId, usize)> {
        let krate = self.program.crate_of_file(&place.file)?;
        Some((krate, self.marked(krate).line_start(place.line)?))
    }

    /// Whether a `cfg` around the code at `spot` turns it off for every judge that is likely to get
    /// the file.
    pub fn is_off(&self, spot: Spot, text: &str) -> bool {
        let conditions = conditions_around(spot, text);
        let mut likely = self.worlds.iter().map(|it| &it.world).filter(|it| it.is_likely);
        likely.all(|world| conditions.iter().any(|it| world.evaluate(it) == Some(false)))
    }

    fn marked(&self, krate: CrateId) -> &Marked {
        &self.open(krate).marked
    }

    fn open(&self, krate: CrateId) -> &Opened {
        self.outlines[krate].get_or_init(|| {
            let text = &self.texts[&krate];
            let outline = Outline::of(&text.source, &text.tokens());
            let marked = Marked::of(&text.source, &outline, self.program.crates[krate].fingerprint);
            Opened { outline, marked }
        })
    }
}

fn empty_cells<T>(program: &Program) -> TiVec<CrateId, OnceLock<T>> {
    program.crates.iter().map(|_| OnceLock::new()).collect()
}
