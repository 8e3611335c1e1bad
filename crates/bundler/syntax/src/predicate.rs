//! `cfg` predicates.

use crate::{Kind, Spot, Token, span_of, split_commas};
use std::fmt;

/// `name` or `name = "value"`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub name: String,
    pub value: Option<String>,
}

impl Atom {
    pub const DEBUG: &str = "debug_assertions";
    /// The `cfg` that most judges set.
    pub const ONLINE_JUDGE: &str = "ONLINE_JUDGE";
    /// `option_env!("X")` is treated like a `cfg`. It is the atom that has this name and the value
    /// `X`.
    pub const VARIABLE: &str = "option_env!";

    pub fn new(name: &str, value: Option<&str>) -> Atom {
        Atom { name: name.into(), value: value.map(String::from) }
    }

    /// Reads the form that `--cfg` takes and `--print cfg` prints.
    pub fn parse(text: &str) -> Atom {
        match text.split_once('=') {
            Some((name, value)) => Atom::new(name.trim(), Some(value.trim().trim_matches('"'))),
            None => Atom::new(text.trim(), None),
        }
    }

    /// Whether rustc sets the atom itself, from the system and its options.
    pub fn is_built_in(&self) -> bool {
        Atom::is_built_in_name(&self.name)
    }

    fn is_built_in_name(name: &str) -> bool {
        let names = ["unix", "windows", "panic", Atom::DEBUG, "overflow_checks"];
        name.starts_with("target_") || names.contains(&name)
    }

    /// The atom with a capital if it is built in, as `Windows` for `windows`. That is what `--cfg`
    /// must set for a text after [`Conditions::disguise`](crate::Conditions::disguise).
    pub fn disguised(&self) -> Atom {
        let mut atom = self.clone();
        if self.is_built_in() {
            Atom::disguise_at(&mut atom.name, 0);
        }
        atom
    }

    pub(crate) fn disguise_at(text: &mut str, offset: usize) {
        text[offset..=offset].make_ascii_uppercase();
    }

    /// Whether judges are known to set atoms of this name.
    pub fn is_judges_name(name: &str) -> bool {
        Atom::is_built_in_name(name) || name == Atom::ONLINE_JUDGE
    }

    /// Whether only cargo and other tools set it, and never a judge.
    pub fn is_set_by_tools(&self) -> bool {
        ["feature", "test", "doc", "doctest", "docsrs", "miri", "clippy"].contains(&&*self.name)
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.value.iter().try_for_each(|value| write!(f, " = {value:?}"))
    }
}

#[derive(Clone, PartialEq)]
pub enum Predicate {
    Atom(Atom),
    Not(Box<Predicate>),
    /// With no parts, this is true.
    All(Vec<Predicate>),
    /// With no parts, this is false.
    Any(Vec<Predicate>),
    /// Text that a macro will fill in.
    Template(String),
}

impl Predicate {
    fn constant(value: bool) -> Predicate {
        if value { Predicate::All(Vec::new()) } else { Predicate::Any(Vec::new()) }
    }

    /// The predicate's value, if it is plainly true or false.
    pub fn value(&self) -> Option<bool> {
        [true, false].into_iter().find(|&value| *self == Predicate::constant(value))
    }

    /// The tokens of the predicates, if this is the group of a `cfg(..)`, `cfg_attr(..)`, `cfg!(..)`
    /// or `cfg_select! { .. }`.
    pub fn tokens_in<'t>(spot: Spot<'_, 't>) -> Vec<&'t [Token]> {
        let in_attribute =
            || spot.ancestors().any(|group| group.follows(&["#"]) || group.follows(&["#", "!"]));
        let is_attribute =
            || (spot.follows(&["cfg"]) || spot.follows(&["cfg_attr"])) && in_attribute();
        let tokens = &spot.token().children;
        let found = match spot.callee() {
            _ if tokens.is_empty() => Vec::new(),
            Some("cfg_select") => arm_predicates(tokens),
            callee if callee == Some("cfg") || is_attribute() => {
                split_commas(tokens).take(1).collect()
            }
            _ => Vec::new(),
        };
        if !found.is_empty() && spot.is_quoted() { Vec::new() } else { found }
    }

    pub fn parse(tokens: &[Token], text: &str) -> Predicate {
        let atom = |value: Option<&str>| Predicate::Atom(Atom::new(tokens[0].name(), value));
        let parts = |group: &Token| {
            split_commas(&group.children).map(|part| Predicate::parse(part, text)).collect()
        };
        // A repetition may hold a comma, so a list that has one cannot be taken apart.
        let is_list = |group: &Token| {
            !group.children.windows(2).any(|pair| pair[0].is("$") && pair[1].is("("))
        };
        match tokens {
            [word] if word.is("true") || word.is("false") => Predicate::constant(word.is("true")),
            [name] if name.kind == Kind::Ident => atom(None),
            [_, equals, value] if equals.is("=") && value.kind == Kind::Literal => {
                atom(value.string_value().as_deref())
            }
            [word, group] if word.is("all") && is_list(group) => Predicate::All(parts(group)),
            [word, group] if word.is("any") && is_list(group) => Predicate::Any(parts(group)),
            [word, group] if word.is("not") && is_list(group) => {
                Predicate::Not(Box::new(Predicate::Any(parts(group))))
            }
            _ => Predicate::Template(text[span_of(tokens)].into()),
        }
    }

    pub fn atoms(&self) -> Vec<&Atom> {
        match self {
            Predicate::Atom(atom) => vec![atom],
            Predicate::Not(inner) => inner.atoms(),
            Predicate::All(parts) | Predicate::Any(parts) => {
                parts.iter().flat_map(Predicate::atoms).collect()
            }
            Predicate::Template(_) => Vec::new(),
        }
    }

    pub fn has_template(&self) -> bool {
        match self {
            Predicate::Atom(_) => false,
            Predicate::Not(inner) => inner.has_template(),
            Predicate::All(parts) | Predicate::Any(parts) => parts.iter().any(Self::has_template),
            Predicate::Template(_) => true,
        }
    }

    /// What is left once the atoms that `decide` knows are filled in.
    pub fn simplify(&self, decide: &dyn Fn(&Atom) -> Option<bool>) -> Predicate {
        // A true part changes nothing in an `all`, nor a false one in an `any`.
        let (parts, neutral) = match self {
            Predicate::Atom(atom) => {
                return decide(atom).map_or_else(|| self.clone(), Predicate::constant);
            }
            Predicate::Template(_) => return self.clone(),
            Predicate::Not(inner) => {
                let inner = inner.simplify(decide);
                return match inner.value() {
                    Some(value) => Predicate::constant(!value),
                    None => Predicate::Not(Box::new(inner)),
                };
            }
            Predicate::All(parts) => (parts, true),
            Predicate::Any(parts) => (parts, false),
        };
        let mut parts: Vec<_> = parts.iter().map(|part| part.simplify(decide)).collect();
        parts.retain(|part| part.value() != Some(neutral));
        match parts.len() {
            _ if parts.iter().any(|part| part.value().is_some()) => Predicate::constant(!neutral),
            1 => parts.remove(0),
            _ if neutral => Predicate::All(parts),
            _ => Predicate::Any(parts),
        }
    }
}

/// What stands before each `=>` of a `cfg_select!`, but for the last arm's `_`.
fn arm_predicates(arms: &[Token]) -> Vec<&[Token]> {
    let parts = arms.split_inclusive(|token| token.is("=>"));
    let heads = parts.filter_map(|part| part.split_last().filter(|(arrow, _)| arrow.is("=>")));
    let predicates =
        heads.filter_map(|(_, head)| head.rsplit(|it| it.is(",") || it.is("{")).next());
    predicates.filter(|predicate| predicate.first().is_some_and(|first| !first.is("_"))).collect()
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |parts: &[Predicate]| {
            parts.iter().map(Predicate::to_string).collect::<Vec<_>>().join(", ")
        };
        match self {
            Predicate::Atom(atom) => atom.fmt(f),
            Predicate::Not(inner) => write!(f, "not({inner})"),
            Predicate::All(parts) => write!(f, "all({})", list(parts)),
            Predicate::Any(parts) => write!(f, "any({})", list(parts)),
            Predicate::Template(text) => f.write_str(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Predicate {
        Predicate::parse(&crate::lex(text).unwrap(), text)
    }

    #[test]
    fn deciding_atoms_in_two_steps_gives_the_truth_table() {
        let predicate = parse("any(all(a, not(b)), not(any(a, c)))");
        for bits in 0..8 {
            let [a, b, c] = [1, 2, 4].map(|bit| bits & bit != 0);
            let rest = predicate.simplify(&|atom| (atom.name == "a").then_some(a));
            let rest = parse(&rest.to_string());
            let value = rest.simplify(&|atom| Some(if atom.name == "b" { b } else { c })).value();
            assert_eq!(value, Some(if a { !b } else { !c }));
        }
    }

    #[test]
    fn what_a_macro_fills_in_stays_open() {
        let rest = parse("all(unix, feature = $name)").simplify(&|_| Some(true));
        assert_eq!((rest.value(), rest.to_string()), (None, "feature = $name".into()));
    }
}
