//! `#[macro_export]` would put a library's macro in the solution's root. Imports put it in the
//! library's root instead, and the definition stays in place, so its textual scope does not change.

use super::Linker;
use crate::source::Edits;
use crate::syntax::{Def, Item, ItemKind, Kind, STANDARD_MACROS, Spot, items, span_of, walk};

impl Linker<'_> {
    pub(super) fn export_macro(&self, krate: usize, spot: Spot, edits: &mut Edits) {
        let Some(item) =
            spot.item().filter(|item| item.kind == ItemKind::MacroRules && self.is_library(krate))
        else {
            return;
        };
        let is_generated = spot.enclosing_definition().is_some();
        let export = item.attributes.iter().find(|attribute| attribute.is("macro_export"));
        let Some(export) = export.filter(|_| spot.is_at_module_level() || is_generated) else {
            return;
        };
        let source = &self.sources[krate];
        let Some(rules) = item.declaration.iter().position(|token| token.kind == Kind::Group)
        else {
            return;
        };
        let name = &source.text[span_of(&item.declaration[2..rules])];
        edits.delete(source.with_space(export.span()));
        if !export.arguments().is_empty() {
            // `local_inner_macros`
            walk(&item.declaration[rules..=rules], |inner| {
                if inner.call().is_some_and(|call| !call.has_path()) && !inner.is_quoted() {
                    edits.insert(inner.token().span.start, format!("${}::", self.root_path(krate)));
                }
            });
        }

        let line = |item: &Item| format!("\n{}", source.indentation(item.span().start));
        let conditions_of = |item: &Item| -> String {
            let conditions = item.attributes.iter().filter(|attribute| attribute.is("cfg"));
            conditions.map(|attribute| format!("{} ", &source.text[attribute.span()])).collect()
        };
        let (mut conditions, newline) = (conditions_of(&item), line(&item));
        let mut module = self.scopes.module_of(krate, spot);
        // One that another macro makes lands wherever that is called, which is most often the root.
        if is_generated || (module == krate && !self.shares_name(krate, name)) {
            return edits
                .insert(item.span().end, format!("{newline}{conditions}pub(crate) use {name};"));
        }
        // An import takes all that has the name, so a module of its own sets the macro apart.
        let wrapper = wrapper(name);
        edits.insert(
            item.span().start,
            format!("{conditions}#[macro_use]{newline}pub(crate) mod {wrapper} {{{newline}"),
        );
        edits.insert(item.span().end, format!("{newline}pub(crate) use {name};{newline}}}"));
        let mut outermost = item;
        // Each module on the way up passes the wrapper on, since any of them may be private.
        while let Some(parent) = self.scopes.modules[module].parent {
            let is_child = |item: &Item| {
                item.body().and_then(|body| self.scopes.module_with_body(krate, body))
                    == Some(module)
            };
            let Some(child) = items(self.scopes.modules[parent].tokens)
                .into_iter()
                .map(|(_, item)| item)
                .find(is_child)
            else {
                return;
            };
            conditions += &conditions_of(&child);
            let statement = format!(
                "{}{conditions}pub(crate) use self::{}::{wrapper};",
                line(&child),
                child.declaration[1].text
            );
            edits.insert(child.span().end, statement);
            (module, outermost) = (parent, child);
        }
        edits.insert(
            outermost.span().end,
            format!("{}{conditions}pub(crate) use {wrapper}::{name};", line(&outermost)),
        );
    }

    /// The path of just the macro, if the library's root has one of this name.
    pub(super) fn exported_macro_path(&self, library: usize, name: &str) -> Option<String> {
        let is_standard =
            || STANDARD_MACROS.iter().any(|standard| self.macros.aliases(standard).contains(name));
        let is_macro =
            |def: &&Def| matches!(def, Def::Macro(_)) || (**def == Def::Unknown && is_standard());
        self.scopes.lookup(library, name).iter().find(is_macro)?;
        let is_own = self
            .macros
            .definitions
            .iter()
            .any(|own| own.krate == library && own.name == name && own.is_exported);
        let root = self.root_path(library);
        Some(if is_own && self.shares_name(library, name) {
            format!("{root}::{}::{name}", wrapper(name))
        } else {
            format!("{root}::{name}")
        })
    }

    /// Whether something other than a macro has this name in the library's root.
    fn shares_name(&self, library: usize, name: &str) -> bool {
        self.scopes.modules[library].externs.contains_key(name)
            || self.scopes.lookup(library, name).iter().any(|def| !matches!(def, Def::Macro(_)))
    }
}

fn wrapper(name: &str) -> String {
    format!("{}_macro", name.trim_start_matches("r#"))
}
