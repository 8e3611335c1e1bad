//! A library may pass on an attribute macro, and have many dependencies for its other jobs. If the
//! program takes only the attribute, as in `#[tool::marker]`, none of those crates is studied.
//!
//! That is a guess, as the macro's output may name the library. [`is_neighbour_named`] tells.

use ninebit_program::{Crate, Placement, Program, Texts, has_linker_item};
use ninebit_syntax::CrateId;
use std::collections::BTreeSet;

/// Marks as [`Placement::BesideMacro`] each library from which the program takes only an attribute
/// macro, and each crate that only such a library depends on.
pub fn set_neighbours_aside(program: &mut Program) {
    let mut needed_macros = BTreeSet::new();
    for id in program.libraries().rev() {
        let is_user = |it: &&Crate| it.placement != Placement::BesideMacro && it.names(id);
        let users = Vec::from_iter(program.crates.iter().filter(is_user));
        if users.is_empty() && !needed_macros.contains(&id) {
            program.crates[id].placement = Placement::BesideMacro;
        } else if only_passes_on_attributes(program, id, &users) {
            let named = program.crates[id].named_crates().map(|(_, it)| it);
            needed_macros.extend(named.filter(|&it| program.crates[it].is_proc_macro()));
            program.crates[id].placement = Placement::BesideMacro;
        }
    }
}

fn only_passes_on_attributes(program: &Program, id: CrateId, users: &[&Crate]) -> bool {
    let krate = &program.crates[id];
    let (macros, neighbours): (Vec<_>, Vec<_>) =
        krate.named_crates().partition(|&(_, it)| program.crates[it].is_proc_macro());
    let takes_only_attributes = |user: &&Crate| {
        let mut names = user.named_crates().filter(|&(_, it)| it == id);
        user.is_inlined() && names.all(|(name, _)| user.vocabulary.is_only_attribute_root(name))
    };
    let mut linked = krate.below.iter().chain([&id]).map(|&it| &program.crates[it]);
    krate.is_inlined()
        && !macros.is_empty()
        && !neighbours.is_empty()
        && users.iter().all(takes_only_attributes)
        && !linked.any(|it| !it.is_proc_macro() && has_linker_item(&it.vocabulary))
}

/// Whether a text, with the outputs of proc macros in it, still names a crate that was set aside.
pub fn is_neighbour_named(program: &Program, texts: &Texts) -> bool {
    texts.iter().any(|(&user, text)| {
        program.crates[user].named_crates().any(|(name, it)| {
            program.crates[it].placement == Placement::BesideMacro
                && text.vocabulary.has_identifier(name)
        })
    })
}
