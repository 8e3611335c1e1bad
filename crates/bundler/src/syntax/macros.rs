//! An index, by name, of the program's `macro_rules!` macros and who may call them.

use super::{Spot, Token, names, walk};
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
    /// For each name, the names that it is imported under and the macros that mention it.
    leads_to: HashMap<&'t str, Vec<&'t str>>,
    aliases: Vec<(&'t str, &'t str)>,
    /// For each crate, the macros that it calls outside any definition.
    calls: Vec<HashSet<&'t str>>,
}

pub struct Definition<'t> {
    pub name: &'t str,
    pub krate: usize,
    pub body: &'t Token,
    pub is_exported: bool,
    /// Where it can be called by its bare name.
    pub scope: Span,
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
                let (name, is_exported) = (name.name(), spot.is_exported_definition());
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
                self.definitions.push(Definition {
                    name,
                    krate,
                    body,
                    is_exported,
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
        self.definitions.iter().any(|definition| definition.name == name)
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

    /// The crates that plain `crate`, `cfg` and `env!` may mean in the body of a macro that
    /// `owner` exports: its callers, or `owner` if it has none.
    pub fn contexts(&self, name: &str, owner: usize) -> Vec<usize> {
        let has_own =
            |krate| self.definitions.iter().any(|own| own.krate == krate && own.name == name);
        let callers: Vec<_> = self
            .callers(name)
            .into_iter()
            .filter(|&caller| caller == owner || (caller > owner && !has_own(caller)))
            .collect();
        if callers.is_empty() { vec![owner] } else { callers }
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
