//! Guesses, from the names in rustc's errors, which removed units are missed.
//!
//! A wrong guess only keeps too much, and with no guess the search falls back on bisection.

use super::unit::{Role, Selection, Unit, UnitId, Units};
use cargo_metadata::diagnostic::Diagnostic;
use std::collections::HashSet;

pub fn missing_units(
    units: &Units,
    kept: &Selection,
    named: &Selection,
    errors: &[Diagnostic],
) -> Vec<UnitId> {
    let could_return = |&id: &UnitId| {
        let unit = &units.all[id];
        let owner = unit.parent.filter(|_| matches!(unit.role, Role::ImplItem { .. }));
        unit.requires
            .iter()
            .filter_map(|&anchor| units.at(anchor))
            .chain(owner)
            .all(|other| kept.contains(&other))
    };
    let removed: Vec<UnitId> = named.difference(kept).copied().filter(could_return).collect();
    let mut missing = Vec::new();
    // Errors that follow from others often name nothing that was removed, so loose matches come last.
    for (with_notes, is_strict) in [(false, true), (true, true), (true, false)] {
        for error in errors {
            let words = quoted_words(error, with_notes);
            missing.extend(
                removed.iter().filter(|&&id| is_named(units, &units.all[id], &words, is_strict)),
            );
        }
        if !missing.is_empty() {
            break;
        }
    }
    missing
}

fn is_named(units: &Units, unit: &Unit, words: &HashSet<&str>, is_strict: bool) -> bool {
    match &unit.role {
        Role::TraitImpl { .. } => {
            let required = unit
                .requires
                .iter()
                .filter_map(|&anchor| units.at(anchor))
                .map(|other| units.all[other].name);
            let mut types = unit
                .mentions
                .iter()
                .copied()
                .chain(required)
                .filter(|&name| name != unit.name && name != "impl" && name != "for");
            let (names_trait, names_type) =
                (words.contains(unit.name), types.any(|name| words.contains(name)));
            if is_strict { names_trait && names_type } else { names_trait || names_type }
        }
        Role::Opaque { declares, implements, .. } => {
            let mut types = unit.mentions.iter().filter(|name| !implements.contains(*name));
            let names_trait = implements.iter().any(|name| words.contains(name));
            declares.iter().any(|name| words.contains(name))
                || (names_trait && (!is_strict || types.any(|name| words.contains(name))))
        }
        _ => words.contains(unit.name),
    }
}

/// The identifiers that an error has in backticks.
fn quoted_words(error: &Diagnostic, with_notes: bool) -> HashSet<&str> {
    let labels = error.spans.iter().filter_map(|span| span.label.as_ref());
    let notes = error.children.iter().filter(|_| with_notes).map(|note| &note.message);
    let quoted = labels
        .chain([&error.message])
        .chain(notes)
        .flat_map(|text| text.split('`').skip(1).step_by(2));
    quoted
        .flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
        .collect()
}
