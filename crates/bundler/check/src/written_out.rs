//! The items that the bundler itself wrote out for macro calls must be those that rustc makes.
//!
//! Nothing is linked yet and each crate has its own edition, so every instruction can be compared.

use ninebit_ir::{Listing, altered, name_of};
use ninebit_program::{LoadMode, ReadingFailure, Result};
use ninebit_prune::{Role, Study, WorldId};
use ninebit_syntax::{CrateId, Origin, Source, Span, Vocabulary, lex, words};

/// Blames the crate that is likeliest to have changed a function.
pub fn check_written_out(study: &Study, original: &[Listing]) -> Result<(), ReadingFailure> {
    let first = &study.worlds[WorldId::FIRST];
    let crates = &study.program.crates;
    let is_written_out = |krate: &CrateId| crates[*krate].mode == LoadMode::WrittenOut;
    let written_out = Vec::from_iter(crates.keys().rev().filter(is_written_out));
    if written_out.is_empty() {
        return Ok(());
    }
    // A function that a macro wrote is the best lead. Any other only shows that something has changed.
    let mut indirect = None;
    for symbol in altered(original, &first.listings) {
        let name = name_of(&symbol, &[]);
        let blame = |krate, origin| {
            let cause = format!("`{name}` would compute something else");
            ReadingFailure::Crate(
                krate,
                study.files.diagnostic(origin, cause, "write out what the macro makes"),
            )
        };
        let Some(function) = first.functions.iter().find(|it| it.symbol == symbol) else {
            // It is a static, or a function of a crate that is not loaded.
            let named =
                written_out.iter().find(|&&it| words(&name).any(|word| word == crates[it].name()));
            indirect.get_or_insert(blame(*named.unwrap_or(&written_out[0]), Origin::GLUE));
            continue;
        };
        let krate = function.unit.krate;
        let unit = study.unit(function.unit);
        let source = study.source(krate);
        let is_edited = matches!(&unit.role, Role::Function { body: Some(body), .. } if !source.is_untouched(body.clone()));
        if is_edited && is_written_out(&krate) {
            return Err(blame(krate, source.origin(unit.anchor)));
        }
        // A proc macro's output may have changed its edition. The trials judge that.
        let may_be_pasted =
            is_edited && crates[krate].below.iter().any(|&it| crates[it].is_proc_macro());
        if !may_be_pasted && !asks_its_place(source, &unit.span) {
            // The function may use a constant or a type that a macro made.
            let uses = &study.facts(krate)?.units[function.unit.unit].uses;
            let below = crates[krate].below.iter().rev().copied();
            let mut suspects = uses.iter().map(|it| it.target.krate).chain([krate]).chain(below);
            let suspect = suspects.find(is_written_out);
            indirect = indirect.or(suspect.map(|it| blame(it, source.origin(unit.anchor))));
        }
    }
    indirect.map_or(Ok(()), Err)
}

/// Whether the code calls a macro whose value changes when loading joins the files.
fn asks_its_place(source: &Source, span: &Span) -> bool {
    let tokens = source.text.get(span.clone()).and_then(|code| lex(code).ok());
    let vocabulary = Vocabulary::of(&tokens.unwrap_or_default());
    ["line", "column", "file"].iter().any(|name| vocabulary.calls_macro(name))
}
