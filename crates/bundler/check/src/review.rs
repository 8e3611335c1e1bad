//! Refuses a draft that needs what cannot be bundled, naming the solution's line that leads there.

use crate::judge_limits::refuse_certain_gaps;
use crate::places::doubts_on_macros;
use ninebit_link::Draft;
use ninebit_program::{Error, LoadMode, Problem, Remark, Result, Severity, World};
use ninebit_prune::{Role, Selection, UnitId, route};
use ninebit_syntax::CrateId;

/// A draft, with the doubts about it that needed no compiler.
pub struct Reviewed {
    pub draft: Draft,
    pub doubts: Vec<Problem>,
}

/// Refuses a selection that needs a crate which could not be loaded.
pub fn refuse_failed_crates(selection: &Selection) -> Result<()> {
    for (id, krate) in selection.study.program.crates.iter_enumerated() {
        let LoadMode::Failed(problem) = &krate.mode else { continue };
        let users = Vec::from_iter(selection.kept().filter(|&it| selection.names_crate(it, id)));
        if !users.is_empty() {
            return Err(Error::Refused(trace(selection, problem.clone(), id, &users)));
        }
    }
    Ok(())
}

/// Refuses a draft that would not compile on the judge.
pub fn review(selection: &Selection, draft: Draft) -> Result<Reviewed> {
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
    let failed = study.failed_worlds.iter().filter(|(world, _)| world.is_likely);
    let mut doubts = Vec::from_iter(failed.map(does_not_compile));
    let remarks = draft.remarks(Severity::Doubt).filter(|it| !selection.is_off_on_judge(it.at));
    doubts.extend(remarks.map(traced).chain(doubts_on_macros(study, &draft)));
    Ok(Reviewed { draft, doubts })
}

pub fn does_not_compile((world, error): &(World, String)) -> Problem {
    let cause = format!("no bundle can be checked with {world}, which fails here: {error}");
    let way_out = "leave out the code for other systems, or name a judge like this machine";
    Problem { place: None, cause, way_out: way_out.into() }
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
