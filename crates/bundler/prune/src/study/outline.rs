//! Divides a crate into units: the pieces that can be removed one by one.

use super::classify::{Identity, classify, declared_names, holds_impl};
use super::probes::probes;
use super::unit::{Header, Role, Unit, UnitIndex};
use ninebit_program::{LINKER_ATTRIBUTES, LINKER_MACRO};
use ninebit_syntax::{
    Attribute, Call, Conditions, Item, ItemKind, Kind, Predicate, Source, Span, Token, attributes,
    items, span_of, split_commas, walk,
};
use typed_index_collections::TiVec;

pub struct Outline {
    /// In the order of the text. The first is the crate's root.
    pub units: TiVec<UnitIndex, Unit>,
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
        let mut words = Vec::new();
        let mut deprecations = Vec::new();
        walk(tokens, |spot| {
            let token = spot.token();
            if let Some(attribute) = Attribute::at(spot.rest())
                && attribute.is("deprecated")
                && !spot.is_in_macro()
            {
                deprecations.push(attribute.span());
            }
            let found: Vec<&str> = match token.kind {
                Kind::Ident => vec![token.name()],
                Kind::Literal if !spot.follows(&["doc", "="]) => token.captured_names().collect(),
                _ => return,
            };
            words.extend(found.into_iter().map(|word| (token.span.start, word.to_owned())));
        });
        let conditions = Conditions::find(tokens, &source.text);
        let mut outline = Outline {
            units: TiVec::new(),
            conditions,
            deprecations,
            probes: probes(tokens),
            words,
        };
        outline.add(Role::Module, "", 0..source.text.len() + 1, 0, None);
        outline.add_items(source, tokens, 0, UnitIndex::ROOT);
        outline
    }

    /// The innermost unit around an offset.
    pub fn unit_at(&self, offset: usize) -> UnitIndex {
        let last =
            UnitIndex::from(self.units.raw.partition_point(|unit| unit.span.start <= offset) - 1);
        self.ancestry(last)
            .find(|&unit| self.units[unit].span.contains(&offset))
            .unwrap_or(UnitIndex::ROOT)
    }

    /// The unit, and then each one around it.
    pub fn ancestry(&self, unit: UnitIndex) -> impl Iterator<Item = UnitIndex> {
        std::iter::successors(Some(unit), |&unit| self.units[unit].parent)
    }

    pub fn words(&self, span: Span) -> impl Iterator<Item = &str> {
        let [start, end] =
            [span.start, span.end].map(|at| self.words.partition_point(|word| word.0 < at));
        self.words[start..end.max(start)].iter().map(|(_, word)| word.as_str())
    }

    /// The words in a unit's own text. That leaves out its name and the items inside it, and a
    /// function's body unless `with_body` is set.
    pub fn mentions(&self, index: UnitIndex, with_body: bool) -> Vec<&str> {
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
        // The word at the anchor is skipped, as it is the unit's own name. But a derive and a macro
        // call have a name there that they use.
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
        parent: Option<UnitIndex>,
    ) -> &mut Unit {
        let index = self.units.next_key();
        if let Some(parent) = parent {
            self.units[parent].children.push(index);
        }
        self.units.push(Unit {
            role,
            name: name.into(),
            removal: span.clone(),
            span,
            anchor,
            parent,
            children: Vec::new(),
            cfgs: Vec::new(),
            is_for_linker: false,
            holds_impl: false,
            declares: Vec::new(),
        });
        &mut self.units[index]
    }

    fn add_items(&mut self, source: &Source, tokens: &[Token], start: usize, parent: UnitIndex) {
        // Inside a function, only a `mod` is divided into units. That is where a macro may have put
        // many items of which few are used.
        let is_in_function = matches!(self.units[parent].role, Role::Function { .. });
        for item in
            items(tokens).into_iter().filter(|it| !is_in_function || it.kind == ItemKind::Module)
        {
            let inner = item.members().map_or(Vec::new(), |body| attributes(&body.children));
            let all = item.attributes.iter().chain(inner.iter().filter(|it| it.is_inner()));
            let cfgs = all.filter(|it| it.is("cfg") && !it.arguments().is_empty());
            let cfgs: Vec<_> =
                cfgs.map(|it| Predicate::parse(it.arguments(), &source.text)).collect();
            let is_for_linker = item.attributes.iter().any(is_linker_attribute)
                || Call::at(item.declaration).is_some_and(|call| call.name() == LINKER_MACRO);
            let before = &tokens[..tokens.partition_point(|it| it.span.start < item.span().start)];
            let previous_end = before.last().map_or(start, |token| token.span.end);
            let removal = source.with_comments(previous_end, item.span());
            for Identity { role, name, anchor } in classify(&item) {
                let unit = self.add(role, name, item.span(), anchor, Some(parent));
                unit.removal = removal.clone();
                unit.cfgs = cfgs.clone();
                unit.is_for_linker = is_for_linker;
                unit.holds_impl = holds_impl(&item);
                unit.declares = declared_names(&item).iter().map(|it| it.name().into()).collect();
            }
            let own = UnitIndex::from(self.units.len() - 1);
            if let Some(body) = item.members() {
                self.add_items(source, &body.children, body.span.start + 1, own);
            } else if item.kind == ItemKind::Data {
                self.add_derives(source, &item, own);
            } else if let Some(body) = item.body()
                && item.kind == ItemKind::Function
            {
                self.add_items(source, &body.children, body.span.start + 1, own);
            }
        }
    }

    fn add_derives(&mut self, source: &Source, item: &Item, data: UnitIndex) {
        for attribute in item.attributes.iter().filter(|attribute| attribute.is("derive")) {
            for path in split_commas(attribute.arguments()) {
                let role = Role::TraitImpl(Header {
                    span: None,
                    arguments: 0..0,
                    types: vec![self.units[data].name.clone()],
                });
                let name = path[path.len() - 1].name();
                let span = span_of(path);
                let unit = self.add(role, name, span.clone(), span.start, Some(data));
                unit.removal = source.with_space(attribute.span());
            }
        }
    }
}

fn is_linker_attribute(attribute: &Attribute) -> bool {
    let words = if attribute.is("unsafe") { attribute.arguments() } else { attribute.content() };
    words.first().is_some_and(|word| LINKER_ATTRIBUTES.contains(&word.name()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_ITEM: usize = 1;

    fn outline(text: &str) -> Outline {
        Outline::of(&text.into(), &ninebit_syntax::lex(text).unwrap())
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
        let Role::TraitImpl(header) = &outline.units.raw[FIRST_ITEM].role else { panic!() };
        assert_eq!(
            (&*outline.units.raw[FIRST_ITEM].name, header.types.join(" ")),
            ("Add", "B C u8 & [".into())
        );
    }

    #[test]
    fn a_format_string_mentions_what_it_captures() {
        let outline = outline("fn f(a: A) { print!(\"x {N:>W$}\") }");
        assert_eq!(outline.mentions(FIRST_ITEM.into(), false), ["a", "A"]);
        assert_eq!(outline.mentions(FIRST_ITEM.into(), true), ["a", "A", "print", "N", "W"]);
    }
}
