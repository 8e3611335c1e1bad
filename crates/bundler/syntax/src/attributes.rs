//! Taking attributes off tokens, and putting them on a macro's output.

use crate::{Attribute, Kind, Token, only_items};

/// The tokens without the attributes that `is_dropped` picks, at any depth. An attribute with a `$`
/// always stays, as it is not known what a macro will make of it.
pub fn without_attributes(
    mut tokens: &[Token],
    is_dropped: &dyn Fn(Attribute) -> bool,
) -> Vec<Token> {
    let mut kept = Vec::new();
    while let Some(token) = tokens.first() {
        match Attribute::at(tokens) {
            Some(attribute) if is_dropped(attribute) && !attribute.is_template() => {
                tokens = &tokens[attribute.tokens.len()..];
            }
            _ => {
                kept.push(token.with_children(without_attributes(&token.children, is_dropped)));
                tokens = &tokens[1..];
            }
        }
    }
    kept
}

/// A copy of a `#[derive(..)]` attribute that lists only `paths`. With no paths, there are no
/// tokens.
pub fn derive_attribute(attribute: Attribute, paths: &[&[Token]]) -> Vec<Token> {
    let [pound, brackets] = attribute.tokens else { return Vec::new() };
    let [word, list] = attribute.content() else { return Vec::new() };
    if paths.is_empty() {
        return Vec::new();
    }
    let comma = Token::new(Kind::Punct, ",", list.span.clone());
    let list = list.with_children(paths.join(&comma));
    vec![pound.clone(), brackets.with_children(vec![word.clone(), list])]
}

/// Puts the `#[cfg]`s among a macro call's `attributes` on each item of its `output`. If the output
/// has statements, they are wrapped in a block, which gets the `#[cfg]`s.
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
