//! What the last bundle suggests that this one will be. It affects only timing, never the result.
//!
//! The judge's build is the longest step, and would be the last. But after most edits the file is the
//! last one with the same edit. So that text is built beside the other steps, and the build is taken if
//! a draft turns out to be that text.

use super::submission::{Run, Submission, judges_flags};
use crate::program::Program;
use crate::request::Bundler;
use crate::tools::Tools;
use cargo_metadata::{Edition, PackageId};
use ninebit_syntax::{Source, changed_part};
use std::sync::OnceLock;

#[derive(Default)]
pub struct Forecast {
    /// How often the draft will be tidied.
    pub tidyings: usize,
    /// The libraries that will be in the file.
    pub libraries: Vec<PackageId>,
    precedent: Option<Precedent>,
    likely: OnceLock<Submission>,
    /// The builds of the likely file, by whichever thread first asks for them.
    runs: OnceLock<Option<Vec<Run>>>,
}

/// An earlier bundle with the same libraries.
pub struct Precedent {
    /// The solution, as it was loaded and expanded for it.
    pub solution: Source,
    pub bundle: Source,
    pub edition: Edition,
    /// The `cfg`s of each of its builds.
    pub cfgs: Vec<Vec<String>>,
}

impl Forecast {
    pub fn new(
        tidyings: usize,
        libraries: Vec<PackageId>,
        precedent: Option<Precedent>,
    ) -> Forecast {
        Forecast { tidyings, libraries, precedent, ..Forecast::default() }
    }

    /// Guesses the file from the solution's text, in the first attempt that has the precedent's edition.
    pub fn guess(&self, program: &Program, solution: &str) {
        if let Some(precedent) = self.precedent.as_ref().filter(|it| it.edition == program.edition)
            && let Some(text) = precedent.edited_as(solution)
        {
            let variants =
                Vec::from_iter(precedent.cfgs.iter().map(|cfgs| judges_flags(program, cfgs)));
            self.likely.get_or_init(|| Submission::new(program, &text, &variants));
        }
    }

    pub fn is_likely(&self, draft: &Submission) -> bool {
        self.likely.get() == Some(draft)
    }

    /// The builds of the likely file. An error is dropped, as it comes again for a draft.
    pub fn build(&self, program: &Program, tools: &Tools, request: &Bundler) -> Option<Vec<Run>> {
        let likely = self.likely.get()?;
        self.runs
            .get_or_init(|| likely.build("the likely file", program, tools, request).ok())
            .clone()
    }
}

impl Precedent {
    /// The bundle with the edit that leads to the `new` solution, unless linking changed that part.
    fn edited_as(&self, new: &str) -> Option<String> {
        let (solution, mut text) = (&self.solution, self.bundle.text.clone());
        let (part, replacement) = changed_part(&solution.text, new);
        if part.is_empty() && replacement.is_empty() {
            return Some(text);
        }
        let start = match part.start.checked_sub(1) {
            // An insertion has no byte of its own, so the part is found by the byte before it.
            Some(before) => self.offset_in_bundle(before)? + 1,
            None => self.offset_in_bundle(0)?,
        };
        let span = start..start + part.len();
        (text.get(span.clone())? == &solution.text[part]).then(|| {
            text.replace_range(span, replacement);
            text
        })
    }

    /// Where a byte of the solution is. All the bytes of a macro's output have one origin.
    fn offset_in_bundle(&self, offset: usize) -> Option<usize> {
        let origin = self.solution.origin(offset);
        let earlier = self.solution.origins[..offset].iter().filter(|&&it| it == origin).count();
        let alike = self.bundle.origins.iter().enumerate().filter(|(_, it)| **it == origin);
        alike.map(|(offset, _)| offset).nth(earlier)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ninebit_syntax::Origin;

    #[test]
    fn an_edit_is_made_in_the_bundle_unless_it_is_across_what_linking_added() {
        let solution = Source::placed("é + b + c".into(), Origin(7));
        let [head, tail] = [0..7, 7..10].map(|span| solution.slice(span));
        let bundle = Source::join([Source::glue("b "), head, Source::glue("_"), tail]);
        let precedent = Precedent { solution, bundle, edition: Edition::E2021, cfgs: Vec::new() };
        for (new, expected) in [
            ("é + b + c", Some("b é + b _+ c")),
            ("x + b + c", Some("b x + b _+ c")),
            ("é + ab + c", Some("b é + ab _+ c")),
            ("é + b + c;", Some("b é + b _+ c;")),
            ("é + x + y", None),
        ] {
            assert_eq!(precedent.edited_as(new).as_deref(), expected);
        }
    }
}
