//! Finds the *probes*: constants that tell whether a type has a trait.
//!
//! ```text
//! impl<T: Ord> Wrapper<T> { const IS_ORD: bool = true; }
//! impl<T> Fallback for T { const IS_ORD: bool = false; }
//! ```
//!
//! If an `Ord` impl that never runs is pruned, `Wrapper::<S>::IS_ORD` silently becomes false. The
//! comparison may miss that, since the IR has only the code that the constant chose.

use ninebit_syntax::{ImplHeader, Item, ItemKind, Token, items, walk};
use std::collections::HashSet;

/// The offset of each constant that is in an inherent impl with a bound, and again in a trait that
/// all types have. Those inside macros count too.
pub fn probes(tokens: &[Token]) -> Vec<usize> {
    let mut bounded = Vec::new();
    let mut declared = Vec::new();
    let mut universal = HashSet::new();
    walk(tokens, |spot| {
        let starts_item = spot.token().is("impl") || spot.token().is("trait");
        let Some(item) = starts_item.then(|| Item::at(spot.rest())).flatten() else { return };
        let members = item.members().map_or(Vec::new(), |body| items(&body.children));
        let constants =
            members.iter().filter(|it| it.kind == ItemKind::Value).filter_map(Item::name);
        if item.kind == ItemKind::Trait {
            declared.extend(constants.map(|name| (item.declaration[1].name(), name.name())));
            return;
        }
        let ImplHeader { generics, its_trait, .. } = item.impl_header();
        let has_bound = has_bound(item.declaration);
        match its_trait {
            None if has_bound => bounded.extend(constants),
            Some(path) if !generics.is_empty() && !has_bound => {
                universal.extend(path.iter().map(Token::name))
            }
            _ => {}
        }
    });
    let has_fallback = |name: &&Token| {
        declared
            .iter()
            .any(|&(owner, constant)| constant == name.name() && universal.contains(owner))
    };
    bounded.into_iter().filter(has_fallback).map(|name| name.span.start).collect()
}

/// Whether an impl asks more of a parameter than `?Sized`.
fn has_bound(declaration: &[Token]) -> bool {
    let is_bound = |(index, token): (usize, &Token)| {
        let is_const = index >= 2 && declaration[index - 2].is("const");
        token.is("+") || (token.is(":") && !is_const && !declaration[index + 1].is("?"))
    };
    declaration.iter().enumerate().any(is_bound)
}

#[cfg(test)]
mod tests {
    fn count(fallback: &str) -> usize {
        let text = format!(
            "trait No {{ const YES: bool; }} {fallback} \
             impl<T: Ord> W<T> {{ const YES: bool = true; }}"
        );
        super::probes(&ninebit_syntax::lex(&text).unwrap()).len()
    }

    #[test]
    fn only_a_trait_without_bounds_is_a_fallback() {
        assert_eq!(count("impl<T: ?Sized> No for T { const YES: bool = false; }"), 1);
        assert_eq!(count("impl<T: Ord> No for W<T> { const YES: bool = true; }"), 0);
        assert_eq!(count("impl No for u8 { const YES: bool = false; }"), 0);
    }
}
