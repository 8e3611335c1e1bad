//! Guesses, from the names in rustc's errors, which removed units are missed.
//!
//! A wrong guess only keeps too much, and with no guess the search falls back on bisection.

use super::unit::{Names, Role, Selection, Unit, UnitId, Units};
use crate::rustc::with_calls;
use cargo_metadata::diagnostic::Diagnostic;

/// The errors whose names all resolve, so that only an impl can be missing.
const MISSING_IMPL: [&str; 4] = ["E0277", "E0308", "E0368", "E0369"];

/// How closely a unit must fit an error.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fit {
    /// The message names it: for an impl, both its trait and its type.
    Message,
    /// The message and its notes do.
    Notes,
    /// They name an impl's trait or its type.
    Loose,
}

pub fn missing_units(
    units: &Units,
    kept: &Selection,
    named: &Selection,
    errors: &[Diagnostic],
) -> Vec<UnitId> {
    let could_return = |&id: &UnitId| {
        let unit = &units.all[id];
        let owner = unit.parent.filter(|_| matches!(unit.role, Role::ImplItem { .. }));
        units.required_by(unit).chain(owner).chain(unit.template).all(|other| kept.contains(&other))
    };
    let removed: Vec<UnitId> = named.difference(kept).copied().filter(could_return).collect();
    let blamed = |fit: Fit| {
        let by_error = errors.iter().flat_map(|error| {
            let words = quoted_words(error, fit);
            let fits = |&id: &UnitId| fits(units, &units.all[id], error, &words, fit);
            // Of several that fit, those in modules and impls that are kept are the likelier.
            let is_near = |&id: &UnitId| units.all[id].parent.is_none_or(|up| kept.contains(&up));
            let (near, far): (Vec<_>, Vec<_>) =
                removed.iter().copied().filter(fits).partition(is_near);
            if near.is_empty() { far } else { near }
        });
        Some(Vec::from_iter(by_error)).filter(|blamed| !blamed.is_empty())
    };
    // Errors that follow from others often name nothing that was removed, so loose fits come last.
    [Fit::Message, Fit::Notes, Fit::Loose].into_iter().find_map(blamed).unwrap_or_default()
}

fn fits(units: &Units, unit: &Unit, error: &Diagnostic, words: &Names, fit: Fit) -> bool {
    let lacks_impl =
        error.code.as_ref().is_some_and(|code| MISSING_IMPL.contains(&code.code.as_str()));
    match &unit.role {
        Role::TraitImpl { .. } => {
            let required = units.required_by(unit).map(|other| units.all[other].name);
            let mut types = unit
                .mentions
                .iter()
                .copied()
                .chain(required)
                .filter(|name| ![unit.name, "impl", "for"].contains(name));
            let names_type = types.any(|name| words.contains(name));
            match words.contains(unit.name) {
                true => names_type || unit.template.is_some() || fit == Fit::Loose,
                false => names_type && fit == Fit::Loose,
            }
        }
        Role::Opaque { declares, implements, .. } => {
            let names_type = || words.intersection(&(implements | &unit.mentions)).count() > 1;
            (!lacks_impl && !declares.is_disjoint(words))
                || (!implements.is_disjoint(words) && (fit == Fit::Loose || names_type()))
        }
        _ if lacks_impl => false,
        Role::Import { is_public: false, .. } => {
            let mut places = error.spans.iter().filter(|span| span.is_primary).flat_map(with_calls);
            words.contains(unit.name)
                && places.any(|span| {
                    unit.parent.is_none_or(|module| {
                        units.all[module].span.contains(&(span.byte_start as usize))
                    })
                })
        }
        // Many traits have a method of one name.
        Role::TraitItem { .. } => {
            words.contains(unit.name)
                && (fit == Fit::Loose
                    || unit.parent.is_some_and(|owner| words.contains(units.all[owner].name)))
        }
        _ => words.contains(unit.name),
    }
}

/// The identifiers that an error has in backticks.
fn quoted_words(error: &Diagnostic, fit: Fit) -> Names<'_> {
    let labels = error.spans.iter().filter_map(|span| span.label.as_ref());
    let notes = error.children.iter().filter(|_| fit >= Fit::Notes).map(|note| &note.message);
    let quoted = labels
        .chain([&error.message])
        .chain(notes)
        .flat_map(|text| text.split('`').skip(1).step_by(2));
    quoted
        .flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
        .collect()
}
