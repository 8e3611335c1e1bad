//! Which imports and modules stay.
//!
//! rustc tells what an import leads to, but not who goes through it. So too many stay at first, and
//! [`tidy`](super::tidy) removes the rest.

use super::Scope;
use super::selection::{Need, Selection};
use crate::error::Result;
use crate::study::{Id, Import, Outline, Role, Study};
use std::collections::HashSet;

/// Where the words of what stays are.
#[derive(Default)]
pub struct Mentions<'a> {
    /// With each module around them.
    within: HashSet<(Id, &'a str)>,
    /// These may end up in any module.
    in_macros: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn note(&mut self, outline: &Outline, id: Id, words: &[&'a str]) {
        for unit in
            outline.ancestry(id.unit).filter(|&unit| outline.units[unit].role == Role::Module)
        {
            self.within.extend(words.iter().map(|&word| (Id { unit, ..id }, word)));
        }
        self.in_macros.extend(words.iter().filter(|_| outline.units[id.unit].role == Role::Macro));
    }
}

/// For an import in a module that stays.
pub fn is_wanted(
    study: &Study,
    selection: &Selection,
    mentions: &Mentions,
    id: Id,
    import: &Import,
) -> Result<bool> {
    let (name, module) = (&*selection.unit(id).name, selection.parent(id).unwrap_or(id));
    let is_mentioned = import.is_open
        || mentions.within.contains(&(module, name))
        || mentions.in_macros.contains(name)
        || (import.is_public && selection.mentioned.contains(name));
    // A trait gives its methods without being named, and what is not ours may be a trait.
    let may_be_trait = import.path.last().is_some_and(|last| last.starts_with(char::is_uppercase));
    let mut is_wanted = selection.facts(id).uses.is_empty() && (is_mentioned || may_be_trait);
    for target in selection.uses(id) {
        is_wanted |= match selection.has(target) {
            true => is_mentioned || selection.unit(target).role == Role::Trait,
            false => {
                is_mentioned && study.outline(target.krate)?.units[target.unit].role == Role::Module
            }
        };
    }
    Ok(is_wanted)
}

/// What an import needs to compile: in each world, one of the things that it leads to.
pub fn targets(selection: &Selection, id: Id) -> Vec<Id> {
    let worlds = selection.facts(id).uses.chunk_by(|one, other| one.view == other.view);
    let lacking = worlds.filter(|uses| !uses.iter().any(|it| selection.has(it.target)));
    lacking.map(|uses| uses[0].target).collect()
}

/// Drops the modules that a word or a glob kept, but in which nothing stays, and their imports.
pub fn drop_empty_modules(selection: &mut Selection) {
    let is_frame = |id: &Id| matches!(selection.unit(*id).role, Role::Module | Role::Import(_));
    let frames = Vec::from_iter(selection.kept().filter(is_frame));
    let must_stay = |id: &Id| {
        selection.pinned.contains(id) || selection.plan.scope(id.krate) == Scope::Everything
    };
    let mut pending = Vec::from_iter(selection.kept().filter(|id| !is_frame(id) || must_stay(id)));
    let mut filled = HashSet::new();
    while !pending.is_empty() {
        while let Some(id) = pending.pop() {
            if filled.insert(id) {
                pending.extend(selection.parent(id));
                let is_import = matches!(selection.unit(id).role, Role::Import(_));
                let must_resolve = !is_import
                    || must_stay(&id)
                    || !selection.uses(id).any(|it| filled.contains(&it));
                pending.extend(selection.uses(id).filter(|&it| must_resolve && selection.has(it)));
            }
        }
        pending.extend(frames.iter().filter(|&&id| {
            let Role::Import(import) = &selection.unit(id).role else { return false };
            let is_seen =
                import.is_public || selection.parent(id).is_some_and(|it| filled.contains(&it));
            let leads_somewhere = selection.uses(id).next().is_none()
                || selection.uses(id).any(|it| filled.contains(&it));
            !filled.contains(&id) && is_seen && leads_somewhere
        }));
    }
    for id in frames.into_iter().filter(|id| !filled.contains(id)) {
        selection.crates.entry(id.krate).and_modify(|reached| reached.needs[id.unit] = Need::Gone);
    }
}
