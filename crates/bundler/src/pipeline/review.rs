//! Refuses a draft that needs what cannot be bundled, naming the solution's line that leads there.

use crate::draft::Draft;
use crate::error::{Error, Problem, Result};
use crate::load::Manner;
use crate::prune::{Selection, route};
use crate::study::{Id, Role, Study};

/// This needs no draft, and so can come early.
pub fn review_crates(study: &Study, selection: &Selection, manners: &[Manner]) -> Result<()> {
    let program = study.program;
    for (krate, manner) in manners.iter().enumerate() {
        let Manner::Failed(problem) = manner else { continue };
        let users = Vec::from_iter(
            selection.kept().filter(|&id| selection.names_crate(program, id, krate)),
        );
        if !users.is_empty() {
            return Err(refusal(study, selection, problem.clone(), krate, &users));
        }
    }
    Ok(())
}

pub fn review_draft(study: &Study, selection: &Selection, draft: &Draft) -> Result<()> {
    let remarks = draft.files.remarks_on(&draft.source);
    let Some(remark) = remarks.into_iter().find(|remark| remark.refuses) else { return Ok(()) };
    let problem = draft.files.problem(remark.at, &remark.cause, &remark.way_out);
    for (&krate, reached) in selection.crates.range(..study.program.binary()) {
        if let Some(offset) = study.sources[krate].origins.iter().position(|&it| it == remark.at) {
            let holder = Id { krate, unit: reached.outline.unit_at(offset) };
            return Err(refusal(study, selection, problem, krate, &[holder]));
        }
    }
    Err(Error::Refused(problem))
}

/// Puts a problem of `krate`, which the `goals` have, at the solution's line that leads to one.
fn refusal(
    study: &Study,
    selection: &Selection,
    problem: Problem,
    krate: usize,
    goals: &[Id],
) -> Error {
    // Nothing uses an import as such, so whatever is in its module will do.
    let is_near = |id: Id, goal: Id| match selection.unit(goal).role {
        Role::Import(_) => selection.parent(id) == selection.parent(goal),
        _ => id == goal,
    };
    let Some(offset) = route(selection, |id| goals.iter().any(|&goal| is_near(id, goal))) else {
        return Error::Refused(problem);
    };
    let (name, Problem { place, cause, way_out }) =
        (&study.program.crates[krate].package.name, problem);
    let place = place.map_or(String::new(), |(file, line)| format!("{}:{line}: ", file.display()));
    study.files.refuse(
        study.sources[study.program.binary()].origin(offset),
        format!("this needs a part of `{name}` that cannot be bundled\n  {place}{cause}"),
        format!("do without it here; or {way_out}"),
    )
}
