//! Crate names. Each module that relies on one imports it, so the paths that use it stay as written.

use super::{Linker, after_inner_attributes};
use crate::program::Tag;
use crate::source::{Edits, Source};
use crate::syntax::{
    Def, Item, ItemKind, Leaf, ModuleId, STANDARD_MACROS, Spot, Token, UseTree, items, names,
    span_of, starts_with, walk,
};
use cargo_metadata::Edition;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The traits that edition 2018 does not have in scope, each with its module and its method.
const PRELUDE_2021: [(&str, &str, &str); 3] = [
    ("convert", "TryFrom", "try_from"),
    ("convert", "TryInto", "try_into"),
    ("iter", "FromIterator", "from_iter"),
];

impl Linker<'_> {
    /// Gives each module the crates, and the macros of `#[macro_use]` crates, that it may name.
    pub(super) fn import_crates(&self, krate: usize, edits: &mut Edits) {
        let macros = self.macro_use_imports(krate);
        let modules = self.scopes.modules.iter().enumerate();
        for (id, module) in modules.filter(|(_, module)| module.krate == krate) {
            let paths = self.imports_of(id, &macros, edits);
            let attributes_end = after_inner_attributes(module.tokens);
            let mut code = module.tokens.iter().map(|token| token.span.start);
            let Some(first) = code.find(|&start| attributes_end <= Some(start)) else { continue };
            let indentation = self.sources[krate].indentation(first);
            let lines =
                String::from_iter(paths.iter().map(|it| format!("\n{indentation}use {it};")));
            match attributes_end.or(module.body.map(|body| body.span.start + 1)) {
                _ if lines.is_empty() => {}
                Some(start) => edits.insert(start, Source::glue(lines)),
                None => edits.insert(0, Source::glue(lines + "\n")),
            }
        }
    }

    /// What one module has to import. Where an import would clash, its paths are edited instead.
    fn imports_of(
        &self,
        id: ModuleId,
        macros: &BTreeMap<&str, String>,
        edits: &mut Edits,
    ) -> Vec<String> {
        let module = &self.scopes.modules[id];
        let mentioned: HashSet<&str> = names(module.tokens).collect();
        // Nothing tidies the imports in a macro, so there they go by the macros that it names.
        let is_wanted = |name: &str| match module.is_in_macro {
            true => self.macros.reaching([name]).iter().any(|outer| mentioned.contains(outer)),
            false => mentioned.contains(name) || self.macros.mention(name),
        };
        let has =
            |name: &str, test: fn(Def) -> bool| self.scopes.lookup(id, name).into_iter().any(test);
        let mut paths = Vec::new();
        let crates = self.scopes.modules[module.krate].externs.keys();
        for name in crates.filter(|name| is_wanted(name) && !Tag::is_marker(name)) {
            let path =
                self.extern_path(module.krate, name).filter(|_| !has(name, Def::starts_paths));
            match path.filter(|path| !self.is_declared_in(id, path, name)) {
                // An import of the function or macro would take the crate along.
                Some(path) if has(name, |_| true) => spell_out(module.tokens, name, &path, edits),
                path => paths.extend(path.map(|path| import(&path, name))),
            }
        }
        for (name, path) in macros.iter().filter(|(name, _)| is_wanted(name)) {
            if !has(name, |def| matches!(def, Def::Macro(_))) && !self.has_own_macro(id, name) {
                paths.push(import(path, name));
            }
        }
        let editions = self.program.edition..=self.program.crates[module.krate].edition();
        if editions.contains(&Edition::E2018) && editions.contains(&Edition::E2021) {
            for (home, name, method) in PRELUDE_2021 {
                if (is_wanted(name) || is_wanted(method)) && !has(name, |_| true) {
                    paths.push(format!("::std::{home}::{name}"));
                }
            }
        }
        paths
    }

    /// Whether `path` is itself the module's item `name`, as a library is in the solution's root.
    fn is_declared_in(&self, module: ModuleId, path: &str, name: &str) -> bool {
        module == self.program.binary() && path.strip_prefix("crate::") == Some(name)
    }

    /// The paths, by name, of the macros that `#[macro_use] extern crate` gives the whole crate.
    fn macro_use_imports(&self, krate: usize) -> BTreeMap<&str, String> {
        let mut imports = BTreeMap::new();
        let declarations = items(&self.tokens[krate]).into_iter();
        for item in declarations.filter(|item| item.kind == ItemKind::ExternCrate) {
            let attribute = item.attributes.iter().find(|attribute| attribute.is("macro_use"));
            let def = self.scopes.modules[krate].externs.get(item.declaration[2].name());
            let (Some(attribute), Some(&Def::Module(library))) = (attribute, def) else { continue };
            let mut candidates: Vec<&str> = names(attribute.arguments()).collect();
            if candidates.is_empty() {
                let known = self.macros.definitions.iter().map(|definition| definition.name);
                candidates.extend(
                    known.chain(STANDARD_MACROS).flat_map(|name| self.macros.aliases(name)),
                );
            }
            imports.extend(
                candidates
                    .into_iter()
                    .filter_map(|name| Some((name, self.exported_macro_path(library, name)?))),
            );
        }
        imports
    }

    /// Only the root can take all the macros of a crate that the judge has, so it does for the libraries.
    pub(super) fn provided_macros(&self) -> String {
        let declarations = self.modules.keys().flat_map(|&krate| {
            let items = items(&self.tokens[krate]).into_iter();
            let externs = &self.scopes.modules[krate].externs;
            let items = items
                .filter(|it| it.kind == ItemKind::ExternCrate && it.has_attribute("macro_use"));
            items.filter_map(|item| match externs.get(item.declaration[2].name()) {
                Some(&Def::Module(other)) if self.is_provided(other) => Some(other),
                _ => None,
            })
        });
        let line = |other: usize| {
            format!("#[macro_use]\nextern crate {} as _;\n", self.program.crates[other].name())
        };
        BTreeSet::from_iter(declarations).into_iter().map(line).collect()
    }

    /// Whether a `macro_rules!` of the crate's own is in scope wherever the module has its name.
    fn has_own_macro(&self, module: ModuleId, name: &str) -> bool {
        let module = &self.scopes.modules[module];
        let is_covered =
            |token: &Token| self.macros.in_scope(name, module.krate, token.span.start).is_some();
        let mut calls = Vec::new();
        walk(module.tokens, |spot| {
            let is_in_child = || spot.ancestors().any(|group| group.module_name().is_some());
            calls.extend((spot.callee() == Some(name) && !is_in_child()).then(|| spot.token()));
        });
        // With no call in sight, another macro may still make one anywhere.
        if calls.is_empty() {
            module.tokens.last().is_some_and(is_covered)
        } else {
            calls.into_iter().all(is_covered)
        }
    }

    /// A `pub use` cannot pass on what is now private to the bundle: a crate's root or a macro.
    pub(super) fn re_exports_crate_or_macro(&self) -> bool {
        let mut found = false;
        for (krate, tokens) in self.tokens.iter().enumerate() {
            walk(tokens, |spot| {
                let Some(item) = spot.item().filter(|item| item.visibility.len() == 1) else {
                    return;
                };
                let is_private = |def: &Def| {
                    matches!(def, Def::Macro(_))
                        || matches!(def, Def::Module(root) if *root < self.tokens.len())
                };
                let resolve = |leaf: &Leaf| {
                    self.scopes.resolve(self.scopes.module_of(krate, spot), &leaf.path)
                };
                let named_leaves = || {
                    UseTree::of(&item).leaves().into_iter().filter(|leaf| leaf.binding.is_some())
                };
                found |= item.kind == ItemKind::ExternCrate
                    || (item.kind == ItemKind::Use
                        && named_leaves().any(|leaf| resolve(&leaf).iter().any(is_private)));
            });
        }
        found
    }

    pub(super) fn rewrite_import(&self, krate: usize, spot: Spot, lowers: bool, edits: &mut Edits) {
        let Some(item) =
            spot.item().filter(|item| matches!(item.kind, ItemKind::Use | ItemKind::ExternCrate))
        else {
            return;
        };
        let module = self.scopes.module_of(krate, spot);
        let stays = match item.kind {
            ItemKind::Use => self.rewrite_use(module, spot, &item, edits),
            _ => self.rewrite_extern_crate(module, spot, &item, edits),
        };
        if !stays {
            edits.delete(self.sources[krate].with_lines(item.span()));
        } else if lowers && let [public] = item.visibility {
            edits.insert(public.span.end, "(crate)");
        }
    }

    /// Returns whether any of the item stays.
    fn rewrite_use(&self, module: ModuleId, spot: Spot, item: &Item, edits: &mut Edits) -> bool {
        let (tree, mut dropped) = (UseTree::of(item), HashSet::new());
        let krate = self.scopes.modules[module].krate;
        for leaf in tree.leaves() {
            let defs = self.scopes.resolve(module, &leaf.path);
            let is_proc_macro = |def: &Def| {
                *def == Def::ProcMacro
                    || matches!(def, Def::Module(root) if self.is_proc_macro_crate(*root))
            };
            let prefix = self.scopes.resolve(module, &leaf.path[..leaf.path.len() - 1]);
            if defs.iter().all(is_proc_macro) || prefix.iter().all(is_proc_macro) {
                dropped.insert(leaf.anchor());
            }
            // In `use name;` the name is both the crate and what the module declares.
            let ([name] | [_, name]) = leaf.path[..] else { continue };
            let is_crate = self.scopes.modules[krate]
                .externs
                .get(name.name())
                .is_some_and(|def| defs.contains(def));
            let names_itself = leaf.binding == Some(name.name())
                && (leaf.path.len() == 1 || leaf.path[0].is("::"));
            let Some(path) =
                self.extern_path(krate, name.name()).filter(|_| is_crate && names_itself)
            else {
                continue;
            };
            if spot.is_at_module_level() && self.is_declared_in(module, &path, name.name()) {
                dropped.insert(leaf.anchor());
                continue;
            }
            if leaf.path.len() == 1 {
                edits.replace(name.span.clone(), path.as_str());
            }
            if !leaf.tokens.iter().any(|token| token.is("as")) {
                edits.insert(span_of(leaf.tokens).end, &import(&path, name.name())[path.len()..]);
            }
        }
        let deletions = if dropped.is_empty() {
            Some(Vec::new())
        } else {
            tree.deletions(&|anchor| dropped.contains(&anchor))
        };
        deletions.map(|spans| spans.into_iter().for_each(|span| edits.delete(span))).is_some()
    }

    fn rewrite_extern_crate(
        &self,
        module: ModuleId,
        spot: Spot,
        item: &Item,
        edits: &mut Edits,
    ) -> bool {
        let krate = self.scopes.modules[module].krate;
        let (name, binding) = (item.declaration[2].name(), item.name().map_or("_", Token::name));
        let mut named = self.program.crates[krate].named_crates();
        let target = if name == "self" {
            Some(krate)
        } else {
            named.find(|(known, _)| *known == name).map(|(_, index)| index)
        };
        if let Some(other) =
            target.filter(|&other| self.is_provided(other) && !self.is_library(krate))
        {
            let real = self.program.crates[other].name();
            if real != name {
                edits.replace(
                    span_of(item.declaration),
                    format!("extern crate {real} as {binding};"),
                );
            }
            return true;
        }
        if self.is_library(krate) || target.is_some() {
            for attribute in item
                .attributes
                .iter()
                .filter(|attribute| attribute.is("macro_use") || attribute.is("no_link"))
            {
                edits.delete(self.sources[krate].with_space(attribute.span()));
            }
        }
        let Some(target) = target.filter(|&target| target != self.program.binary()) else {
            return true;
        };
        let path = self.root_path(target);
        if !(self.is_library(target) || self.is_provided(target))
            || (spot.is_at_module_level() && self.is_declared_in(module, &path, binding))
        {
            return false;
        }
        edits.replace(
            span_of(item.declaration),
            Source::glue(format!("use {};", import(&path, binding))),
        );
        true
    }

    fn is_proc_macro_crate(&self, module: ModuleId) -> bool {
        self.program.crates.get(module).is_some_and(|krate| krate.is_proc_macro())
            && !self.is_provided(module)
    }
}

/// Writes `path` wherever a path of the module itself starts with `name`.
fn spell_out(module: &[Token], name: &str, path: &str, edits: &mut Edits) {
    walk(module, |spot| {
        let is_first = ![".", "::", "$"].iter().any(|before| spot.follows(&[before]));
        let is_in_child =
            || spot.ancestors().any(|it| it.module_name().is_some() || it.follows(&["::"]));
        let goes_on =
            starts_with(spot.rest(), &[name, "::"]) && !starts_with(&spot.rest()[2..], &["<"]);
        if is_first && goes_on && !is_in_child() && !spot.is_quoted() {
            edits.replace(spot.token().span.clone(), path);
        }
    });
}

/// What follows `use` to get `path` under `name`.
fn import(path: &str, name: &str) -> String {
    if path.rsplit("::").next() == Some(name) { path.into() } else { format!("{path} as {name}") }
}
