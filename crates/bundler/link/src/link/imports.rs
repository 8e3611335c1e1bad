//! Keeps the names of crates working once the crates are modules. Each module that uses such a name
//! gets a `use crate::name;`, so its paths can stay as written.

use super::{Linker, after_inner_attributes};
use cargo_metadata::Edition;
use ninebit_program::Fingerprint;
use ninebit_syntax::{
    CrateId, Def, Edits, ItemKind, ModuleId, STANDARD_MACROS, Source, Token, items, names,
    starts_with, walk,
};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The traits that edition 2018 does not have in scope, each with its module and its method.
const PRELUDE_2021: [(&str, &str, &str); 3] = [
    ("convert", "TryFrom", "try_from"),
    ("convert", "TryInto", "try_into"),
    ("iter", "FromIterator", "from_iter"),
];

impl Linker<'_> {
    /// Gives each module the crates, and the macros of `#[macro_use]` crates, that it may name.
    pub(super) fn import_crates(&self, krate: CrateId, edits: &mut Edits) {
        let macros = self.macro_use_imports(krate);
        let modules = self.scopes.modules.iter_enumerated();
        for (id, module) in modules.filter(|(_, module)| module.krate == krate) {
            let paths = self.imports_of(id, &macros, edits);
            let attributes_end = after_inner_attributes(module.tokens);
            let mut code = module.tokens.iter().map(|token| token.span.start);
            let Some(first) = code.find(|&start| attributes_end <= Some(start)) else { continue };
            let indentation = self.sources[&krate].indentation(first);
            let lines =
                String::from_iter(paths.iter().map(|it| format!("\n{indentation}use {it};")));
            match attributes_end.or(module.body.map(|body| body.span.start + 1)) {
                _ if lines.is_empty() => {}
                Some(start) => edits.insert(start, Source::glue(lines)),
                None => edits.insert(0, Source::glue(lines + "\n")),
            }
        }
    }

    /// The paths that the module `id` has to import: of the crates that it names, of `#[macro_use]`
    /// macros, and of traits that only a newer prelude has. If an import of a crate would clash
    /// with another item's name, the module's paths to that crate are edited instead.
    fn imports_of(
        &self,
        id: ModuleId,
        macros: &BTreeMap<&str, String>,
        edits: &mut Edits,
    ) -> Vec<String> {
        let module = &self.scopes.modules[id];
        let mentioned: HashSet<&str> = names(module.tokens).collect();
        // A spare import is removed later, except in a module inside a macro. So such a module gets only
        // what it, or a macro that it calls, may need.
        let is_wanted = |name: &str| {
            if module.is_in_macro {
                self.macros.reaching([name]).iter().any(|outer| mentioned.contains(outer))
            } else {
                mentioned.contains(name) || self.macros.is_in_some_body(name)
            }
        };
        let has =
            |name: &str, test: fn(Def) -> bool| self.scopes.lookup(id, name).into_iter().any(test);
        let mut paths = Vec::new();
        let crates = self.scopes.externs(module.krate).keys();
        for name in crates.filter(|name| is_wanted(name) && !Fingerprint::is_alias(name)) {
            let Some(path) = self.extern_path(module.krate, name) else { continue };
            if has(name, Def::starts_paths) || self.is_declared_in(id, &path, name) {
                continue;
            }
            if has(name, |_| true) {
                // The module has a function or a macro of the crate's name. Whoever imports that would get our
                // import of the crate too.
                spell_out(module.tokens, name, &path, edits);
            } else {
                paths.push(import(&path, name));
            }
        }
        for (name, path) in macros.iter().filter(|(name, _)| is_wanted(name)) {
            if !has(name, |def| matches!(def, Def::Macro(_))) && !self.has_own_macro(id, name) {
                paths.push(import(path, name));
            }
        }
        let editions = self.edition..=self.program.crates[module.krate].edition();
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
    pub(super) fn is_declared_in(&self, module: ModuleId, path: &str, name: &str) -> bool {
        module == self.scopes.root(self.program.binary())
            && path.strip_prefix("crate::") == Some(name)
    }

    /// The paths, by name, of the macros that `#[macro_use] extern crate` gives the whole crate.
    fn macro_use_imports(&self, krate: CrateId) -> BTreeMap<&str, String> {
        let mut imports = BTreeMap::new();
        let declarations = items(&self.tokens[krate]).into_iter();
        for item in declarations.filter(|item| item.kind == ItemKind::ExternCrate) {
            let attribute = item.attributes.iter().find(|attribute| attribute.is("macro_use"));
            let library = self.scopes.crate_named(krate, item.declaration[2].name());
            let (Some(attribute), Some(library)) = (attribute, library) else { continue };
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

    /// The `#[macro_use] extern crate` lines that libraries have for the judge's crates. Only the
    /// bundle's root can have those.
    pub(super) fn provided_macros(&self) -> String {
        let declarations = self.modules.keys().flat_map(|&krate| {
            let items = items(&self.tokens[krate]).into_iter();
            let items = items
                .filter(|it| it.kind == ItemKind::ExternCrate && it.has_attribute("macro_use"));
            let named = items
                .filter_map(move |item| self.scopes.crate_named(krate, item.declaration[2].name()));
            named.filter(|&other| self.is_provided(other))
        });
        let line = |other: CrateId| {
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
            if spot.callee() == Some(name) && !is_in_child() {
                calls.push(spot.token());
            }
        });
        // If the module has no call of the macro, another macro's output may still have one. Then
        // the definition must be in scope at the module's end.
        if calls.is_empty() {
            module.tokens.last().is_some_and(is_covered)
        } else {
            calls.into_iter().all(is_covered)
        }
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
pub fn import(path: &str, name: &str) -> String {
    if path.rsplit("::").next() == Some(name) { path.into() } else { format!("{path} as {name}") }
}
