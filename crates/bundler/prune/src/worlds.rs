//! The worlds that the code in use can tell apart.

use crate::selection::Selection;
use crate::study::{OtherWorlds, WorldId};
use cargo_metadata::Edition;
use ninebit_program::{Diagnostic, Result, Tools, World, Worlds};

/// The most worlds that are studied. The likely ones are fewer, so none of them is ever skipped.
pub const WORLD_LIMIT: usize = 16;

impl Selection<'_> {
    /// The study's other worlds, and those that it lacks, as far as the limit allows.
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

    /// The worlds that the `cfg`s tell apart from the study's, the likely ones first.
    pub fn unstudied_worlds(&self, tools: &Tools) -> Result<Vec<World>> {
        let study = self.study;
        let mut new = Vec::<World>::new();
        let worlds = Worlds::of(&study.program, tools);
        let first = &study.worlds[WorldId::FIRST].world;
        // Code under any `cfg` of a crate may take the place of code in use. That is looked for only in
        // the likely worlds, and the others go by the `cfg`s near the code in use.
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

    /// A gap that stays, and was written in one of these editions. No lint moves a gap to another
    /// edition, and no trial compares it.
    pub fn uncheckable_of_edition(&self, editions: &[Edition]) -> Option<(Edition, Diagnostic)> {
        let study = self.study;
        let mut uncheckable =
            self.kept().filter(|&id| self.facts(id).is_uncheckable_in_likely_world);
        let uncheckable_item = uncheckable.find(|uncheckable_item| {
            editions.contains(&study.program.crates[uncheckable_item.krate].edition())
        })?;
        let krate = &study.program.crates[uncheckable_item.krate];
        let origin =
            study.source(uncheckable_item.krate).origin(self.unit(uncheckable_item).anchor);
        let cause =
            format!("this code of `{}` cannot be checked here in another", krate.package.name);
        Some((krate.edition(), study.files.diagnostic(origin, cause, "")))
    }
}
