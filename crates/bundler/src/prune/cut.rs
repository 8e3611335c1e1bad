//! Deletes from a crate's text what is not selected.

use super::selection::Selection;
use crate::error::Result;
use crate::files::Files;
use crate::source::{Edits, Source, list_deletions};
use crate::stubs::Stubs;
use crate::study::{Id, Role};
use crate::syntax::{Item, UseTree, shift};

/// The edits that prune a crate, with rustc's fixes for the bundle's edition in what stays.
pub fn cut(
    selection: &Selection,
    krate: usize,
    source: &Source,
    stubs: &mut Stubs,
    files: &Files,
) -> Result<Edits> {
    let (reached, mut edits) = (&selection.crates[&krate], Edits::default());
    for parent in
        (0..reached.needs.len()).map(|unit| Id { krate, unit }).filter(|&id| selection.has(id))
    {
        if let Some(body) = selection.hollow_body(parent) {
            edits.replace(body.clone(), stubs.add(parent));
        }
        let children = Vec::from_iter(selection.children(parent));
        // The leaves of one `use`, and the traits of one `derive`, are removed together.
        for group in
            children.chunk_by(|&a, &b| selection.unit(a).removal == selection.unit(b).removal)
        {
            let first = selection.unit(group[0]);
            let gone = Vec::from_iter(
                group.iter().filter(|&&id| !selection.has(id)).map(|&id| selection.unit(id).anchor),
            );
            let deletions = match &first.role {
                _ if gone.is_empty() => continue,
                _ if gone.len() == group.len() => vec![first.removal.clone()],
                Role::Import(_) => {
                    let mut tokens = files.lex(&source.slice(first.span.clone()))?;
                    shift(&mut tokens, first.span.start);
                    let tree = Item::at(&tokens).map(|item| UseTree::of(&item));
                    tree.and_then(|tree| tree.deletions(&|anchor| gone.contains(&anchor)))
                        .unwrap_or_default()
                }
                _ => list_deletions(&Vec::from_iter(
                    group.iter().map(|&id| (selection.unit(id).span.clone(), !selection.has(id))),
                )),
            };
            deletions.into_iter().for_each(|span| edits.delete(span));
        }
    }
    for (span, replacement) in &reached.facts.fixes {
        let id = Id { krate, unit: reached.outline.unit_at(span.start) };
        // An offset in a `use` finds its last leaf, which need not be one that stays.
        if selection.has(id) || matches!(selection.unit(id).role, Role::Import(_)) {
            edits.replace(span.clone(), replacement.as_str());
        }
    }
    Ok(edits)
}
