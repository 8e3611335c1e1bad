//! Tells which units an item is.

use super::shapes::shapes;
use super::unit::{Header, Import, Role};
use ninebit_syntax::{
    ImplHeader, Item, ItemKind, Kind, Spot, Token, UseTree, flatten, items, names, span_of,
    spelled, walk,
};

/// A body with no more characters than this, white space aside, is not worth a stub.
const SHORT_BODY: usize = 40;

/// What tells a unit from the others of its item. The fields are those of a [`Unit`](super::Unit).
pub struct Identity<'t> {
    pub role: Role,
    pub name: &'t str,
    pub anchor: usize,
}

/// The units that an item is: one for each name that a `use` imports, and otherwise just one.
pub fn classify<'t>(item: &Item<'t>) -> Vec<Identity<'t>> {
    let name = item.name().map_or("", Token::name);
    let anchor = item.name().unwrap_or(&item.declaration[0]).span.start;
    let role = match item.kind {
        ItemKind::Use => return leaves_of(item),
        ItemKind::ExternCrate => {
            let path = vec![item.declaration[2].name().into()];
            let is_open = item.has_attribute("macro_use");
            // An `extern crate` counts as public, since in a crate's root it makes the name known
            // in every module.
            Role::Import(Import { is_public: true, is_open, path, end: None })
        }
        ItemKind::Impl => match trait_impl(item) {
            Some((name, header)) => {
                return vec![Identity { role: Role::TraitImpl(header), name, anchor }];
            }
            None => Role::InherentImpl,
        },
        ItemKind::Function => {
            let body = item.body().map(|body| body.span.clone());
            Role::Function { body, can_be_stubbed: can_be_stubbed(item) }
        }
        ItemKind::Value if name != "_" => Role::Value,
        ItemKind::Value if item.members().is_some() => Role::Module,
        ItemKind::ExternBlock => Role::InherentImpl,
        ItemKind::Value | ItemKind::MacroCall => Role::Opaque,
        ItemKind::Module => Role::Module,
        ItemKind::Trait => Role::Trait,
        ItemKind::Data => Role::Data,
        ItemKind::Alias => Role::Alias,
        ItemKind::MacroRules => Role::Macro,
    };
    vec![Identity { role, name, anchor }]
}

fn leaves_of<'t>(import: &Item<'t>) -> Vec<Identity<'t>> {
    let is_public = !import.visibility.is_empty();
    let units = UseTree::of(import).leaves().into_iter().map(|leaf| {
        let path = leaf.path.iter().map(|segment| segment.name().into()).collect();
        let end = leaf.path.last().map(|last| last.span.start);
        let import = Import { is_public, is_open: leaf.binding.is_none(), path, end };
        Identity {
            role: Role::Import(import),
            name: leaf.binding.unwrap_or("*"),
            anchor: leaf.anchor(),
        }
    });
    units.collect()
}

/// The trait's name and the header, if the impl is of a trait.
fn trait_impl<'t>(item: &Item<'t>) -> Option<(&'t str, Header)> {
    let ImplHeader { generics, its_trait, its_type } = item.impl_header();
    let its_trait = its_trait?;
    let path_length = its_trait.iter().position(|it| it.is("<")).unwrap_or(its_trait.len());
    let (path, arguments) = its_trait.split_at(path_length);
    let declared = generics.windows(2).filter(|pair| ["<", ",", "const"].contains(&&*pair[0].text));
    let parameters = Vec::from_iter(declared.map(|pair| pair[1].name()).chain(["Self"]));
    let mut types = [arguments, its_type].map(|tokens| type_names(tokens, &parameters)).concat();
    types.extend([its_trait, its_type].iter().flat_map(|tokens| shapes(&spelled(tokens))));
    let span = span_of(its_trait).start..its_type.last().unwrap_or(&item.declaration[0]).span.end;
    let arguments = if arguments.is_empty() { 0..0 } else { span_of(arguments) };
    Some((path.last().map_or("", Token::name), Header { span: Some(span), arguments, types }))
}

/// The names of the types in some tokens: `Vec` and `B` for `Vec<a::B>`. The generic `parameters`
/// and their associated types are left out.
fn type_names(tokens: &[Token], parameters: &[&str]) -> Vec<String> {
    let is_parameter = |spot: Spot| parameters.contains(&spot.token().name());
    let mut found = Vec::new();
    walk(tokens, |spot| {
        let is_last = spot.rest().get(1).is_none_or(|next| !next.is("::"));
        let is_associated = spot.follows(&[">", "::"])
            || (spot.follows(&["::"]) && spot.back(2).is_some_and(is_parameter));
        if spot.token().is_name() && is_last && !is_parameter(spot) && !is_associated {
            found.push(spot.token().name().to_owned());
        }
    });
    found
}

/// Whether a function's body can be replaced by a stub, and is long enough for that to pay. It
/// cannot if the function is `const`, as it may run while compiling; if it is `async` or returns
/// `impl Trait`, as only the body tells the result's type; or if it has an impl inside.
fn can_be_stubbed(function: &Item) -> bool {
    let qualifiers = &function.tokens[..function.tokens.len() - function.declaration.len()];
    let signature = &function.declaration[..function.declaration.len() - 1];
    let result = signature.iter().position(|it| it.is("->")).map_or(&[][..], |at| &signature[at..]);
    !qualifiers.iter().any(|word| word.is("const") || word.is("async"))
        && !names(result).any(|word| word == "impl")
        && function.body().is_some_and(is_longer_than_stub)
        && !holds_impl(function)
}

fn is_longer_than_stub(body: &Token) -> bool {
    flatten(&body.children).map(|token| token.text.len()).sum::<usize>() > SHORT_BODY
}

pub fn holds_impl(item: &Item) -> bool {
    let mut found = false;
    if matches!(item.kind, ItemKind::Function | ItemKind::Value) && item.members().is_none() {
        walk(item.declaration, |spot| {
            let inner = spot.token().is("impl").then(|| Item::at(spot.rest())).flatten();
            found |= spot.parent.is_some_and(|group| group.token().is("{"))
                && inner.is_some_and(|inner| inner.impl_header().its_trait.is_some());
        });
    }
    found
}

/// For a macro or a call of one, the names of the items that it may make.
pub fn declared_names<'t>(item: &Item<'t>) -> Vec<&'t Token> {
    let group = item.declaration.iter().find(|token| token.kind == Kind::Group);
    let inside = group.map_or(&[][..], |group| &group.children);
    let mut names = match item.kind {
        ItemKind::MacroRules => inside
            .iter()
            .flat_map(|part| items(&part.children))
            .filter_map(|it| it.name())
            .collect(),
        // A call may declare each name that follows a keyword such as `struct`. If it has no such
        // keyword, it may declare any name among its arguments.
        ItemKind::MacroCall => {
            let keywords =
                ["struct", "enum", "union", "trait", "type", "const", "static", "ref", "fn", "mod"];
            let tokens = Vec::from_iter(flatten(inside).filter(|it| !it.is("mut")));
            let pairs = tokens.windows(2).filter(|pair| keywords.contains(&&*pair[0].text));
            let declared = Vec::from_iter(pairs.map(|pair| pair[1]).filter(|it| it.is_name()));
            if declared.is_empty() { tokens } else { declared }
        }
        _ => Vec::new(),
    };
    names.retain(|name| name.is_name());
    names
}
