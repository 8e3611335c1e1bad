//! Refuses a draft that needs what cannot be bundled, naming the solution's line that leads there.

use crate::attempt_error::{AttemptError, AttemptResult};
use crate::check::{doubts_on_macros, refuse_certain_gaps};
use crate::draft::Draft;
use crate::error::{Error, Problem, Result};
use crate::files::{Remark, Severity};
use crate::load::{LoadMode, LoadModes};
use crate::prune::{Selection, route};
use crate::study::{Role, UnitId};
use ninebit_syntax::CrateId;

/// Ends the attempt if the selection needs a crate that has failed, or that is not loaded yet.
pub fn review_crates(selection: &Selection, modes: &LoadModes) -> AttemptResult<()> {
    let users =
        |krate| Vec::from_iter(selection.kept().filter(|&id| selection.names_crate(id, krate)));
    let mut needed = Vec::new();
    for (krate, mode) in modes.iter_enumerated() {
        match mode {
            LoadMode::Failed(problem) if !users(krate).is_empty() => {
                return Err(Error::Refused(trace(
                    selection,
                    problem.clone(),
                    krate,
                    &users(krate),
                ))
                .into());
            }
            LoadMode::Postponed if !users(krate).is_empty() => needed.push(krate),
            _ => {}
        }
    }
    if needed.is_empty() { Ok(()) } else { Err(AttemptError::NeedsPostponed(needed)) }
}

/// Refuses a draft that would not compile on the judge. Returns the doubts about one that would.
pub fn review_draft(selection: &Selection, draft: &Draft) -> Result<Vec<Problem>> {
    let study = selection.study;
    let traced = |remark: &Remark| {
        let problem = draft.files.problem(remark.at, &remark.cause, &remark.way_out);
        let holder =
            study.program.libraries().filter(|&it| selection.reaches(it)).find_map(|krate| {
                let offset = study.source(krate).origins.iter().position(|&it| it == remark.at)?;
                Some(UnitId { krate, unit: study.outline(krate).unit_at(offset) })
            });
        match holder {
            Some(holder) => trace(selection, problem, holder.krate, &[holder]),
            None => problem,
        }
    };
    if let Some(remark) = draft.remarks(Severity::Refusal).next() {
        return Err(Error::Refused(traced(remark)));
    }
    refuse_certain_gaps(selection)?;
    let doubts = draft.remarks(Severity::Doubt).filter(|it| !selection.is_off_on_judge(it.at));
    Ok(doubts.map(traced).chain(doubts_on_macros(study, draft)).collect())
}

/// Moves a problem of `krate` to the solution's line that leads to one of the `goals`, which have it.
fn trace(selection: &Selection, problem: Problem, krate: CrateId, goals: &[UnitId]) -> Problem {
    // Nothing uses an import as such, so whatever is in its module will do.
    let is_near = |id: UnitId, goal: UnitId| match selection.unit(goal).role {
        Role::Import(_) => selection.parent(id) == selection.parent(goal),
        _ => id == goal,
    };
    let Some(offset) = route(selection, |id| goals.iter().any(|&goal| is_near(id, goal))) else {
        return problem;
    };
    let (study, Problem { place, cause, way_out }) = (selection.study, problem);
    let name = &study.program.crates[krate].package.name;
    let place = place.map_or(String::new(), |(file, line)| format!("{}:{line}: ", file.display()));
    study.files.problem(
        study.source(study.program.binary()).origin(offset),
        format!("this needs a part of `{name}` that cannot be bundled\n  {place}{cause}"),
        format!("do without it here; or {way_out}"),
    )
}
