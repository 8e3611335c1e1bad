//! Compiles the marked crates in one world.

use super::gaps::Gaps;
use super::marks::MARK_LINT;
use super::unit::UnitId;
use super::{Function, StudiedWorld, Study};
use crate::attempt_error::{AttemptError, AttemptResult};
use crate::compile::{CompiledCrates, Recipe, Substitutes};
use crate::error::Result;
use crate::tools::Tools;
use crate::world::{World, Worlds};
use cargo_metadata::Edition;
use ninebit_ir::own_functions;
use ninebit_syntax::{CrateId, Predicate};
use ninebit_toolchain::{Finding, Product, digest, executable_time};
use std::collections::BTreeSet;

/// How often a world is compiled again without the items that do not compile in it.
const GAP_ROUNDS: usize = 6;

impl Study<'_> {
    /// Studies the first world, in which everything must compile.
    pub fn study_first_world(&self, tools: &Tools) -> AttemptResult<StudiedWorld> {
        let (world, gaps) = (Worlds::of(self.program, tools).first(), Gaps::default());
        let compiled = self.compile(tools, &world, &gaps, &BTreeSet::new())?;
        if let Some((krate, errors)) = compiled.failure() {
            let source = self.texts.contains_key(&krate).then(|| &self.marked(krate).source);
            return Err(AttemptError::uncompilable(krate, &errors[0], source, self.files));
        }
        Ok(self.read(world, gaps, compiled)?)
    }

    /// Studies another world, in the crates that are `reached`. The inner error tells why it cannot be.
    pub fn study_world(
        &self,
        tools: &Tools,
        world: World,
        reached: &BTreeSet<CrateId>,
    ) -> Result<std::result::Result<StudiedWorld, Finding>> {
        let (mut gaps, mut rounds) = (Gaps::default(), 0);
        loop {
            let compiled = self.compile(tools, &world, &gaps, reached)?;
            let Some((krate, errors)) = compiled.failure() else {
                return self.read(world, gaps, compiled).map(Ok);
            };
            let may_have_gaps = rounds < GAP_ROUNDS && self.texts.contains_key(&krate);
            if !(may_have_gaps && gaps.add(&self.marked(krate).source, errors, self.files)?) {
                return Ok(Err(errors[0].clone()));
            }
            rounds += 1;
        }
    }

    fn compile(
        &self,
        tools: &Tools,
        world: &World,
        gaps: &Gaps,
        reached: &BTreeSet<CrateId>,
    ) -> Result<CompiledCrates> {
        let (program, first) = (self.program, Worlds::of(self.program, tools).first());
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
            // A crate that this world does not change keeps its build of the first.
            let differs = reached.contains(&id)
                && !world.is_same_for(&first, &self.predicates_for(id, reached), mentions);
            let gaps_in_text = Vec::from_iter(gaps.found_in(&text.source));
            let key = digest((&text.source.text, gaps_in_text, executable_time()));
            Some(Recipe {
                product: Product::Ir,
                flags: if differs { world } else { &first }.flags(mentions),
                lints: self.lints_for(id),
                text: Some((
                    key,
                    Box::new(move || gaps.leave_out(&self.marked(id).source, self.files)),
                )),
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

    /// The lint that reports the marks, and those that move the crate to the bundle's edition.
    fn lints_for(&self, krate: CrateId) -> Vec<String> {
        let editions = [Edition::E2018, Edition::E2021, Edition::E2024].into_iter();
        let crossed = editions.filter(|&it| self.program.crosses_into(krate, it));
        let migrations = crossed.map(|edition| format!("rust-{edition}-compatibility"));
        [MARK_LINT.into()].into_iter().chain(migrations).collect()
    }

    fn read(&self, world: World, gaps: Gaps, compiled: CompiledCrates) -> Result<StudiedWorld> {
        let linked = compiled.linked(self.program)?;
        let listings = compiled.listings(|krate| linked.contains(&krate))?;
        let functions = own_functions(&listings).into_iter().filter_map(|function| {
            let (krate, offset) = self.locate(&function.place)?;
            let unit = self.outline(krate).unit_at(offset);
            Some(Function { symbol: function.symbol, unit: UnitId { krate, unit } })
        });
        Ok(StudiedWorld { functions: functions.collect(), world, gaps, compiled, linked, listings })
    }
}
