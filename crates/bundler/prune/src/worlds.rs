//! The worlds that the code in use can tell apart.

use crate::selection::Selection;
use crate::study::{OtherWorlds, WorldId};
use cargo_metadata::Edition;
use ninebit_program::{Diagnostic, Result, Tools, World, Worlds};

/// The most worlds that are studied. The likely ones are fewer, so none of them is ever skipped.
pub const WORLD_LIMIT: usize = 16;

impl Selection<'_> {
    /// The sets of `cfg`s that should be studied beside the first: those that are already, and
    /// those that the selected code calls for, up to [`WORLD_LIMIT`].
    pub fn worlds(&self, tools: &Tools) -> Result<OtherWorlds> {
        let mut others = self.study.others.clone();
        for world in self.unstudied_worlds(tools)? {
            if world.is_likely || others.worlds.len() + 1 < WORLD_LIMIT {
                others.worlds.push(world);
            }
        }
        if !others.worlds.is_empty() {
            others.crates.extend(self.kept().map(|id| id.krate));
        }
        Ok(others)
    }

    /// The sets of `cfg`s under which the selected code differs from how it is in each one that was
    /// studied. Those that a judge is likely to have come first.
    pub fn unstudied_worlds(&self, tools: &Tools) -> Result<Vec<World>> {
        let study = self.study;
        let mut new = Vec::<World>::new();
        let worlds = Worlds::of(&study.program, tools);
        let first = &study.worlds[WorldId::FIRST].world;
        // A `cfg` anywhere in a crate can change what the code in use means, say by adding an impl.
        // So for a likely judge, all `cfg`s count. For an unlikely one, only those in or beside the
        // code in use do, which saves compilations.
        let all = self.all_predicates();
        let nearby = self.nearby_predicates();
        let likely = worlds.candidates(&all)?.into_iter().filter(|world| world.is_likely);
        for world in likely.chain(worlds.candidates(&nearby)?) {
            let predicates = if world.is_likely { &all } else { &nearby };
            let is_like = |other: &World| other.is_like(&world, predicates);
            if !study.others.worlds.iter().chain(&new).chain([first]).any(is_like) {
                new.push(world);
            }
        }
        Ok(new)
    }

    /// If some kept code cannot be compiled here, and its crate has one of these `editions`: that
    /// edition, and the reason to give it to the file. Such code cannot be moved to another edition
    /// safely, since rustc neither suggests fixes for it nor makes code to compare.
    pub fn uncheckable_of_edition(&self, editions: &[Edition]) -> Option<(Edition, Diagnostic)> {
        let study = self.study;
        let crates = &study.program.crates;
        let mut uncheckable =
            self.kept().filter(|&id| self.facts(id).is_uncheckable_in_likely_world);
        let id = uncheckable.find(|id| editions.contains(&crates[id.krate].edition()))?;
        let krate = &crates[id.krate];
        let origin = study.source(id.krate).origin(self.unit(id).anchor);
        let cause =
            format!("this code of `{}` cannot be checked here in another", krate.package.name);
        Some((krate.edition(), study.files.diagnostic(origin, cause, "")))
    }
}
