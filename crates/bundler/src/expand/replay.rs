//! Compiles crates against the recorders, and collects the records.

use super::record::{self, Layout, Record};
use super::recorder::Recorder;
use crate::cfg::World;
use crate::compiler::{Chain, Product, Recipe, digest};
use crate::error::Result;
use crate::files::Files;
use crate::program::{Fate, Program, Substitutes};
use crate::source::Source;
use crate::threads::try_in_parallel;

pub struct Replay {
    pub records: Vec<Record>,
    /// The crates as compiled in the first world.
    pub chain: Chain,
    /// The recorders that they were compiled against.
    pub recorders: Substitutes,
}

/// The crates that may call a proc macro, and the crates between them and the macro.
pub fn choose_crates(program: &Program, may_call: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut reaches_macro = Vec::new();
    for krate in &program.crates {
        let through_others = krate.named_crates().any(|(_, other)| reaches_macro[other]);
        reaches_macro
            .push((krate.is_proc_macro() && krate.fate == Fate::Bundled) || through_others);
    }
    let mut chosen = Vec::new();
    for (index, krate) in program.crates.iter().enumerate().rev() {
        let matters = || is_needed_by(program, index, &chosen) || may_call(index);
        if !krate.is_proc_macro() && reaches_macro[index] && matters() {
            chosen.insert(0, index);
        }
    }
    chosen
}

fn is_needed_by(program: &Program, index: usize, crates: &[usize]) -> bool {
    crates.iter().any(|&user| program.crates[user].named_crates().any(|(_, used)| used == index))
}

/// The records of all the worlds. A crate with no text is compiled from its own files.
pub fn run(
    program: &Program,
    crates: &[usize],
    recorders: &[Recorder],
    worlds: &[World],
    layout: &Layout,
    sources: &[Source],
    files: &Files,
) -> Result<Replay> {
    let with_recorders = |world| {
        let built = recorders.iter().map(|it| Ok((it.krate, it.build(program, world, files)?)));
        Ok((world, built.collect::<Result<Substitutes>>()?))
    };
    let mut worlds = worlds.iter().map(with_recorders).collect::<Result<Vec<_>>>()?;
    let mut chains = try_in_parallel(&worlds, |(world, recorders)| {
        Chain::compile(program, recorders, |index| {
            let text = &sources[index].text;
            let is_needed = is_needed_by(program, index, crates);
            let product = if is_needed { Product::Check } else { Product::Expansion };
            let flags = world.plain_flags(|word| program.may_have_word(index, word));
            let mut recipe = Recipe::plain(product, flags);
            if !text.is_empty() {
                recipe.text = Some((digest(text), Box::new(|| Ok(text.clone()))));
            }
            crates.contains(&index).then_some(recipe)
        })
    })?;
    let mut records = Vec::new();
    for (index, compiled) in chains.iter().flat_map(Chain::results) {
        if !sources[index].text.is_empty() {
            records.extend(record::read(&compiled.macro_log(), layout, program)?);
        }
    }
    Ok(Replay { records, chain: chains.swap_remove(0), recorders: worlds.swap_remove(0).1 })
}
