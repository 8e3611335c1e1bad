//! Stage 4: replaces every proc macro call with its output.
//!
//! rustc itself runs the macros: each crate is compiled ([`replay`]) against copies of them that
//! record their input and output ([`recorder`]). [`splice`] matches the records with the calls,
//! [`print`] makes text of the outputs, and [`check`] compares the result with the original.

mod attributes;
mod check;
mod fragments;
mod paste;
mod print;
mod record;
mod recorder;
mod replay;
mod rules;
mod splice;

use crate::error::Result;
use crate::files::Files;
use crate::resolve::Program;
use crate::source::{Origin, Source};
use crate::syntax::{Macros, names};
use crate::world::{Conditions, World};
use paste::Paster;
use record::Layout;
use splice::Splicer;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// What later stages need to know. Crates go by their index.
#[derive(Default)]
pub struct Expansion {
    /// The macros that each proc macro crate offers.
    pub offered: BTreeMap<usize, BTreeSet<String>>,
    /// The origin that each pasted output has, with a crate whose macro made it.
    pub pasted: Vec<(Origin, usize)>,
}

/// The name by which expanded code reaches the crate that `$crate` meant.
pub fn crate_marker(krate: usize) -> String {
    format!("__ninebit_crate_{krate}")
}

/// Leaves the sources of proc macro crates empty: they are no part of the bundle.
pub fn expand(
    program: &Program,
    sources: &mut [Source],
    files: &mut Files,
    scratch: &Path,
) -> Result<Expansion> {
    let (mut expansion, mut recorders) = (Expansion::default(), BTreeMap::new());
    for index in (0..sources.len()).filter(|&index| program.crates[index].is_proc_macro()) {
        let recorder =
            recorder::build(program, index, &std::mem::take(&mut sources[index]), files)?;
        expansion.offered.insert(index, recorder.names.clone());
        recorders.insert(index, recorder);
    }
    if recorders.is_empty() {
        return Ok(expansion);
    }

    let layout = Layout::new(sources, scratch);
    let mut tokens = files.lex_all(sources)?;
    let conditions =
        tokens.iter().zip(&*sources).map(|(tokens, source)| Conditions::find(tokens, &source.text));
    let conditions = conditions.fold(Conditions::default(), Conditions::merge);
    layout.relocate(&mut tokens);
    let macros = Macros::index(&tokens);

    let telling = macros.reaching(expansion.offered.values().flatten().map(String::as_str));
    let knows_names = recorders.values().all(|recorder| recorder.names_all);
    let crates = replay::choose_crates(program, |index| {
        !knows_names || names(&tokens[index]).any(|name| telling.contains(name))
    });
    let worlds = World::by_flags(&conditions, program.rustc());
    let replay = replay::run(program, &crates, &recorders, &worlds, &layout, sources, files)?;
    for record in &replay.records {
        expansion.offered.entry(record.krate).or_default().insert(record.name.clone());
    }

    let mut splicer = Splicer::new(&replay.records, &macros, expansion.offered.values().flatten());
    let mut expanded = Vec::new();
    for &krate in &crates {
        let paster = Paster {
            program,
            krate,
            layout: &layout,
            source: &sources[krate],
            substitutes: &replay.substitutes,
            macros: &macros,
            files,
        };
        expanded.push((krate, paster.paste(&mut splicer, &tokens[krate], &mut expansion.pasted)?));
    }
    let origin = |offset| {
        layout.locate(offset).map_or(Origin::GLUE, |(krate, at)| sources[krate].origin(at))
    };
    report_leftovers(&splicer, origin, files)?;
    expanded.into_iter().for_each(|(krate, source)| sources[krate] = source);
    Ok(expansion)
}

/// Records with no call, and calls with no record.
fn report_leftovers(
    splicer: &Splicer,
    origin: impl Fn(usize) -> Origin,
    files: &mut Files,
) -> Result<()> {
    if let Some(record) = splicer.unused_record() {
        let cause = format!("this use of the proc macro `{}` cannot be replaced", record.name);
        let way_out = "call it plainly: not under the judge's `cfg_attr`, nor on input with the judge's `cfg`";
        return Err(files.refuse(origin(record.call.start), cause, way_out));
    }
    for &offset in &splicer.unexpanded {
        let cause = "this proc macro does not run on this machine, so its output is not known";
        files.hazard(origin(offset), cause, "move the call out from under the target's `cfg`");
    }
    Ok(())
}
