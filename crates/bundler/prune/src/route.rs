//! Tells which line of the solution leads to a piece of a library.

use crate::selection::Selection;
use crate::study::{Role, UnitId};
use std::collections::{HashMap, HashSet, VecDeque};

/// The offset of the use in the solution from which the chain of uses to some unit that `is_goal`
/// is shortest.
pub fn route(selection: &Selection, is_goal: impl Fn(UnitId) -> bool) -> Option<usize> {
    // rustc reports no use of a trait impl's item. So the chain is taken to reach it from its
    // declaration in the trait, or, if the trait is not the program's, from the impl's type.
    let mut unnamed: HashMap<UnitId, Vec<UnitId>> = HashMap::new();
    for id in selection.kept() {
        let Some(parent) = selection
            .parent(id)
            .filter(|&it| matches!(selection.unit(it).role, Role::TraitImpl(_)))
        else {
            continue;
        };
        let declarations = selection.declarations(id);
        let from =
            if declarations.is_empty() { selection.header_units(parent) } else { declarations };
        from.into_iter().for_each(|from| unnamed.entry(from).or_default().push(id));
    }
    let mut code = Vec::from_iter(selection.kept().filter(|id| selection.solution.contains(id)));
    // The solution's imports come last, as a line that calls a function tells the user more than
    // the `use` of it.
    code.sort_by_key(|&id| matches!(selection.unit(id).role, Role::Import(_)));
    let uses = code.iter().flat_map(|&id| &selection.facts(id).uses);
    let mut pending = VecDeque::from_iter(uses.map(|it| (it.target, it.offset)));
    let mut seen = HashSet::new();
    while let Some((id, start)) = pending.pop_front() {
        if !selection.keeps(id) || !seen.insert(id) {
            continue;
        } else if is_goal(id) {
            return Some(start);
        }
        let next = selection.uses(id).chain(unnamed.remove(&id).into_iter().flatten());
        pending.extend(next.map(|next| (next, start)));
    }
    None
}
