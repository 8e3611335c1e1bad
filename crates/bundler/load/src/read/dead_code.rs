//! Deletes the code whose `cfg` has been settled as off.

use ninebit_syntax::{Attribute, Edits, ItemKind, Source, Span, Token, attributes, walk};
use std::collections::{HashMap, HashSet};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

/// Whether an inner attribute turns a whole file off.
pub fn is_turned_off(tokens: &[Token]) -> bool {
    attributes(tokens).into_iter().any(|attribute| attribute.is_inner() && is_dead(attribute))
}

fn is_dead(attribute: Attribute) -> bool {
    let is_false =
        matches!(attribute.arguments(), [any, parts] if any.is("any") && parts.children.is_empty());
    (attribute.is("cfg") && is_false) || attribute.is("test") || attribute.is("bench")
}

/// Adds edits that delete tests, and all that is under `#[cfg(any())]`, which is how a false `cfg`
/// is written by now. Inside a macro's definition or arguments nothing is deleted, as the macro's
/// pattern may need it.
pub fn delete_dead_code(source: &Source, tokens: &[Token], edits: &mut Edits) {
    let mut nodes = DeadNodes::default();
    let mut commas = HashMap::new();
    walk(tokens, |spot| {
        if spot.token().is(",")
            && let Some(last) = spot.back(1)
        {
            commas.insert(last.token().span.end, spot.token().span.end);
        }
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
    // Fields, match arms and statements are deleted here, with syn, since only a real parser knows
    // where they end. That waits for a later call, when the items that are off are gone and there
    // is less to parse.
    if edits.is_empty()
        && !nodes.starts.is_empty()
        && let Ok(file) = syn::parse_str(&source.text)
    {
        nodes.visit_file(&file);
        for span in nodes.spans {
            let end = commas.get(&span.end).copied().unwrap_or(span.end);
            edits.delete(source.with_lines(span.start..end));
        }
    }
}

#[derive(Default)]
struct DeadNodes {
    /// Where the nodes that are off start.
    starts: HashSet<usize>,
    spans: Vec<Span>,
    /// Whether the node being visited has an attribute at one of the `starts`. Only then is its
    /// span computed, which is slow.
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
