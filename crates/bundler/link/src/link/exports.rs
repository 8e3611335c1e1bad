//! `#[macro_export]` would put a library's macro in the solution's root. Imports put it in the
//! library's root instead, and the definition stays in place, so its textual scope does not change.

use super::Linker;
use ninebit_syntax::{
    CrateId, Def, Edits, Item, ItemKind, Kind, ModuleId, STANDARD_MACROS, Source, Spot, items,
    span_of, walk,
};

impl Linker<'_> {
    pub(super) fn export_macro(&self, krate: CrateId, spot: Spot, edits: &mut Edits) {
        let Some(item) =
            spot.item().filter(|item| item.kind == ItemKind::MacroRules && self.is_library(krate))
        else {
            return;
        };
        let is_generated = spot.enclosing_definition().is_some();
        let export = item.attributes.iter().find(|attribute| attribute.is("macro_export"));
        let Some(export) = export else { return };
        if !spot.is_at_module_level() && !is_generated {
            return;
        }
        let source = &self.sources[&krate];
        let Some(rules) = item.declaration.iter().position(|token| token.kind == Kind::Group)
        else {
            return;
        };
        let name = &source.text[span_of(&item.declaration[2..rules])];
        edits.delete(source.with_space(export.span()));
        if !export.arguments().is_empty() {
            // `#[macro_export(local_inner_macros)]` means that each macro call in the body has a
            // `$crate::` before it. That is now written out.
            walk(&item.declaration[rules..=rules], |inner| {
                if inner.call().is_some_and(|call| !call.has_path()) && !inner.is_quoted() {
                    edits.insert(inner.token().span.start, format!("${}::", self.root_path(krate)));
                }
            });
        }

        let module = self.scopes.module_of(krate, spot);
        // A plain `use` right after the definition is enough in the library's root. A macro that
        // another macro defines is taken to end up there too, as it mostly does.
        if is_generated || (module == self.scopes.root(krate) && !self.shares_name(krate, name)) {
            let newline = newline_of(&item, source);
            let conditions = conditions_of(&item, source);
            edits.insert(item.span().end, format!("{newline}{conditions}pub(crate) use {name};"));
        } else {
            self.export_through_wrapper(module, item, name, edits);
        }
    }

    /// Exports a macro for which a plain `use name;` will not do: it is defined below the library's
    /// root, or a function or a module has the same name and would be imported with it. The macro
    /// gets a module of its own, from which the root imports it.
    fn export_through_wrapper<'a>(
        &'a self,
        mut module: ModuleId,
        mut item: Item<'a>,
        name: &str,
        edits: &mut Edits,
    ) {
        let krate = self.scopes.modules[module].krate;
        let source = &self.sources[&krate];
        let wrapper = self.wrapper(name);
        let newline = newline_of(&item, source);
        let mut conditions = conditions_of(&item, source);
        let opening =
            format!("{conditions}#[macro_use]{newline}pub(crate) mod {wrapper} {{{newline}");
        edits.insert(item.span().start, opening);
        edits.insert(item.span().end, format!("{newline}pub(crate) use {name};{newline}}}"));
        let mut import_after = |item: &Item, conditions: &str, path: String| {
            let newline = newline_of(item, source);
            edits.insert(item.span().end, format!("{newline}{conditions}pub(crate) use {path};"));
        };
        // Each module between the macro and the root re-exports the new module, since any of them
        // may be private.
        while let Some(parent) = self.scopes.modules[module].parent {
            let module_of = |item: &Item| self.scopes.module_with_body(krate, item.body()?);
            let mut siblings = items(self.scopes.modules[parent].tokens).into_iter();
            let Some(child) = siblings.find(|item| module_of(item) == Some(module)) else {
                return;
            };
            conditions += &conditions_of(&child, source);
            import_after(
                &child,
                &conditions,
                format!("self::{}::{wrapper}", child.declaration[1].text),
            );
            module = parent;
            item = child;
        }
        import_after(&item, &conditions, format!("{wrapper}::{name}"));
    }

    /// The path in the bundle that imports the library's macro `name`, and nothing else of that
    /// name. It is `None` if the library's root has no such macro.
    pub(super) fn exported_macro_path(&self, library: CrateId, name: &str) -> Option<String> {
        let is_standard =
            || STANDARD_MACROS.iter().any(|standard| self.macros.aliases(standard).contains(name));
        let is_macro =
            |def: &&Def| matches!(def, Def::Macro(_)) || (**def == Def::Unknown && is_standard());
        self.scopes.lookup(self.scopes.root(library), name).iter().find(is_macro)?;
        let mut definitions = self.macros.definitions.iter();
        let is_own =
            definitions.any(|own| own.krate == library && own.name == name && own.is_exported);
        let root = self.root_path(library);
        Some(if is_own && self.shares_name(library, name) {
            format!("{root}::{}::{name}", self.wrapper(name))
        } else {
            format!("{root}::{name}")
        })
    }

    fn wrapper(&self, name: &str) -> String {
        let mut wrapper = format!("{}_macro", name.trim_start_matches("r#"));
        while self.taken.contains(&*wrapper) {
            wrapper += "_";
        }
        wrapper
    }

    /// Whether something other than a macro has this name in the library's root.
    fn shares_name(&self, library: CrateId, name: &str) -> bool {
        let defs = self.scopes.lookup(self.scopes.root(library), name);
        self.scopes.externs(library).contains_key(name)
            || defs.iter().any(|def| !matches!(def, Def::Macro(_)))
    }
}

fn newline_of(item: &Item, source: &Source) -> String {
    format!("\n{}", source.indentation(item.span().start))
}

/// The item's `cfg` attributes, as text.
fn conditions_of(item: &Item, source: &Source) -> String {
    let conditions = item.attributes.iter().filter(|attribute| attribute.is("cfg"));
    conditions.map(|attribute| format!("{} ", &source.text[attribute.span()])).collect()
}
