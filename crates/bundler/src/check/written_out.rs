//! The items that the bundler itself wrote out for macro calls must be those that rustc makes.
//!
//! A trial would miss a change in which value goes where. Here nothing is linked yet and each crate
//! has its own edition, so every instruction can be compared.

use super::Original;
use crate::compare::{altered, name_of};
use crate::error::{Attempt, Setback};
use crate::load::Manner;
use crate::source::Origin;
use crate::study::{Id, Role, Study, Unit};

pub fn check_written_out(study: &Study, manners: &[Manner], original: &Original) -> Attempt<()> {
    let is_expanded = |krate: usize| matches!(manners[krate], Manner::Expanded);
    if !(0..manners.len()).any(is_expanded) {
        return Ok(());
    }
    let (view, crates) = (&study.views[0], &study.program.crates);
    let mut indirect = None;
    for symbol in altered(&original.get(study.program)?.listings, &view.listings) {
        let cause = format!("`{}` would compute something else", name_of(&symbol, &[]));
        let problem = |origin| study.files.problem(origin, cause, "write out what the macro makes");
        let Some(function) = view.functions.iter().find(|function| function.symbol == symbol)
        else {
            let mut expanded = (0..manners.len()).rev().filter(|&krate| is_expanded(krate));
            let named = expanded.clone().find(|&krate| symbol.contains(&crates[krate].name()));
            indirect = indirect.or(named.or(expanded.next()).zip(Some(problem(Origin::GLUE))));
            continue;
        };
        let Id { krate, unit } = function.unit;
        let (outline, source) = (study.outline(krate)?, &study.sources[krate]);
        let Unit { role, span, anchor, .. } = &outline.units[unit];
        let is_edited = match role {
            Role::Function { body: Some(body), .. } => !source.is_untouched(body.clone()),
            _ => false,
        };
        if is_edited && is_expanded(krate) {
            return Err(Setback::Crate(krate, problem(source.origin(*anchor))));
        }
        let code = source.text.get(span.clone()).unwrap_or("");
        // Its place has changed, and so may the edition of a proc macro's output. Trials judge those.
        let asks_place = ["line!", "column!", "file!"].iter().any(|it| code.contains(it));
        let may_be_pasted =
            is_edited && crates[krate].below.iter().any(|&it| crates[it].is_proc_macro());
        if !asks_place && !may_be_pasted {
            // It may use a constant or a type that a macro made.
            let used = study.facts(krate)?.units[unit].uses.iter().map(|it| it.target.krate);
            let mut suspects = used.chain([krate]).chain(crates[krate].below.iter().rev().copied());
            let suspect = suspects.find(|&it| is_expanded(it));
            indirect = indirect.or(suspect.zip(Some(problem(source.origin(*anchor)))));
        }
    }
    indirect.map_or(Ok(()), |(krate, problem)| Err(Setback::Crate(krate, problem)))
}
