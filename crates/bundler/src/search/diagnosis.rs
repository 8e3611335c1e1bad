//! Tells which kind of [`Failure`] a draft's failed check is.

use super::failure::{Failure, Unexplained};
use ninebit_check::{Checker, FailedCheck, Trial};
use ninebit_link::Rewrites;
use ninebit_program::{Diagnostic, Error, LoadMode, Result};
use ninebit_prune::{Selection, UnitId, mend};
use std::collections::BTreeSet;

/// Finds the cause of a `failed` check, by the surest and cheapest tests first. `made` has the
/// rewrites that the draft has already, which are not proposed again. If the draft had a `doubt`
/// before the check, that is the likeliest cause, so the message starts with it.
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
    // The edition is tested before missing impls are looked for. The errors of a let chain in an
    // old edition have words that match impls, but putting those back would not help.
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
    // The last test compiles the draft in other editions, which is slow.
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

/// The pruned items that the errors of a `failed` check seem to ask for, and that have not been put
/// back yet. It is `None` if there are none.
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
    (!guesses.is_empty()).then(|| guesses.into_keys().collect())
}
