//! Tells which kind of [`Failure`] a draft's flaw is.

use super::failure::{Failure, Unexplained};
use ninebit_check::{Checker, FailedCheck, Trial};
use ninebit_link::Rewrites;
use ninebit_program::{Diagnostic, Error, LoadMode, Result};
use ninebit_prune::{Selection, UnitId, mend};
use std::collections::BTreeSet;

/// The surest and cheapest tests come first. The rewrites that the draft has are not `made` again.
/// A `doubt` that the draft had beforehand is likely to be the cause, so it is told first.
pub fn diagnose(
    checker: &Checker,
    trial: &Trial,
    failed: &FailedCheck,
    made: &Rewrites,
    doubt: Option<&Diagnostic>,
) -> Result<Failure> {
    let worded = |diagnostic: Diagnostic| match doubt.cloned() {
        Some(doubt) => {
            Diagnostic { cause: format!("{}\n  {}", doubt.cause, diagnostic.cause), ..doubt }
        }
        None => diagnostic,
    };
    let selection = checker.selection;
    let diagnostic = worded(trial.explain(failed));
    if failed.needs_nightly() {
        return Err(Error::Refused(diagnostic));
    }
    // This comes before the mends, as the errors of a let chain name nothing to put back, whatever
    // their words suggest.
    if let Some(cause) = trial.evident_edition(failed, made) {
        return Ok(Failure::Edition(cause.rewrites, worded(cause.diagnostic)));
    }
    if let FailedCheck::Errors(errors) = failed {
        let stubs = trial.draft.stubs.reached(errors);
        if !stubs.is_empty() {
            return Ok(Failure::StubsReached(stubs));
        } else if let Some(impls) = missing_impls(selection, trial, failed) {
            return Ok(Failure::MissingImpls(impls, diagnostic));
        } else if let Some(krate) = selection.shared_crate(&errors[0]) {
            return Ok(Failure::SharedCrate(krate));
        }
    }
    // This test costs runs of rustc.
    let diagnostic = match trial.tested_edition(failed, made, || checker.behaviour(trial.world))? {
        Some(cause) if cause.is_sure => {
            return Ok(Failure::Edition(cause.rewrites, worded(cause.diagnostic)));
        }
        Some(cause) => worded(cause.diagnostic),
        None => diagnostic,
    };
    let owner = trial.owner(failed);
    let written_out = (trial.program.crates[owner].mode == LoadMode::WrittenOut).then_some(owner);
    Ok(Failure::Unexplained(Unexplained { diagnostic, written_out }))
}

/// The pruned units that the flaw's errors name, if there are any that have not been put back yet.
pub fn missing_impls(
    selection: &Selection,
    trial: &Trial,
    failed: &FailedCheck,
) -> Option<BTreeSet<UnitId>> {
    let FailedCheck::Errors(errors) = failed else { return None };
    let mut guesses = mend(selection, errors);
    guesses.retain(|id, _| !selection.keep.restored.contains(id));
    for (&id, guess) in &guesses {
        trial.tools.log.line(format_args!("{} may be {guess}", selection.describe(id)));
    }
    Some(guesses.into_keys().collect()).filter(|impls: &BTreeSet<_>| !impls.is_empty())
}
