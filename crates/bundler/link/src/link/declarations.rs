//! The `use` and `extern crate` items that a crate has, and that name another crate.

use super::Linker;
use super::imports::import;
use ninebit_syntax::{
    CrateId, Def, Edits, Item, ItemKind, Leaf, ModuleId, Source, Spot, Token, UseTree, span_of,
    walk,
};
use std::collections::HashSet;

impl Linker<'_> {
    /// Whether some `pub use` re-exports a whole crate or a macro. In the bundle those are private,
    /// so rustc would reject it. Every `pub use` is then changed to `pub(crate) use`.
    pub(super) fn re_exports_crate_or_macro(&self) -> bool {
        let mut found = false;
        for (krate, tokens) in self.tokens.iter_enumerated() {
            walk(tokens, |spot| {
                let Some(item) = spot.item().filter(|item| item.visibility.len() == 1) else {
                    return;
                };
                let is_private = |def: &Def| {
                    matches!(def, Def::Macro(_)) || self.scopes.as_crate(*def).is_some()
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

    /// If a `use` or an `extern crate` starts at `spot`, makes it work in the bundle, or deletes
    /// it. With `lowers`, its `pub` becomes `pub(crate)`.
    pub(super) fn rewrite_import(
        &self,
        krate: CrateId,
        spot: Spot,
        lowers: bool,
        edits: &mut Edits,
    ) {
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
            edits.delete(self.sources[&krate].with_lines(item.span()));
        } else if lowers && let [public] = item.visibility {
            edits.insert(public.span.end, "(crate)");
        }
    }

    /// Deletes the names in a `use` that are proc macros, and makes those that are crates lead to
    /// their modules. Returns whether any name stays.
    fn rewrite_use(&self, module: ModuleId, spot: Spot, item: &Item, edits: &mut Edits) -> bool {
        let tree = UseTree::of(item);
        let mut dropped = HashSet::new();
        let krate = self.scopes.modules[module].krate;
        let mut spelled = HashSet::new();
        for leaf in tree.leaves() {
            let defs = self.scopes.resolve(module, &leaf.path);
            let is_proc_macro = |def: &Def| {
                *def == Def::ProcMacro
                    || self.scopes.as_crate(*def).is_some_and(|it| self.is_expanded_macro_crate(it))
            };
            let prefix = self.scopes.resolve(module, &leaf.path[..leaf.path.len() - 1]);
            if defs.iter().all(is_proc_macro) || prefix.iter().all(is_proc_macro) {
                dropped.insert(leaf.anchor());
            }
            // The rest is only about the import of a whole crate, `use name;` or `use ::name;`.
            let ([name] | [_, name]) = leaf.path[..] else { continue };
            let is_crate =
                self.scopes.externs(krate).get(name.name()).is_some_and(|def| defs.contains(def));
            let is_whole_path = leaf.path.len() == 1 || leaf.path[0].is("::");
            if !is_crate || !is_whole_path {
                continue;
            }
            let Some(path) = self.extern_path(krate, name.name()) else { continue };
            let Some(binding) = leaf.binding else { continue };
            let names_itself = binding == name.name();
            if names_itself
                && spot.is_at_module_level()
                && self.is_declared_in(module, &path, binding)
            {
                dropped.insert(leaf.anchor());
                continue;
            }
            // A `pub use name as other` needs the full path. The plain name would find the private
            // `use crate::name` that the bundler adds to each module, which cannot be re-exported.
            let is_passed_on = !item.visibility.is_empty();
            if leaf.path.len() == 1
                && (names_itself || is_passed_on)
                && spelled.insert(name.span.start)
            {
                edits.replace(name.span.clone(), path.as_str());
            }
            if names_itself && !leaf.tokens.iter().any(|token| token.is("as")) {
                edits.insert(span_of(leaf.tokens).end, &import(&path, binding)[path.len()..]);
            }
        }
        if dropped.is_empty() {
            return true;
        }
        let Some(deletions) = tree.deletions(&|anchor| dropped.contains(&anchor)) else {
            return false;
        };
        deletions.into_iter().for_each(|span| edits.delete(span));
        true
    }

    /// Turns an `extern crate` of a library into a `use` of its module. Returns whether the item
    /// stays, which it does not if it names a proc macro, or repeats a name that is there already.
    fn rewrite_extern_crate(
        &self,
        module: ModuleId,
        spot: Spot,
        item: &Item,
        edits: &mut Edits,
    ) -> bool {
        let krate = self.scopes.modules[module].krate;
        let name = item.declaration[2].name();
        let binding = item.name().map_or("_", Token::name);
        let mut named = self.program.crates[krate].named_crates();
        let target = if name == "self" {
            Some(krate)
        } else {
            named.find(|(known, _)| *known == name).map(|(_, other)| other)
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
                edits.delete(self.sources[&krate].with_space(attribute.span()));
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

    fn is_expanded_macro_crate(&self, krate: CrateId) -> bool {
        self.program.crates[krate].is_proc_macro() && !self.is_provided(krate)
    }
}
