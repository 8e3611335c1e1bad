//! The items that the bundler itself wrote out for macro calls must be those that rustc makes.
//!
//! Nothing is linked yet and each crate has its own edition, so every instruction can be compared.

use ninebit_ir::{Listing, altered, name_of};
use ninebit_program::{LoadMode, ReadingFailure, Result};
use ninebit_prune::{Role, Study, WorldId};
use ninebit_syntax::{CrateId, Origin, Source, Span, Vocabulary, lex, words};

/// Compares the libraries whose macro calls the bundler has expanded with the `original` ones. If a
/// function differs, the failure names the crate that is the likeliest cause.
pub fn check_written_out(study: &Study, original: &[Listing]) -> Result<(), ReadingFailure> {
    let first = &study.worlds[WorldId::FIRST];
    let crates = &study.program.crates;
    let is_written_out = |krate: &CrateId| crates[*krate].mode == LoadMode::WrittenOut;
    let written_out = Vec::from_iter(crates.keys().rev().filter(is_written_out));
    if written_out.is_empty() {
        return Ok(());
    }
    // A differing function that came out of a macro call is blamed at once. Any other may differ
    // only because of something that it uses, so it is kept here in case no better one is found.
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
            // The symbol is a static, or a function of a crate that is not in the bundle. The crate
            // to blame is guessed from its name.
            let named =
                written_out.iter().find(|&&it| words(&name).any(|word| word == crates[it].name()));
            indirect.get_or_insert(blame(*named.unwrap_or(&written_out[0]), Origin::GLUE));
            continue;
        };
        let krate = function.unit.krate;
        let unit = study.unit(function.unit);
        let source = study.source(krate);
        let is_edited = match &unit.role {
            Role::Function { body: Some(body), .. } => !source.is_untouched(body.clone()),
            _ => false,
        };
        if is_edited && is_written_out(&krate) {
            return Err(blame(krate, source.origin(unit.anchor)));
        }
        // A function that a proc macro wrote is not blamed here. Once pasted it has this crate's
        // edition and not the macro's, so its instructions may differ harmlessly; the draft's own
        // comparison covers it.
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
