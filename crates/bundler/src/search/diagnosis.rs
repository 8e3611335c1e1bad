//! Tells which kind of [`Failure`] a draft's flaw is.

use super::failure::{Failure, Unexplained};
use ninebit_check::{Checker, Flaw, Trial};
use ninebit_link::Rewrites;
use ninebit_program::{Error, LoadMode, Problem, Result};
use ninebit_prune::{Selection, UnitId, mend};
use std::collections::BTreeSet;

/// The surest and cheapest tests come first. The rewrites that the draft has are not `made` again.
/// A `doubt` that the draft had beforehand is likely to be the cause, so it is told first.
pub fn diagnose(
    checker: &Checker,
    trial: &Trial,
    flaw: &Flaw,
    made: &Rewrites,
    doubt: Option<&Problem>,
) -> Result<Failure> {
    let worded = |problem: Problem| match doubt.cloned() {
        Some(doubt) => Problem { cause: format!("{}\n  {}", doubt.cause, problem.cause), ..doubt },
        None => problem,
    };
    let (selection, problem) = (checker.selection, worded(trial.explain(flaw)));
    if flaw.needs_nightly() {
        return Err(Error::Refused(problem));
    }
    // This comes before the mends, as the errors of a let chain name nothing to put back, whatever
    // their words suggest.
    if let Some(cause) = trial.evident_edition(flaw, made) {
        return Ok(Failure::Edition(cause.rewrites, worded(cause.problem)));
    }
    if let Flaw::Errors(errors) = flaw {
        let stubs = trial.draft.stubs.reached(errors);
        if !stubs.is_empty() {
            return Ok(Failure::StubsReached(stubs));
        } else if let Some(impls) = missing_impls(selection, trial, flaw) {
            return Ok(Failure::MissingImpls(impls, problem));
        } else if let Some(krate) = selection.shared_crate(&errors[0]) {
            return Ok(Failure::SharedCrate(krate));
        }
    }
    // This test costs runs of rustc.
    let problem = match trial.tested_edition(flaw, made, || checker.behaviour(trial.world))? {
        Some(cause) if cause.is_sure => {
            return Ok(Failure::Edition(cause.rewrites, worded(cause.problem)));
        }
        Some(cause) => worded(cause.problem),
        None => problem,
    };
    let owner = trial.owner(flaw);
    let written_out = (trial.program.crates[owner].mode == LoadMode::WrittenOut).then_some(owner);
    Ok(Failure::Unexplained(Unexplained { problem, written_out }))
}

/// The pruned units that the flaw's errors name, if there are any that have not been put back yet.
pub fn missing_impls(
    selection: &Selection,
    trial: &Trial,
    flaw: &Flaw,
) -> Option<BTreeSet<UnitId>> {
    let Flaw::Errors(errors) = flaw else { return None };
    let mut guesses = mend(selection, errors);
    guesses.retain(|id, _| !selection.keep.restored.contains(id));
    for (&id, guess) in &guesses {
        trial.tools.log.line(format_args!("{} may be {guess}", selection.describe(id)));
    }
    Some(guesses.into_keys().collect()).filter(|impls: &BTreeSet<_>| !impls.is_empty())
}
