//! The pieces that can be removed one by one, and what each refers to.

use crate::link::Linked;
use crate::source::{Origin, Source, Span, list_deletions};
use crate::syntax::{
    Def, Item, ItemKind, Kind, Macros, ModuleId, Scopes, Token, UseTree, flatten, items, names,
    span_of, split_commas, walk,
};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// An index into [`Units::all`].
pub type UnitId = usize;
/// The units that stay.
pub type Selection = BTreeSet<UnitId>;

/// They make an item matter without anything naming it.
const LINKER_ATTRIBUTES: [&str; 7] = [
    "no_mangle",
    "export_name",
    "used",
    "link_section",
    "global_allocator",
    "unsafe",
    "panic_handler",
];

/// Words among a macro's arguments that are not the name of what it makes.
const NEVER_DECLARED: &str = "_ as bool char const crate enum f32 f64 fn for i8 i16 i32 i64 i128 impl in isize mut pub ref self Self static str struct type u8 u16 u32 u64 u128 use usize";

pub enum Role<'t> {
    Module,
    /// A type, trait, constant or static, free or in an inherent impl.
    Named,
    /// A function, free or in an inherent impl.
    Function,
    Macro,
    InherentImpl,
    TraitItem {
        is_function: bool,
        has_default: bool,
    },
    /// A trait impl, or one trait of a `#[derive]`. Its name is the trait's.
    TraitImpl {
        is_local: bool,
    },
    ImplItem {
        is_function: bool,
    },
    /// One leaf of a `use`. A glob has no name.
    Import {
        is_public: bool,
        targets: Vec<Def>,
    },
    /// A macro call or a block whose items are not taken apart.
    Opaque {
        declares: HashSet<&'t str>,
        implements: HashSet<&'t str>,
        words: HashSet<&'t str>,
    },
    /// It stays for as long as its parent does.
    Attached,
}

pub struct Unit<'t> {
    pub role: Role<'t>,
    pub name: &'t str,
    pub span: Span,
    /// The offset that definitions and lints identify it by.
    pub anchor: usize,
    pub parent: Option<UnitId>,
    pub children: Vec<UnitId>,
    /// The anchors of what it is pointless without: an impl's types and trait.
    pub requires: Vec<usize>,
    pub mentions: HashSet<&'t str>,
    /// It is the solution's own, or the linker uses it.
    pub is_pinned: bool,
}

/// How to delete one or several units.
enum Removal<'t> {
    Item(UnitId, Span),
    Use(UseTree<'t>, Span),
    Derive(Vec<UnitId>, Span),
}

pub struct Units<'t> {
    pub all: Vec<Unit<'t>>,
    pub source: &'t Source,
    pub scopes: Scopes<'t>,
    by_anchor: HashMap<usize, UnitId>,
    removals: Vec<Removal<'t>>,
}

/// Where an item stands.
#[derive(Clone, Copy)]
struct Place {
    parent: Option<UnitId>,
    module: ModuleId,
    in_library: bool,
}

impl<'t> Units<'t> {
    pub fn find(tokens: &'t Vec<Token>, linked: &'t Linked) -> Units<'t> {
        let scopes = Scopes::new([(&tokens[..], BTreeMap::new())]);
        let mut units = Units {
            all: Vec::new(),
            source: &linked.source,
            scopes,
            by_anchor: HashMap::new(),
            removals: Vec::new(),
        };
        let macros = Macros::index(std::slice::from_ref(tokens));
        for (previous_end, item) in items(tokens) {
            let is_library = item.kind == ItemKind::Module
                && linked.libraries.contains_key(&item.declaration[1].text);
            units.add_item(
                &item,
                previous_end.unwrap_or(0),
                Place { parent: None, module: 0, in_library: is_library },
                &macros,
            );
        }
        units
    }

    pub fn at(&self, anchor: usize) -> Option<UnitId> {
        self.by_anchor.get(&anchor).copied()
    }

    pub fn of(&self, def: Def) -> Option<UnitId> {
        match def {
            Def::Module(module) => self.at(self.scopes.modules[module].body?.span.start),
            Def::Type(anchor) | Def::Value(anchor) | Def::Macro(anchor) => self.at(anchor),
            Def::ProcMacro | Def::Unknown => None,
        }
    }

    /// The innermost item around an offset, and all that it holds.
    pub fn governed_by(&self, offset: usize) -> Vec<UnitId> {
        let holds = |span: &Span| span.contains(&offset);
        let around = self.removals.iter().filter_map(|removal| match removal {
            Removal::Item(id, _) => Some(&self.all[*id].span).filter(|span| holds(span)),
            Removal::Use(_, span) => Some(span).filter(|span| holds(span)),
            Removal::Derive(..) => None,
        });
        let Some(item) = around.min_by_key(|span| span.len()) else { return Vec::new() };
        (0..self.all.len()).filter(|&id| item.contains(&self.all[id].anchor)).collect()
    }

    /// What to delete so that just the selection is left.
    pub fn deletions(&self, kept: &Selection) -> Vec<Span> {
        let spans = |removal: &Removal| match removal {
            Removal::Item(id, span) => Vec::from_iter((!kept.contains(id)).then(|| span.clone())),
            Removal::Use(tree, span) => {
                let is_dropped = |anchor| self.at(anchor).is_some_and(|id| !kept.contains(&id));
                tree.deletions(&is_dropped).unwrap_or(vec![span.clone()])
            }
            Removal::Derive(ids, span) if ids.iter().all(|id| !kept.contains(id)) => {
                vec![span.clone()]
            }
            Removal::Derive(ids, _) => list_deletions(&Vec::from_iter(
                ids.iter().map(|id| (self.all[*id].span.clone(), !kept.contains(id))),
            )),
        };
        self.removals.iter().flat_map(spans).collect()
    }

    fn add(
        &mut self,
        role: Role<'t>,
        name: &'t str,
        span: Span,
        anchor: usize,
        place: Place,
    ) -> UnitId {
        let id = self.all.len();
        let is_pinned = !place.in_library && self.source.origin(anchor) != Origin::GLUE;
        let (parent, children, requires, mentions) =
            (place.parent, Vec::new(), Vec::new(), HashSet::new());
        self.all.push(Unit {
            role,
            name,
            span,
            anchor,
            parent,
            children,
            requires,
            mentions,
            is_pinned,
        });
        self.by_anchor.insert(anchor, id);
        parent.inspect(|&parent| self.all[parent].children.push(id));
        id
    }

    fn add_item(
        &mut self,
        item: &Item<'t>,
        previous_end: usize,
        place: Place,
        macros: &Macros<'t>,
    ) {
        let removal = self.source.with_comments(previous_end, item.span());
        if item.kind == ItemKind::Use {
            return self.add_imports(item, removal, place);
        }
        let body = item
            .body()
            .filter(|_| matches!(item.kind, ItemKind::Module | ItemKind::Trait | ItemKind::Impl));
        let module = body.and_then(|body| self.scopes.module_with_body(0, body));
        let anchor = module.and(body).or(item.name()).unwrap_or(&item.declaration[0]).span.start;
        let (role, name, requires) = self.classify(item, place, macros);
        let id = self.add(role, name, item.span(), anchor, place);
        self.removals.push(Removal::Item(id, removal));

        let unit = &mut self.all[id];
        unit.requires = requires;
        unit.is_pinned |= LINKER_ATTRIBUTES.iter().any(|name| item.has_attribute(name));
        let own_tokens = &item.declaration[..item.declaration.len() - usize::from(body.is_some())];
        unit.mentions = flatten(own_tokens)
            .filter(|token| {
                token.span.start != item.name().map_or(usize::MAX, |name| name.span.start)
            })
            .flat_map(words)
            .collect();
        unit.mentions.extend(
            item.attributes
                .iter()
                .filter(|attribute| attribute.is("cfg_attr"))
                .flat_map(|attribute| names(attribute.tokens)),
        );

        let inside = Place { parent: Some(id), module: module.unwrap_or(place.module), ..place };
        for attribute in item
            .attributes
            .iter()
            .filter(|attribute| attribute.is("derive") && item.kind == ItemKind::Data)
        {
            let mut ids = Vec::new();
            for path in split_commas(attribute.arguments()) {
                let derive = self.add(
                    Role::TraitImpl { is_local: false },
                    path[path.len() - 1].name(),
                    span_of(path),
                    path[0].span.start,
                    inside,
                );
                self.all[derive].requires.push(anchor);
                self.all[derive].mentions.extend(names(path));
                ids.push(derive);
            }
            self.removals.push(Removal::Derive(ids, self.source.with_space(attribute.span())));
        }
        for (previous_end, child) in body.map_or(Vec::new(), |body| items(&body.children)) {
            self.add_item(
                &child,
                previous_end.or(body.map(|body| body.span.start + 1)).unwrap_or(0),
                inside,
                macros,
            );
        }
    }

    fn add_imports(&mut self, item: &Item<'t>, removal: Span, place: Place) {
        let tree = UseTree::of(item);
        for leaf in tree.leaves() {
            let role = Role::Import {
                is_public: !item.visibility.is_empty(),
                targets: self.scopes.resolve(place.module, &leaf.path),
            };
            let id = self.add(
                role,
                leaf.binding.unwrap_or(""),
                span_of(leaf.tokens),
                leaf.anchor(),
                place,
            );
            self.all[id].mentions.extend(leaf.path.iter().map(|segment| segment.name()));
        }
        if place.in_library || !tree.leaves().is_empty() {
            self.removals.push(Removal::Use(tree, removal));
        }
    }

    /// An item's role, its name, and the anchors that it requires.
    fn classify(
        &self,
        item: &Item<'t>,
        place: Place,
        macros: &Macros<'t>,
    ) -> (Role<'t>, &'t str, Vec<usize>) {
        let name = item.name().map_or("", Token::name);
        let parent = place.parent.map(|parent| &self.all[parent]);
        let is_function = item.kind == ItemKind::Function;
        let inherited = parent
            .filter(|parent| matches!(parent.role, Role::InherentImpl))
            .map_or(Vec::new(), |parent| parent.requires.clone());
        let role = match (item.kind, parent.map(|parent| &parent.role)) {
            (ItemKind::Impl, _) => return self.classify_impl(item, place.module),
            (ItemKind::Module, _) => Role::Module,
            (ItemKind::MacroCall | ItemKind::Alias, Some(Role::Named | Role::TraitImpl { .. })) => {
                Role::Attached
            }
            (_, Some(Role::Named)) => {
                Role::TraitItem { is_function, has_default: item.body().is_some() }
            }
            (_, Some(Role::TraitImpl { .. })) => Role::ImplItem { is_function },
            (ItemKind::Function, _) => Role::Function,
            (ItemKind::MacroRules, _) => Role::Macro,
            (ItemKind::MacroCall, _)
                if names(item.declaration)
                    .take(3)
                    .any(|name| name == "compile_error" || name == "global_asm") =>
            {
                Role::Attached
            }
            (ItemKind::MacroCall | ItemKind::ExternBlock, _) => opaque(item, macros),
            (ItemKind::Value, _) if name == "_" => opaque(item, macros),
            _ => Role::Named,
        };
        (role, name, inherited)
    }

    fn classify_impl(&self, item: &Item<'t>, module: ModuleId) -> (Role<'t>, &'t str, Vec<usize>) {
        let (generics, trait_path, self_type) = item.impl_header();
        let parameters: Vec<&str> = generics
            .windows(2)
            .filter(|pair| ["<", ",", "const"].contains(&pair[0].text.as_str()))
            .map(|pair| pair[1].name())
            .collect();
        let local_types = |tokens: &'t [Token]| {
            let mut anchors = Vec::new();
            walk(tokens, |spot| {
                if spot.token().is_name()
                    && !spot.follows(&["::"])
                    && !parameters.contains(&spot.token().name())
                {
                    // With several definitions, under different `cfg`s, none is the one.
                    if let [Def::Type(anchor)] = Vec::from_iter(
                        self.scopes
                            .resolve(module, &path_at(spot.rest()))
                            .into_iter()
                            .filter(|def| def.starts_paths()),
                    )[..]
                    {
                        anchors.push((anchor, spot.token().span.start));
                    }
                }
            });
            anchors
        };
        let in_trait = trait_path.map_or(Vec::new(), local_types);
        // An alias need not be named for its type to be in use.
        let is_alias = |anchor: usize| self.source.text[..anchor].trim_end().ends_with("type");
        let requires = in_trait
            .iter()
            .chain(&local_types(self_type))
            .map(|&(anchor, _)| anchor)
            .filter(|&anchor| !is_alias(anchor))
            .collect();
        let Some(trait_path) = trait_path else { return (Role::InherentImpl, "", requires) };
        let is_local = in_trait.first().is_some_and(|&(_, at)| at == trait_path[0].span.start);
        (
            Role::TraitImpl { is_local },
            path_at(trait_path).last().map_or("", |last| last.name()),
            requires,
        )
    }
}

/// The names of the path that starts `tokens`.
fn path_at(tokens: &[Token]) -> Vec<&Token> {
    let is_next = |pair: &&[Token]| pair[0].is("::") && pair[1].is_name();
    let tokens = &tokens[usize::from(tokens[0].is("::"))..];
    tokens
        .first()
        .into_iter()
        .chain(tokens[1..].chunks_exact(2).take_while(is_next).map(|pair| &pair[1]))
        .collect()
}

/// The names in a token: an identifier, or what a format string may capture.
fn words(token: &Token) -> Vec<&str> {
    match token.kind {
        Kind::Ident => vec![token.name()],
        Kind::Literal => {
            let captures =
                token.text.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0));
            captures
                .flat_map(|capture| capture.split(|c: char| !c.is_alphanumeric() && c != '_'))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Looks through the item and the bodies of the macros that it leads to.
fn opaque<'t>(item: &Item<'t>, macros: &Macros<'t>) -> Role<'t> {
    let [mut declares, mut implements, mut words] = [(); 3].map(|()| HashSet::new());
    let mut pending = vec![item.declaration];
    while let Some(tokens) = pending.pop() {
        for name in names(tokens).filter(|&name| words.insert(name)) {
            pending.extend(
                macros
                    .definitions
                    .iter()
                    .filter(|definition| definition.name == name)
                    .map(|definition| &definition.body.children[..]),
            );
        }
        walk(tokens, |spot| {
            let keywords =
                ["struct", "enum", "union", "trait", "type", "const", "static", "fn", "mod"];
            let phrases = [["static", "ref"], ["static", "mut"], ["macro_rules", "!"]];
            let is_declared = keywords.iter().any(|keyword| spot.follows(&[keyword]))
                || phrases.iter().any(|phrase| spot.follows(phrase));
            if is_declared && !spot.ancestors().any(|group| group.is_headed_by(&["impl", "fn"])) {
                match spot.token().is("$") {
                    true => declares.extend(names(item.declaration).skip(1)),
                    false => declares.extend(spot.token().is_name().then(|| spot.token().name())),
                }
            }
            if spot.token().is("for") && spot.is_headed_by(&["impl"]) {
                let header = spot.siblings[..spot.index]
                    .rsplit(|token| token.is("impl"))
                    .next()
                    .unwrap_or(&[]);
                // The trait follows the generic parameters, or starts the header.
                for (i, token) in header.iter().enumerate().filter(|&(i, _)| {
                    i == 0 || [">", ">>", "::"].contains(&header[i - 1].text.as_str())
                }) {
                    implements.extend(if token.is("$") {
                        names(item.declaration).collect()
                    } else {
                        vec![header[i].name()]
                    });
                }
            }
            if spot.token().is("use") && spot.follows(&["pub"]) {
                declares.extend(spot.rest().split(|token| token.is(";")).take(1).flat_map(names));
            }
        });
    }
    declares.retain(|name| !NEVER_DECLARED.split(' ').any(|word| word == *name));
    Role::Opaque { declares, implements, words }
}
