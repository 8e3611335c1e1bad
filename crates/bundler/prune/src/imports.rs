//! Which imports and modules stay.
//!
//! rustc tells what an import leads to, but not which code relies on it. So too many stay at first,
//! and those that are unused are removed from the finished file.

use crate::keep::Extent;
use crate::selection::{Need, Selection};
use crate::study::{Outline, Role, Unit, UnitId, UnitIndex};
use std::collections::HashSet;

/// The words of the code that stays, by the modules in which they stand.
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
        if outline.units[id.unit].role == Role::Macro {
            self.in_macros.extend(words);
        }
    }
}

/// Whether the code that stays may rely on the import `id`.
pub fn is_wanted(selection: &Selection, mentions: &Mentions, id: UnitId) -> bool {
    let Unit { role: Role::Import(import), name, .. } = selection.unit(id) else { return false };
    let name = name.as_str();
    let module = selection.parent(id).unwrap_or(id);
    let is_mentioned = import.is_open
        || mentions.within.contains(&(module, name))
        || mentions.in_macros.contains(name)
        || (import.is_public && selection.mentioned.contains(name));
    // This import is of something outside the program. If its name has a capital it may be a trait,
    // whose methods are called without any mention of it.
    if selection.facts(id).uses.is_empty() {
        return is_mentioned
            || import.path.last().is_some_and(|it| it.starts_with(char::is_uppercase));
    }
    // `has_role` has to read the target's whole crate, so each test below calls it last.
    let has_role = |target, role| selection.study.unit(target).role == role;
    selection.uses(id).any(|target| {
        if selection.keeps(target) {
            return is_mentioned || has_role(target, Role::Trait);
        }
        // An imported module may be needed although it is not kept yet, because rustc reports only
        // the end of a path such as `module::f`.
        is_mentioned && (target.unit == UnitIndex::ROOT || has_role(target, Role::Module))
    })
}

/// What must be kept so that the import `id` compiles. A name can stand for several things, such as
/// a type and a function, and one is enough. So for each set of `cfg`s in which none of them stays
/// yet, this has the first.
pub fn import_targets(selection: &Selection, id: UnitId) -> Vec<UnitId> {
    let worlds = selection.facts(id).uses.chunk_by(|one, other| one.world == other.world);
    let lacking = worlds.filter(|uses| !uses.iter().any(|it| selection.keeps(it.target)));
    lacking.map(|uses| uses[0].target).collect()
}

/// Drops each module in which nothing stays, with the imports of it. Such a module was kept only
/// because some code has its name as a word, or a glob imports from it.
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
                if !is_served_import {
                    pending.extend(selection.uses(id).filter(|&it| selection.keeps(it)));
                }
            }
        }
        let undecided = in_question.iter().filter(|id| !staying.contains(id));
        pending.extend(undecided.filter(|&&id| is_live_import(selection, id, &staying)));
    }
    for id in in_question.into_iter().filter(|id| !staying.contains(id)) {
        selection.set_need(id, Need::Gone);
    }
}

/// Whether an import is still of use: it is public or in a module that is `staying`, and it leads
/// to something that stays or is outside the program.
fn is_live_import(selection: &Selection, id: UnitId, staying: &HashSet<UnitId>) -> bool {
    let Role::Import(import) = &selection.unit(id).role else { return false };
    let is_seen = import.is_public || selection.parent(id).is_some_and(|it| staying.contains(&it));
    let is_foreign = selection.uses(id).next().is_none();
    is_seen && (is_foreign || selection.uses(id).any(|it| staying.contains(&it)))
}
