//! Decides every `cfg` that is not the judge's to decide, and deletes the code that is off.

use super::Loader;
use crate::cfg::{Atom, Predicate};
use crate::error::Result;
use crate::source::{Edits, Source, Span};
use crate::syntax::{
    Attribute, Call, ItemKind, Spot, Token, attributes, span_of, split_commas, walk,
};
use std::collections::{HashMap, HashSet};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

fn decide(atom: &Atom, Loader { krate, possible_atoms, .. }: &Loader) -> Option<bool> {
    let names_system = atom.name.starts_with("target_") && atom.name != "target_feature";
    if krate.cfg.contains(atom) {
        return Some(true);
    } else if names_system && possible_atoms.is_some_and(|atoms| !atoms.contains(atom)) {
        return Some(false);
    }
    // A name of the user's own may be one that their judge sets.
    let is_users = !krate.env.contains_key("OUT_DIR")
        && !krate.package.source.as_ref().is_some_and(|source| source.is_crates_io());
    let is_open = Atom::is_judges_name(&atom.name) || (is_users && !atom.is_set_by_tools());
    (!is_open).then_some(false)
}

/// The text with its `cfg`s settled, and its tokens.
pub fn settle(mut source: Source, loader: &Loader) -> Result<(Source, Vec<Token>)> {
    loop {
        let tokens = loader.files.lex(&source)?;
        let mut edits = Edits::default();
        walk(&tokens, |spot| {
            for predicate in Predicate::tokens_in(spot) {
                simplify(spot, predicate, &source, loader, &mut edits);
            }
            // They are most of a published crate, and each later stage would have to read them.
            let doc = Attribute::at(spot.rest()).filter(|it| loader.expands_all && it.is("doc"));
            if let Some(doc) = doc.filter(|_| !spot.is_in_macro()) {
                edits.delete(source.with_space(doc.span()));
            }
        });
        if edits.is_empty() && !is_turned_off(&tokens) {
            delete_dead_code(&source, &tokens, &mut edits);
        }
        if edits.is_empty() {
            return Ok((source, tokens));
        }
        source = source.edited(edits);
    }
}

pub fn is_turned_off(tokens: &[Token]) -> bool {
    attributes(tokens).into_iter().any(|attribute| attribute.is_inner() && is_dead(attribute))
}

fn is_dead(attribute: Attribute) -> bool {
    let is_false =
        matches!(attribute.arguments(), [any, parts] if any.is("any") && parts.children.is_empty());
    (attribute.is("cfg") && is_false) || attribute.is("test") || attribute.is("bench")
}

fn simplify(spot: Spot, tokens: &[Token], source: &Source, loader: &Loader, edits: &mut Edits) {
    if spot.enclosing_definition().is_some_and(Spot::is_exported_definition)
        || spot.callee().is_some_and(|name| loader.krate.redefines(name))
    {
        return;
    }
    let written = Predicate::parse(tokens, &source.text);
    let predicate = written.simplify(&|atom| decide(atom, loader));
    // The attribute, if this is all of one and no macro will look at it.
    let brackets = spot.parent.filter(|group| spot.index == 1 && group.token().is("["));
    let attribute = brackets.and_then(|group| {
        [1, 2].into_iter().find_map(|steps| Attribute::at(group.back(steps)?.rest()))
    });
    let is_from_macro =
        !source.is_untouched(span_of(tokens)) && !predicate.has_template() && !spot.is_in_macro();
    match (predicate.value(), attribute) {
        (Some(value), None) if spot.callee() == Some("cfg") => {
            let mut calls = (0..spot.index).filter_map(|index| Spot { index, ..spot }.call());
            let call = calls.find(|call| call.group().span == spot.token().span);
            edits.replace(
                call.map_or(span_of(&spot.siblings[spot.index - 2..=spot.index]), Call::span),
                value.to_string(),
            );
        }
        (Some(true), Some(attribute)) if attribute.is("cfg") && !spot.is_macro_argument() => {
            edits.delete(source.with_space(attribute.span()));
        }
        (Some(value), Some(attribute))
            if attribute.is("cfg_attr") && !source.text[attribute.span()].contains('$') =>
        {
            let opening = if attribute.is_inner() { "#![" } else { "#[" };
            let line_break = format!("]\n{}", source.indentation(attribute.span().start));
            let applied = split_commas(attribute.arguments()).skip(1).filter(|_| value);
            let applied = applied.flat_map(|inner| {
                [opening.into(), source.slice(span_of(inner)), line_break.as_str().into()]
            });
            edits.replace(source.with_space(attribute.span()), Source::join(applied));
        }
        _ if predicate.atoms() != written.atoms()
            || ((predicate.value().is_some() || is_from_macro)
                && source.text[span_of(tokens)] != predicate.to_string()) =>
        {
            edits.replace(span_of(tokens), predicate.to_string());
        }
        _ => {}
    }
}

/// What is off within a macro's tokens stays there, under `#[cfg(any())]`.
fn delete_dead_code(source: &Source, tokens: &[Token], edits: &mut Edits) {
    let (mut nodes, mut commas) = (DeadNodes::default(), HashMap::new());
    walk(tokens, |spot| {
        commas.extend(
            spot.back(1)
                .filter(|_| spot.token().is(","))
                .map(|last| (last.token().span.end, spot.token().span.end)),
        );
        let is_off = Attribute::at(spot.rest())
            .is_some_and(|attribute| !attribute.is_inner() && is_dead(attribute));
        if is_off && !spot.is_in_macro() {
            let start = spot.attributes_start();
            match start.item().filter(|item| item.kind != ItemKind::MacroCall) {
                Some(item) => edits.delete(source.with_comments(start.previous_end(), item.span())),
                None => drop(nodes.starts.insert(start.token().span.start)),
            }
        }
    });
    // Where a field, arm or statement ends takes a real parser. It sees what the items leave.
    if edits.is_empty()
        && !nodes.starts.is_empty()
        && let Ok(file) = syn::parse_str(&source.text)
    {
        nodes.visit_file(&file);
        for span in nodes.spans {
            edits
                .delete(source.with_lines(span.start..*commas.get(&span.end).unwrap_or(&span.end)));
        }
    }
}

#[derive(Default)]
struct DeadNodes {
    /// Where the nodes that are off start.
    starts: HashSet<usize>,
    spans: Vec<Span>,
    /// Whether the node being visited holds one, so that its span is worth computing.
    holds_one: bool,
}

impl DeadNodes {
    fn node(&mut self, node: &impl Spanned, visit_parts: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.holds_one);
        visit_parts(self);
        if self.holds_one && self.starts.contains(&node.span().byte_range().start) {
            self.spans.push(node.span().byte_range());
        }
        self.holds_one |= outer;
    }

    fn elements<'a>(&mut self, elements: impl IntoIterator<Item = &'a syn::Expr>) {
        elements
            .into_iter()
            .for_each(|element| self.node(element, |this| this.visit_expr(element)));
    }
}

macro_rules! deletable {
    ($($visit:ident: $node:ident),* $(,)?) => {$(
        fn $visit(&mut self, node: &'ast syn::$node) {
            self.node(node, |this| visit::$visit(this, node));
        }
    )*};
}

// A tuple's elements are not here: `(#[cfg(any())] a, b)` is a tuple, and `(b)` is not.
impl<'ast> Visit<'ast> for DeadNodes {
    fn visit_attribute(&mut self, attribute: &'ast syn::Attribute) {
        self.holds_one |= self.starts.contains(&attribute.pound_token.span.byte_range().start);
    }

    fn visit_expr_array(&mut self, array: &'ast syn::ExprArray) {
        array.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        self.elements(&array.elems);
    }

    deletable! {
        visit_item: Item, visit_impl_item: ImplItem, visit_trait_item: TraitItem,
        visit_foreign_item: ForeignItem, visit_stmt: Stmt, visit_arm: Arm, visit_field: Field,
        visit_variant: Variant, visit_field_value: FieldValue, visit_field_pat: FieldPat,
        visit_fn_arg: FnArg, visit_generic_param: GenericParam,
    }
}
