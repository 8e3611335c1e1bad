//! Which names each module holds, and what its imports lead to.
//!
//! It does not see items that a `macro_rules!` call makes, and it takes every `cfg` as true.

use crate::{
    CrateId, Item, ItemKind, Leaf, ModuleId, Spot, Token, UseTree, names, starts_with, walk,
};
use std::collections::{BTreeMap, HashMap};
use typed_index_collections::TiVec;

/// What `use std::*;` brings in that can start a path.
const STANDARD_MODULES: &str = "alloc any array ascii borrow boxed cell char clone cmp collections \
    convert default env error ffi fmt fs future hash hint io iter marker mem net num ops option os \
    panic path pin process ptr rc result slice str string sync task thread time vec";

/// What a name stands for. Offsets are those of the name in its definition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Def {
    Module(ModuleId),
    Type(usize),
    Value(usize),
    Macro(usize),
    ProcMacro,
    /// Something of the standard library's, or that cannot be seen.
    Unknown,
}

impl Def {
    /// Whether this can be the `a` of a path `a::b`, and so hides a crate of the same name.
    pub fn starts_paths(self) -> bool {
        matches!(self, Def::Module(_) | Def::Type(_) | Def::Unknown)
    }

    fn hides(self, other: Def) -> bool {
        use std::mem::discriminant;
        discriminant(&self) == discriminant(&other) || (self.starts_paths() && other.starts_paths())
    }
}

/// The module within which a name can be seen. `None` is everywhere.
type Visibility = Option<ModuleId>;
type Binding = (Def, Visibility);
type Memo<'a> = HashMap<(ModuleId, &'a str), Vec<Binding>>;

pub struct Module<'t> {
    pub parent: Option<ModuleId>,
    pub krate: CrateId,
    /// The braces. A crate's root has none.
    pub body: Option<&'t Token>,
    pub tokens: &'t [Token],
    /// Whether it stands in a macro's body or arguments.
    pub is_in_macro: bool,
    definitions: HashMap<&'t str, Vec<Binding>>,
    imports: HashMap<&'t str, Vec<(Leaf<'t>, Visibility)>>,
}

impl<'t> Module<'t> {
    fn new(krate: CrateId, tokens: &'t [Token]) -> Module<'t> {
        Module {
            parent: None,
            krate,
            body: None,
            tokens,
            is_in_macro: false,
            definitions: HashMap::new(),
            imports: HashMap::new(),
        }
    }
}

#[derive(Default)]
pub struct Scopes<'t> {
    pub modules: TiVec<ModuleId, Module<'t>>,
    roots: TiVec<CrateId, ModuleId>,
    /// For each crate, the crates that it can name.
    externs: TiVec<CrateId, BTreeMap<String, Def>>,
    /// By crate and offset, the module whose body starts there.
    by_body: HashMap<(CrateId, usize), ModuleId>,
    /// By crate and name, the macros that a plain `use name;` may mean.
    macro_rules: HashMap<(CrateId, &'t str), usize>,
}

impl<'t> Scopes<'t> {
    /// Each element of `crates` is one crate's tokens, and the names by which it knows its
    /// dependencies. They come in the order of their ids.
    pub fn new(
        crates: impl IntoIterator<Item = (&'t [Token], Vec<(String, CrateId)>)>,
    ) -> Scopes<'t> {
        let mut scopes = Scopes::default();
        let mut named = Vec::new();
        for (tokens, externs) in crates {
            let root = Module::new(scopes.roots.next_key(), tokens);
            scopes.roots.push(scopes.modules.push_and_get_key(root));
            named.push(externs);
        }
        for externs in named {
            let as_module = |(name, krate)| (name, Def::Module(scopes.roots[krate]));
            scopes.externs.push(externs.into_iter().map(as_module).collect());
        }
        for krate in scopes.roots.keys() {
            walk(scopes.modules[scopes.root(krate)].tokens, |spot| scopes.note(krate, spot));
        }
        scopes
    }

    pub fn root(&self, krate: CrateId) -> ModuleId {
        self.roots[krate]
    }

    /// The crate whose root module `def` is, if it is one.
    pub fn as_crate(&self, def: Def) -> Option<CrateId> {
        let Def::Module(module) = def else { return None };
        self.modules[module].parent.is_none().then_some(self.modules[module].krate)
    }

    /// The crates that a crate can name, also by `extern crate`.
    pub fn externs(&self, krate: CrateId) -> &BTreeMap<String, Def> {
        &self.externs[krate]
    }

    /// The crate of the program that `krate` knows by this name.
    pub fn crate_named(&self, krate: CrateId, name: &str) -> Option<CrateId> {
        self.as_crate(*self.externs[krate].get(name)?)
    }

    pub fn define_proc_macro(&mut self, krate: CrateId, name: &'t str) {
        self.define(self.root(krate), name, Def::ProcMacro, None);
    }

    fn define(&mut self, module: ModuleId, name: &'t str, def: Def, visibility: Visibility) {
        self.modules[module].definitions.entry(name).or_default().push((def, visibility));
    }

    /// The innermost module around a token.
    pub fn module_of(&self, krate: CrateId, spot: Spot) -> ModuleId {
        spot.ancestors()
            .find_map(|group| self.module_with_body(krate, group.token()))
            .unwrap_or(self.root(krate))
    }

    pub fn module_with_body(&self, krate: CrateId, body: &Token) -> Option<ModuleId> {
        self.by_body.get(&(krate, body.span.start)).copied()
    }

    fn note(&mut self, krate: CrateId, spot: Spot<'_, 't>) {
        let Some(item) = spot.item() else { return };
        let module = self.module_of(krate, spot);
        let visibility = match item.visibility {
            [] => Some(module),
            [_] => None,
            [_, within, ..] if starts_with(&within.children, &["self"]) => Some(module),
            [_, within, ..] if starts_with(&within.children, &["super"]) => {
                self.modules[module].parent
            }
            _ => Some(self.root(krate)),
        };
        let offset = item.name().map_or(0, |name| name.span.start);
        let def = match item.kind {
            ItemKind::Module => {
                let Some(body) = item.body() else { return };
                let inner = self.modules.push_and_get_key(Module {
                    parent: Some(module),
                    body: Some(body),
                    is_in_macro: spot.is_in_macro(),
                    ..Module::new(krate, &body.children)
                });
                self.by_body.insert((krate, body.span.start), inner);
                Def::Module(inner)
            }
            ItemKind::MacroRules => {
                let name = item.declaration[2].name();
                self.macro_rules.insert((krate, name), offset);
                if item.has_attribute("macro_export") {
                    self.define(self.root(krate), name, Def::Macro(offset), None);
                }
                return;
            }
            _ if !spot.is_at_module_level() => return,
            ItemKind::Use => {
                let imports = &mut self.modules[module].imports;
                for leaf in UseTree::of(&item).leaves() {
                    imports
                        .entry(leaf.binding.unwrap_or("*"))
                        .or_default()
                        .push((leaf, visibility));
                }
                return;
            }
            ItemKind::ExternCrate => self.note_extern_crate(module, &item),
            ItemKind::Data | ItemKind::Alias | ItemKind::Trait => Def::Type(offset),
            ItemKind::Function | ItemKind::Value => Def::Value(offset),
            _ => return,
        };
        if let Some(name) = item.name()
            && spot.is_at_module_level()
        {
            self.define(module, name.name(), def, visibility);
        }
    }

    fn note_extern_crate(&mut self, module: ModuleId, item: &Item) -> Def {
        let krate = self.modules[module].krate;
        let root = self.root(krate);
        let externs = &mut self.externs[krate];
        let def = match item.declaration[2].name() {
            "self" => Def::Module(root),
            name => externs.get(name).copied().unwrap_or(Def::Unknown),
        };
        // An `extern crate` in the root module makes its name known in all modules of the crate.
        if module == root
            && let Some(name) = names(item.declaration).last()
            && name != "_"
        {
            externs.insert(name.into(), def);
        }
        def
    }

    /// All that a name means in a module itself, leaving out preludes and other crates' names.
    pub fn lookup(&self, module: ModuleId, name: &str) -> Vec<Def> {
        self.bindings(module, name, &mut Memo::new()).into_iter().map(|(def, _)| def).collect()
    }

    /// All that a path means in a module.
    pub fn resolve(&self, module: ModuleId, path: &[&Token]) -> Vec<Def> {
        self.follow(module, path, &mut Memo::new())
    }

    fn follow<'a>(&'a self, from: ModuleId, path: &[&'a Token], memo: &mut Memo<'a>) -> Vec<Def> {
        let krate = self.modules[from].krate;
        let parent = |module: ModuleId| self.modules[module].parent.map(Def::Module);
        let mut defs = Vec::new();
        match path {
            [] => {}
            [first] if first.is("crate") => defs.push(Def::Module(self.root(krate))),
            [first] if first.is("self") => defs.push(Def::Module(from)),
            [first] if first.is("super") => defs.extend(parent(from)),
            [colons, name] if colons.is("::") => defs.extend(self.externs[krate].get(name.name())),
            [first] => {
                defs.extend(self.bindings(from, first.name(), memo).iter().map(|(def, _)| *def));
                if !defs.iter().any(|def| def.starts_paths()) {
                    defs.extend(self.externs[krate].get(first.name()));
                }
                if defs.is_empty() {
                    defs.extend(
                        self.macro_rules.get(&(krate, first.name())).copied().map(Def::Macro),
                    );
                }
            }
            [prefix @ .., last] => {
                for def in self.follow(from, prefix, memo) {
                    match def {
                        Def::Module(module) if last.is("super") => defs.extend(parent(module)),
                        Def::Module(module) => {
                            for (def, within) in self.bindings(module, last.name(), memo) {
                                if self.sees(from, within) {
                                    defs.push(def);
                                }
                            }
                        }
                        _ => {}
                    }
                }
            }
        }
        if defs.is_empty() { vec![Def::Unknown] } else { defs }
    }

    fn bindings<'a>(&'a self, id: ModuleId, name: &'a str, memo: &mut Memo<'a>) -> Vec<Binding> {
        if let Some(known) = memo.get(&(id, name)) {
            return known.clone();
        }
        let module = &self.modules[id];
        let imports = |binding: &str| module.imports.get(binding).into_iter().flatten();
        let mut found = module.definitions.get(name).cloned().unwrap_or_default();
        // Imports can go in circles. A lookup that comes back to this name finds only the module's
        // own definitions, and so ends.
        memo.insert((id, name), found.clone());
        for (leaf, visibility) in imports(name) {
            found.extend(
                self.follow(id, &leaf.path, memo).into_iter().map(|def| (def, *visibility)),
            );
        }
        let explicit = found.len();
        for (leaf, visibility) in imports("*") {
            let is_standard =
                leaf.path.last().is_some_and(|last| last.is("std") || last.is("core"));
            if is_standard
                && explicit == 0
                && STANDARD_MODULES.split(' ').any(|module| module == name)
            {
                found.push((Def::Unknown, *visibility));
            }
            for source in self.follow(id, &leaf.path, memo) {
                let Def::Module(source) = source else { continue };
                for (def, within) in self.bindings(source, name, memo) {
                    let is_hidden = found[..explicit].iter().any(|(own, _)| own.hides(def));
                    let binding = (def, visibility.or(within));
                    if self.sees(id, within) && !is_hidden && !found.contains(&binding) {
                        found.push(binding);
                    }
                }
            }
        }
        memo.insert((id, name), found.clone());
        found
    }

    fn sees(&self, from: ModuleId, visibility: Visibility) -> bool {
        let mut enclosing =
            std::iter::successors(Some(from), |&module| self.modules[module].parent);
        visibility.is_none_or(|within| enclosing.any(|module| module == within))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lex;

    /// What a name means in the root of a crate that depends on `lib`.
    fn meaning(library: &str, user: &str, name: &str) -> Vec<Def> {
        let tokens = [library, user].map(|text| lex(text).unwrap());
        let externs = [Vec::new(), vec![("lib".into(), CrateId::from(0))]];
        let scopes = Scopes::new(tokens.iter().map(Vec::as_slice).zip(externs));
        scopes.lookup(scopes.root(CrateId::from(1)), name)
    }

    #[test]
    fn a_glob_brings_what_is_visible_and_not_hidden() {
        let library = "pub fn f() {} pub(crate) fn g() {} pub struct S;";
        let at = |part| library.find(part).unwrap();
        assert_eq!(meaning(library, "use lib::*;", "f"), [Def::Value(at("f("))]);
        assert_eq!(meaning(library, "use lib::*;", "g"), []);
        assert_eq!(meaning(library, "enum S {} use lib::*;", "S"), [Def::Type(5)]);
    }

    #[test]
    fn imports_may_go_in_a_circle() {
        let library =
            "pub mod a { pub use crate::b::*; } pub mod b { pub use crate::a::*; pub fn f() {} }";
        assert_eq!(
            meaning(library, "use lib::a::f;", "f"),
            [Def::Value(library.find("f(").unwrap())]
        );
        assert_eq!(meaning(library, "use lib::a::x;", "x"), [Def::Unknown]);
    }
}
