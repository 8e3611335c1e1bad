//! Paths that start at a crate's root: `crate`, `$crate` and `::name`.

use super::Linker;
use ninebit_program::{Files, Severity};
use ninebit_syntax::{CrateId, Edits, Spot, names, span_of, starts_with};

impl Linker<'_> {
    pub(super) fn rewrite_path(
        &self,
        krate: CrateId,
        spot: Spot,
        edits: &mut Edits,
        files: &mut Files,
    ) {
        let token = spot.token();
        let source = &self.sources[&krate];
        let origin = source.origin(token.span.start);
        if starts_with(&spot.rest()[1..], &["::"])
            && let Some(name) = self.unbuilt_dependency(krate, token.name())
        {
            let cause = format!(
                "`{name}` is a dependency on other targets only, so it is not in the bundle"
            );
            files.add_pending(Severity::Refusal, origin, cause, "depend on it on every target");
        }
        let mut doubt =
            |cause: String, way_out| files.add_pending(Severity::Doubt, origin, cause, way_out);
        if !(token.is("crate") || token.is("::")) || spot.follows(&["extern"]) || spot.is_quoted() {
            return;
        }
        let definition = spot.enclosing_definition();
        let exported = definition
            .filter(|definition| definition.is_exported_definition() && !spot.follows(&["$"]));
        // In an exported macro, a plain `crate` or `::name` is resolved in the crate that calls the
        // macro. So those crates are the `readers` of this path.
        let readers = exported.map_or(vec![krate], |definition| {
            self.callers.of(source.origin(definition.rest()[2].span.start), krate)
        });
        let is_visibility =
            spot.siblings.len() == 1 && spot.parent.is_some_and(|group| group.follows(&["pub"]));
        if is_visibility && readers.len() > 1 {
            // A `pub(crate)` in a macro that several crates call stays as it is, since only the
            // bundle's root is around all of them.
            return;
        }
        let (span, path) = if token.is("crate") {
            if readers.len() > 1 {
                doubt(
                    "this `crate` means the macro's caller, and several crates call it".into(),
                    "write `$crate` for the macro's own crate",
                );
            }
            (token.span.clone(), self.root_path(readers[0]))
        } else {
            let next = if spot.is_leading_colons() { spot.rest().get(1) } else { None };
            let name = next.map_or("", |name| name.name());
            let Some(path) =
                readers.iter().chain([&krate]).find_map(|&reader| self.extern_path(reader, name))
            else {
                return;
            };
            (span_of(&spot.rest()[..2]), path)
        };
        if path == "crate" {
            return;
        }
        let callees = || spot.ancestors().filter_map(Spot::callee);
        if definition.is_none() && callees().next().is_some() {
            let stringifying = self.macros.stringifying();
            if let Some(name) = callees().find(|name| stringifying.contains(name)) {
                doubt(
                    format!(
                        "`{name}!` may turn this path into text, and the bundle has another path here"
                    ),
                    "import the name with `use`",
                );
            }
        }
        // In a module right below a library's root, `super` is shorter than `crate::library`. It is
        // not used inside a macro, which might put the path into another module.
        let is_in_child = self.scopes.modules[self.scopes.module_of(krate, spot)].parent
            == Some(self.scopes.root(krate));
        if is_in_child
            && !spot.is_in_macro()
            && token.is("crate")
            && !names(spot.rest().get(..3).unwrap_or(&[]))
                .any(|name| name == "self" || name == "as")
        {
            edits.replace(span, "super");
        } else {
            edits.replace(span, if is_visibility { format!("in {path}") } else { path });
        }
    }

    /// The path in the bundle of the crate that `krate` knows as `name`. It is `None` if that name
    /// still works as it is, as `std` does.
    pub(super) fn extern_path(&self, krate: CrateId, name: &str) -> Option<String> {
        match self.scopes.as_crate(*self.scopes.externs(krate).get(name)?) {
            Some(other) if self.is_provided(other) => {
                (self.program.crates[other].name() != name).then(|| self.root_path(other))
            }
            Some(other) => self.is_library(other).then(|| self.root_path(other)),
            // This is a standard crate such as `alloc`. The library's `extern crate alloc;` is now
            // inside its module, so the path leads through that.
            None => (self.is_library(krate) && name != "std" && name != "core")
                .then(|| format!("{}::{name}", self.root_path(krate))),
        }
    }

    /// The dependency of this name, if it is only for targets that cargo has not built for.
    fn unbuilt_dependency(&self, krate: CrateId, name: &str) -> Option<&str> {
        let dependencies = self.program.crates[krate].package.dependencies.iter();
        let for_targets = dependencies.filter(|dependency| {
            dependency.target.is_some() && dependency.kind == cargo_metadata::DependencyKind::Normal
        });
        let mut names =
            for_targets.map(|dependency| dependency.rename.as_deref().unwrap_or(&dependency.name));
        names.find(|known| {
            known.replace('-', "_") == name && !self.scopes.externs(krate).contains_key(name)
        })
    }
}
