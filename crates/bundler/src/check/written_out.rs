//! The items that the bundler itself wrote out for macro calls must be those that rustc makes.
//!
//! A trial would miss a change in which value goes where. Here nothing is linked yet and each crate
//! has its own edition, so every instruction can be compared.

use super::Original;
use crate::compare::first_altered;
use crate::error::{Attempt, Setback};
use crate::load::Manner;
use crate::study::{Role, Study};
use std::collections::BTreeMap;

pub fn check_written_out(study: &Study, manners: &[Manner], original: &Original) -> Attempt<()> {
    let (view, mut chosen) = (&study.views[0], BTreeMap::new());
    let is_expanded = |krate: usize| matches!(manners[krate], Manner::Expanded);
    for (place, id) in view.functions.iter().filter(|(_, id)| is_expanded(id.krate)) {
        let (unit, source) = (&study.outline(id.krate)?.units[id.unit], &study.sources[id.krate]);
        let code = match &unit.role {
            Role::Function { body: Some(body), .. } => body,
            Role::Value => &unit.span,
            _ => continue,
        };
        if !source.is_untouched(code.clone()) {
            chosen.insert(place, (id.krate, source.origin(unit.anchor)));
        }
    }
    if chosen.is_empty() {
        return Ok(());
    }
    let altered = first_altered(&original.get()?.listings, &view.listings, |place| {
        chosen.contains_key(place)
    });
    let Some((name, place)) = altered else { return Ok(()) };
    let ((krate, origin), cause) =
        (chosen[&place], format!("`{name}` would compute something else"));
    Err(Setback::Crate(krate, study.files.problem(origin, cause, "write out what the macro makes")))
}
