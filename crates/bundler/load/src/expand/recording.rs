//! Compiles crates against the recorders, and collects the records.

use super::joined::JoinedText;
use super::record::{Record, read_records};
use super::recorder::Recorder;
use ninebit_program::{
    CompiledCrates, Crate, CrateText, Files, LazyText, Placement, Program, ReadingFailure, Recipe,
    Result, Substitutes, Texts, Tools, World, try_in_parallel,
};
use ninebit_syntax::CrateId;
use ninebit_toolchain::{Product, digest};
use std::collections::BTreeSet;

/// The crates to compile so that the proc macros run: each that depends on one and `may_call` it,
/// and the crates through which it depends on it.
pub fn choose_crates(program: &Program, may_call: impl Fn(CrateId) -> bool) -> BTreeSet<CrateId> {
    let is_recorded =
        |krate: &Crate| krate.is_proc_macro() && krate.placement == Placement::Bundled;
    let mut chosen = BTreeSet::new();
    for (id, krate) in program.crates.iter_enumerated().rev() {
        let is_above_macro = krate.below.iter().any(|&other| is_recorded(&program.crates[other]));
        if is_above_macro && (is_needed_by(program, id, &chosen) || may_call(id)) {
            chosen.insert(id);
        }
    }
    chosen
}

fn is_needed_by(program: &Program, krate: CrateId, users: &BTreeSet<CrateId>) -> bool {
    users.iter().any(|&user| program.crates[user].names(krate))
}

pub struct Recording<'a> {
    pub program: &'a Program<'a>,
    pub tools: &'a Tools<'a>,
    /// The crates to compile. One that is not loaded is compiled from its own files.
    pub crates: &'a BTreeSet<CrateId>,
    pub texts: &'a Texts,
    pub files: &'a Files,
}

impl Recording<'_> {
    /// Runs the proc macros by compiling the crates in each of the `worlds`, and returns what they
    /// recorded. Errors count only in the first world.
    pub fn records(
        &self,
        recorders: &[Recorder],
        worlds: &[World],
        joined: &JoinedText,
    ) -> Result<Vec<Record>, ReadingFailure> {
        let Recording { program, tools, texts, files, .. } = *self;
        let mut with_recorders = Vec::new();
        for world in worlds {
            let built =
                recorders.iter().map(|it| Ok((it.krate, it.build(program, tools, world, files)?)));
            with_recorders.push((world, built.collect::<Result<Substitutes>>()?));
        }
        let compiled =
            try_in_parallel(&with_recorders, |(world, built)| self.compile(world, built))?;
        if let Some((krate, errors)) = compiled[0].failure() {
            let source = texts.get(&krate).map(|it| &it.source);
            return Err(files.uncompilable(krate, &errors[0], source));
        }
        let mut records = Vec::new();
        for (krate, compiled) in compiled.iter().flat_map(|in_world| &in_world.0) {
            if texts.contains_key(krate) {
                records.extend(read_records(&compiled.macro_log(), joined, program)?);
            }
        }
        Ok(records)
    }

    fn compile(&self, world: &World, recorders: &Substitutes) -> Result<CompiledCrates> {
        let Recording { program, tools, crates, texts, .. } = *self;
        let recipe = |krate| {
            if !crates.contains(&krate) {
                return None;
            }
            let is_needed = is_needed_by(program, krate, crates);
            let product = if is_needed { Product::Check } else { Product::Expansion };
            let flags = world.plain_flags(|word| program.may_mention(krate, word));
            let text = texts.get(&krate).map(|CrateText { source, .. }| LazyText {
                digest: digest(&source.text),
                make: Box::new(|| Ok(source.text.clone())),
            });
            Some(Recipe { text, ..Recipe::plain(product, flags) })
        };
        CompiledCrates::compile(program, tools, "to record its proc macro calls", recorders, recipe)
    }
}
