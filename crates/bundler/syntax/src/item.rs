//! Attributes, and the outline of items: where each starts and ends, and what it is called.

use crate::{Call, Kind, Span, Token, flatten, span_of, starts_with};

#[derive(Clone, Copy)]
pub struct Attribute<'t> {
    pub tokens: &'t [Token],
}

impl<'t> Attribute<'t> {
    /// The outer or inner attribute that starts `tokens`.
    pub fn at(tokens: &'t [Token]) -> Option<Attribute<'t>> {
        let forms: [&[&str]; 2] = [&["#", "["], &["#", "!", "["]];
        let form = forms.into_iter().find(|form| starts_with(tokens, form))?;
        Some(Attribute { tokens: &tokens[..form.len()] })
    }

    pub fn is_inner(self) -> bool {
        self.tokens.len() == 3
    }

    /// What stands in the square brackets.
    pub fn content(self) -> &'t [Token] {
        &self.tokens[self.tokens.len() - 1].children
    }

    pub fn name(self) -> &'t str {
        self.content().first().map_or("", Token::name)
    }

    pub fn is(self, name: &str) -> bool {
        self.name() == name && !starts_with(&self.content()[1..], &["::"])
    }

    /// What stands in the brackets after the path.
    pub fn arguments(self) -> &'t [Token] {
        self.content().last().map_or(&[], |group| &group.children)
    }

    /// Whether a macro still has to fill in a part of it.
    pub fn is_template(self) -> bool {
        flatten(self.tokens).any(|token| token.is("$"))
    }

    pub fn span(self) -> Span {
        span_of(self.tokens)
    }
}

/// The attributes that start `tokens`.
pub fn attributes(mut tokens: &[Token]) -> Vec<Attribute<'_>> {
    let mut found = Vec::new();
    while let Some(attribute) = Attribute::at(tokens) {
        tokens = &tokens[attribute.tokens.len()..];
        found.push(attribute);
    }
    found
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemKind {
    Module,
    Use,
    ExternCrate,
    ExternBlock,
    Function,
    /// A `const` or `static`.
    Value,
    /// A `struct`, `enum` or `union`.
    Data,
    Alias,
    Trait,
    Impl,
    MacroRules,
    MacroCall,
}

#[derive(Clone)]
pub struct Item<'t> {
    pub kind: ItemKind,
    /// The whole item, from its first attribute.
    pub tokens: &'t [Token],
    pub attributes: Vec<Attribute<'t>>,
    pub visibility: &'t [Token],
    /// The item from the keyword that tells its kind, such as `fn`, to its end.
    pub declaration: &'t [Token],
}

/// The parts of `impl<generics> its_trait for its_type`.
pub struct ImplHeader<'t> {
    /// The parameters, with their angle brackets.
    pub generics: &'t [Token],
    pub its_trait: Option<&'t [Token]>,
    pub its_type: &'t [Token],
}

impl<'t> Item<'t> {
    /// The item that starts `tokens`.
    pub fn at(tokens: &'t [Token]) -> Option<Item<'t>> {
        let attributes = attributes(tokens);
        if attributes.iter().any(|attribute| attribute.is_inner()) {
            return None;
        }
        let mut rest = &tokens[attributes.len() * 2..];
        let visibilities: [&[&str]; 3] = [&["pub", "("], &["pub"], &[]];
        let form = visibilities.into_iter().find(|form| starts_with(rest, form))?;
        let visibility = &rest[..form.len()];
        rest = &rest[visibility.len()..];
        let kind = loop {
            let [first, second, ..] = rest else { return None };
            break match (first.text.as_str(), second.text.as_str()) {
                ("mod", _) => ItemKind::Module,
                ("use", "<") => return None,
                ("use", _) => ItemKind::Use,
                ("extern", "crate") => ItemKind::ExternCrate,
                ("extern", "{") => ItemKind::ExternBlock,
                ("extern", _) if starts_with(&rest[2..], &["{"]) => ItemKind::ExternBlock,
                ("const", "fn" | "unsafe" | "async" | "extern")
                | ("safe", "fn" | "static")
                | ("unsafe" | "async" | "extern", _) => {
                    // Skip the qualifier, and the `"C"` of an `extern "C"`.
                    let skipped = if second.kind == Kind::Literal { 2 } else { 1 };
                    rest = &rest[skipped..];
                    continue;
                }
                ("fn", _) if second.kind == Kind::Ident => ItemKind::Function,
                ("const" | "static", _) if second.kind == Kind::Ident => ItemKind::Value,
                ("struct" | "enum" | "union", _) if second.is_name() => ItemKind::Data,
                ("type", _) => ItemKind::Alias,
                ("trait", _) => ItemKind::Trait,
                ("impl", _) => ItemKind::Impl,
                ("macro_rules", "!") => ItemKind::MacroRules,
                _ => Call::at(rest).map(|_| ItemKind::MacroCall)?,
            };
        };
        let last = match kind {
            ItemKind::Use | ItemKind::ExternCrate | ItemKind::Value | ItemKind::Alias => {
                rest.iter().position(|token| token.is(";"))?
            }
            ItemKind::MacroRules | ItemKind::MacroCall => {
                let group = rest.iter().position(|token| token.kind == Kind::Group)?;
                group + usize::from(starts_with(&rest[group + 1..], &[";"]))
            }
            _ => outside_generics(rest).find(|&i| rest[i].is(";") || rest[i].is("{"))?,
        };
        let length = last + 1;
        let tokens = &tokens[..tokens.len() - rest.len() + length];
        Some(Item { kind, tokens, attributes, visibility, declaration: &rest[..length] })
    }

    pub fn name(&self) -> Option<&'t Token> {
        match self.kind {
            ItemKind::Use | ItemKind::Impl | ItemKind::ExternBlock | ItemKind::MacroCall => None,
            ItemKind::MacroRules => self.declaration.get(2),
            ItemKind::ExternCrate => self.declaration.iter().nth_back(1),
            _ => self.declaration[1..].iter().find(|token| !token.is("mut")),
        }
    }

    /// The braces that end the item, with what is in them. `mod m;` has none.
    pub fn body(&self) -> Option<&'t Token> {
        self.declaration.last().filter(|token| token.is("{"))
    }

    /// The braces that hold more items: a module's, a trait's, an impl's, an extern block's, or those
    /// of a `const _: () = { .. };` that has nothing else.
    pub fn members(&self) -> Option<&'t Token> {
        use ItemKind::{ExternBlock, Impl, Module, Trait};
        if matches!(self.kind, Module | Trait | Impl | ExternBlock) {
            return self.body();
        } else if !starts_with(self.declaration, &["const", "_", ":", "(", "="]) {
            return None;
        }
        let block = match &self.declaration[5..] {
            [block, _] => block,
            [keyword, block, _] if keyword.is("unsafe") => block,
            _ => return None,
        };
        (block.is("{") && only_items(&block.children).is_some()).then_some(block)
    }

    pub fn span(&self) -> Span {
        span_of(self.tokens)
    }

    /// The tokens of the item's attributes. Each attribute is two: a `#` and a group.
    pub fn attribute_tokens(&self) -> &'t [Token] {
        &self.tokens[..self.attributes.len() * 2]
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.is(name))
    }

    /// The item must be an impl.
    pub fn impl_header(&self) -> ImplHeader<'t> {
        let header = &self.declaration[1..self.declaration.len() - 1];
        let top_level: Vec<usize> = outside_generics(header).collect();
        let find = |text| top_level.iter().copied().find(|&i| header[i].is(text));
        let end = find("where").unwrap_or(header.len());
        let start = top_level.first().copied().unwrap_or(0);
        let generics = &header[..start];
        match find("for").filter(|&i| start < i && i < end) {
            Some(i) => ImplHeader {
                generics,
                its_trait: Some(&header[start..i]),
                its_type: &header[i + 1..end],
            },
            None => ImplHeader { generics, its_trait: None, its_type: &header[start..end] },
        }
    }
}

/// The indices of the tokens that are neither angle brackets nor within them.
fn outside_generics(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&i| {
        let change = match tokens[i].text.as_str() {
            "<" | "<-" => 1,
            "<<" => 2,
            ">" | ">=" => -1,
            ">>" | ">>=" => -2,
            _ => 0,
        };
        depth += change;
        depth == 0 && change == 0
    })
}

/// The items of a module, trait or impl.
pub fn items(mut tokens: &[Token]) -> Vec<Item<'_>> {
    let mut found = Vec::new();
    while !tokens.is_empty() {
        let length = if let Some(item) = Item::at(tokens) {
            let length = item.tokens.len();
            found.push(item);
            length
        } else if let Some(attribute) = Attribute::at(tokens).filter(|it| it.is_inner()) {
            attribute.tokens.len()
        } else {
            let end = tokens.iter().position(|token| token.is(";") || token.is("{"));
            end.map_or(tokens.len(), |end| end + 1)
        };
        tokens = &tokens[length..];
    }
    found
}

/// The items, if there is nothing else among the tokens.
pub fn only_items(tokens: &[Token]) -> Option<Vec<Item<'_>>> {
    let found = items(tokens);
    let covered: usize = found.iter().map(|item| item.tokens.len()).sum();
    (covered == tokens.len()).then_some(found)
}

/// The items at any depth outside functions. A module, trait or impl comes before the items in it.
pub fn nested_items(tokens: &[Token]) -> Vec<Item<'_>> {
    let mut all = Vec::new();
    for item in items(tokens) {
        let members = item.members();
        all.push(item);
        all.extend(members.into_iter().flat_map(|body| nested_items(&body.children)));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{lex, spelled};

    #[test]
    fn an_item_ends_at_its_own_body_or_semicolon() {
        let code = "#![no_std] #[inline] pub(crate) const unsafe fn f() -> A<{ 1 }> {} \
                    const C: S = S { a: 1 }; m!(); m! {} struct T(u8);";
        let tokens = lex(code).unwrap();
        let found = Vec::from_iter(items(&tokens).iter().map(|it| (it.kind, it.tokens.len())));
        use ItemKind::{Data, Function, MacroCall, Value};
        assert_eq!(found, [(Function, 15), (Value, 8), (MacroCall, 4), (MacroCall, 3), (Data, 4)]);
    }

    #[test]
    fn only_the_outermost_for_divides_an_impls_header() {
        let tokens = lex("impl<F: for<'a> Fn()> Tr<u8> for W<F> where F: Copy {}").unwrap();
        let ImplHeader { its_trait, its_type, .. } = Item::at(&tokens).unwrap().impl_header();
        assert_eq!([its_trait.unwrap(), its_type].map(spelled), [" Tr<u8>", " W<F>"]);
    }
}
