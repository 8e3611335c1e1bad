//! Deletes from a crate's text what is not selected.

use crate::selection::Selection;
use crate::stubs::Stubs;
use crate::study::{Role, UnitId};
use cargo_metadata::Edition;
use ninebit_program::Result;
use ninebit_syntax::{
    CrateId, Edits, Item, ListElement, Source, Span, UseTree, list_deletions, shift,
};

/// The crate's text without what the selection drops. What stays gets the fixes that rustc has
/// suggested for the file's `edition`.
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
        let share_removal =
            |&a: &UnitId, &b: &UnitId| selection.unit(a).removal == selection.unit(b).removal;
        for group in children.chunk_by(share_removal) {
            deletions_in(selection, group)?.into_iter().for_each(|span| edits.delete(span));
        }
    }
    for fix in study.facts(krate)?.fixes.iter().filter(|fix| fix.edition <= Some(edition)) {
        let id = UnitId { krate, unit: study.outline(krate).unit_at(fix.span.start) };
        // A fix inside a `use` is always applied. The names of `use a::{b, c}` share one span, so
        // `unit_at` gives the last, `c`, which may go while `b` stays and needs the fix.
        if selection.keeps(id) || matches!(selection.unit(id).role, Role::Import(_)) {
            edits.replace(fix.span.clone(), fix.text.as_str());
        }
    }
    if has_stubs && krate != study.program.binary() {
        edits.insert(0, Source::glue("#![allow(unused_variables, unused_mut)]\n"));
    }
    Ok(study.source(krate).edited(edits))
}

/// The spans to delete for a `group` of units that share their text: a single item, the names of
/// one `use`, or the traits of one `derive`.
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
        let element = |&id: &UnitId| ListElement {
            span: selection.unit(id).span.clone(),
            is_dropped: !selection.keeps(id),
        };
        list_deletions(&Vec::from_iter(group.iter().map(element)))
    })
}
