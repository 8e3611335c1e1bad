//! `use` trees.

use crate::{Item, ListElement, Span, Token, list_deletions, span_of, split_commas};

/// `path`, `path as name`, `path::*` or `path::{branches}`.
#[derive(Clone, Copy)]
pub struct UseTree<'t>(&'t [Token]);

/// One thing that a `use` imports.
#[derive(Clone)]
pub struct Leaf<'t> {
    /// The whole path, without a `*` or `self` at its end. It may start with `::`.
    pub path: Vec<&'t Token>,
    /// The name under which the thing is imported. A glob has none.
    pub binding: Option<&'t str>,
    /// The leaf's own tokens, after the innermost opening brace.
    pub tokens: &'t [Token],
}

impl Leaf<'_> {
    /// An offset that tells this leaf from all others: that of the last token of its path.
    pub fn anchor(&self) -> usize {
        anchor(self.tokens)
    }
}

fn anchor(leaf: &[Token]) -> usize {
    let path = leaf.split(|token| token.is("as")).next().unwrap_or(leaf);
    path.last().unwrap_or(&leaf[0]).span.start
}

impl<'t> UseTree<'t> {
    pub fn of(item: &Item<'t>) -> UseTree<'t> {
        UseTree(&item.declaration[1..item.declaration.len() - 1])
    }

    fn braces(self) -> Option<&'t Token> {
        self.0.last().filter(|token| token.is("{"))
    }

    pub fn leaves(self) -> Vec<Leaf<'t>> {
        let mut leaves = Vec::new();
        self.collect(Vec::new(), &mut leaves);
        leaves
    }

    fn collect(self, mut path: Vec<&'t Token>, leaves: &mut Vec<Leaf<'t>>) {
        for token in self.0.iter().take_while(|token| !token.is("as")) {
            let is_root = path.is_empty() && token.is("::");
            if is_root || (token.is_name() && (path.is_empty() || !token.is("self"))) {
                path.push(token);
            }
        }
        if let Some(braces) = self.braces() {
            for branch in split_commas(&braces.children) {
                UseTree(branch).collect(path.clone(), leaves);
            }
        } else if let (Some(last), Some(target)) = (self.0.last(), path.last()) {
            let binding = match last.text.as_str() {
                "*" => None,
                "self" => Some(target.name()),
                _ => Some(last.name()),
            };
            leaves.push(Leaf { path, binding, tokens: self.0 });
        }
    }

    /// The spans to delete so that each leaf goes whose [anchor](Leaf::anchor) `is_dropped`. If no
    /// leaf would stay, this is `None`, and the caller deletes the whole tree.
    pub fn deletions(self, is_dropped: &dyn Fn(usize) -> bool) -> Option<Vec<Span>> {
        let Some(braces) = self.braces() else {
            let goes = !self.0.is_empty() && is_dropped(anchor(self.0));
            return if goes { None } else { Some(Vec::new()) };
        };
        let mut deletions = Vec::new();
        let mut elements = Vec::new();
        let mut kept = Vec::new();
        for branch in split_commas(&braces.children) {
            let inner = UseTree(branch).deletions(is_dropped);
            elements.push(ListElement { span: span_of(branch), is_dropped: inner.is_none() });
            if let Some(inner) = inner {
                kept.push(branch);
                deletions.extend(inner);
            }
        }
        match kept[..] {
            [] => return None,
            // `a::{b}` loses its braces too, which `a::{self}` cannot.
            [only] if elements.len() > 1 && !only[0].is("self") => {
                let only = span_of(only);
                deletions.extend([braces.span.start..only.start, only.end..braces.span.end]);
            }
            _ => deletions.extend(list_deletions(&elements)),
        }
        Some(deletions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edits, Source, lex};

    const IMPORT: &str = "use a::{self, b::{c, d as e}, f::*};";

    fn without(bindings: &[&str]) -> Option<String> {
        let tokens = lex(IMPORT).unwrap();
        let tree = UseTree::of(&Item::at(&tokens).unwrap());
        let mut leaves = tree.leaves();
        leaves.retain(|leaf| bindings.contains(&leaf.binding.unwrap_or("*")));
        let deletions = tree.deletions(&|anchor| leaves.iter().any(|it| it.anchor() == anchor))?;
        let mut edits = Edits::default();
        deletions.into_iter().for_each(|span| edits.delete(span));
        Some(Source::from(IMPORT).edited(edits).text)
    }

    #[test]
    fn leaves_go_with_the_braces_that_are_no_longer_needed() {
        assert_eq!(without(&["c"]).unwrap(), "use a::{self, b::d as e, f::*};");
        assert_eq!(without(&["a", "c", "e"]).unwrap(), "use a::f::*;");
        assert_eq!(without(&["c", "e", "*"]).unwrap(), "use a::{self};");
        assert_eq!(without(&["a", "c", "e", "*"]), None);
    }
}
