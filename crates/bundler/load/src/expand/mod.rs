//! Replaces every proc macro call with its output.
//!
//! rustc itself runs the macros: each crate is compiled ([`recording`]) against copies of them
//! ([`recorder`]) that write a [`record`] of their input and output. [`splice`] walks the tokens, and
//! finds the [`outputs`] for function-like [`calls`] and for [`attributed`] items. [`pretty`] makes
//! text of those, and [`paste`](mod@paste) puts it in. Items that function-like macros wrote into the
//! solution are moved out of the reader's way ([`arrange`](mod@arrange)).

mod arrange;
mod attributed;
mod calls;
#[cfg(test)]
mod fixture;
mod joined;
mod outputs;
mod paste;
mod pretty;
mod record;
mod recorder;
mod recording;
mod splice;

use arrange::arrange;
use joined::JoinedText;
use ninebit_program::{
    Error, Files, Program, ReadingFailure, Result, Severity, Step, Texts, Tools, Worlds,
};
use ninebit_syntax::{Conditions, CrateId, Macros, Origin, names};
use outputs::{CALL_IT_DIRECTLY, Outputs};
use paste::paste;
use pretty::PrettyPrinter;
use recorder::Recorder;
use recording::{Recording, choose_crates};
use splice::{Fragments, Splicer};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// What later stages need to know about the proc macros whose outputs were pasted.
#[derive(Default)]
pub struct Expansion {
    /// The macros that each proc macro crate offers.
    pub offered: BTreeMap<CrateId, BTreeSet<String>>,
    /// The origins of the text that function-like proc macros have written. Nobody wrote that by
    /// hand, so it may be pruned even from the solution.
    pub generated: HashSet<Origin>,
    /// For each proc macro crate, the origins of the outputs of its calls.
    pub outputs: BTreeMap<CrateId, HashSet<Origin>>,
    /// For each crate, the first output that may mean something else as text than it did as tokens.
    pub unsure_pastes: BTreeMap<CrateId, Origin>,
    /// The texts that the crates had before outputs were pasted into them. An unsure paste is
    /// checked by comparing the code of both texts.
    pub unpasted: Texts,
}

impl Expansion {
    /// The failure for a crate in which a proc macro's output, pasted as text, has turned out to do
    /// something else than the call did.
    pub fn blame_paste(&self, krate: CrateId, files: &Files) -> ReadingFailure {
        let cause =
            "a macro call here or later in this crate would mean something else once pasted";
        ReadingFailure::Paste(
            krate,
            files.diagnostic(self.unsure_pastes[&krate], cause, CALL_IT_DIRECTLY),
        )
    }
}

/// Replaces each proc macro call in `texts` with its output, and takes the proc macro crates
/// themselves out, as they are no part of the bundle. In the `flattened` crates, an `$e:expr` in an
/// output loses its grouping.
pub fn expand(
    program: &Program,
    tools: &Tools,
    flattened: &BTreeSet<CrateId>,
    texts: &mut Texts,
    files: &mut Files,
) -> Result<Expansion, ReadingFailure> {
    let macro_crates = program.libraries().filter(|&it| program.crates[it].is_proc_macro());
    let recorders =
        Vec::from_iter(macro_crates.filter_map(|it| Some(Recorder::of(it, &texts.remove(&it)?))));
    if recorders.is_empty() {
        return Ok(Expansion::default());
    }
    tools.progress.announce(Step::Expanding);
    let offered = recorders.iter().map(|recorder| (recorder.krate, recorder.names.clone()));
    let mut expansion = Expansion { offered: offered.collect(), ..Expansion::default() };

    // 1. Read the crates that depend on a proc macro, and the `macro_rules!` that those may call.
    let above = choose_crates(program, |_| true);
    let is_relevant = |krate: CrateId| {
        above.iter().any(|&user| user == krate || program.macro_sources(user).any(|it| it == krate))
    };
    let joined = JoinedText::new(texts.iter().filter(|&(&krate, _)| is_relevant(krate)));
    let macros = Macros::index(joined.crates());
    let conditions =
        above.iter().map(|&krate| Conditions::find(joined.tokens(krate), &joined.text));
    let in_callers = Vec::from_iter(conditions.flat_map(|found| found.predicates));

    // 2. Run the proc macros, once for each set of `cfg`s that could change their input or output.
    let in_macros = recorders.iter().flat_map(|recorder| &recorder.predicates);
    let predicates = Vec::from_iter(in_macros.chain(&in_callers).map(|(predicate, _)| predicate));
    let worlds = Worlds::of(program, tools);
    let leading_to_calls =
        macros.reaching(expansion.offered.values().flatten().map(String::as_str));
    let knows_all_names = recorders.iter().all(|recorder| recorder.knows_all_names);
    let crates = choose_crates(program, |krate| {
        !knows_all_names || names(joined.tokens(krate)).any(|name| leading_to_calls.contains(name))
    });
    let recording = Recording { program, tools, crates: &crates, texts, files };
    let records = recording.records(&recorders, &worlds.distinct_here(&predicates), &joined)?;
    for record in &records {
        expansion.offered.entry(record.krate).or_default().insert(record.name.clone());
    }

    // 3. Paste the outputs.
    let offered = expansion.offered.clone();
    let mut splicer = Splicer::new(&records, &macros, offered.values().flatten());
    let mut pasted = Texts::new();
    for (&krate, text) in texts.iter().filter(|(krate, _)| crates.contains(krate)) {
        let fragments =
            if flattened.contains(&krate) { Fragments::Flattened } else { Fragments::Grouped };
        let printer = PrettyPrinter { program, krate, joined: &joined, macros: &macros, files };
        match paste(&printer, &mut splicer, &text.source, fragments, &mut expansion) {
            Err(Error::Refused(diagnostic)) => {
                return Err(ReadingFailure::Crate(krate, diagnostic));
            }
            text => pasted.insert(krate, text?),
        };
    }

    // 4. Note what could not be pasted faithfully. It counts only if that code is not pruned.
    let origin = |offset| match joined.locate(splicer.survivor(offset)) {
        Some((krate, at)) => texts[&krate].source.origin(at),
        None => Origin::GLUE,
    };
    report_leftovers(&splicer.outputs, origin, files);
    for (predicate, offset) in in_callers.iter().filter(|(_, at)| splicer.derived.contains(at)) {
        // A derive sees its item with the `cfg`s already decided, and has only run with this machine's. So
        // its output may be wrong for a system that decides one of them otherwise.
        let cases_here = worlds.distinct_here(&[predicate]).len();
        let cases_anywhere = worlds.distinct_anywhere(&[predicate])?.len();
        if cases_anywhere > cases_here {
            let cause = "a derive sees this item as a `cfg` in it is decided on this machine";
            let way_out = "do without that `cfg`, or the derive";
            files.add_pending(Severity::Doubt, origin(*offset), cause, way_out);
        }
    }
    for record in &records {
        expansion.outputs.entry(record.krate).or_default().insert(origin(record.call.start));
    }

    for (krate, text) in pasted {
        expansion.unpasted.extend(texts.insert(krate, text).map(|old| (krate, old)));
    }
    if let Some(solution) = texts.get_mut(&program.binary()) {
        solution.source = arrange(&solution.source, &expansion.generated, files)?;
    }
    Ok(expansion)
}

/// Notes a refusal for each recorded run of a proc macro whose call was not found in the text, and
/// for each call in the text that never ran.
fn report_leftovers(outputs: &Outputs, origin: impl Fn(usize) -> Origin, files: &mut Files) {
    for record in outputs.unused_records() {
        let cause = format!("this use of the proc macro `{}` cannot be replaced", record.name);
        let way_out = "call it plainly: not under the judge's `cfg_attr`, \
                       nor on input with the judge's `cfg`";
        files.add_pending(Severity::Refusal, origin(record.call.start), cause, way_out);
    }
    for &offset in &outputs.usage.calls_without_record {
        let cause = "this proc macro does not run on this machine, so its output is not known";
        let way_out = "move the call out from under the system's `cfg`";
        files.add_pending(Severity::Refusal, origin(offset), cause, way_out);
    }
}
