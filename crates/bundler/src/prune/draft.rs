//! The text that trials compile. Every change to it keeps all offsets as they are.

use super::unit::{Role, Selection, Unit, UnitId, Units};
use crate::syntax::{Token, items};

/// A trait's method that nothing at all names cannot be called, but it has a slot in vtables, and
/// so would show as a difference.
pub fn all_but_nameless_methods(units: &Units) -> Selection {
    let is_nameless = |unit: &Unit| {
        matches!(unit.role, Role::TraitItem { is_function: true, .. })
            && !unit.is_pinned
            && units.mentioning(unit.name).is_empty()
    };
    let is_declared_by_solution =
        |unit: &Unit| units.all.iter().any(|other| other.is_pinned && other.name == unit.name);
    let stays = |&id: &UnitId| {
        let declaration = &units.all[units.declaration(&units.all[id]).unwrap_or(id)];
        !is_nameless(declaration) || is_declared_by_solution(declaration)
    };
    (0..units.all.len()).filter(stays).collect()
}

/// Debug info knows a function by its line, so each unit gets a line of its own where a space allows.
pub fn start_lines(text: &mut String, units: &Units) {
    let mut bytes = std::mem::take(text).into_bytes();
    for unit in &units.all {
        if let Some(space @ b' ') = bytes[..unit.span.start].last_mut() {
            *space = b'\n';
        }
    }
    *text = String::from_utf8_lossy(&bytes).into_owned();
}

/// What a `pub` item of the root leads to never counts as dead code, though nothing can use it.
pub fn make_private(text: &mut String, tokens: &[Token], units: &Units) {
    let re_exports =
        |unit: &Unit| unit.is_pinned && matches!(unit.role, Role::Import { is_public: true, .. });
    if !units.all.iter().any(re_exports) {
        for (_, item) in items(tokens) {
            if let [public] = item.visibility {
                text.replace_range(public.span.clone(), "   ");
            }
        }
    }
}

/// The text with spaces for all that is not selected, so that no line, column or offset moves.
pub fn blanked(text: &str, units: &Units, selection: &Selection) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in units.deletions(selection) {
        bytes[span].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
