//! Puts the outputs into one crate's text.

use super::Expansion;
use super::pretty::PrettyPrinter;
use super::splice::{Fragments, Splicer};
use ninebit_program::{CrateText, Result};
use ninebit_syntax::{Edits, Source};

/// The crate's text with each proc macro call replaced by its output. Notes in `expansion` which
/// text was generated, and which may have changed its meaning.
pub fn paste(
    printer: &PrettyPrinter,
    splicer: &mut Splicer,
    source: &Source,
    fragments: Fragments,
    expansion: &mut Expansion,
) -> Result<CrateText> {
    let PrettyPrinter { krate, joined, files, .. } = *printer;
    let local = |offset| joined.local(krate, offset);
    let origin = |offset| source.origin(local(offset));
    let splices = splicer.run(krate, joined.tokens(krate), fragments).map_err(|unpastable| {
        files.refuse(origin(unpastable.at), unpastable.cause, unpastable.way_out)
    })?;
    let mut edits = Edits::default();
    for splice in &splices {
        let span = local(splice.span.start)..local(splice.span.end);
        let at = origin(splice.span.start);
        let original = source.slice(span.clone()).edited(edits.within(&span));
        let indentation = source.indentation(span.start);
        edits.replace(span, printer.print(splice, &original, indentation)?);
        if !splice.is_attributed {
            expansion.generated.insert(at);
        }
        if splice.is_unsure {
            expansion.unsure_pastes.entry(krate).or_insert(at);
        }
    }
    CrateText::new(source.edited(edits), files)
}
