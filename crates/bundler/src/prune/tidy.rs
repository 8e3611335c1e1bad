//! Removes from a bundle the imports and macro rules that rustc calls unused in every world.

use crate::compiler::Report;
use crate::error::Result;
use crate::files::Files;
use crate::source::{Edits, Source, Span};
use crate::syntax::{Item, ItemKind, Leaf, Spot, Token, UseTree, attributes, names, span_of, walk};
use std::collections::HashSet;

pub const TIDY_LINTS: [&str; 3] = ["unused_imports", "unused_macro_rules", "unused_macros"];

/// Tells whether an offset in a text, with these tokens, is not the solution's own.
type MayEdit<'a> = &'a dyn Fn(&Source, &[Token], usize) -> bool;

/// The tidied text, if anything was unused. `doubted` has the words of code that no report covers.
pub fn tidy(
    source: &Source,
    reports: &[Report],
    may_edit: MayEdit,
    doubted: &HashSet<&str>,
    files: &Files,
) -> Result<Option<Source>> {
    let spans = |report: &Report| -> Vec<Span> {
        let findings = TIDY_LINTS.iter().flat_map(|lint| report.lint(lint));
        findings.flat_map(|finding| finding.spans.clone()).collect()
    };
    let unused: Vec<Vec<Span>> = reports.iter().map(spans).collect();
    let (tokens, mut edits) = (files.lex(source)?, Edits::default());
    let is_unused = |offset: usize| {
        unused.iter().all(|spans| spans.iter().any(|span| span.contains(&offset)))
            && may_edit(source, &tokens, offset)
    };
    // With no report on some code, it may need any glob, any trait, and what it names.
    let is_safe = |name: &str| !doubted.contains(name) && name.starts_with(char::is_lowercase);
    for_each_item(&tokens, source, |item, removal| match item.kind {
        ItemKind::Use => {
            let (tree, mut leaves) = (UseTree::of(item), UseTree::of(item).leaves());
            leaves.retain(|leaf| doubted.is_empty() || leaf.binding.is_some_and(is_safe));
            let gone = Vec::from_iter(leaves.iter().map(Leaf::anchor).filter(|&it| is_unused(it)));
            if !gone.is_empty() {
                let deletions = tree.deletions(&|anchor| gone.contains(&anchor));
                deletions.unwrap_or(vec![removal]).into_iter().for_each(|span| edits.delete(span));
            }
        }
        ItemKind::MacroRules if !doubted.contains(item.declaration[2].name()) => {
            let Some(body) = item.declaration.get(3) else { return };
            let rules = body.children.split_inclusive(|token| token.is(";"));
            let rules = Vec::from_iter(rules.map(span_of));
            let is_called = rules.iter().any(|rule| !is_unused(rule.start));
            let ends = [body.span.start + 1].into_iter().chain(rules.iter().map(|rule| rule.end));
            for (previous_end, rule) in ends.zip(&rules) {
                if is_called && is_unused(rule.start) {
                    edits.delete(source.with_comments(previous_end, rule.clone()));
                }
            }
        }
        _ => {}
    });
    if edits.is_empty() {
        return Ok(None);
    }
    without_empty_modules(source.edited(edits), may_edit, files).map(Some)
}

/// One stays if a path or an import may name it.
fn without_empty_modules(mut source: Source, may_edit: MayEdit, files: &Files) -> Result<Source> {
    loop {
        let (tokens, mut in_paths) = (files.lex(&source)?, HashSet::new());
        walk(&tokens, |spot| {
            if let Some(before) = spot.back(1).filter(|_| spot.token().is("::")) {
                in_paths.insert(before.token().name());
            }
            if let Some(import) = spot.item().filter(|item| item.kind == ItemKind::Use) {
                in_paths.extend(names(import.declaration));
            }
        });
        let is_empty = |body: &Token| attributes(&body.children).len() * 3 == body.children.len();
        let mut edits = Edits::default();
        for_each_item(&tokens, &source, |item, removal| {
            if item.kind == ItemKind::Module
                && item.body().is_some_and(is_empty)
                && !in_paths.contains(item.declaration[1].name())
                && may_edit(&source, &tokens, item.declaration[0].span.start)
            {
                edits.delete(removal);
            }
        });
        if edits.is_empty() {
            return Ok(source);
        }
        source = source.edited(edits);
    }
}

/// Visits the items that are not a macro's, each with what removing it deletes.
fn for_each_item<'t>(tokens: &'t [Token], source: &Source, mut visit: impl FnMut(&Item<'t>, Span)) {
    walk(tokens, |spot: Spot<'_, 't>| {
        let Some(item) = spot.item().filter(|_| !spot.is_in_macro()) else { return };
        visit(&item, source.with_comments(spot.previous_end(), item.span()));
    });
}
