//! Divides a crate into units: the pieces that can be removed one by one.

use super::probes::probes;
use crate::cfg::{Conditions, Predicate};
use crate::source::{Source, Span};
use crate::syntax::{
    Attribute, Item, ItemKind, Kind, Spot, Token, UseTree, attributes, flatten, items, names,
    span_of, split_commas, walk,
};

/// They make an item matter without anything naming it.
pub const LINKER_ATTRIBUTES: [&str; 5] =
    ["no_mangle", "export_name", "used", "link_section", "global_allocator"];

/// A body with no more characters than this, white space aside, is not worth a stub.
const SHORT_BODY: usize = 40;

#[derive(PartialEq)]
pub enum Role {
    /// Also a `const _` that only holds items.
    Module,
    Trait,
    /// A struct, enum or union.
    Data,
    Alias,
    /// A constant or a static.
    Value,
    /// Its body, and whether the signature alone is enough for its callers.
    Function {
        body: Option<Span>,
        can_be_hollow: bool,
    },
    Macro,
    /// Also an extern block, which likewise stays only for its members.
    InherentImpl,
    /// A trait impl, or one trait of a `#[derive]`. The unit's name is the trait's.
    TraitImpl(Header),
    /// One leaf of a `use`, or an `extern crate`. The unit's name is the one that it gives.
    Import(Import),
    /// A macro call or a block that is not taken apart.
    Opaque,
}

#[derive(PartialEq)]
pub struct Header {
    /// The trait and the type, without the impl's parameters and bounds. A derive has none.
    pub span: Option<Span>,
    /// The trait's arguments.
    pub arguments: Span,
    /// The names in it of types that are no parameters, and the [`shapes`] of the others.
    pub types: Vec<String>,
}

#[derive(PartialEq)]
pub struct Import {
    pub is_public: bool,
    /// Whether it gives names other than its own: a glob, or a `#[macro_use]` crate.
    pub is_open: bool,
    pub path: Vec<String>,
    /// In a `use`, the offset of the path's last name, where rustc reports what it leads to.
    pub end: Option<usize>,
}

pub struct Unit {
    pub role: Role,
    pub name: String,
    pub span: Span,
    /// The offset of its name or keyword; for a leaf of a `use`, the one that tells it from the others.
    pub anchor: usize,
    /// What to delete to remove it. Derives and leaves share that of their attribute or `use`.
    pub removal: Span,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The predicates of its `cfg` attributes.
    pub cfgs: Vec<Predicate>,
    pub is_for_linker: bool,
    /// Whether it is a function or a constant with a trait impl inside, which holds everywhere.
    pub holds_impl: bool,
    /// For a macro or a call of one, the names of the items that it may make.
    pub declares: Vec<String>,
}

pub struct Outline {
    /// In the order of the text. The first is the crate's root.
    pub units: Vec<Unit>,
    pub conditions: Conditions,
    /// The `#[deprecated]` attributes that the crate has of its own.
    pub deprecations: Vec<Span>,
    /// The offsets of the constants that tell whether a type has a trait.
    pub probes: Vec<usize>,
    /// Each identifier, and each name that a format string captures, by its offset.
    words: Vec<(usize, String)>,
}

impl Outline {
    pub fn of(source: &Source, tokens: &[Token]) -> Outline {
        let (mut words, mut deprecations) = (Vec::new(), Vec::new());
        walk(tokens, |spot| {
            let token = spot.token();
            let attribute = Attribute::at(spot.rest()).filter(|it| it.is("deprecated"));
            deprecations.extend(attribute.filter(|_| !spot.is_in_macro()).map(Attribute::span));
            let found: Vec<&str> = match token.kind {
                Kind::Ident => vec![token.name()],
                Kind::Literal if !spot.follows(&["doc", "="]) => captures(&token.text).collect(),
                _ => return,
            };
            words.extend(found.into_iter().map(|word| (token.span.start, word.to_owned())));
        });
        let conditions = Conditions::find(tokens, &source.text);
        let mut outline =
            Outline { units: Vec::new(), conditions, deprecations, probes: probes(tokens), words };
        outline.add(Role::Module, "", 0..source.text.len() + 1, 0, None);
        outline.add_items(source, tokens, 0, 0);
        outline
    }

    /// The innermost unit around an offset.
    pub fn unit_at(&self, offset: usize) -> usize {
        let last = self.units.partition_point(|unit| unit.span.start <= offset) - 1;
        self.ancestry(last).find(|&unit| self.units[unit].span.contains(&offset)).unwrap_or(0)
    }

    /// The unit, and then each one around it.
    pub fn ancestry(&self, unit: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(unit), |&unit| self.units[unit].parent)
    }

    pub fn words(&self, span: Span) -> impl Iterator<Item = &str> {
        let [start, end] =
            [span.start, span.end].map(|at| self.words.partition_point(|word| word.0 < at));
        self.words[start..end.max(start)].iter().map(|(_, word)| word.as_str())
    }

    /// The words of a unit itself: not its name, its members', nor, unless asked for, its body's.
    pub fn mentions(&self, index: usize, with_body: bool) -> Vec<&str> {
        let unit = &self.units[index];
        let end = match &unit.role {
            Role::Import(import) => return import.path.iter().map(String::as_str).collect(),
            Role::Module => return Vec::new(),
            Role::Function { body: Some(body), .. } if !with_body => body.start,
            Role::Trait | Role::InherentImpl | Role::TraitImpl(_) => {
                unit.children.first().map_or(unit.span.end, |&child| self.units[child].span.start)
            }
            _ => unit.span.end,
        };
        // A derive and a macro call start with a path, and not with a name of their own.
        let is_path =
            matches!(unit.role, Role::TraitImpl(Header { span: None, .. }) | Role::Opaque);
        self.words(unit.anchor + usize::from(!is_path)..end).collect()
    }

    fn add(
        &mut self,
        role: Role,
        name: &str,
        span: Span,
        anchor: usize,
        parent: Option<usize>,
    ) -> &mut Unit {
        let index = self.units.len();
        parent.inspect(|&parent| self.units[parent].children.push(index));
        let (name, removal, children, cfgs) = (name.into(), span.clone(), Vec::new(), Vec::new());
        self.units.push(Unit {
            role,
            name,
            span,
            anchor,
            removal,
            parent,
            children,
            cfgs,
            is_for_linker: false,
            holds_impl: false,
            declares: Vec::new(),
        });
        &mut self.units[index]
    }

    fn add_items(&mut self, source: &Source, tokens: &[Token], start: usize, parent: usize) {
        for item in items(tokens) {
            let inner = item.members().map_or(Vec::new(), |body| attributes(&body.children));
            let all = item.attributes.iter().chain(inner.iter().filter(|it| it.is_inner()));
            let cfgs = all.filter(|it| it.is("cfg") && !it.arguments().is_empty());
            let cfgs: Vec<_> =
                cfgs.map(|it| Predicate::parse(it.arguments(), &source.text)).collect();
            let is_for_linker = item.attributes.iter().any(|attribute| {
                let words = if attribute.is("unsafe") {
                    attribute.arguments()
                } else {
                    attribute.content()
                };
                words.first().is_some_and(|word| LINKER_ATTRIBUTES.contains(&word.name()))
            });
            let before = &tokens[..tokens.partition_point(|it| it.span.start < item.span().start)];
            let previous_end = before.last().map_or(start, |token| token.span.end);
            let removal = source.with_comments(previous_end, item.span());
            for (role, name, anchor) in classify(&item, &source.text) {
                let unit = self.add(role, name, item.span(), anchor, Some(parent));
                (unit.removal, unit.cfgs, unit.is_for_linker) =
                    (removal.clone(), cfgs.clone(), is_for_linker);
                unit.holds_impl = holds_impl(&item);
                unit.declares = declared_names(&item).iter().map(|it| it.name().into()).collect();
            }
            let own = self.units.len() - 1;
            if let Some(body) = item.members() {
                self.add_items(source, &body.children, body.span.start + 1, own);
            } else if item.kind == ItemKind::Data {
                self.add_derives(source, &item, own);
            }
        }
    }

    fn add_derives(&mut self, source: &Source, item: &Item, data: usize) {
        for attribute in item.attributes.iter().filter(|attribute| attribute.is("derive")) {
            for path in split_commas(attribute.arguments()) {
                let role = Role::TraitImpl(Header {
                    span: None,
                    arguments: 0..0,
                    types: vec![self.units[data].name.clone()],
                });
                let (name, span) = (path[path.len() - 1].name(), span_of(path));
                let unit = self.add(role, name, span.clone(), span.start, Some(data));
                unit.removal = source.with_space(attribute.span());
            }
        }
    }
}

/// The role, name and anchor of each unit that an item is.
fn classify<'t>(item: &Item<'t>, text: &str) -> Vec<(Role, &'t str, usize)> {
    let (mut name, is_public) = (item.name().map_or("", Token::name), !item.visibility.is_empty());
    let anchor = item.name().unwrap_or(&item.declaration[0]).span.start;
    let role = match item.kind {
        ItemKind::Use => {
            let leaves = UseTree::of(item).leaves().into_iter().map(|leaf| {
                let path = leaf.path.iter().map(|segment| segment.name().into()).collect();
                let end = leaf.path.last().map(|last| last.span.start);
                let import = Import { is_public, is_open: leaf.binding.is_none(), path, end };
                (Role::Import(import), leaf.binding.unwrap_or("*"), leaf.anchor())
            });
            return leaves.collect();
        }
        ItemKind::ExternCrate => {
            let (path, is_open) =
                (vec![item.declaration[2].name().into()], item.has_attribute("macro_use"));
            // In a crate's root it gives the name to the whole crate.
            Role::Import(Import { is_public: true, is_open, path, end: None })
        }
        ItemKind::Impl => {
            let (generics, trait_path, self_type) = item.impl_header();
            let Some(trait_path) = trait_path else {
                return vec![(Role::InherentImpl, "", anchor)];
            };
            let (path, arguments) = trait_path
                .split_at(trait_path.iter().position(|it| it.is("<")).unwrap_or(trait_path.len()));
            name = path.last().map_or("", Token::name);
            let declared =
                generics.windows(2).filter(|pair| ["<", ",", "const"].contains(&&*pair[0].text));
            let parameters: Vec<&str> =
                declared.map(|pair| pair[1].name()).chain(["Self"]).collect();
            let mut types = Vec::new();
            for tokens in [arguments, self_type] {
                walk(tokens, |spot| {
                    let is_last = spot.rest().get(1).is_none_or(|next| !next.is("::"));
                    let is_open =
                        |it: Spot| parameters.contains(&it.token().name()) || it.token().is(">");
                    let is_projection = spot.follows(&["::"]) && spot.back(2).is_some_and(is_open);
                    let is_type =
                        spot.token().is_name() && is_last && !is_open(spot) && !is_projection;
                    types.extend(is_type.then(|| spot.token().name().to_owned()));
                });
            }
            let span =
                trait_path[0].span.start..self_type.last().map_or(anchor, |last| last.span.end);
            let arguments = if arguments.is_empty() { 0..0 } else { span_of(arguments) };
            types.extend(shapes(&text[span.clone()]));
            Role::TraitImpl(Header { span: Some(span), arguments, types })
        }
        ItemKind::Function => {
            // A caller may run it while compiling, or need the type that only its body tells.
            let qualifiers = &item.tokens[..item.tokens.len() - item.declaration.len()];
            let signature = &item.declaration[..item.declaration.len() - 1];
            let result =
                signature.iter().position(|it| it.is("->")).map_or(&[][..], |at| &signature[at..]);
            let can_be_hollow = !qualifiers.iter().any(|word| word.is("const") || word.is("async"))
                && !names(result).any(|word| word == "impl")
                && item.body().is_some_and(is_longer_than_stub)
                && !holds_impl(item);
            Role::Function { body: item.body().map(|body| body.span.clone()), can_be_hollow }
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
    vec![(role, name, anchor)]
}

fn is_longer_than_stub(body: &Token) -> bool {
    flatten(&body.children).map(|token| token.text.len()).sum::<usize>() > SHORT_BODY
}

fn holds_impl(item: &Item) -> bool {
    let mut found = false;
    if matches!(item.kind, ItemKind::Function | ItemKind::Value) && item.members().is_none() {
        walk(item.declaration, |spot| {
            let inner = spot.token().is("impl").then(|| Item::at(spot.rest())).flatten();
            found |= spot.parent.is_some_and(|group| group.token().is("{"))
                && inner.is_some_and(|inner| inner.impl_header().1.is_some());
        });
    }
    found
}

fn declared_names<'t>(item: &Item<'t>) -> Vec<&'t Token> {
    let group = item.declaration.iter().find(|token| token.kind == Kind::Group);
    let inside = group.map_or(&[][..], |group| &group.children);
    let mut names = match item.kind {
        ItemKind::MacroRules => inside
            .iter()
            .flat_map(|part| items(&part.children))
            .filter_map(|it| it.name())
            .collect(),
        // What follows a keyword that declares, or, with no such keyword, any of the arguments.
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

/// A word for each type in a text that has no name: `&`, `[`, or a tuple's length.
pub fn shapes(text: &str) -> Vec<String> {
    let (mut shapes, mut open, mut previous) = (Vec::new(), Vec::new(), ' ');
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        match c {
            '&' => shapes.push("&".into()),
            '(' | '[' | '<' => open.push((c, 1)),
            ',' => open.last_mut().into_iter().for_each(|(_, length)| *length += 1),
            '>' if previous == '-' => {}
            ')' | ']' | '>' => shapes.extend(match open.pop() {
                Some(('(', length)) => Some(
                    (length - usize::from(matches!(previous, '(' | ','))).to_string() + "-tuple",
                ),
                Some(('[', _)) => Some("[".into()),
                _ => None,
            }),
            _ => {}
        }
        previous = c;
    }
    shapes
}

/// The names that a literal would capture as a format string.
fn captures(literal: &str) -> impl Iterator<Item = &str> {
    let fields = literal.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0));
    fields.flat_map(crate::source::words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(text: &str) -> Outline {
        Outline::of(&text.into(), &crate::syntax::lex(text).ok().unwrap())
    }

    #[test]
    fn each_offset_is_in_its_innermost_unit() {
        let text = "mod m { #[derive(Clone, Eq)] struct S(u8); impl S { fn f() { g() } } }";
        let outline = outline(text);
        let name_at = |part| &outline.units[outline.unit_at(text.find(part).unwrap())].name;
        assert_eq!(
            ["mod", "Clone", "Eq", "u8", "impl", "g()"].map(name_at),
            ["m", "Clone", "Eq", "S", "", "f"]
        );
    }

    #[test]
    fn a_header_has_its_types_without_parameters_and_bounds() {
        let outline =
            outline("impl<T: Ord, const N: usize> ops::Add<&a::B> for C<[T; N], u8> where T: D {}");
        let Role::TraitImpl(header) = &outline.units[1].role else { panic!() };
        assert_eq!((&*outline.units[1].name, header.types.join(" ")), ("Add", "B C u8 & [".into()));
    }

    #[test]
    fn a_tuple_is_known_by_its_length() {
        assert_eq!(
            shapes("`()`, (A,) or (A<B, C>, fn() -> D)"),
            ["0-tuple", "1-tuple", "0-tuple", "2-tuple"]
        );
    }

    #[test]
    fn a_format_string_mentions_what_it_captures() {
        let outline = outline("fn f(a: A) { print!(\"x {N:>W$}\") }");
        assert_eq!(outline.mentions(1, false), ["a", "A"]);
        assert_eq!(outline.mentions(1, true), ["a", "A", "print", "N", "W"]);
    }
}
