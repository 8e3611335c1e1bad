//! Puts the outputs into one crate's text.

use super::check::means_the_same;
use super::print::Printer;
use super::splice::{CALL_IT_DIRECTLY, Fragments, Splicer};
use crate::error::Result;
use crate::program::Substitutes;
use crate::source::{Edits, Origin, Source};
use crate::syntax::Token;
use std::collections::HashSet;

pub struct Paster<'a> {
    pub printer: Printer<'a>,
    pub source: &'a Source,
    pub substitutes: &'a Substitutes,
}

impl Paster<'_> {
    /// The expanded crate. `generated` gets the origin of each function-like call.
    pub fn paste(
        &self,
        splicer: &mut Splicer,
        tokens: &[Token],
        generated: &mut HashSet<Origin>,
    ) -> Result<Source> {
        let Printer { program, krate, layout, files, .. } = self.printer;
        let local = |offset| layout.local(krate, offset);
        let origin = |offset| self.source.origin(local(offset));
        let mut doubtful_at = 0;
        // rustc keeps the grouping of an `$e:expr` that went through a proc macro only if the macro
        // did not take it apart, which no record shows. So try both.
        for fragments in [Fragments::Grouped, Fragments::Flattened] {
            let splices = splicer
                .run(krate, tokens, fragments)
                .map_err(|fault| files.refuse(origin(fault.at), fault.cause, fault.way_out))?;
            let mut edits = Edits::default();
            for splice in &splices {
                let span = local(splice.span.start)..local(splice.span.end);
                let original = self.source.slice(span.clone()).edited(edits.within(&span));
                let indentation = self.source.indentation(span.start);
                edits.replace(span, self.printer.print(splice, &original, indentation)?);
                generated.extend((!splice.is_attributed).then(|| origin(splice.span.start)));
            }
            let expanded = self.source.edited(edits);
            let versions = [self.source, &expanded];
            match splices.iter().find(|splice| splice.is_doubtful) {
                Some(splice) if !means_the_same(program, krate, versions, self.substitutes)? => {
                    doubtful_at = splice.span.start
                }
                _ => return Ok(expanded),
            }
        }
        let cause =
            "a macro call here or later in this crate would mean something else once pasted";
        Err(files.refuse(origin(doubtful_at), cause, CALL_IT_DIRECTLY))
    }
}
