//! Compiles the marked crates in one world.

use super::marks::MARK_LINT;
use super::uncheckable::UncheckableItems;
use super::unit::UnitId;
use super::{FailedWorld, Function, OtherWorlds, StudiedWorld, Study, empty_cells};
use cargo_metadata::Edition;
use ninebit_ir::own_functions;
use ninebit_load::Loaded;
use ninebit_program::{
    CompiledCrates, Error, LazyText, ReadingFailure, Recipe, Result, Step, Substitutes, Tools,
    World, Worlds, try_in_parallel,
};
use ninebit_syntax::{CrateId, Predicate};
use ninebit_toolchain::{Finding, Product, Rustc, digest, executable_time};
use std::collections::BTreeSet;

/// How often a world is compiled again without the items that do not compile in it.
const UNCHECKABLE_ROUNDS: usize = 6;

impl<'w> Study<'w> {
    /// Starts a study by compiling the crates with the judge's `cfg`s on this machine's system.
    /// Here every item must compile.
    pub fn of_first_world(loaded: Loaded<'w>, tools: &Tools) -> Result<Study<'w>, ReadingFailure> {
        if tools.options.prunes && loaded.program.has_libraries() {
            tools.progress.announce(Step::Pruning);
        }
        let mut study = Study::new(loaded);
        let world = Worlds::of(&study.program, tools).first();
        let uncheckable = UncheckableItems::default();
        let compiled = study.compile(tools, &world, &uncheckable, &BTreeSet::new())?;
        if let Some((krate, errors)) = compiled.failure() {
            let source = study.texts.contains_key(&krate).then(|| &study.marked(krate).source);
            if study.expansion.unsure_pastes.contains_key(&krate) {
                return Err(study.expansion.blame_paste(krate, &study.files));
            }
            return Err(study.files.uncompilable(krate, &errors[0], source));
        }
        study.worlds.push(study.read(world, uncheckable, compiled)?);
        if let editions @ [_, _, ..] = &study.program.editions()[..] {
            let key = ("edition lints", &tools.rustc.release, editions);
            let lints = tools.cache.value(key, |_| tools.rustc.edition_lints(editions));
            study.lint_editions = lints.map_err(Error::from)?;
        }
        Ok(study)
    }

    /// Compiles the crates under each further set of `cfg`s in `others`. Sets that were studied
    /// before, for the same crates, are not compiled again.
    pub fn study_others(&mut self, tools: &Tools, others: &OtherWorlds) -> Result<()> {
        if others.crates != self.others.crates || !others.worlds.starts_with(&self.others.worlds) {
            self.worlds.truncate(1);
            self.others = OtherWorlds::default();
            self.failed_worlds.clear();
        }
        let new = &others.worlds[self.others.worlds.len()..];
        let outcomes =
            try_in_parallel(new, |it| self.study_world(tools, it.clone(), &others.crates))?;
        for (world, outcome) in new.iter().zip(outcomes) {
            match outcome {
                Ok(studied) => self.worlds.push(studied),
                Err(error) => self
                    .failed_worlds
                    .push(FailedWorld { world: world.clone(), error: error.message }),
            }
        }
        self.others = others.clone();
        self.facts = empty_cells(&self.program);
        Ok(())
    }

    /// Compiles the `reached` crates under the `cfg`s of `world`. Items that do not compile there
    /// are left out, and it is tried again. If that does not help, the inner `Err` has rustc's
    /// first error.
    pub fn study_world(
        &self,
        tools: &Tools,
        world: World,
        reached: &BTreeSet<CrateId>,
    ) -> Result<Result<StudiedWorld, Finding>> {
        let mut uncheckable = UncheckableItems::default();
        let mut rounds = 0;
        loop {
            let compiled = self.compile(tools, &world, &uncheckable, reached)?;
            let Some((krate, errors)) = compiled.failure() else {
                return self.read(world, uncheckable, compiled).map(Ok);
            };
            let may_leave_out = rounds < UNCHECKABLE_ROUNDS && self.texts.contains_key(&krate);
            if !(may_leave_out
                && uncheckable.add(&self.marked(krate).source, errors, &self.files)?)
            {
                return Ok(Err(errors[0].clone()));
            }
            rounds += 1;
        }
    }

    fn compile(
        &self,
        tools: &Tools,
        world: &World,
        uncheckable: &UncheckableItems,
        reached: &BTreeSet<CrateId>,
    ) -> Result<CompiledCrates> {
        let program = &self.program;
        let first = Worlds::of(&self.program, tools).first();
        let purpose = format!("to study it with {world}");
        CompiledCrates::compile(program, tools, &purpose, &Substitutes::new(), |id| {
            if !program.crates[id].is_compiled_to_code() {
                return None;
            }
            let Some(text) = self.texts.get(&id) else {
                let flags = first.plain_flags(|word| program.may_mention(id, word));
                return Some(Recipe::plain(Product::Ir, flags));
            };
            let mentions =
                |word: &str| text.vocabulary.mentions(word) || program.may_mention(id, word);
            // A crate that is the same under these `cfg`s gets the first world's flags, so that its
            // build is found in the cache.
            let differs = reached.contains(&id)
                && !world.is_same_for(&first, &self.predicates_for(id, reached), mentions);
            let left_out = Vec::from_iter(uncheckable.found_in(&text.source));
            let key = digest((&text.source.text, left_out, executable_time()));
            Some(Recipe {
                product: Product::Ir,
                flags: if differs { world } else { &first }.flags(mentions),
                lints: self.lints_for(id),
                text: Some(LazyText {
                    digest: key,
                    make: Box::new(move || {
                        uncheckable.leave_out(&self.marked(id).source, &self.files)
                    }),
                }),
            })
        })
    }

    /// The predicates of a crate, and of the `reached` crates whose macros it may call.
    fn predicates_for(&self, krate: CrateId, reached: &BTreeSet<CrateId>) -> Vec<&Predicate> {
        let crates =
            self.program.macro_sources(krate).filter(|it| reached.contains(it)).chain([krate]);
        let predicates = crates.flat_map(|it| &self.outline(it).conditions.predicates);
        predicates.map(|(predicate, _)| predicate).collect()
    }

    /// The lints to turn on for a crate: `deprecated`, which reports each use of an item, and those
    /// that suggest fixes for any newer edition that the file may get. So one study serves all
    /// those editions.
    fn lints_for(&self, krate: CrateId) -> Vec<String> {
        let editions = [Edition::E2018, Edition::E2021, Edition::E2024].into_iter();
        let newest = self.program.editions().into_iter().max().unwrap_or_default();
        let crossed = editions.filter(|&it| self.program.crates[krate].crosses_into(it, newest));
        let migrations = crossed.map(Rustc::lint_group);
        [MARK_LINT.into()].into_iter().chain(migrations).collect()
    }

    fn read(
        &self,
        world: World,
        uncheckable: UncheckableItems,
        compiled: CompiledCrates,
    ) -> Result<StudiedWorld> {
        let linked = compiled.linked(&self.program)?;
        let listings = compiled.listings(|krate| linked.contains(&krate))?;
        let functions = own_functions(&listings).into_iter().filter_map(|function| {
            let (krate, offset) = self.locate(&function.place)?;
            let unit = self.outline(krate).unit_at(offset);
            Some(Function { symbol: function.symbol, unit: UnitId { krate, unit } })
        });
        Ok(StudiedWorld {
            functions: functions.collect(),
            world,
            uncheckable,
            compiled,
            linked,
            listings,
        })
    }
}
