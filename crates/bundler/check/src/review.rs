//! Refuses a draft that needs what cannot be bundled, naming the solution's line that leads there.

use crate::judge_limits::refuse_missing_names;
use crate::places::doubts_on_macros;
use ninebit_link::Draft;
use ninebit_program::{Diagnostic, Error, LoadMode, PendingDiagnostic, Result, Severity};
use ninebit_prune::{FailedWorld, Role, Selection, UnitId, route};
use ninebit_syntax::CrateId;

/// A draft, with the doubts about it that needed no compiler.
pub struct Reviewed {
    pub draft: Draft,
    pub doubts: Vec<Diagnostic>,
}

/// Refuses a selection that needs a crate which could not be loaded.
pub fn refuse_failed_crates(selection: &Selection) -> Result<()> {
    for (id, krate) in selection.study.program.crates.iter_enumerated() {
        let LoadMode::Failed(diagnostic) = &krate.mode else { continue };
        let users = Vec::from_iter(selection.kept().filter(|&it| selection.names_crate(it, id)));
        if !users.is_empty() {
            return Err(Error::Refused(trace(selection, diagnostic.clone(), id, &users)));
        }
    }
    Ok(())
}

/// Refuses a draft that would not compile on the judge.
pub fn review(selection: &Selection, draft: Draft) -> Result<Reviewed> {
    let study = selection.study;
    let traced = |pending: &PendingDiagnostic| {
        let diagnostic = draft.files.diagnostic(pending.at, &pending.cause, &pending.way_out);
        let holder =
            study.program.libraries().filter(|&it| selection.reaches(it)).find_map(|krate| {
                let offset = study.source(krate).origins.iter().position(|&it| it == pending.at)?;
                Some(UnitId { krate, unit: study.outline(krate).unit_at(offset) })
            });
        match holder {
            Some(holder) => trace(selection, diagnostic, holder.krate, &[holder]),
            None => diagnostic,
        }
    };
    if let Some(pending) = draft.pending(Severity::Refusal).next() {
        return Err(Error::Refused(traced(pending)));
    }
    refuse_missing_names(selection)?;
    let failed = study.failed_worlds.iter().filter(|it| it.world.is_likely);
    let mut doubts = Vec::from_iter(failed.map(does_not_compile));
    let pending = draft.pending(Severity::Doubt).filter(|it| !selection.is_off_on_judge(it.at));
    doubts.extend(pending.map(traced).chain(doubts_on_macros(study, &draft)));
    Ok(Reviewed { draft, doubts })
}

pub fn does_not_compile(FailedWorld { world, error }: &FailedWorld) -> Diagnostic {
    let cause = format!("no bundle can be checked with {world}, which fails here: {error}");
    let way_out = "leave out the code for other systems, or name a judge like this machine";
    Diagnostic { place: None, cause, way_out: way_out.into() }
}

/// Rewords a `diagnostic` about the library `krate` so that it points at the line of the solution
/// which leads to one of the `goals`, the library's items that it is about.
fn trace(
    selection: &Selection,
    diagnostic: Diagnostic,
    krate: CrateId,
    goals: &[UnitId],
) -> Diagnostic {
    // rustc reports no uses of an import. So for a goal that is one, any item of the same module
    // counts.
    let is_near = |id: UnitId, goal: UnitId| match selection.unit(goal).role {
        Role::Import(_) => selection.parent(id) == selection.parent(goal),
        _ => id == goal,
    };
    let Some(offset) = route(selection, |id| goals.iter().any(|&goal| is_near(id, goal))) else {
        return diagnostic;
    };
    let study = selection.study;
    let Diagnostic { place, cause, way_out } = diagnostic;
    let name = &study.program.crates[krate].package.name;
    let place = place.map_or(String::new(), |(file, line)| format!("{}:{line}: ", file.display()));
    study.files.diagnostic(
        study.source(study.program.binary()).origin(offset),
        format!("this needs a part of `{name}` that cannot be bundled\n  {place}{cause}"),
        format!("do without it here; or {way_out}"),
    )
}
