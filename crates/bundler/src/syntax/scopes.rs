//! Which names each module holds, and what its imports lead to.
//!
//! It does not see items that a `macro_rules!` call makes, and it takes every `cfg` as true.

use super::{Item, ItemKind, Leaf, Spot, Token, UseTree, names, starts_with, walk};
use std::collections::{BTreeMap, HashMap};

pub type ModuleId = usize;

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
    /// Whether a path can start with it, so that it hides a crate of the same name.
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

#[derive(Default)]
pub struct Module<'t> {
    pub parent: Option<ModuleId>,
    /// The crate's index, which is also the id of its root module.
    pub krate: usize,
    /// The braces. A crate's root has none.
    pub body: Option<&'t Token>,
    pub tokens: &'t [Token],
    /// Whether it stands in a macro's body or arguments.
    pub is_in_macro: bool,
    /// For a crate's root: the crates that it can name.
    pub externs: BTreeMap<String, Def>,
    definitions: HashMap<&'t str, Vec<Binding>>,
    imports: HashMap<&'t str, Vec<(Leaf<'t>, Visibility)>>,
}

pub struct Scopes<'t> {
    pub modules: Vec<Module<'t>>,
    by_body: HashMap<(usize, usize), ModuleId>,
    /// By crate and name, the macros that a plain `use name;` may mean.
    macro_rules: HashMap<(usize, &'t str), usize>,
}

impl<'t> Scopes<'t> {
    /// Takes each crate's tokens, and the crates that it can name.
    pub fn new(
        crates: impl IntoIterator<Item = (&'t [Token], BTreeMap<String, Def>)>,
    ) -> Scopes<'t> {
        let root =
            |(krate, (tokens, externs))| Module { krate, tokens, externs, ..Module::default() };
        let modules: Vec<_> = crates.into_iter().enumerate().map(root).collect();
        let mut scopes = Scopes { modules, by_body: HashMap::new(), macro_rules: HashMap::new() };
        for krate in 0..scopes.modules.len() {
            walk(scopes.modules[krate].tokens, |spot| scopes.note(krate, spot));
        }
        scopes
    }

    pub fn define(&mut self, module: ModuleId, name: &'t str, def: Def, visibility: Visibility) {
        self.modules[module].definitions.entry(name).or_default().push((def, visibility));
    }

    /// The innermost module around a token.
    pub fn module_of(&self, krate: usize, spot: Spot) -> ModuleId {
        spot.ancestors()
            .find_map(|group| self.module_with_body(krate, group.token()))
            .unwrap_or(krate)
    }

    pub fn module_with_body(&self, krate: usize, body: &Token) -> Option<ModuleId> {
        self.by_body.get(&(krate, body.span.start)).copied()
    }

    fn note(&mut self, krate: usize, spot: Spot<'_, 't>) {
        let Some(item) = spot.item() else { return };
        let module = self.module_of(krate, spot);
        let visibility = match item.visibility {
            [] => Some(module),
            [_] => None,
            [_, within, ..] if starts_with(&within.children, &["self"]) => Some(module),
            [_, within, ..] if starts_with(&within.children, &["super"]) => {
                self.modules[module].parent
            }
            _ => Some(krate),
        };
        let offset = item.name().map_or(0, |name| name.span.start);
        let def = match item.kind {
            ItemKind::Module => {
                let Some(body) = item.body() else { return };
                let is_in_macro = spot.is_in_macro();
                let (parent, tokens) = (Some(module), &body.children[..]);
                self.by_body.insert((krate, body.span.start), self.modules.len());
                self.modules.push(Module {
                    parent,
                    krate,
                    body: Some(body),
                    tokens,
                    is_in_macro,
                    ..Module::default()
                });
                Def::Module(self.modules.len() - 1)
            }
            ItemKind::MacroRules => {
                let name = item.declaration[2].name();
                self.macro_rules.insert((krate, name), offset);
                if item.has_attribute("macro_export") {
                    self.define(krate, name, Def::Macro(offset), None);
                }
                return;
            }
            _ if !spot.is_at_module_level() => return,
            ItemKind::Use => {
                for leaf in UseTree::of(&item).leaves() {
                    self.modules[module]
                        .imports
                        .entry(leaf.binding.unwrap_or("*"))
                        .or_default()
                        .push((leaf, visibility));
                }
                return;
            }
            ItemKind::ExternCrate => self.extern_crate(module, &item),
            ItemKind::Data | ItemKind::Alias | ItemKind::Trait => Def::Type(offset),
            ItemKind::Function | ItemKind::Value => Def::Value(offset),
            _ => return,
        };
        if let Some(name) = item.name().filter(|_| spot.is_at_module_level()) {
            self.define(module, name.name(), def, visibility);
        }
    }

    fn extern_crate(&mut self, module: ModuleId, item: &Item) -> Def {
        let krate = self.modules[module].krate;
        let externs = &mut self.modules[krate].externs;
        let def = match item.declaration[2].name() {
            "self" => Def::Module(krate),
            name => externs.get(name).copied().unwrap_or(Def::Unknown),
        };
        // In a crate's root, the declaration gives the name to the whole crate.
        if let Some(name) =
            names(item.declaration).last().filter(|&name| module == krate && name != "_")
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
        let root = &self.modules[self.modules[from].krate];
        let parent = |module: ModuleId| self.modules[module].parent.map(Def::Module);
        let mut defs = Vec::new();
        match path {
            [] => {}
            [first] if first.is("crate") => defs.push(Def::Module(root.krate)),
            [first] if first.is("self") => defs.push(Def::Module(from)),
            [first] if first.is("super") => defs.extend(parent(from)),
            [colons, name] if colons.is("::") => defs.extend(root.externs.get(name.name())),
            [first] => {
                defs.extend(self.bindings(from, first.name(), memo).iter().map(|(def, _)| *def));
                if !defs.iter().any(|def| def.starts_paths()) {
                    defs.extend(root.externs.get(first.name()));
                }
                if defs.is_empty() {
                    defs.extend(
                        self.macro_rules.get(&(root.krate, first.name())).copied().map(Def::Macro),
                    );
                }
            }
            [prefix @ .., last] => {
                for def in self.follow(from, prefix, memo) {
                    match def {
                        Def::Module(module) if last.is("super") => defs.extend(parent(module)),
                        Def::Module(module) => {
                            let bindings = self.bindings(module, last.name(), memo).into_iter();
                            defs.extend(
                                bindings
                                    .filter(|&(_, within)| self.sees(from, within))
                                    .map(|(def, _)| def),
                            );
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
        // Imports can go in circles: one that comes back here sees only the definitions.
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
