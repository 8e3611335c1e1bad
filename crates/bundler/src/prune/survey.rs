//! Divides the bundle into units, and notes what each refers to.

use super::opaque::look_into;
use super::unit::{Names, Removal, Role, Unit, UnitId, Units};
use crate::link::Linked;
use crate::source::{Origin, Span};
use crate::syntax::{
    Def, Item, ItemKind, Kind, Macros, ModuleId, Scopes, Token, UseTree, items, names, span_of,
    split_commas, walk,
};
use std::collections::BTreeMap;

/// They make an item matter without anything naming it.
const LINKER_ATTRIBUTES: [&str; 6] =
    ["no_mangle", "export_name", "used", "link_section", "global_allocator", "unsafe"];

pub fn survey<'t>(tokens: &'t Vec<Token>, linked: &'t Linked) -> Units<'t> {
    let scopes = Scopes::new([(&tokens[..], BTreeMap::new())]);
    let (all, by_anchor, removals, by_mention, own_types) = Default::default();
    let units =
        Units { all, source: &linked.source, scopes, by_anchor, removals, by_mention, own_types };
    let mut survey = Survey { units, macros: Macros::index(std::slice::from_ref(tokens)) };
    for (previous_end, item) in items(tokens) {
        let in_library = item.kind == ItemKind::Module
            && linked.libraries.contains_key(&item.declaration[1].text);
        survey.add_item(
            &item,
            previous_end.unwrap_or(0),
            Place { parent: None, template: None, module: 0, in_library },
        );
    }
    let mut units = survey.units;
    for (id, unit) in units.all.iter().enumerate() {
        unit.mentions.iter().for_each(|name| units.by_mention.entry(name).or_default().push(id));
        match &unit.role {
            Role::Data | Role::Trait | Role::Named => units.own_types.extend([unit.name]),
            Role::Opaque { declares, .. } => units.own_types.extend(declares),
            _ => {}
        }
    }
    units.own_types.retain(|name| name.starts_with(char::is_uppercase));
    units
}

struct Survey<'t> {
    units: Units<'t>,
    macros: Macros<'t>,
}

/// Where an item stands.
#[derive(Clone, Copy)]
struct Place {
    parent: Option<UnitId>,
    template: Option<UnitId>,
    module: ModuleId,
    in_library: bool,
}

impl<'t> Survey<'t> {
    fn add(
        &mut self,
        role: Role<'t>,
        name: &'t str,
        span: Span,
        anchor: usize,
        place: Place,
    ) -> UnitId {
        let (units, Place { parent, template, module, .. }) = (&mut self.units, place);
        let id = units.all.len();
        let is_pinned = !place.in_library && units.source.origin(anchor) != Origin::GLUE;
        let (children, requires, mentions) = Default::default();
        units.all.push(Unit {
            role,
            name,
            span,
            anchor,
            parent,
            children,
            module,
            template,
            requires,
            mentions,
            is_pinned,
        });
        units.by_anchor.insert(anchor, id);
        parent.inspect(|&parent| units.all[parent].children.push(id));
        id
    }

    fn add_item(&mut self, item: &Item<'t>, previous_end: usize, place: Place) {
        let removal = self.units.source.with_comments(previous_end, item.span());
        if item.kind == ItemKind::Use {
            return self.add_imports(item, removal, place);
        }
        let body = item
            .body()
            .filter(|_| matches!(item.kind, ItemKind::Module | ItemKind::Trait | ItemKind::Impl));
        let module = body.and_then(|body| self.units.scopes.module_with_body(0, body));
        let anchor = module.and(body).or(item.name()).unwrap_or(&item.declaration[0]).span.start;
        let (role, name, requires) = self.classify(item, place);
        let id = self.add(role, name, item.span(), anchor, place);
        self.units.all[id].requires = requires;
        self.units.all[id].is_pinned |=
            LINKER_ATTRIBUTES.iter().any(|name| item.has_attribute(name));
        self.units.removals.push(Removal::Whole(vec![id], removal));

        let inside = Place { parent: Some(id), module: module.unwrap_or(place.module), ..place };
        let mut parts = Vec::from_iter(item.name().map(|name| name.span.clone()));
        if let Some(body) = body {
            for (previous_end, child) in items(&body.children) {
                self.add_item(&child, previous_end.unwrap_or(body.span.start + 1), inside);
                parts.push(child.span());
            }
        } else if item.kind == ItemKind::MacroRules && place.in_library {
            let rules = item.declaration.get(3).map_or(&[][..], |rules| &rules.children);
            for pair in rules.windows(2).filter(|pair| pair[0].is("=>")) {
                self.add_templates(&pair[1], Place { template: Some(id), ..inside }, &mut parts);
            }
        } else if item.kind == ItemKind::Data {
            self.add_derives(item, anchor, inside);
        }
        let mentions = &mut self.units.all[id].mentions;
        note_mentions(item.declaration, &parts, mentions);
        mentions.extend(
            item.attributes
                .iter()
                .filter(|attribute| attribute.is("cfg_attr"))
                .flat_map(|attribute| names(attribute.tokens)),
        );
    }

    /// The impls that a macro's rule writes. Returns whether the group holds nothing else.
    fn add_templates(&mut self, group: &'t Token, place: Place, parts: &mut Vec<Span>) -> bool {
        let mut covered = 0;
        for (previous_end, item) in items(&group.children) {
            // With a metavariable for its trait, one impl stands for many.
            if item.kind == ItemKind::Impl
                && item.impl_header().1.is_none_or(|path| {
                    !path.iter().take_while(|token| !token.is("<")).any(|token| token.is("$"))
                })
            {
                self.add_item(&item, previous_end.unwrap_or(group.span.start + 1), place);
                parts.push(item.span());
                covered += item.tokens.len();
            }
        }
        for repetition in group.children.windows(3).filter(|tokens| {
            tokens[0].is("$") && tokens[1].is("(") && (tokens[2].is("*") || tokens[2].is("+"))
        }) {
            let first = self.units.all.len();
            // An empty repetition is an error, so it goes with its last impl.
            if self.add_templates(&repetition[1], place, parts) {
                let span = self.units.source.with_lines(span_of(repetition));
                self.units
                    .removals
                    .push(Removal::Whole((first..self.units.all.len()).collect(), span));
                covered += repetition.len();
            }
        }
        covered == group.children.len()
    }

    fn add_derives(&mut self, item: &Item<'t>, anchor: usize, place: Place) {
        for attribute in item.attributes.iter().filter(|attribute| attribute.is("derive")) {
            let mut ids = Vec::new();
            for path in split_commas(attribute.arguments()) {
                let id = self.add(
                    Role::TraitImpl { is_local: false },
                    path[path.len() - 1].name(),
                    span_of(path),
                    path[0].span.start,
                    place,
                );
                self.units.all[id].requires.push(anchor);
                self.units.all[id].mentions.extend(names(path));
                ids.push(id);
            }
            let span = self.units.source.with_space(attribute.span());
            self.units.removals.extend([Removal::List(ids.clone()), Removal::Whole(ids, span)]);
        }
    }

    fn add_imports(&mut self, item: &Item<'t>, removal: Span, place: Place) {
        let tree = UseTree::of(item);
        for leaf in tree.leaves() {
            let resolve = |length| self.units.scopes.resolve(place.module, &leaf.path[..length]);
            let (targets, through) =
                (resolve(leaf.path.len()), (1..=leaf.path.len()).flat_map(resolve).collect());
            let role = Role::Import { is_public: !item.visibility.is_empty(), targets, through };
            let id = self.add(
                role,
                leaf.binding.unwrap_or(""),
                span_of(leaf.tokens),
                leaf.anchor(),
                place,
            );
            self.units.all[id].mentions.extend(leaf.path.iter().map(|segment| segment.name()));
        }
        if place.in_library || !tree.leaves().is_empty() {
            self.units.removals.push(Removal::Use(tree, removal));
        }
    }

    /// An item's role, its name, and the anchors that it requires.
    fn classify(&self, item: &Item<'t>, place: Place) -> (Role<'t>, &'t str, Vec<usize>) {
        let name = item.name().map_or("", Token::name);
        let parent = place.parent.map(|parent| &self.units.all[parent]);
        let is_function = item.kind == ItemKind::Function;
        let has_effect = || {
            names(item.declaration)
                .take(3)
                .any(|name| name == "compile_error" || name == "global_asm")
        };
        let role = match (item.kind, parent.map(|parent| &parent.role)) {
            (ItemKind::Impl, _) => return self.classify_impl(item, place.module),
            (ItemKind::Module, _) => Role::Module,
            (ItemKind::MacroCall | ItemKind::Alias, Some(Role::Trait | Role::TraitImpl { .. })) => {
                Role::Attached
            }
            (_, Some(Role::Trait)) => {
                Role::TraitItem { is_function, has_default: item.body().is_some() }
            }
            (_, Some(Role::TraitImpl { .. })) => Role::ImplItem { is_function },
            (ItemKind::Function, _) => Role::Function,
            (ItemKind::Data, _) => Role::Data,
            (ItemKind::Trait, _) => Role::Trait,
            (ItemKind::MacroRules, _) => {
                let own = self
                    .macros
                    .definitions
                    .iter()
                    .find(|definition| item.span().contains(&definition.scope.start));
                Role::Macro { scope: own.map_or(0..usize::MAX, |own| own.scope.clone()) }
            }
            (ItemKind::MacroCall, _) if has_effect() || place.template.is_some() => Role::Attached,
            (ItemKind::MacroCall | ItemKind::ExternBlock, _) => look_into(item, &self.macros),
            (ItemKind::Value, _) if name == "_" => look_into(item, &self.macros),
            _ => Role::Named,
        };
        let inherent_impl = parent.filter(|parent| matches!(parent.role, Role::InherentImpl));
        (role, name, inherent_impl.map_or(Vec::new(), |parent| parent.requires.clone()))
    }

    fn classify_impl(&self, item: &Item<'t>, module: ModuleId) -> (Role<'t>, &'t str, Vec<usize>) {
        let (generics, trait_path, self_type) = item.impl_header();
        let declares = |pair: &&[Token]| ["<", ",", "const"].contains(&pair[0].text.as_str());
        let parameters: Vec<&str> =
            generics.windows(2).filter(declares).map(|pair| pair[1].name()).collect();
        let own_type = |path: &[Token]| {
            let mut defs = self.units.scopes.resolve(module, &path_at(path));
            defs.retain(|def| def.starts_paths());
            // With several definitions, under different `cfg`s, none is the one. And an alias need
            // not be named for its type to be in use.
            let [Def::Type(anchor)] = defs[..] else { return None };
            (!self.units.source.text[..anchor].trim_end().ends_with("type")).then_some(anchor)
        };
        let mut requires = Vec::new();
        for tokens in trait_path.into_iter().chain([self_type]) {
            walk(tokens, |spot| {
                if spot.token().is_name()
                    && !spot.follows(&["::"])
                    && !spot.follows(&["$"])
                    && !parameters.contains(&spot.token().name())
                {
                    requires.extend(own_type(spot.rest()));
                }
            });
        }
        let Some(path) = trait_path else { return (Role::InherentImpl, "", requires) };
        let is_local = own_type(path).is_some_and(|own| requires.first() == Some(&own));
        (
            Role::TraitImpl { is_local },
            path_at(path).last().map_or("", |last| last.name()),
            requires,
        )
    }
}

/// The names of the path that starts `tokens`.
fn path_at(tokens: &[Token]) -> Vec<&Token> {
    let tokens = &tokens[usize::from(tokens[0].is("::") && tokens.len() > 1)..];
    let later =
        tokens[1..].chunks_exact(2).take_while(|pair| pair[0].is("::") && pair[1].is_name());
    [&tokens[0]].into_iter().chain(later.map(|pair| &pair[1])).collect()
}

/// Identifiers, and what format strings may capture, outside the spans in `parts`.
fn note_mentions<'t>(tokens: &'t [Token], parts: &[Span], mentions: &mut Names<'t>) {
    let mut parts: Vec<&Span> = parts.iter().collect();
    parts.sort_by_key(|part| part.start);
    let mut pending = vec![tokens];
    while let Some(tokens) = pending.pop() {
        for token in tokens {
            let latest =
                parts[..parts.partition_point(|part| part.start <= token.span.start)].last();
            match token.kind {
                _ if latest.is_some_and(|part| part.contains(&token.span.start)) => {}
                Kind::Group => pending.push(&token.children),
                Kind::Ident => drop(mentions.insert(token.name())),
                _ => {
                    let captures = token
                        .text
                        .split('{')
                        .skip(1)
                        .filter_map(|part| Some(part.split_once('}')?.0));
                    mentions.extend(
                        captures
                            .flat_map(|capture| {
                                capture.split(|c: char| !c.is_alphanumeric() && c != '_')
                            })
                            .filter(|name| !name.is_empty()),
                    );
                }
            }
        }
    }
}
