//! Removes from a bundle the imports and macro rules that rustc calls unused in every world.

use crate::link::LinkedText;
use ninebit_program::{Files, Result};
use ninebit_syntax::{
    Edits, Item, ItemKind, Leaf, Source, Span, Spot, Token, UseTree, attributes, names, span_of,
    walk,
};
use ninebit_toolchain::Report;
use std::collections::HashSet;

pub const TIDY_LINTS: [&str; 3] = ["unused_imports", "unused_macro_rules", "unused_macros"];

/// Tells whether the code at an offset may be changed. The solution's own may not.
type MayEdit<'a> = &'a dyn Fn(&LinkedText, usize) -> bool;

/// The text without the imports and macro rules that all the `reports` call unused, or `None` if
/// there are none. `unchecked_words` are the words of code that rustc could not compile, and whose
/// needs the reports therefore miss.
pub fn tidy(
    text: &LinkedText,
    reports: &[Report],
    may_edit: MayEdit,
    unchecked_words: &HashSet<&str>,
    files: &Files,
) -> Result<Option<LinkedText>> {
    let spans = |report: &Report| -> Vec<Span> {
        let findings = TIDY_LINTS.iter().flat_map(|lint| report.lint(lint));
        findings.flat_map(|finding| finding.spans.clone()).collect()
    };
    let unused_by_world = Vec::from_iter(reports.iter().map(spans));
    let is_unused = |offset: usize| {
        unused_by_world.iter().all(|spans| spans.iter().any(|span| span.contains(&offset)))
            && may_edit(text, offset)
    };
    // Unchecked code may need any glob, any trait, and whatever it names.
    let may_be_needed = |leaf: &Leaf| {
        let is_safe =
            |name: &str| !unchecked_words.contains(name) && name.starts_with(char::is_lowercase);
        !unchecked_words.is_empty() && !leaf.binding.is_some_and(is_safe)
    };
    let mut edits = Edits::default();
    for_each_item(text, |item, removal| {
        let deletions = match item.kind {
            ItemKind::Use => {
                unused_leaves(item, removal, |it| !may_be_needed(it) && is_unused(it.anchor()))
            }
            ItemKind::MacroRules if !unchecked_words.contains(item.declaration[2].name()) => {
                unused_rules(item, &text.source, is_unused)
            }
            _ => return,
        };
        deletions.into_iter().for_each(|span| edits.delete(span));
    });
    if edits.is_empty() {
        return Ok(None);
    }
    without_empty_modules(text.with_source(text.source.edited(edits), files)?, may_edit, files)
        .map(Some)
}

/// The spans to delete so that a `use` loses its unused names. `removal` is the span to delete if
/// all are unused.
fn unused_leaves(import: &Item, removal: Span, is_unused: impl Fn(&Leaf) -> bool) -> Vec<Span> {
    let tree = UseTree::of(import);
    let gone = Vec::from_iter(tree.leaves().iter().filter(|it| is_unused(it)).map(Leaf::anchor));
    if gone.is_empty() {
        return Vec::new();
    }
    tree.deletions(&|anchor| gone.contains(&anchor)).unwrap_or(vec![removal])
}

/// The spans of the unused rules of a `macro_rules!`. If all are unused, none is deleted, since a
/// macro with no rule does not compile.
fn unused_rules(
    definition: &Item,
    source: &Source,
    is_unused: impl Fn(usize) -> bool,
) -> Vec<Span> {
    let Some(body) = definition.declaration.get(3) else { return Vec::new() };
    let rules = Vec::from_iter(body.children.split_inclusive(|token| token.is(";")).map(span_of));
    if rules.iter().all(|rule| is_unused(rule.start)) {
        return Vec::new();
    }
    let previous_ends = [body.span.start + 1].into_iter().chain(rules.iter().map(|rule| rule.end));
    let unused = previous_ends.zip(&rules).filter(|(_, rule)| is_unused(rule.start));
    unused.map(|(previous_end, rule)| source.with_comments(previous_end, rule.clone())).collect()
}

/// Removes the modules that are empty now that their unused imports are gone. rustc's reports do
/// not tell whether a module is used, so one stays if any path or import has its name.
fn without_empty_modules(
    mut text: LinkedText,
    may_edit: MayEdit,
    files: &Files,
) -> Result<LinkedText> {
    loop {
        let mut in_paths = HashSet::new();
        walk(&text.tokens, |spot| {
            if spot.token().is("::")
                && let Some(before) = spot.back(1)
            {
                in_paths.insert(before.token().name());
            }
            if let Some(import) = spot.item().filter(|item| item.kind == ItemKind::Use) {
                in_paths.extend(names(import.declaration));
            }
        });
        let is_empty = |body: &Token| {
            let inner = attributes(&body.children);
            inner.iter().map(|it| it.tokens.len()).sum::<usize>() == body.children.len()
        };
        let mut edits = Edits::default();
        for_each_item(&text, |item, removal| {
            if item.kind == ItemKind::Module
                && item.body().is_some_and(is_empty)
                && !in_paths.contains(item.declaration[1].name())
                && may_edit(&text, item.declaration[0].span.start)
            {
                edits.delete(removal);
            }
        });
        if edits.is_empty() {
            return Ok(text);
        }
        text = text.with_source(text.source.edited(edits), files)?;
    }
}

/// Visits each item outside macros, with the span to delete to remove it and its comments.
fn for_each_item<'t>(text: &'t LinkedText, mut visit: impl FnMut(&Item<'t>, Span)) {
    walk(&text.tokens, |spot: Spot<'_, 't>| {
        if let Some(item) = spot.item()
            && !spot.is_in_macro()
        {
            visit(&item, text.source.with_comments(spot.previous_end(), item.span()));
        }
    });
}
