//! Finds out why a trial failed, and puts that into words.

use crate::trial::{FailedCheck, Trial};
use cargo_metadata::Edition;
use ninebit_ir::{Behaviour, Change, Difference, is_drop_glue};
use ninebit_link::{Advice, Rewrites, Site, Sites};
use ninebit_program::{Diagnostic, Placement, Result};
use ninebit_syntax::{CrateId, Lines};
use ninebit_toolchain::{Finding, Product};
use std::collections::BTreeSet;

/// The errors that say that a type or a method is ambiguous.
const AMBIGUITIES: [&str; 5] = ["E0034", "E0282", "E0283", "E0284", "E0790"];
/// The errors of a `#![feature]`, and of code that needs one.
const UNSTABLE: [&str; 2] = ["E0554", "E0658"];

/// A crate whose code fails the check because the file has another edition than the crate.
#[derive(Clone, Copy)]
struct Blame {
    krate: CrateId,
    /// Whether it is certain that the edition is the cause. It is if the draft passes this check in
    /// the crate's own edition. It also is if the order of drops has changed, since pruning cannot
    /// do that.
    is_sure: bool,
    /// Whether the whole file is right in that edition.
    is_cure: bool,
}

/// The finding that a check has failed because of the file's edition, or may have.
pub struct EditionCause {
    pub is_sure: bool,
    /// The rewrites that may make the check pass.
    pub rewrites: Rewrites,
    pub diagnostic: Diagnostic,
}

impl Trial<'_> {
    /// Blames the edition, without running rustc, if the failing code has a form that is known to
    /// depend on it, such as a let chain. Code whose rewrite is `made` already does not count.
    pub fn evident_edition(&self, failed: &FailedCheck, made: &Rewrites) -> Option<EditionCause> {
        let sites = match failed {
            FailedCheck::Errors(errors) => self.sites().for_errors(errors, made),
            FailedCheck::Differences(all) => self.sites().for_differences(all, made),
        };
        let blame = Blame { krate: sites.first()?.krate, is_sure: true, is_cure: false };
        Some(self.edition_cause(failed, blame, sites))
    }

    /// Tests whether the edition is to blame, by compiling the draft in the edition of the crate
    /// that has the failing code.
    pub fn tested_edition(
        &self,
        failed: &FailedCheck,
        made: &Rewrites,
        original: impl Fn() -> Behaviour,
    ) -> Result<Option<EditionCause>> {
        let Some(blame) = self.blame_edition(failed, original)? else { return Ok(None) };
        let sites = match failed {
            FailedCheck::Errors(errors) => self.sites().for_edition_errors(errors, made),
            FailedCheck::Differences(all) => self.sites().for_edition_difference(&all[0], made),
        };
        Ok(Some(self.edition_cause(failed, blame, sites)))
    }

    /// The crate that has the failing code.
    pub fn owner(&self, failed: &FailedCheck) -> CrateId {
        self.draft.text.owner(self.offset(failed).unwrap_or(0))
    }

    fn sites(&self) -> Sites<'_> {
        Sites { program: self.program, text: &self.draft.text, edition: self.edition }
    }

    fn edition_cause(&self, failed: &FailedCheck, blame: Blame, sites: Vec<Site>) -> EditionCause {
        EditionCause {
            is_sure: blame.is_sure || !sites.is_empty(),
            rewrites: Rewrites(sites.into_iter().map(|it| (it.origin, it.rewrite)).collect()),
            diagnostic: self.explain_by_edition(failed, blame),
        }
    }

    /// Compiles the draft in the editions of the crates that may have written the failing code.
    fn blame_edition(
        &self,
        failed: &FailedCheck,
        original: impl Fn() -> Behaviour,
    ) -> Result<Option<Blame>> {
        let crates = &self.program.crates;
        let owner = self.owner(failed);
        let below = crates[owner].below.iter().copied().rev();
        let is_order =
            matches!(failed, FailedCheck::Differences(all) if all[0].change == Change::Order);
        // The cause may also be in a crate that the owner depends on: its macro may have written
        // the failing code, or its code may drop the owner's closure.
        let others = below.filter(|&it| {
            (crates[it].has_macros() || is_order) && crates[it].placement == Placement::Bundled
        });
        let mut tried = BTreeSet::from([self.edition]);
        let mut possible = None;
        for krate in [owner].into_iter().chain(others) {
            let trial = Trial { edition: crates[krate].edition(), ..*self };
            if !tried.insert(trial.edition) {
                continue;
            }
            let (report, output) = trial.compile(Product::Ir)?;
            let compiles = report.errors.is_empty();
            let left = if compiles { trial.compare(&output, &original())? } else { Vec::new() };
            let blame = Blame { krate, is_sure: true, is_cure: compiles && left.is_empty() };
            let is_gone = match failed {
                FailedCheck::Errors(errors) => {
                    report.errors.iter().all(|it| krate == owner && is_elsewhere(it, &errors[0]))
                }
                FailedCheck::Differences(all) if compiles => {
                    left.iter().all(|it| it.function != all[0].function)
                }
                FailedCheck::Differences(_) => {
                    possible = possible.or(Some(Blame { is_sure: false, ..blame }));
                    is_order
                }
            };
            if is_gone {
                return Ok(Some(blame));
            }
        }
        // A changed order of drops can remain even in the owner's own edition, because the draft
        // has rustc's fixes for the newer one. One of those fixes is then the cause, so the edition
        // is still to blame.
        let is_fixed = is_order && crates[owner].edition() < self.edition;
        Ok(is_fixed.then_some(Blame { krate: owner, is_sure: true, is_cure: false }).or(possible))
    }

    fn explain_by_edition(&self, failed: &FailedCheck, blame: Blame) -> Diagnostic {
        let edition = self.edition;
        let krate = &self.program.crates[blame.krate];
        let sites = self.sites();
        let mut offset = self.offset(failed);
        let (how, advice) = match failed {
            FailedCheck::Errors(errors) => {
                let is_its_code = self.draft.text.owner(offset.unwrap_or(0)) == blame.krate;
                let what = if is_its_code { "this" } else { "a macro of its that is called here" };
                let how =
                    format!("{what} does not compile in edition {edition}: {}", errors[0].message);
                (how, sites.advice_on_error(&errors[0], krate.edition()))
            }
            FailedCheck::Differences(all) => {
                let advice = sites.advice(&all[0]);
                offset = advice.as_ref().map(|advice| advice.offset).or(offset);
                let how = format!("in edition {edition} {}", describe(&all[0]));
                (how, advice.map(|Advice { text, .. }| text))
            }
        };
        let own = krate.edition();
        let mut way_out = advice.unwrap_or(format!("write this as edition {edition} has it"));
        if krate.is_published() {
            way_out += ", in a copy of the crate that [patch.crates-io] names";
        }
        // Another edition is suggested only if no judge is named. With a judge, each of its
        // editions that could help has been tried already.
        if blame.is_cure && self.program.judge.is_none() && own > Edition::E2015 {
            let first = if own > edition { "run `cargo fix --edition`, and " } else { "" };
            way_out += &format!("; or {first}set `edition = \"{own}\"` in the solution's manifest");
        }
        let cause = format!("`{}` has edition {own}, and {how}", krate.package.name);
        self.draft.files.diagnostic(self.draft.source().origin_of(offset), cause, way_out)
    }

    /// What to tell the user of a failed check that is not due to an edition.
    pub fn explain(&self, failed: &FailedCheck) -> Diagnostic {
        let (cause, way_out) = match failed {
            FailedCheck::Errors(errors) => (
                format!("the bundle does not compile: {}", errors[0].message),
                way_out_of(&errors[0]).unwrap_or(
                    "the crates now share one file: write out this path, or what a macro makes here",
                ),
            ),
            FailedCheck::Differences(all) => (
                format!("in the bundle {}", describe(&all[0])),
                "write out what the macros and `cfg!`s here make",
            ),
        };
        self.draft.files.diagnostic(
            self.draft.source().origin_of(self.offset(failed)),
            cause,
            way_out,
        )
    }

    /// A diagnostic for each difference after the first, but no more than one for a line. A
    /// function that only one of the two programs has gets none, since its caller differs too and
    /// tells more.
    pub fn explain_further(&self, differences: &[Difference]) -> Vec<Diagnostic> {
        let mut lines = BTreeSet::from([None, differences[0].line]);
        let telling =
            differences.iter().filter(|it| it.change != Change::Presence && lines.insert(it.line));
        telling.map(|it| self.explain(&FailedCheck::Differences(vec![it.clone()]))).collect()
    }

    /// The offset in the draft of the first error or difference.
    fn offset(&self, failed: &FailedCheck) -> Option<usize> {
        let source = self.draft.source();
        match failed {
            FailedCheck::Errors(errors) => errors[0].offset(),
            FailedCheck::Differences(all) => {
                let start = Lines::of(&source.text).span(all[0].line?)?.start;
                Some(source.with_space(start..start).end)
            }
        }
    }
}

impl FailedCheck {
    /// Whether the code needs a nightly compiler. No other draft would then compile either.
    pub fn needs_nightly(&self) -> bool {
        matches!(self, FailedCheck::Errors(errors) if UNSTABLE.contains(&&*errors[0].code))
    }
}

/// The advice for an error, if its number alone tells what to do.
pub fn way_out_of(error: &Finding) -> Option<&'static str> {
    if AMBIGUITIES.contains(&&*error.code) {
        Some("the crates now share their impls: spell out the type here")
    } else {
        let way_out = "a judge has stable Rust: do without `#![feature]` and what needs it";
        UNSTABLE.contains(&&*error.code).then_some(way_out)
    }
}

/// Whether a compilation that gives the error `other` shows that `error` is gone. `other` must be
/// at another place, and must not have stopped rustc before it got to `error`. An error with no
/// number, as in syntax, stops it before those with a number, as in types.
fn is_elsewhere(other: &Finding, error: &Finding) -> bool {
    other.offset() != error.offset() && (error.code.is_empty() || !other.code.is_empty())
}

fn describe(Difference { change, function, .. }: &Difference) -> String {
    let how = match change {
        Change::ResultType => "would have `!` for `()`, or `()` for `!`, as its result",
        Change::Calls => "would call other functions",
        Change::Order => "would drop a value at another time, which the program could notice",
        Change::Values | Change::Arrangement => "would have other constants",
        Change::Presence => "would take the place of another function, or lose its own",
    };
    // A function that drops a value is compared only if the value is a closure, so the message can
    // say "a closure" in place of its long name.
    if is_drop_glue(function) { format!("a closure {how}") } else { format!("`{function}` {how}") }
}
