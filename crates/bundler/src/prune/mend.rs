//! Finds the idle impls that a bundle turns out to need, say for a bound.
//!
//! rustc does not name a missing impl, but its error names the trait and the types. Only these
//! names are read. A wrong pick costs bytes and never meaning, since the result is checked.

use super::selection::Selection;
use crate::compiler::Finding;
use crate::source::words;
use crate::study::{Id, Role, Unit, shapes};
use std::collections::{BTreeSet, HashSet};

const MISMATCHED_TYPES: &str = "E0308";

/// The candidates, and the test that they must pass.
type Pick<'a> = (&'a [Id], &'a dyn Fn(Id) -> bool);

/// What to put back for the errors.
pub fn mend(selection: &Selection, errors: &[Finding]) -> BTreeSet<Id> {
    let gone = selection.all().filter(|&id| !selection.has(id) && selection.facts(id).is_on);
    let (impls, others): (Vec<Id>, Vec<Id>) = gone.partition(|&id| selection.types(id).is_some());
    let (idle, mut inferable): (Vec<Id>, Vec<Id>) =
        impls.iter().partition(|&&id| selection.can_matter(id));
    inferable.retain(|&id| selection.can_matter_by_inference(id));
    let (renames, mut restored) = (renames(selection), BTreeSet::new());
    let complaints =
        errors.iter().map(|it| (format!("{} {}", it.message, it.details), unmet_bound(it)));
    for (complaint, wanted) in &BTreeSet::from_iter(complaints) {
        let shapes = shapes(complaint);
        let words = words(complaint).chain(shapes.iter().map(String::as_str));
        let mut words: HashSet<&str> = words.collect();
        let renamed = renames.iter().filter(|(original, _)| words.contains(original));
        words.extend(Vec::from_iter(renamed.map(|&(_, alias)| alias)));
        let bounds = bounds(selection, &words);
        let name = |id: Id| &*selection.unit(id).name;
        let is_named = |id: Id| words.contains(name(id));
        let has_method = |id: Id| {
            selection.children(id).any(|it| is_named(it) && selection.unit(it).role != Role::Alias)
        };
        let types = |id: Id| selection.types(id).unwrap_or(&[]).iter();
        let has_types = |id: Id| types(id).all(|it| words.contains(&**it));
        let is_inside = |id: Id| selection.parent(id).is_some_and(|parent| selection.has(parent));
        let may_hide_impl =
            |id: Id| selection.unit(id).role == Role::Opaque || selection.unit(id).holds_impl;
        let is_hidden_in = |id: Id| {
            let mut types =
                selection.mentions(id).into_iter().filter(|it| it.starts_with(char::is_uppercase));
            may_hide_impl(id) && types.any(|it| words.contains(it))
        };
        let hides_the_impl = |id: Id| {
            may_hide_impl(id)
                && !wanted.is_empty()
                && selection.words(id).is_superset(&HashSet::from_iter(wanted.clone()))
        };
        // From the surest pick to the least sure.
        let picks: [Pick; 10] = [
            (&idle, &|id| is_named(id) && has_types(id)),
            (&idle, &|id| has_method(id) && has_types(id)),
            // A type that only inference picks, shown as `_`, is named by nothing but its impl.
            (&inferable, &|id| words.contains("_") && (is_named(id) || bounds.contains(name(id)))),
            (&others, &hides_the_impl),
            (&idle, &|id| bounds.contains(name(id)) && has_types(id)),
            (&idle, &|id| {
                (is_named(id) || has_method(id))
                    && types(id)
                        .all(|it| it.starts_with(char::is_lowercase) || words.contains(&**it))
            }),
            (&others, &|id| is_inside(id) && is_hidden_in(id)),
            // An operator's error need not name its trait.
            (&idle, &|id| selection.own_trait(id).is_none() && has_types(id)),
            (&idle, &is_named),
            (&others, &|id| {
                is_inside(id) && is_named(id) && !matches!(selection.unit(id).role, Role::Module)
            }),
        ];
        let mut picked = picks
            .iter()
            .map(|(among, fits)| Vec::from_iter(among.iter().copied().filter(|&id| fits(id))));
        restored.extend(picked.find(|ids| !ids.is_empty()).unwrap_or_default());
    }

    for (expected, found) in BTreeSet::from_iter(errors.iter().filter_map(mismatch)) {
        restored.extend(twins(selection, &idle, expected, found));
    }

    // A derive needs the same trait for the types of the fields.
    let mut pending = Vec::from_iter(restored.iter().copied());
    while let Some(id) = pending.pop() {
        let Some(data) = selection.parent(id).filter(|&it| selection.unit(it).role == Role::Data)
        else {
            continue;
        };
        let fields = Vec::from_iter(selection.uses(data));
        let same =
            idle.iter().filter(|&&other| selection.unit(other).name == selection.unit(id).name);
        let needed = same.filter(
            |&&other| matches!(selection.header(other)[..], [only] if fields.contains(&only)),
        );
        pending.extend(Vec::from_iter(needed.filter(|&&other| restored.insert(other))));
    }
    restored
}

/// Each name that a `use` changes, with its alias. An error has the first, and an impl may have the second.
fn renames<'a>(selection: &Selection<'a>) -> Vec<(&'a str, &'a str)> {
    let rename = |id: Id| {
        let Unit { role: Role::Import(import), name, .. } = selection.unit(id) else { return None };
        let is_alias = |original: &&String| *original != name && name != "_" && !import.is_open;
        Some((import.path.last().filter(is_alias)?.as_str(), name.as_str()))
    };
    selection.all().filter_map(rename).collect()
}

/// The two types of an error that says "expected `A`, found `B`".
fn mismatch(error: &Finding) -> Option<(&str, &str)> {
    let (expected, rest) = error.details.split_once("expected `")?.1.split_once("`, found `")?;
    (error.code == MISMATCHED_TYPES).then_some((expected, rest.split('`').next()?))
}

/// Where one impl is left of several, rustc takes its type for granted. These are the idle impls that
/// are as one that stays, but for having `found` in place of `expected`.
fn twins(selection: &Selection, idle: &[Id], expected: &str, found: &str) -> Vec<Id> {
    let header = |id: Id, replaced: &str| {
        let types = selection.types(id).filter(|types| types.iter().any(|it| it == replaced))?;
        let types = types.iter().map(|it| (it != replaced).then_some(it));
        Some((&selection.unit(id).name, Vec::from_iter(types)))
    };
    let kept = HashSet::<_>::from_iter(selection.kept().filter_map(|id| header(id, expected)));
    idle.iter()
        .copied()
        .filter(|&id| header(id, found).is_some_and(|it| kept.contains(&it)))
        .collect()
}

/// The names of the outermost type and of the trait, if the error is that `Type<..>: Trait<..>` fails.
fn unmet_bound(error: &Finding) -> Vec<&str> {
    let bound = error.quoted().next().and_then(|quoted| quoted.split_once(": "));
    let sides = bound.into_iter().flat_map(|(left, right)| [left, right]);
    sides.filter_map(|side| words(side.split(['<', ';']).next()?).last()).collect()
}

/// The words in the bounds of the named traits and of their impls, and so on: rustc may name only the first.
fn bounds<'a>(selection: &Selection<'a>, words: &HashSet<&str>) -> HashSet<&'a str> {
    let is_bounded = |id: &Id| {
        selection.unit(*id).role == Role::Trait
            || selection.types(*id).is_some_and(|it| it.is_empty())
    };
    let (mut waiting, mut bounds) =
        (Vec::from_iter(selection.kept().filter(is_bounded)), HashSet::new());
    let is_named = |id: Id, bounds: &HashSet<&str>| {
        [words, bounds].iter().any(|it| it.contains(&*selection.unit(id).name))
    };
    while let Some(index) = waiting.iter().position(|&id| is_named(id, &bounds)) {
        bounds.extend(selection.mentions(waiting.swap_remove(index)));
    }
    bounds
}
