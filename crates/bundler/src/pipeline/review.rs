//! Refuses a draft that needs what cannot be bundled, naming the solution's line that leads there.

use crate::draft::Draft;
use crate::error::{Attempt, Error, Problem, Result, Setback};
use crate::files::{Remark, Severity};
use crate::load::Manner;
use crate::prune::{Selection, route};
use crate::study::{Id, Role, Study};

/// Ends the attempt if the selection needs a crate that has failed, or that is not loaded yet.
pub fn review_crates(study: &Study, selection: &Selection, manners: &[Manner]) -> Attempt<()> {
    let mut needed = Vec::new();
    for (krate, manner) in manners.iter().enumerate() {
        let users =
            || selection.kept().filter(|&id| selection.names_crate(study.program, id, krate));
        match manner {
            Manner::Failed(problem) if users().next().is_some() => {
                let users = Vec::from_iter(users());
                return Err(Error::Refused(trace(
                    study,
                    selection,
                    problem.clone(),
                    krate,
                    &users,
                ))
                .into());
            }
            Manner::Postponed if users().next().is_some() => needed.push(krate),
            _ => {}
        }
    }
    if needed.is_empty() { Ok(()) } else { Err(Setback::Needed(needed)) }
}

/// Refuses a draft that would not compile on the judge. Returns the doubts about one that would.
pub fn review_draft(study: &Study, selection: &Selection, draft: &Draft) -> Result<Vec<Problem>> {
    let traced = |remark: &Remark| {
        let problem = draft.files.problem(remark.at, &remark.cause, &remark.way_out);
        for (&krate, reached) in selection.crates.range(..study.program.binary()) {
            if let Some(offset) =
                study.sources[krate].origins.iter().position(|&it| it == remark.at)
            {
                let holder = Id { krate, unit: reached.outline.unit_at(offset) };
                return trace(study, selection, problem, krate, &[holder]);
            }
        }
        problem
    };
    let remarks = draft.files.remarks_on(&draft.source);
    let of =
        |severity| remarks.iter().filter(move |it| it.severity == severity).map(|it| traced(it));
    match of(Severity::Refusal).next() {
        Some(problem) => Err(Error::Refused(problem)),
        None => Ok(of(Severity::Doubt).collect()),
    }
}

/// Puts a problem of `krate`, which the `goals` have, at the solution's line that leads to one.
fn trace(
    study: &Study,
    selection: &Selection,
    problem: Problem,
    krate: usize,
    goals: &[Id],
) -> Problem {
    // Nothing uses an import as such, so whatever is in its module will do.
    let is_near = |id: Id, goal: Id| match selection.unit(goal).role {
        Role::Import(_) => selection.parent(id) == selection.parent(goal),
        _ => id == goal,
    };
    let Some(offset) = route(selection, |id| goals.iter().any(|&goal| is_near(id, goal))) else {
        return problem;
    };
    let (name, Problem { place, cause, way_out }) =
        (&study.program.crates[krate].package.name, problem);
    let place = place.map_or(String::new(), |(file, line)| format!("{}:{line}: ", file.display()));
    study.files.problem(
        study.sources[study.program.binary()].origin(offset),
        format!("this needs a part of `{name}` that cannot be bundled\n  {place}{cause}"),
        format!("do without it here; or {way_out}"),
    )
}
