//! An index, by name, of the program's `macro_rules!` macros and who may call them.

use crate::Span;
use crate::{Call, CrateId, Spot, Token, names, walk};
use std::collections::{BTreeMap, HashMap, HashSet};

/// The standard macros that programs replace with their own.
pub const STANDARD_MACROS: [&str; 15] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "dbg",
    "debug_assert",
    "eprint",
    "eprintln",
    "format",
    "matches",
    "panic",
    "print",
    "println",
    "vec",
    "write",
    "writeln",
];

/// The standard macros that write to standard error.
pub const STDERR_MACROS: [&str; 3] = ["dbg", "eprint", "eprintln"];

#[derive(Default)]
pub struct Macros<'t> {
    pub definitions: Vec<Definition<'t>>,
    by_name: HashMap<&'t str, Vec<usize>>,
    /// For each name, the names that it is imported under and the macros that mention it.
    leads_to: HashMap<&'t str, Vec<&'t str>>,
    /// Each `use name as alias`.
    aliases: Vec<Alias<'t>>,
    /// For each crate, the macros that it calls outside any definition.
    calls: BTreeMap<CrateId, HashSet<&'t str>>,
}

struct Alias<'t> {
    name: &'t str,
    alias: &'t str,
}

pub struct Definition<'t> {
    pub name: &'t str,
    /// The offset of the name.
    pub name_at: usize,
    pub krate: CrateId,
    pub body: &'t Token,
    pub is_exported: bool,
    /// The part of its crate's text in which the macro can be called with no path and no import.
    pub scope: Span,
    pub has_local_inner_macros: bool,
    /// Whether it is under a `cfg`, so that another of its name may take its place.
    is_conditional: bool,
    /// Whether it stands in another macro's body or arguments, and so may never exist.
    is_nested: bool,
}

impl<'t> Macros<'t> {
    pub fn index(crates: impl IntoIterator<Item = (CrateId, &'t [Token])>) -> Macros<'t> {
        let mut macros = Macros::default();
        for (krate, tokens) in crates {
            walk(tokens, |spot| macros.note(spot, krate));
        }
        macros
    }

    /// The index of a single text, which is taken for the only crate.
    pub fn of(tokens: &'t [Token]) -> Macros<'t> {
        Macros::index([(CrateId::from(0), tokens)])
    }

    fn note(&mut self, spot: Spot<'_, 't>, krate: CrateId) {
        match spot.rest() {
            [keyword, _, name, body, ..] if keyword.is("macro_rules") && !name.is("$") => {
                self.define(spot, krate, name, body);
            }
            [name, keyword, alias, ..] if keyword.is("as") && is_in_import(spot) => {
                self.leads_to.entry(name.name()).or_default().push(alias.name());
                self.aliases.push(Alias { name: name.name(), alias: alias.name() });
            }
            _ if spot.follows(&["std", "::"]) => {}
            [name, bang, ..] if bang.is("!") && spot.enclosing_definition().is_none() => {
                self.calls.entry(krate).or_default().insert(name.name());
            }
            _ => {}
        }
    }

    fn define(&mut self, spot: Spot, krate: CrateId, name: &'t Token, body: &'t Token) {
        for mentioned in names(&body.children).collect::<HashSet<_>>() {
            self.leads_to.entry(mentioned).or_default().push(name.name());
        }
        let is_macro_use_module = |group: &Spot| {
            group.module_name().is_some() && group.module_attributes().any(|it| it.is("macro_use"))
        };
        let lets_macros_out = |group: &Spot| group.callee().is_some() || is_macro_use_module(group);
        let confining = spot.ancestors().find(|group| !lets_macros_out(group));
        let scope_end = confining.map_or(usize::MAX, |group| group.token().span.end);
        let mut attributes =
            spot.ancestors().flat_map(Spot::module_attributes).chain(spot.attributes());
        let export = spot.attributes().into_iter().find(|it| it.is("macro_export"));
        self.by_name.entry(name.name()).or_default().push(self.definitions.len());
        self.definitions.push(Definition {
            name: name.name(),
            name_at: name.span.start,
            krate,
            body,
            is_exported: export.is_some(),
            has_local_inner_macros: export.is_some_and(|it| !it.arguments().is_empty()),
            is_conditional: attributes.any(|attribute| attribute.is("cfg")),
            is_nested: spot.is_in_macro(),
            scope: body.span.start..scope_end,
        });
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Definition<'t>> + use<'_, 't> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.definitions[index])
    }

    /// The definition that a bare name finds at an offset of a crate, without any import.
    pub fn in_scope(&self, name: &str, krate: CrateId, offset: usize) -> Option<&Definition<'t>> {
        self.named(name).rfind(|it| it.krate == krate && it.scope.contains(&offset))
    }

    /// The definition that a call at an offset of a crate means, if only one can be meant.
    pub fn meant_by(&self, call: Call, krate: CrateId, offset: usize) -> Option<&Definition<'t>> {
        let name = call.name();
        if !call.has_path()
            && let Some(found) = self.in_scope(name, krate, offset)
        {
            let has_rival = self.named(name).filter(|it| it.krate == krate).count() > 1;
            let is_unsure = found.is_nested || (found.is_conditional && has_rival);
            return (!is_unsure).then_some(found);
        }
        let originals = self.aliases.iter().filter(|it| it.alias == name).map(|it| it.name);
        let names: HashSet<&str> = originals.chain([name]).collect();
        let candidates = names.into_iter().flat_map(|name| self.named(name));
        let visible = Vec::from_iter(candidates.filter(|it| it.krate == krate || it.is_exported));
        match visible[..] {
            [only] if !only.is_nested => Some(only),
            _ => None,
        }
    }

    /// Whether any macro's body mentions the name, or any `use` renames it.
    pub fn is_in_some_body(&self, name: &str) -> bool {
        self.leads_to.contains_key(name)
    }

    /// The name, and every name that it is imported under.
    pub fn aliases<'a>(&'a self, name: &'a str) -> HashSet<&'a str> {
        reachable([name], |name| {
            self.aliases.iter().filter(|it| it.name == name).map(|it| it.alias).collect()
        })
    }

    /// The `targets`, and the name of each macro whose expansion may hold one of them, also by way
    /// of other macros.
    pub fn reaching<'a>(&'a self, targets: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        reachable(targets, |name| self.leads_to.get(name).cloned().unwrap_or_default())
    }

    /// The macros that may `stringify!` their input, but for those that print only to standard
    /// error.
    pub fn stringifying(&self) -> HashSet<&str> {
        let debugging = self.reaching(["eprint", "eprintln"]);
        let printing = self.reaching(["print", "println", "write", "writeln"]);
        let only_debugging = &debugging - &printing;
        &self.reaching(["stringify"]) - &only_debugging
    }

    /// The crates in which a macro of this name may be expanded.
    pub fn callers(&self, name: &str) -> Vec<CrateId> {
        let reaching = self.reaching([name]);
        let callers = self.calls.iter().filter(|(_, called)| !called.is_disjoint(&reaching));
        callers.map(|(&krate, _)| krate).collect()
    }
}

fn is_in_import(spot: Spot) -> bool {
    std::iter::once(spot).chain(spot.ancestors()).any(|spot| {
        let before = spot.siblings[..spot.index].iter().rev();
        let mut path =
            before.take_while(|token| token.is_name() || token.is("::") || token.is("use"));
        path.any(|token| token.is("use"))
    })
}

/// All that can be reached from `start` by steps to the `next` names.
fn reachable<'a>(
    start: impl IntoIterator<Item = &'a str>,
    next: impl Fn(&str) -> Vec<&'a str>,
) -> HashSet<&'a str> {
    let mut found = HashSet::new();
    let mut pending = Vec::from_iter(start);
    while let Some(name) = pending.pop() {
        if found.insert(name) {
            pending.extend(next(name));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lex;

    #[test]
    fn a_macro_is_in_scope_to_the_end_of_its_module_unless_that_is_macro_use() {
        let code = "mod m { macro_rules! a {} } #[macro_use] mod n { macro_rules! b {} }";
        let tokens = lex(code).unwrap();
        let macros = Macros::of(&tokens);
        let is_seen = |name, offset| macros.in_scope(name, CrateId::from(0), offset).is_some();
        assert!(!is_seen("a", code.len()) && is_seen("b", code.len()) && !is_seen("b", 0));
    }

    #[test]
    fn a_call_reaches_a_macro_through_others_and_through_aliases() {
        let library = "macro_rules! inner {} macro_rules! outer { () => { inner!() } }";
        let tokens = [library, "use lib::outer as o; o!();"].map(|it| lex(it).unwrap());
        let macros = Macros::index((0..2).map(|it| (CrateId::from(it), &tokens[it][..])));
        assert_eq!(macros.callers("inner"), [CrateId::from(1)]);
        assert_eq!(macros.callers("other"), []);
    }
}
