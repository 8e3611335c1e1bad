//! Puts the outputs into one crate's text.

use super::check;
use super::record::Layout;
use super::splice::{Fragments, Splicer};
use crate::error::Result;
use crate::files::Files;
use crate::resolve::{Program, Substitutes};
use crate::source::{Edits, Origin, Source};
use crate::syntax::{Macros, Token};

const WAY_OUT: &str = "call the proc macro directly, outside `macro_rules!`, or paste its output";

pub struct Paster<'a> {
    pub program: &'a Program<'a>,
    pub krate: usize,
    pub layout: &'a Layout,
    pub source: &'a Source,
    pub substitutes: &'a Substitutes,
    pub macros: &'a Macros<'a>,
    pub files: &'a Files,
}

impl Paster<'_> {
    /// The expanded crate. `pasted` gets each output's origin, with the crates that made it.
    pub fn paste(
        &self,
        splicer: &mut Splicer,
        tokens: &[Token],
        pasted: &mut Vec<(Origin, usize)>,
    ) -> Result<Source> {
        let local = |offset| self.layout.local(self.krate, offset);
        let origin = |offset| self.source.origin(local(offset));
        let mut doubtful_at = 0;
        // rustc keeps the grouping of an `$e:expr` that went through a proc macro only if the macro
        // did not take it apart, which no record shows. So try both.
        for fragments in [Fragments::Grouped, Fragments::Flattened] {
            let splices = splicer
                .run(tokens, fragments)
                .map_err(|fault| self.files.refuse(origin(fault.at), fault.cause, WAY_OUT))?;
            let mut edits = Edits::default();
            for splice in &splices {
                let span = local(splice.span.start)..local(splice.span.end);
                let original = self.source.slice(span.clone()).edited(edits.within(&span));
                edits.replace(
                    span.clone(),
                    self.print(splice, &original, self.source.indentation(span.start))?,
                );
                pasted
                    .extend(splice.makers.iter().map(|&maker| (origin(splice.span.start), maker)));
            }
            let expanded = self.source.edited(edits);
            match splices.iter().find(|splice| splice.is_doubtful) {
                Some(splice) if !check::means_the_same(self, &expanded)? => {
                    doubtful_at = splice.span.start
                }
                _ => return Ok(expanded),
            }
        }
        let cause =
            "a macro call here or later in this crate would mean something else once pasted";
        Err(self.files.refuse(origin(doubtful_at), cause, WAY_OUT))
    }
}
