//! Taking attributes off tokens, and putting them on a macro's output.

use crate::{Attribute, Kind, Token, only_items};

pub fn without_attributes(
    mut tokens: &[Token],
    is_dropped: &dyn Fn(Attribute) -> bool,
) -> Vec<Token> {
    let mut kept = Vec::new();
    while let Some(token) = tokens.first() {
        // A template stays, so that tokens with one never equal tokens that a macro was really given.
        let dropped = Attribute::at(tokens)
            .filter(|&attribute| is_dropped(attribute) && !attribute.is_template());
        kept.extend(
            dropped
                .is_none()
                .then(|| token.with_children(without_attributes(&token.children, is_dropped))),
        );
        tokens = &tokens[dropped.map_or(1, |attribute| attribute.tokens.len())..];
    }
    kept
}

/// The `#[derive]` with just these paths, or nothing.
pub fn derive_attribute(attribute: Attribute, paths: &[&[Token]]) -> Vec<Token> {
    let ([pound, brackets], [word, list], [_, ..]) = (attribute.tokens, attribute.content(), paths)
    else {
        return Vec::new();
    };
    let list = list.with_children(paths.join(&Token::new(Kind::Punct, ",", list.span.clone())));
    vec![pound.clone(), brackets.with_children(vec![word.clone(), list])]
}

/// Puts the `cfg`s among `attributes` on each item of a macro's output, or on the block of its
/// statements.
pub fn under_conditions(attributes: &[Token], output: Vec<Token>) -> Vec<Token> {
    let conditions = without_attributes(attributes, &|attribute| !attribute.is("cfg"));
    if conditions.is_empty() {
        output
    } else if let Some(items) = only_items(&output) {
        items.iter().flat_map(|item| [&conditions, item.tokens].concat()).collect()
    } else {
        let block = Token { children: output, ..Token::new(Kind::Group, "{", 0..0) };
        [conditions, vec![block]].concat()
    }
}
