//! Which imports and modules stay.
//!
//! rustc tells what an import leads to, but not who goes through it. So too many stay at first, and
//! tidying the linked file removes the rest.

use crate::keep::Extent;
use crate::selection::{Need, Selection};
use crate::study::{Outline, Role, Unit, UnitId, UnitIndex};
use std::collections::HashSet;

/// Where the words of what stays are.
#[derive(Default)]
pub struct Mentions<'a> {
    /// Each word, with each module around it.
    within: HashSet<(UnitId, &'a str)>,
    /// The words in macros, which may end up in any module.
    in_macros: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn note(&mut self, outline: &Outline, id: UnitId, words: &[&'a str]) {
        for unit in
            outline.ancestry(id.unit).filter(|&unit| outline.units[unit].role == Role::Module)
        {
            self.within.extend(words.iter().map(|&word| (UnitId { unit, ..id }, word)));
        }
        self.in_macros.extend(words.iter().filter(|_| outline.units[id.unit].role == Role::Macro));
    }
}

/// Whether the code that stays may go through an import.
pub fn is_wanted(selection: &Selection, mentions: &Mentions, id: UnitId) -> bool {
    let Unit { role: Role::Import(import), name, .. } = selection.unit(id) else { return false };
    let name = name.as_str();
    let module = selection.parent(id).unwrap_or(id);
    let is_mentioned = import.is_open
        || mentions.within.contains(&(module, name))
        || mentions.in_macros.contains(name)
        || (import.is_public && selection.mentioned.contains(name));
    // A trait gives its methods without being named, and what is not the program's may be a trait.
    if selection.facts(id).uses.is_empty() {
        return is_mentioned
            || import.path.last().is_some_and(|it| it.starts_with(char::is_uppercase));
    }
    // Asking for a role reads the target's whole crate, so that comes last.
    let has_role = |target, role| selection.study.unit(target).role == role;
    selection.uses(id).any(|target| match selection.keeps(target) {
        true => is_mentioned || has_role(target, Role::Trait),
        // A path may go through a module that nothing has kept yet.
        false => is_mentioned && (target.unit == UnitIndex::ROOT || has_role(target, Role::Module)),
    })
}

/// What an import needs to compile: in each world, one of the things that it leads to.
pub fn import_targets(selection: &Selection, id: UnitId) -> Vec<UnitId> {
    let worlds = selection.facts(id).uses.chunk_by(|one, other| one.world == other.world);
    let lacking = worlds.filter(|uses| !uses.iter().any(|it| selection.keeps(it.target)));
    lacking.map(|uses| uses[0].target).collect()
}

/// Drops the modules that a word or a glob kept, but in which nothing stays, and the imports of those.
pub fn drop_empty_modules(selection: &mut Selection) {
    let is_module_or_import =
        |id: &UnitId| matches!(selection.unit(*id).role, Role::Module | Role::Import(_));
    let must_stay = |id: &UnitId| {
        selection.solution.contains(id) || selection.keep.extent == Extent::Everything
    };
    let (in_question, mut pending): (Vec<_>, Vec<_>) =
        selection.kept().partition(|id| is_module_or_import(id) && !must_stay(id));
    let mut staying = HashSet::new();
    while !pending.is_empty() {
        while let Some(id) = pending.pop() {
            if staying.insert(id) {
                pending.extend(selection.parent(id));
                // An import compiles as soon as one of the things that it leads to stays.
                let is_served_import = matches!(selection.unit(id).role, Role::Import(_))
                    && !must_stay(&id)
                    && selection.uses(id).any(|it| staying.contains(&it));
                pending.extend(
                    selection.uses(id).filter(|&it| !is_served_import && selection.keeps(it)),
                );
            }
        }
        let undecided = in_question.iter().filter(|id| !staying.contains(id));
        pending.extend(undecided.filter(|&&id| is_live_import(selection, id, &staying)));
    }
    for id in in_question.into_iter().filter(|id| !staying.contains(id)) {
        selection.set_need(id, Need::Gone);
    }
}

/// Whether code that is `staying` can see an import, and the import leads to something.
fn is_live_import(selection: &Selection, id: UnitId, staying: &HashSet<UnitId>) -> bool {
    let Role::Import(import) = &selection.unit(id).role else { return false };
    let is_seen = import.is_public || selection.parent(id).is_some_and(|it| staying.contains(&it));
    let is_foreign = selection.uses(id).next().is_none();
    is_seen && (is_foreign || selection.uses(id).any(|it| staying.contains(&it)))
}
