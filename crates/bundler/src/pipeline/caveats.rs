//! What the user should know of a file: what was not checked, and why it is larger than it might be.

use super::explore::LeftOut;
use crate::draft::Draft;
use crate::error::{Problem, Result};
use crate::load::Manner;
use crate::prune::{Scope, Selection};
use crate::study::{Id, Study};

pub struct Caveats {
    pub warnings: Vec<Problem>,
    pub notes: Vec<Problem>,
}

impl Caveats {
    /// The remarks on the draft's code, its first gap in each world, and the worlds left out.
    pub fn of(draft: &Draft, study: &Study, left_out: &[LeftOut]) -> Result<Caveats> {
        let unlikely = left_out.iter().filter(|world| !world.is_likely);
        let mut notes = Vec::from_iter(unlikely.map(|world| world.problem.clone()));
        let mut warnings = draft.warnings();
        for view in &study.views {
            let Some((offset, gap)) = view.gaps.found_in(&draft.source).next() else { continue };
            let mut cause =
                format!("with {} this does not compile here: {}", view.world, gap.error);
            let own = study.program.crates[draft.owner(offset, study.program)?].edition();
            if own != study.program.edition {
                cause += &format!("; nor can it be moved from edition {own}");
            }
            let way_out = "if that is only for lack of the system's API, \
                           all that it may use is kept; read it in the file";
            let list = if view.world.is_likely { &mut warnings } else { &mut notes };
            list.push(draft.files.problem(draft.source.origin(offset), cause, way_out));
        }
        Ok(Caveats { warnings, notes })
    }
}

/// A note for each crate that keeps more than is used. `reasons` are those of the coarsened ones.
pub fn shortfalls(
    study: &Study,
    selection: &Selection,
    reasons: &[(usize, Problem)],
    manners: &[Manner],
) -> Vec<Problem> {
    let name = |krate: usize| &study.program.crates[krate].package.name;
    let mut notes = Vec::new();
    let mut note = |what: String, reason: &Problem| {
        let cause = format!("{what}, since otherwise {}", reason.cause);
        let way_out = "the file is right, only larger".into();
        notes.push(Problem { place: reason.place.clone(), cause, way_out });
    };
    for (krate, reason) in reasons {
        let kept = match selection.plan.scope(*krate) {
            Scope::Everything => "is kept whole",
            _ => "keeps every impl of its types in use",
        };
        note(format!("`{}` {kept}", name(*krate)), reason);
    }
    for (krate, manner) in manners.iter().enumerate() {
        if let Manner::AsWritten(Some(reason)) = manner
            && selection.has(Id { krate, unit: 0 })
        {
            note(format!("the macro calls of `{}` are kept whole", name(krate)), reason);
        }
    }
    notes
}
