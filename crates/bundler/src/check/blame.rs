//! Finds out why a trial failed, and puts that into words.

use super::trial::{Failure, Trial};
use crate::compare::{Behaviour, Change, Difference};
use crate::compiler::{Finding, Product};
use crate::edition;
use crate::error::{Problem, Result};
use crate::program::Fate;
use crate::source::line_starts;
use std::collections::BTreeSet;

/// The errors that say that a type or a method is ambiguous.
const AMBIGUITIES: [&str; 5] = ["E0034", "E0282", "E0283", "E0284", "E0790"];

impl Trial<'_> {
    /// The refusal, if the failure is gone in the edition of one of the crates. On the last try,
    /// when nothing that could matter is pruned, it is enough that this cannot be ruled out.
    pub fn blame_edition(
        &self,
        failure: &Failure,
        original: &Behaviour,
        is_last_try: bool,
    ) -> Result<Option<Problem>> {
        let crates = &self.program.crates;
        let owner = self.draft.owner(self.offset(failure).unwrap_or(0), self.program.binary())?;
        let below = crates[owner].below.iter().copied().rev();
        // A macro's code stands in its caller, and a caller drops the closure that it was given.
        let is_order =
            matches!(failure, Failure::Differences(all) if all[0].change == Change::Order);
        let others = below
            .filter(|&it| (crates[it].has_macros || is_order) && crates[it].fate == Fate::Bundled);
        let mut tried = BTreeSet::from([self.edition]);
        for krate in [owner].into_iter().chain(others) {
            let trial = Trial { edition: crates[krate].edition(), ..*self };
            if !tried.insert(trial.edition) {
                continue;
            }
            let (report, output) = trial.compile(Product::Ir)?;
            // The rest of the bundle need not compile in that edition, and then less can be known.
            let is_gone = match failure {
                Failure::Errors(errors) => report
                    .errors
                    .iter()
                    .all(|other| krate == owner && is_elsewhere(other, &errors[0])),
                Failure::Differences(all) if report.errors.is_empty() => trial
                    .compare(&output, original)?
                    .iter()
                    .all(|it| it.function != all[0].function),
                Failure::Differences(_) => is_last_try || is_order,
            };
            if is_gone {
                return Ok(Some(self.explain_by_edition(failure, krate, krate == owner)));
            }
        }
        // An edition's fix is in the text, and so changes the order in every edition.
        let is_fixed = is_order && crates[owner].edition() < self.edition;
        Ok(is_fixed.then(|| self.explain_by_edition(failure, owner, true)))
    }

    fn explain_by_edition(&self, failure: &Failure, krate: usize, is_its_code: bool) -> Problem {
        let (edition, mut way_out) = (self.edition, edition::way_out(self.program, krate));
        let how = match failure {
            Failure::Errors(errors) => {
                let what = if is_its_code { "this" } else { "a macro of its that is called here" };
                format!("{what} does not compile in edition {edition}: {}", errors[0].message)
            }
            Failure::Differences(all) => {
                if all[0].change == Change::Order {
                    way_out += ": a temporary that a `let` names is dropped alike in all editions";
                }
                format!("in edition {edition} {}", describe(&all[0]))
            }
        };
        let krate = &self.program.crates[krate];
        let cause = format!("`{}` has edition {}, and {how}", krate.package.name, krate.edition());
        self.problem(failure, cause, &way_out)
    }

    /// The refusal for a failure that is not an edition's doing.
    pub fn explain(&self, failure: &Failure) -> Problem {
        let (cause, way_out) = match failure {
            Failure::Errors(errors) => {
                let way_out = if AMBIGUITIES.contains(&&*errors[0].code) {
                    "the crates now share their impls: spell out the type here"
                } else {
                    "the crates now share one file: write out this path, or what a macro makes here"
                };
                (format!("the bundle does not compile: {}", errors[0].message), way_out)
            }
            Failure::Differences(all) => (
                format!("in the bundle {}", describe(&all[0])),
                "write out what the macros and `cfg!`s here make",
            ),
        };
        self.problem(failure, cause, way_out)
    }

    fn problem(&self, failure: &Failure, cause: String, way_out: &str) -> Problem {
        self.draft.files.problem(self.draft.source.origin_of(self.offset(failure)), cause, way_out)
    }

    fn offset(&self, failure: &Failure) -> Option<usize> {
        let source = &self.draft.source;
        match failure {
            Failure::Errors(errors) => errors[0].offset(),
            Failure::Differences(all) => {
                let start = *line_starts(&source.text).get(all[0].line? - 1)?;
                Some(source.with_space(start..start).end)
            }
        }
    }
}

/// Whether `other` is at another place than `error`, and cannot hide it. An error in syntax or in a
/// name hides those in types, which have numbers.
fn is_elsewhere(other: &Finding, error: &Finding) -> bool {
    other.offset() != error.offset() && (error.code.is_empty() || !other.code.is_empty())
}

fn describe(Difference { change, function, .. }: &Difference) -> String {
    let how = match change {
        Change::Calls => "would call other functions",
        Change::Order => "would drop a value at another time, which the program could notice",
        Change::Values => "would have other constants",
        Change::Presence => "would take the place of another function, or lose its own",
    };
    format!("`{function}` {how}")
}
