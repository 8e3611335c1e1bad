//! Removes from a bundle the imports and macro rules that rustc calls unused in every world.

use crate::compiler::Report;
use crate::error::Result;
use crate::files::Files;
use crate::source::{Edits, Source, Span};
use crate::syntax::{Item, ItemKind, Spot, Token, UseTree, attributes, names, span_of, walk};
use std::collections::HashSet;

pub const TIDY_LINTS: [&str; 3] = ["unused_imports", "unused_macro_rules", "unused_macros"];

/// The tidied text, if anything was unused. `may_edit` tells the offsets that are not the
/// solution's own, and `doubted` has the words of code that no report covers.
pub fn tidy(
    source: &Source,
    reports: &[Report],
    may_edit: &dyn Fn(&Source, &[Token], usize) -> bool,
    doubted: &HashSet<&str>,
    files: &Files,
) -> Result<Option<Source>> {
    let spans = |report: &Report| -> Vec<Span> {
        TIDY_LINTS
            .iter()
            .flat_map(|lint| report.lint(lint))
            .flat_map(|it| it.spans.clone())
            .collect()
    };
    let unused: Vec<Vec<Span>> = reports.iter().map(spans).collect();
    let (tokens, mut edits) = (files.lex(source)?, Edits::default());
    let is_unused = |offset: usize| {
        unused.iter().all(|spans| spans.iter().any(|span| span.contains(&offset)))
            && may_edit(source, &tokens, offset)
    };
    for_each_item(&tokens, |item, removal| match item.kind {
        ItemKind::Use => {
            let tree = UseTree::of(item);
            // With no report on some code, it may need any glob, any trait, and what it names.
            let is_safe = |name: Option<&str>| {
                doubted.is_empty()
                    || name.is_some_and(|name| {
                        !doubted.contains(name) && name.starts_with(char::is_lowercase)
                    })
            };
            let leaves = tree
                .leaves()
                .into_iter()
                .filter(|leaf| is_unused(leaf.anchor()) && is_safe(leaf.binding));
            let gone = Vec::from_iter(leaves.map(|leaf| leaf.anchor()));
            if !gone.is_empty() {
                let deletions = tree.deletions(&|anchor| gone.contains(&anchor));
                deletions
                    .unwrap_or(vec![removal(source)])
                    .into_iter()
                    .for_each(|span| edits.delete(span));
            }
        }
        ItemKind::MacroRules if !doubted.contains(item.declaration[2].name()) => {
            let rules = item.declaration.get(3).map_or(&[][..], |body| &body.children);
            let rules = Vec::from_iter(rules.split_inclusive(|token| token.is(";")));
            let mut previous_end = item.declaration.get(3).map_or(0, |body| body.span.start + 1);
            for rule in &rules {
                if is_unused(rule[0].span.start)
                    && !rules.iter().all(|it| is_unused(it[0].span.start))
                {
                    edits.delete(source.with_comments(previous_end, span_of(rule)));
                }
                previous_end = span_of(rule).end;
            }
        }
        _ => {}
    });
    if edits.is_empty() {
        return Ok(None);
    }

    let mut source = source.edited(edits);
    loop {
        let (tokens, mut edits, mut in_paths) =
            (files.lex(&source)?, Edits::default(), HashSet::new());
        walk(&tokens, |spot| {
            in_paths
                .extend(spot.back(1).filter(|_| spot.token().is("::")).map(|it| it.token().name()));
            in_paths.extend(
                spot.item()
                    .filter(|it| it.kind == ItemKind::Use)
                    .into_iter()
                    .flat_map(|it| names(it.declaration)),
            );
        });
        for_each_item(&tokens, |item, removal| {
            let is_empty =
                |body: &Token| attributes(&body.children).len() * 3 == body.children.len();
            if item.kind == ItemKind::Module
                && item.body().is_some_and(is_empty)
                && !in_paths.contains(item.declaration[1].name())
                && may_edit(&source, &tokens, item.declaration[0].span.start)
            {
                edits.delete(removal(&source));
            }
        });
        if edits.is_empty() {
            return Ok(Some(source));
        }
        source = source.edited(edits);
    }
}

/// Visits the items that are not a macro's, each with a way to find what removing it deletes.
fn for_each_item<'t>(
    tokens: &'t [Token],
    mut visit: impl FnMut(&Item<'t>, &dyn Fn(&Source) -> Span),
) {
    walk(tokens, |spot: Spot<'_, 't>| {
        if let Some(item) = spot.item().filter(|_| !spot.is_in_macro()) {
            let opening = spot.parent.map(|group| group.token().span.start + 1);
            let previous_end = spot.back(1).map(|it| it.token().span.end).or(opening);
            visit(&item, &|source| {
                source.with_comments(previous_end.unwrap_or(item.span().start), item.span())
            });
        }
    });
}
