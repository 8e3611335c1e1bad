//! An index, by name, of the program's `macro_rules!` macros and who may call them.

use super::{Call, Spot, Token, names, walk};
use crate::source::Span;
use std::collections::{HashMap, HashSet};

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

#[derive(Default)]
pub struct Macros<'t> {
    pub definitions: Vec<Definition<'t>>,
    by_name: HashMap<&'t str, Vec<usize>>,
    /// For each name, the names that it is imported under and the macros that mention it.
    leads_to: HashMap<&'t str, Vec<&'t str>>,
    aliases: Vec<(&'t str, &'t str)>,
    /// For each crate, the macros that it calls outside any definition.
    calls: Vec<HashSet<&'t str>>,
}

pub struct Definition<'t> {
    pub name: &'t str,
    /// The offset of the name.
    pub name_at: usize,
    pub krate: usize,
    pub body: &'t Token,
    pub is_exported: bool,
    /// Where it can be called by its bare name.
    pub scope: Span,
    pub has_local_inner_macros: bool,
    /// Whether it is under a `cfg`, so that another of its name may take its place.
    is_conditional: bool,
    /// Whether it stands in another macro's body or arguments, and so may never exist.
    is_nested: bool,
}

impl<'t> Macros<'t> {
    pub fn index(crates: &'t [Vec<Token>]) -> Macros<'t> {
        let mut macros = Macros::default();
        for (krate, tokens) in crates.iter().enumerate() {
            macros.calls.push(HashSet::new());
            walk(tokens, |spot| macros.note(spot, krate));
        }
        macros
    }

    fn note(&mut self, spot: Spot<'_, 't>, krate: usize) {
        match spot.rest() {
            [keyword, _, name, body, ..] if keyword.is("macro_rules") && !name.is("$") => {
                let (name_at, name) = (name.span.start, name.name());
                for mentioned in names(&body.children).collect::<HashSet<_>>() {
                    self.leads_to.entry(mentioned).or_default().push(name);
                }
                let lets_out = |group: &Spot| {
                    let mut declarations =
                        (2..=4).filter_map(|steps| group.back(steps)).flat_map(Spot::attributes);
                    group.callee().is_some()
                        || (group.module_name().is_some()
                            && declarations.any(|attribute| attribute.is("macro_use")))
                };
                let end = spot
                    .ancestors()
                    .find(|group| !lets_out(group))
                    .map_or(usize::MAX, |group| group.token().span.end);
                let headers =
                    spot.ancestors().flat_map(|group| (2..=4).filter_map(move |it| group.back(it)));
                let mut attributes = headers.chain([spot]).flat_map(Spot::attributes);
                let export = spot.attributes().into_iter().find(|it| it.is("macro_export"));
                self.by_name.entry(name).or_default().push(self.definitions.len());
                self.definitions.push(Definition {
                    name,
                    name_at,
                    krate,
                    body,
                    is_exported: export.is_some(),
                    has_local_inner_macros: export.is_some_and(|it| !it.arguments().is_empty()),
                    is_conditional: attributes.any(|attribute| attribute.is("cfg")),
                    is_nested: spot.is_in_macro(),
                    scope: body.span.start..end,
                });
            }
            [name, keyword, alias, ..] if keyword.is("as") && is_in_import(spot) => {
                self.leads_to.entry(name.name()).or_default().push(alias.name());
                self.aliases.push((name.name(), alias.name()));
            }
            [name, bang, ..] if bang.is("!") && spot.enclosing_definition().is_none() => {
                self.calls[krate].insert(name.name());
            }
            _ => {}
        }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Definition<'t>> + use<'_, 't> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.definitions[index])
    }

    /// The definition that a bare name finds at an offset of a crate, without any import.
    pub fn in_scope(&self, name: &str, krate: usize, offset: usize) -> Option<&Definition<'t>> {
        self.named(name).rfind(|it| it.krate == krate && it.scope.contains(&offset))
    }

    /// The definition that a call at an offset of a crate means, if there is no doubt of it.
    pub fn meant_by(&self, call: Call, krate: usize, offset: usize) -> Option<&Definition<'t>> {
        let name = call.name();
        if let Some(found) = self.in_scope(name, krate, offset).filter(|_| !call.has_path()) {
            let has_rival = self.named(name).filter(|it| it.krate == krate).count() > 1;
            let is_in_doubt = found.is_nested || (found.is_conditional && has_rival);
            return (!is_in_doubt).then_some(found);
        }
        let originals = self.aliases.iter().filter(|pair| pair.1 == name).map(|pair| pair.0);
        let names: HashSet<&str> = originals.chain([name]).collect();
        let candidates = names.into_iter().flat_map(|name| self.named(name));
        match candidates.filter(|it| it.krate == krate || it.is_exported).collect::<Vec<_>>()[..] {
            [only] if !only.is_nested => Some(only),
            _ => None,
        }
    }

    /// Whether some macro's body has this identifier.
    pub fn mention(&self, name: &str) -> bool {
        self.leads_to.contains_key(name)
    }

    /// The name, and every name that it is imported under.
    pub fn aliases<'a>(&'a self, name: &'a str) -> HashSet<&'a str> {
        closure([name], |name| {
            self.aliases.iter().filter(|pair| pair.0 == name).map(|pair| pair.1).collect()
        })
    }

    /// The names, and every macro name whose expansion may hold one of them.
    pub fn reaching<'a>(&'a self, targets: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        closure(targets, |name| self.leads_to.get(name).cloned().unwrap_or_default())
    }

    /// The macros that may turn their input into text for more than a debugging message.
    pub fn stringifying(&self) -> HashSet<&str> {
        let (debugging, printing) = (
            self.reaching(["eprint", "eprintln"]),
            self.reaching(["print", "println", "write", "writeln"]),
        );
        &self.reaching(["stringify"]) - &(&debugging - &printing)
    }

    /// The crates in which a macro of this name may be expanded.
    pub fn callers(&self, name: &str) -> Vec<usize> {
        let reaching = self.reaching([name]);
        (0..self.calls.len()).filter(|&krate| !self.calls[krate].is_disjoint(&reaching)).collect()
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

fn closure<'a>(
    start: impl IntoIterator<Item = &'a str>,
    next: impl Fn(&str) -> Vec<&'a str>,
) -> HashSet<&'a str> {
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(start));
    while let Some(name) = pending.pop() {
        if found.insert(name) {
            pending.extend(next(name));
        }
    }
    found
}
