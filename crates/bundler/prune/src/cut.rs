//! Deletes from a crate's text what is not selected.

use crate::selection::Selection;
use crate::stubs::Stubs;
use crate::study::{Role, UnitId};
use cargo_metadata::Edition;
use ninebit_program::Result;
use ninebit_syntax::{CrateId, Edits, Item, Source, Span, UseTree, list_deletions, shift};

/// The pruned crate, with rustc's fixes for the file's `edition` in what stays.
pub fn cut(
    selection: &Selection,
    krate: CrateId,
    edition: Edition,
    stubs: &mut Stubs,
) -> Result<Source> {
    let study = selection.study;
    let mut edits = Edits::default();
    let mut has_stubs = false;
    for id in selection.kept().filter(|id| id.krate == krate) {
        if let Some(body) = selection.stubbed_body(id) {
            edits.replace(body.clone(), stubs.add(id));
            has_stubs = true;
        }
        let children = Vec::from_iter(selection.children(id));
        for group in
            children.chunk_by(|&a, &b| selection.unit(a).removal == selection.unit(b).removal)
        {
            deletions_in(selection, group)?.into_iter().for_each(|span| edits.delete(span));
        }
    }
    for fix in study.facts(krate)?.fixes.iter().filter(|fix| fix.edition <= Some(edition)) {
        let id = UnitId { krate, unit: study.outline(krate).unit_at(fix.span.start) };
        // An offset in a `use` finds its last leaf, which need not be one that stays.
        if selection.keeps(id) || matches!(selection.unit(id).role, Role::Import(_)) {
            edits.replace(fix.span.clone(), fix.text.as_str());
        }
    }
    if has_stubs && krate != study.program.binary() {
        edits.insert(0, Source::glue("#![allow(unused_variables, unused_mut)]\n"));
    }
    Ok(study.source(krate).edited(edits))
}

/// What to delete of one item, of the leaves of one `use`, or of the traits of one `derive`.
fn deletions_in(selection: &Selection, group: &[UnitId]) -> Result<Vec<Span>> {
    let study = selection.study;
    let first = selection.unit(group[0]);
    let gone = group.iter().filter(|&&id| !selection.keeps(id));
    let gone = Vec::from_iter(gone.map(|&id| selection.unit(id).anchor));
    Ok(if gone.is_empty() {
        Vec::new()
    } else if gone.len() == group.len() {
        vec![first.removal.clone()]
    } else if let Role::Import(_) = first.role {
        let mut tokens =
            study.files.lex(&study.source(group[0].krate).slice(first.span.clone()))?;
        shift(&mut tokens, first.span.start);
        let tree = Item::at(&tokens).map(|item| UseTree::of(&item));
        tree.and_then(|tree| tree.deletions(&|anchor| gone.contains(&anchor))).unwrap_or_default()
    } else {
        let traits =
            group.iter().map(|&id| (selection.unit(id).span.clone(), !selection.keeps(id)));
        list_deletions(&Vec::from_iter(traits))
    })
}
