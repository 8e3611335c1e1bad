//! Stage 3: replaces every proc macro call with its output.
//!
//! rustc itself runs the macros: each crate is compiled ([`replay`]) against copies of them that
//! record their input and output ([`recorder`]). [`splice`] matches the records with the calls,
//! [`print`] makes text of the outputs, and [`paste`] puts that in, with a [`check`] where in doubt.
//! What they wrote into the solution is then moved out of the reader's way ([`arrange`]).

mod arrange;
mod check;
mod paste;
mod print;
mod record;
mod recorder;
mod replay;
mod splice;

use crate::bundler::Step;
use crate::cfg::{Conditions, World};
use crate::error::{Attempt, Error, Result, Setback};
use crate::files::{Files, Severity};
use crate::program::{Fate, Program};
use crate::source::{Origin, Source};
use crate::syntax::{Macros, names};
use paste::Paster;
use print::Printer;
use record::Layout;
use splice::Splicer;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// What later stages need to know.
#[derive(Default)]
pub struct Expansion {
    /// The macros that each proc macro crate offers, by its index.
    pub offered: BTreeMap<usize, BTreeSet<String>>,
    /// The origins of the outputs of function-like calls, in which nobody wrote an item by hand.
    pub generated: HashSet<Origin>,
    /// For each proc macro crate, the origins of the outputs of its calls.
    pub outputs: BTreeMap<usize, HashSet<Origin>>,
}

/// Leaves the sources of proc macro crates empty: they are no part of the bundle.
pub fn expand(program: &Program, sources: &mut [Source], files: &mut Files) -> Attempt<Expansion> {
    let (mut expansion, mut recorders, mut predicates) =
        (Expansion::default(), Vec::new(), Vec::new());
    for (index, krate) in program.crates.iter().enumerate() {
        if krate.is_proc_macro() && krate.fate == Fate::Bundled {
            let source = std::mem::take(&mut sources[index]);
            predicates.extend(Conditions::find(&files.lex(&source)?, &source.text).predicates);
            let recorder = recorder::write_recorder(index, &source, files)?;
            expansion.offered.insert(index, recorder.names.clone());
            recorders.push(recorder);
        }
    }
    if recorders.is_empty() {
        return Ok(expansion);
    }
    (program.progress)(Step::Expanding);

    // Only the crates above a proc macro matter, and the macros that those may call.
    let above = replay::choose_crates(program, |_| true);
    let empty = Source::default();
    let relevant = sources.iter().enumerate().map(|(index, source)| {
        let is_used = || above.iter().any(|&user| program.crates[user].below.contains(&index));
        let matters = above.contains(&index) || (program.crates[index].has_macros && is_used());
        if matters { source } else { &empty }
    });
    let relevant: Vec<&Source> = relevant.collect();
    let layout = Layout::new(program, &relevant);
    let mut tokens = relevant.iter().map(|source| files.lex(source)).collect::<Result<Vec<_>>>()?;
    layout.relocate(&mut tokens);
    let of_callers = |&index: &usize| Conditions::find(&tokens[index], &layout.text).predicates;
    let in_callers = Vec::from_iter(above.iter().flat_map(of_callers));
    let predicates = predicates.iter().chain(&in_callers).map(|(predicate, _)| predicate);
    let worlds = World::at_home(program, &Vec::from_iter(predicates));
    let macros = Macros::index(&tokens);

    let telling = macros.reaching(expansion.offered.values().flatten().map(String::as_str));
    let knows_names = recorders.iter().all(|recorder| recorder.names_all);
    let crates = replay::choose_crates(program, |index| {
        !knows_names || names(&tokens[index]).any(|name| telling.contains(name))
    });
    let replay = replay::run(program, &crates, &recorders, &worlds, &layout, sources, files)?;
    if let Some((krate, errors)) = replay.chain.failure() {
        return Err(Setback::uncompilable(krate, &errors[0], &sources[krate], files));
    }
    for record in &replay.records {
        expansion.offered.entry(record.krate).or_default().insert(record.name.clone());
    }

    let mut splicer = Splicer::new(&replay.records, &macros, expansion.offered.values().flatten());
    let substitutes = replay.recorders.into_iter().chain(replay.chain.libraries()).collect();
    let mut expanded = Vec::new();
    for &krate in &crates {
        let printer = Printer { program, krate, layout: &layout, macros: &macros, files };
        let paster = Paster { printer, source: &sources[krate], substitutes: &substitutes };
        match paster.paste(&mut splicer, &tokens[krate], &mut expansion.generated) {
            Err(Error::Refused(problem)) => return Err(Setback::Crate(krate, problem)),
            source => expanded.push((krate, source?)),
        }
    }
    let origin = |offset| {
        let place = layout.locate(splicer.survivor(offset));
        place.map_or(Origin::GLUE, |(krate, at)| sources[krate].origin(at))
    };
    note_leftovers(&splicer, origin, files);
    for record in &replay.records {
        expansion.outputs.entry(record.krate).or_default().insert(origin(record.call.start));
    }
    // A derive gets its item with the `cfg`s decided, and it only ran in this machine's worlds.
    for (predicate, offset) in in_callers.iter().filter(|(_, at)| splicer.derived.contains(at)) {
        if World::all(program, &[predicate])?.len() > World::at_home(program, &[predicate]).len() {
            let cause = "a derive sees this item as a `cfg` in it is decided on this machine";
            files.remark(
                Severity::Doubt,
                origin(*offset),
                cause,
                "do without that `cfg`, or the derive",
            );
        }
    }
    expanded.into_iter().for_each(|(krate, source)| sources[krate] = source);
    let solution = std::mem::take(&mut sources[program.binary()]);
    sources[program.binary()] = arrange::arrange(solution, &expansion.generated, files)?;
    Ok(expansion)
}

/// Records with no call, and calls with no record.
fn note_leftovers(splicer: &Splicer, origin: impl Fn(usize) -> Origin, files: &mut Files) {
    for record in splicer.unused_records() {
        let cause = format!("this use of the proc macro `{}` cannot be replaced", record.name);
        let way_out = "call it plainly: not under the judge's `cfg_attr`, \
                       nor on input with the judge's `cfg`";
        files.remark(Severity::Refusal, origin(record.call.start), cause, way_out);
    }
    for &offset in &splicer.unexpanded {
        let cause = "this proc macro does not run on this machine, so its output is not known";
        files.remark(
            Severity::Refusal,
            origin(offset),
            cause,
            "move the call out from under the system's `cfg`",
        );
    }
}
