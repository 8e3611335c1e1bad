//! A guess at the file, from the last bundle. It affects only timing, never the result.
//!
//! The judge's build is the longest step, and would be the last. But after most edits the file is the
//! last one with the same edit. So that text is built beside the other steps, and the build is taken if
//! a draft turns out to be that text.

use crate::judges_compiler::JudgesCompiler;
use crate::submission::{Run, Submission};
use cargo_metadata::Edition;
use ninebit_link::Draft;
use ninebit_program::{Program, Tools};
use ninebit_syntax::{Source, changed_part};
use std::sync::OnceLock;

pub struct Forecast<'a> {
    program: &'a Program<'a>,
    tools: &'a Tools<'a>,
    precedent: Option<Precedent>,
    /// The text that the file will probably have.
    likely: OnceLock<String>,
    /// The builds of that text. They are made once, by whichever thread first asks for them.
    runs: OnceLock<Option<Vec<Run>>>,
}

/// An earlier bundle with the same libraries.
pub struct Precedent {
    /// The solution's text at the time of that bundle.
    pub solution: Source,
    pub bundle: Source,
    pub edition: Edition,
}

impl<'a> Forecast<'a> {
    pub fn new(program: &'a Program, tools: &'a Tools, precedent: Option<Precedent>) -> Self {
        let precedent = if tools.options.builds { precedent } else { None };
        Forecast { program, tools, precedent, likely: OnceLock::new(), runs: OnceLock::new() }
    }

    /// Guesses the file from the loaded solution, unless there is a guess already.
    pub fn guess(&self, solution: &Source) {
        if let Some(text) = self.precedent.as_ref().and_then(|it| it.edited_as(&solution.text)) {
            self.likely.get_or_init(|| text);
        }
    }

    /// Builds the guessed file, or returns the builds if that was done before. An error is ignored:
    /// if the guess is right, the same error comes again when the draft is built.
    pub fn build(&self) -> Option<Vec<Run>> {
        let likely = self.submission()?;
        let build = || {
            let judges = JudgesCompiler::for_running(self.program, self.tools).ok()?;
            likely.build("the likely file", judges.as_ref()).ok()
        };
        self.runs.get_or_init(build).clone()
    }

    pub(crate) fn is_likely(&self, draft: &Draft) -> bool {
        self.likely.get() == Some(&draft.source().text)
    }

    /// The builds of a draft, if it is the likely file.
    pub(crate) fn build_of(&self, draft: &Submission) -> Option<Vec<Run>> {
        let likely = self.submission()?;
        let is_same = (&likely.text, likely.edition) == (&draft.text, draft.edition)
            && likely.program.provided().eq(draft.program.provided());
        if is_same { self.build() } else { None }
    }

    fn submission(&self) -> Option<Submission<'a>> {
        let text = self.likely.get()?.clone();
        let edition = self.precedent.as_ref()?.edition;
        Some(Submission { program: self.program, tools: self.tools, text, edition, is_guess: true })
    }
}

impl Precedent {
    /// The old bundle, with the edit that turns the old solution into the `new` one. It is `None`
    /// if the bundle does not have the edited part just as the solution had it.
    fn edited_as(&self, new: &str) -> Option<String> {
        let solution = &self.solution;
        let mut text = self.bundle.text.clone();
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

    /// The offset in the old bundle of a byte of the old solution, found by its origin. All bytes
    /// of a macro's output share one origin, so the byte's rank among those counts too.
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
        let precedent = Precedent { solution, bundle, edition: Edition::E2021 };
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
